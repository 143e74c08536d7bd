"""Which of the current chat's values could fill each slot, and whether one is certain."""

import re
from collections.abc import Sequence
from functools import cached_property

from eed_assist.privacy.detectors.doubts import (
    is_doubted,
    is_firm,
    is_quoted,
    neighbours,
    replaced_kinds,
    sum_qualifiers,
    takes_back,
)
from eed_assist.privacy.detectors.message import WEEKDAYS, MessageAnalysis
from eed_assist.privacy.detectors.names import BEFORE_NAME
from eed_assist.privacy.detectors.people import natural
from eed_assist.privacy.detectors.sums_and_dates import written
from eed_assist.privacy.detectors.values import Span
from eed_assist.privacy.entities import ChatEntities
from eed_assist.privacy.fields.in_view import RecordInView
from eed_assist.privacy.fields.values import ID
from eed_assist.privacy.filling.repair import MENTION
from eed_assist.privacy.filling.templates import HONORIFIC_AFTER, TITLE, fill
from eed_assist.privacy.languages import cue_words
from eed_assist.privacy.lexicon import Lexicon, fingerprint
from eed_assist.privacy.mentions import mentioned, word_before
from eed_assist.privacy.slots import FIELD_SLOT, NAMES, UNFILLED, field_slot
from eed_assist.privacy.tokens import tokenised
from eed_assist.privacy.variation import place_of
from eed_assist.privacy.words import BLANK, words_of

MOST_CANDIDATES = 9  # The agent is offered at most this many values for an open slot.
_NEUTRAL = BEFORE_NAME | cue_words("interjections") | cue_words("linking") | {"my", "on", "at"}
_CUSTOMER = frozenset({"name", "full_name", "surname"})
_RECORD_IDS = "order_id", "account_id", "reference"
_DIGIT = re.compile(r"\d")
_RELATIVE_DAYS = WEEKDAYS | {"today", "tomorrow", "tonight"}
# The slots that an agent may fill with a value of another slot's kind.
_OFFERED_FOR = {
    "start_date": "date",
    "new_date": "date",
    "start_time": "time",
    "new_time": "time",
    "other_email": "email",
    "other_phone": "phone",
    "other_address": "address",
    "amount": "quoted_amount",
} | dict.fromkeys(("order_id", "account_id", "tracking_id", "new_id"), "reference")


class SlotValues:
    def __init__(
        self,
        messages: Sequence[MessageAnalysis],
        entities: ChatEntities,
        lexicon: Lexicon,
        agent_name: str,
        unsure: int,
        record: RecordInView,
    ) -> None:
        self._messages, self._entities, self._lexicon = messages, entities, lexicon
        self._agent_name, self._unsure, self._record = agent_name, unsure, record
        self._mentions: dict[str, set[str]] = {}

    @cached_property
    def _found(self) -> dict[str, list[str]]:
        """Each slot's different values, as they would be written, the latest first."""
        found = {}
        for kind, held in self._entities.values.items():
            latest = list(held.items())[: -MOST_CANDIDATES - 1 : -1]
            found[kind] = [self._written(kind, key, text) for key, text in latest]
        people = self._entities.people
        found |= {kind: [name] for kind, name in people.values.items()}
        if named := people.supplied.get("person"):
            found["person"] = list(dict.fromkeys(reversed(named)))
        if len(first := {name.split()[0] for name in people.supplied.get("name", ())}) > 1:
            found["name"], found["full_name"], found["surname"] = sorted(first), [], []
        return found

    def _written(self, kind: str, key: str, text: str) -> str:
        if kind in ("date", "time"):
            return written(kind, key, text, self._lexicon.styles.get(kind, ""))
        return text.capitalize() if kind == "day" else text

    @cached_property
    def candidates(self) -> dict[str, tuple[str, ...]]:
        """What the agent may choose from for a slot that is left open."""
        asked = (message.rest[:5000] for message in self._messages[::-1] if not message.agent)
        named = [
            t.text for text in asked for one in tokenised(text) for t in one.tokens if t.proper
        ]
        found = self._found | {"mention": named, "detail": named}
        offered = {
            name: tuple(
                dict.fromkeys(found.get(name, []) + found.get(_OFFERED_FOR.get(name, ""), []))
            )
            for name in NAMES
        }
        return {name: values[:MOST_CANDIDATES] for name, values in offered.items() if values}

    @cached_property
    def _doubted(self) -> set[str]:
        """The kinds of which the customer denies, disowns or replaces a value."""
        doubted: set[str] = set()
        latest: set[str] = set()
        for place, message in enumerate(self._messages):
            kinds = [self._entities.kind_of(span) for span in message.spans]
            if place < self._unsure:
                doubted.update(kinds)
            if not message.agent:
                spans = zip(kinds, message.spans, strict=True)
                doubted |= {kind for kind, span in spans if self._is_unsure(message, span)}
                doubted |= replaced_kinds(message) | (latest if takes_back(message) else set())
                if "date" not in kinds and latest and not _RELATIVE_DAYS.isdisjoint(message.words):
                    doubted.add("date")  # "make it tomorrow"
            latest = set(kinds) or latest
        return doubted

    def _is_unsure(self, message: MessageAnalysis, span: Span) -> bool:
        """Whether a customer may not mean a value.

        No list has every way to rule one out, so the words beside it must also have stood beside
        values that agents went on to use.
        """
        known = self._lexicon.confirming
        beside = (w for w in neighbours(message, span) if w not in _NEUTRAL)
        if fingerprint(span.kind, "") in known and any(
            fingerprint(span.kind, w) not in known for w in beside
        ):
            return True
        return is_doubted(message, span)

    @cached_property
    def certain(self) -> dict[str, str]:
        values = {
            kind: found[0]
            for kind, found in self._found.items()
            if len(found) == 1 and kind not in UNFILLED
        }
        if "name" in values and self._is_anothers_name(values.get("full_name", values["name"])):
            values = {k: v for k, v in values.items() if k not in _CUSTOMER}
        if values.keys() - _CUSTOMER - {"agent_name"}:
            values = {k: v for k, v in values.items() if "name" in k or k not in self._doubted}
        if len(ids := {values[kind] for kind in _RECORD_IDS if kind in values}) == 1:
            values[f"record.{ID}"] = ids.pop()  # where there is no record
        values["agent_name"] = self._agent_name or values.get("agent_name", "")
        return values | {"titled": self._titled()}

    def _is_anothers_name(self, name: str) -> bool:
        """Whether the name that was found is a firm's, or one that the customer only quotes."""
        supplied = self._entities.people.supplied.get("name", ())
        quoted = [
            is_quoted(message.rest, message.rest.find(mention.text))
            for message in self._messages
            for mention in message.mentions
            if not message.agent and natural(mention.text) in supplied
        ]
        return is_firm(name) or (bool(quoted) and all(quoted))

    @cached_property
    def _sum_qualifiers(self) -> set[str]:
        """What the agent said of the sums that they named, such as "fee" or "per"."""
        said = (message for message in self._messages if message.agent)
        sums = ((message, s) for message in said for s in message.spans if s.kind == "amount")
        held = self._entities.values.get("quoted_amount", {})
        return {word for each in sums if each[1].key in held for word in sum_qualifiers(*each)}

    def _titled(self) -> str:
        """The customer's title and name, if the agent has used them in this chat."""
        for message in self._messages:
            for mention in message.mentions:
                if message.agent and mention.pattern == "titled":
                    before, _, after = message.text.partition(mention.text)
                    title, honorific = TITLE.search(before[-12:]), HONORIFIC_AFTER.match(after)
                    return (title[0] if title else "") + mention.text + (honorific or [""])[0]
        return ""

    def _with_mentions(self, template: str) -> str:
        """The template with each {mention} filled for which the customer named just one value."""

        def value(match: re.Match[str]) -> str:
            # A figure in its sentence was told of another value, and may not hold for this one.
            if _DIGIT.search(place_of(template, *match.span(), chars=60)):
                return match[0]
            before = word_before(template, match.start())
            if before not in self._mentions:
                asked = (
                    message.text[:5000] for message in self._messages[-20:] if not message.agent
                )
                self._mentions[before] = {
                    value for text in asked for value in mentioned(text, before, self._lexicon)
                }
            if len(self._mentions[before]) != 1:
                return match[0]
            (named,) = self._mentions[before]
            return named if before else named[0].upper() + named[1:]

        return re.sub(re.escape(MENTION), value, template) if MENTION in template else template

    def fill(self, template: str) -> str:
        values = self.certain
        # The reply speaks of two dates or times, and one value cannot fill both.
        if "{start_" in template:
            values = {k: v for k, v in values.items() if f"{{start_{k}}}" not in template}
        qualifiers = self._sum_qualifiers if "{quoted_amount}" in template else None
        if qualifiers and qualifiers.isdisjoint(words_of(template)):  # a fee is not the refund
            values = {k: v for k, v in values.items() if k != "quoted_amount"}
        text = self._record.fill(self._with_mentions(template))
        # An agent who fills in a field by hand needs only its name, and not its style.
        return fill(FIELD_SLOT.sub(lambda match: field_slot(match["key"]), text), values)

    @cached_property
    def _filled(self) -> re.Pattern[str]:
        values = {*filter(None, self.certain.values()), *self._record.written}
        longest_first = map(re.escape, sorted(values, key=len, reverse=True))
        return re.compile(rf"(?<![A-Za-z\d])(?:{'|'.join(longest_first) or '(?!)'})(?![A-Za-z\d])")

    def blanked(self, text: str) -> str:
        """A filled text with this chat's values blanked out, so that they count as slots again."""
        return self._filled.sub(lambda match: BLANK * len(match[0]), text)
