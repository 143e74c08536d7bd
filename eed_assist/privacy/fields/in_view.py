"""The record that an agent has in view for a reply, and what may be said from it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import date
from functools import cached_property

from msgspec.structs import replace

from eed_assist.chat import State, Turn, parse_time
from eed_assist.privacy.detectors.claims import claim_of
from eed_assist.privacy.fields.slotting import with_field_slots
from eed_assist.privacy.fields.states import LATER, FieldUsage
from eed_assist.privacy.fields.styles import AS_IT_STANDS, writings
from eed_assist.privacy.fields.values import ID, Fields, date_of, flat, is_item, key_of
from eed_assist.privacy.slots import FIELD_SLOT, SLOT
from eed_assist.privacy.words import words_of
from eed_assist.sentences import paragraphs, sentences

_SIGNS = {"GBP": "£", "EUR": "€", "INR": "₹", "RUB": "₽", "JPY": "¥", "CNY": "¥"}
_SIGNS |= dict.fromkeys(("USD", "CAD", "AUD", "NZD", "SGD", "HKD", "MXN"), "$")
_RELATIVE_DAY = re.compile(r"\b(?:yesterday|today|tonight|tomorrow|same day)\b", re.I)
_SIGN = re.compile("[€£$₹₽¥]")


class LaterRecord(dict[str, str]):
    """A past reply's record as a later export shows it.

    Its state may have changed since the reply.
    """


@dataclass(frozen=True, eq=False)
class RecordInView:
    fields: Fields = field(default_factory=dict)
    usage: FieldUsage = field(default_factory=FieldUsage)
    day: date | None = None  # on which the reply is written
    is_new: bool = False  # it was not in view for an earlier reply of the chat
    is_amid_chat: bool = False  # the agent has written before

    def __bool__(self) -> bool:
        return bool(self.fields)

    @cached_property
    def state(self) -> State:
        return self.usage.state_of(self.fields, self.is_new) if self else ()

    @property
    def has_come(self) -> bool:
        """Whether the record was looked up just now, in the middle of the chat.

        The next reply will then probably be about it.
        """
        return self.is_new and self.is_amid_chat

    def slotted(self, text: str) -> str:
        fields = self.fields
        return with_field_slots(text, fields, self.usage, self.day, self.has_come) if self else text

    def fill(self, template: str) -> str:
        """The reverse of `slotted`. A slot stays open where the record has no value that fits."""
        if not self or "{record." not in template:
            return template
        return FIELD_SLOT.sub(lambda match: self._value(match) or match[0], template)

    def _value(self, match: re.Match[str]) -> str | None:
        if not (value := self.fields.get(match["key"])):
            return None
        if match["coming"] and (day := date_of(value)) and day < (self.day or date.today()):
            return None
        signs = _SIGN.findall(match.string[max(0, match.start() - 1) : match.end() + 2])
        if signs and self._currencies and signs[0] not in self._currencies:
            return None
        if match["key"] == ID:
            value = value.lstrip("#")
        if written := writings(value).get(match["style"] or AS_IT_STANDS):
            return written
        # A value that cannot be put in the slot's style is used as it is if it has a digit, as "9
        # March" has. "n/a" is not, nor is a list of the sums in an order's rows.
        parts = value.split(", ")
        is_list = len(parts) > 1 and all(match["style"] in writings(part) for part in parts)
        return None if is_list or not any(map(str.isdigit, value)) else value

    @cached_property
    def _currencies(self) -> set[str]:
        values = self.fields.values()
        return {*_SIGN.findall("".join(values)), *filter(None, map(_SIGNS.get, values))}

    @cached_property
    def written(self) -> set[str]:
        """Every text that may fill a slot, but for plain words in lower case."""
        values = (
            value for value in self.fields.values() if not value.isalpha() or value[0].isupper()
        )
        return {text for value in values for text in writings(value).values()}

    def lacks_field(self, template: str) -> bool:
        """Whether a reply needs a field that is empty, or a coming date that has passed."""
        if not self or "{record." not in template:
            return False
        return any(m["key"] != ID and not self._value(m) for m in FIELD_SLOT.finditer(template))

    def claims_other_state(self, template: str, sent_in: Sequence[State] = ()) -> bool:
        """Whether a reply tells this customer something that holds only in another state.

        "It is not available" names a state, but not if it is known to have been sent in this one.
        """
        if not self or not (named := self._named(template) - set(self.state)):
            return False
        known = (term for one in sent_in if LATER not in one for term in one if "=" in term)
        alike = {term.partition("=")[0] for term in known if term in self.state}
        words = set(words_of(SLOT.sub(" ", template)))
        # "Refunded the way you paid" does not contradict the status "partially_refunded".
        contradicted = {
            term
            for term in named
            if (key := term.partition("=")[0]) in self.fields or key in self.usage.columns
            if key not in alike
            if key_of(self.fields.get(key, "")).rpartition("_")[2] not in words
        }
        return bool(contradicted) and any(
            not contradicted.isdisjoint(self._named(sentence[0]))
            and (
                quoted_fields(paragraph[0])
                or claim_of(sentence[0], surely=True) in ("finding", "action")
            )
            for paragraph in paragraphs(template)
            for sentence in sentences(paragraph[0])
        )

    def supports(self, sentence: str) -> bool:
        """Whether a sentence rests on this record, and so is no claim about another's case."""
        if not self or (claim := claim_of(sentence)) in ("concession", "remark"):
            return False
        if _RELATIVE_DAY.search(sentence):  # "It went out yesterday, {date}" held only then
            return False
        quoted = quoted_fields(sentence)
        if not all(map(is_item, quoted)):
            return True
        names_state = not self._named(sentence).isdisjoint(self.state)
        return names_state or (bool(quoted) and claim in (None, "finding"))

    def _named(self, template: str) -> set[str]:
        """The terms of the states that a text names in its own words, and not in a slot."""
        return self.usage.named(SLOT.sub(" ", template))

    def as_named(self, template: str, sent_in: State) -> State:
        """The state that a reply was sent in, corrected by the reply's own words.

        If it names one of this record's terms, that replaces the term for the same field.
        """
        named = self._named(template) if quoted_fields(template) else set()
        renamed = {term.partition("=")[0] for term in named.intersection(self.state)}
        kept = (term for term in sent_in if term.partition("=")[0] not in renamed)
        return *kept, *named.intersection(self.state)


NO_RECORD = RecordInView()


def quoted_fields(template: str) -> list[str]:
    """The fields that a text quotes. The id tells the customer nothing, so it is none of them."""
    found = FIELD_SLOT.finditer(template) if "{record." in template else ()
    return [match["key"] for match in found if match["key"] != ID]


def with_records_as_slots(
    turns: Sequence[Turn], usage: FieldUsage, current: Fields | None = None
) -> tuple[list[Turn], RecordInView]:
    """A chat whose replies have their records' values as slots, and the record for the next one.

    The turn before each such reply gets the state, so that it is a part of the reply's context.
    """
    result, seen, amid = list(turns), Fields(), False
    for place, turn in enumerate(turns):
        if turn.role == "agent" and turn.record and (fields := flat(turn.record)):
            view = RecordInView(fields, usage, day_of(turn), fields != seen, amid)
            result[place], seen = replace(turn, text=view.slotted(turn.text)), fields
            if place:
                later = [LATER] * isinstance(turn.record, LaterRecord)
                result[place - 1] = replace(result[place - 1], state=(*view.state, *later))
        amid |= turn.role == "agent"
    if not (current and turns):
        return result, NO_RECORD
    view = RecordInView(current, usage, day_of(turns[-1]), current != seen, amid)
    return [*result[:-1], replace(result[-1], state=view.state)], view


def day_of(turn: Turn) -> date | None:
    return time.date() if (time := parse_time(turn.time)) else None
