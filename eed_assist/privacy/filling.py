"""Which of the current chat's values could fill each slot, and whether one is certain."""

import re
from collections.abc import Sequence
from functools import cached_property

from eed_assist.privacy.detectors.doubts import is_doubted, replaced_kinds, takes_back
from eed_assist.privacy.detectors.message import WEEKDAYS, MessageAnalysis
from eed_assist.privacy.detectors.quantities import written
from eed_assist.privacy.entities import ChatEntities
from eed_assist.privacy.lexicon import Lexicon
from eed_assist.privacy.personal import mentioned, word_before
from eed_assist.privacy.repair import MENTION
from eed_assist.privacy.slots import NAMES, UNFILLED
from eed_assist.privacy.templates import HONORIFIC_AFTER, TITLE, fill
from eed_assist.privacy.words import BLANK

MOST_CANDIDATES = 9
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
    ) -> None:
        self._messages, self._entities, self._lexicon = messages, entities, lexicon
        self._agent_name = agent_name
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
        found = self._found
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
        for message in self._messages:
            kinds = [self._entities.kind_of(span) for span in message.spans]
            if not message.agent:
                spans = zip(kinds, message.spans, strict=True)
                doubted |= {kind for kind, span in spans if is_doubted(message, span)}
                doubted |= replaced_kinds(message) | (latest if takes_back(message) else set())
                if "date" not in kinds and latest and not _RELATIVE_DAYS.isdisjoint(message.words):
                    doubted.add("date")  # "make it tomorrow"
            latest = set(kinds) or latest
        return doubted

    @cached_property
    def certain(self) -> dict[str, str]:
        values = {
            kind: found[0]
            for kind, found in self._found.items()
            if len(found) == 1 and kind not in UNFILLED
        }
        if values.keys() - {"name", "full_name", "surname", "agent_name"}:
            values = {k: v for k, v in values.items() if "name" in k or k not in self._doubted}
        values["agent_name"] = self._agent_name or values.get("agent_name", "")
        return values | {"titled": self._titled()}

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
            before = word_before(template, match.start())
            if before not in self._mentions:
                asked = (
                    message.text[:5000] for message in self._messages[-20:] if not message.agent
                )
                self._mentions[before] = {
                    value for text in asked for value in mentioned(text, before, self._lexicon)
                }
            return min(found) if len(found := self._mentions[before]) == 1 else match[0]

        return re.sub(re.escape(MENTION), value, template) if MENTION in template else template

    def fill(self, template: str) -> str:
        values = self.certain
        if "{start_" in template:  # it speaks of two moments, and one value cannot be both
            values = {k: v for k, v in values.items() if f"{{start_{k}}}" not in template}
        return fill(self._with_mentions(template), values)

    @cached_property
    def _filled(self) -> re.Pattern[str]:
        values = sorted(filter(None, self.certain.values()), key=len, reverse=True)
        return re.compile(
            rf"(?<![A-Za-z\d])(?:{'|'.join(map(re.escape, values)) or '(?!)'})(?![A-Za-z\d])"
        )

    def blanked(self, text: str) -> str:
        """A filled text with this chat's values blanked out, so that they count as slots again."""
        return self._filled.sub(lambda match: BLANK * len(match[0]), text)
