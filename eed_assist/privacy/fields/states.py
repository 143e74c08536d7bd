"""A record's state: which fields it has, and the values of those that take only a few.

A status or a kind is shared by many customers, so unlike the other values it may be indexed.
"""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from functools import lru_cache

import msgspec

from eed_assist.chat import NEW_RECORD, State, digest
from eed_assist.privacy.fields.values import (
    EMAIL,
    ID,
    NAME,
    Fields,
    is_item,
    key_of,
)
from eed_assist.privacy.tokens import proper_names
from eed_assist.privacy.words import COMMON

# By field and value, the share of records that have it. The value "" stands for all the others.
StateShares = dict[str, dict[str, float]]

# A field's values are a part of the state if there are at most so many, and so many records for
# each of them on average. Both were chosen on shops' and booking systems' data.
MOST_STATES, RECORDS_PER_STATE = 50, 4
# A value with more words, such as a system's message, stands in the state as a hash.
STATE_WORDS = 4
# So many records must have a value, since that of a single one could identify its customer.
FEWEST_HOLDERS = 2
LATER = "<later>"  # the last term of a state that is known only from a later export
# If a reply was always sent with one value, and that is less likely than this by chance, the reply
# needs that value.
BY_CHANCE = 0.001
YES_OR_NO = frozenset({"yes", "no", "true", "false"})  # such a value is never what a reply means
_SHORT_WORDS = frozenset(word for word in COMMON if len(word) <= 4)
_HASH = r"~[0-9a-f]{4}"
_PUNCTUATION = str.maketrans(dict.fromkeys(".,;:!?()[]\"“”'’/-–—_", " "))


class FieldUsage(msgspec.Struct, frozen=True):
    """What the team's records and replies show about its fields."""

    states: StateShares = {}
    units: dict[str, list[str]] = {}  # by field, the words that follow its number in replies
    columns: list[str] = []  # the fields of tables, where an empty one is known to be empty

    def state_of(self, fields: Fields, new: bool) -> State:
        terms = (
            f"{key}={value}" if (value := self.state_value(key, text)) else key
            for key, text in fields.items()
        )
        return (*[NEW_RECORD] * new, *sorted(terms))

    def state_value(self, key: str, text: str) -> str:
        """The value as the state has it, or "" if it is no part of the state."""
        return value if (value := _as_state(text)) in self.states.get(key, ()) else ""

    def is_state_word(self, key: str, text: str) -> bool:
        return self.state_value(key, text)[:1].isalpha()

    def shared_rarity(self, one: State, other: State) -> float:
        """How surprising the terms are that two states share, in nats."""
        return sum(map(self._surprise, set(one).intersection(other)))

    def agreement(self, one: State, other: State) -> float:
        """From 0 to 1, how far two states have the same terms. The rarer ones count more."""
        total = sum(map(self._surprise, {*one, *other}))
        return self.shared_rarity(one, other) / total if total else 0.0

    def rules_out(self, sent_in: Sequence[State], state: State, reply: str) -> bool:
        """Whether a reply was always sent with one value of a field, and this state has another.

        Once is enough if it has that value as a name, as in "Your driver is Zoe".
        """
        names = self.named(" ".join(proper_names(reply)))
        known = [set(one) for one in sent_in if LATER not in one]
        fields = {term.partition("=")[0] for term in state}
        for term in set.intersection(*known).difference(state) if known else ():
            key, _, value = term.partition("=")
            shares = self.states.get(key, {})
            share = shares[value] / sum(shares.values()) if value and value in shares else 1
            if key in fields and (term in names or share ** (len(known) - 1) < BY_CHANCE):
                return True
        return False

    def _surprise(self, term: str) -> float:
        key, _, value = term.partition("=")
        return -math.log(self.states.get(key, {}).get(value, 1))

    def named(self, text: str) -> set[str]:
        """The terms of the states that a text names, as "past due" does "status=past_due"."""
        phrases = _phrases(text)
        return {
            f"{key}={value}"
            for key, values in self.states.items()
            for value in filter(None, values)
            if not phrases.isdisjoint(_names(value))
        }


@lru_cache(maxsize=4096)
def _phrases(text: str) -> frozenset[str]:
    """Each run of a few words, without its spaces: "back order" is "backorder".

    A short everyday word alone names a state only with a capital, as "Plus" does.
    """
    words = text.translate(_PUNCTUATION).split()
    runs = ((n, n + size) for n in range(len(words)) for size in range(1, STATE_WORDS + 1))
    phrases = ("".join(words[start:end]) for start, end in runs)
    return frozenset(phrase.lower() for phrase in phrases if phrase not in _SHORT_WORDS)


@lru_cache(maxsize=4096)
def _names(value: str) -> frozenset[str]:
    """The phrases that name a value.

    One of three words or more also goes by its first, as "DPD Next Day" goes by "DPD".
    """
    words = value.split("_")
    return frozenset(["".join(words), *words[: len(words) > 2]]) - YES_OR_NO


class StateCounts:
    """Finds the fields and values that make up the state, in any number of records."""

    def __init__(self) -> None:
        self._values = defaultdict[str, Counter[str]](Counter)
        self._filled = Counter[str]()
        self._varied = {ID, EMAIL, NAME}
        self._records = 0

    def add(self, fields: Mapping[str, str]) -> None:
        self._records += 1
        self._filled.update(fields.keys())
        for key in fields.keys() - self._varied:
            values = self._values[key]
            values[_as_state(fields[key])] += 1
            if len(values) > MOST_STATES or is_item(key):
                self._varied.add(key)
                del self._values[key]

    def shares(self) -> StateShares:
        return {key: self._shares_of(key) for key in sorted(self._filled)}

    def _shares_of(self, key: str) -> dict[str, float]:
        values, filled = self._values.get(key, Counter()), self._filled[key]
        few = len(values) <= min(self._records / RECORDS_PER_STATE, filled / FEWEST_HOLDERS)
        counts = {v: n for v, n in sorted(values.items()) if few and v and n >= FEWEST_HOLDERS}
        if others := filled - sum(counts.values()):
            counts[""] = others
        return {value: count / self._records for value, count in counts.items()}


@lru_cache(maxsize=4096)
def _as_state(text: str) -> str:
    """A value as a state would have it, and "" for a figure or an address."""
    if re.fullmatch(_HASH, text):  # it comes from a pack's state
        return text
    if not text[:1].isalpha() or "@" in text:
        return ""
    return key_of(text) if len(text.split()) <= STATE_WORDS else f"~{digest(text) % 16**4:04x}"
