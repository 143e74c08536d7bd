"""A record's state: which fields it has, and the values of those that take only a few.

A status or a kind is shared by many customers, so unlike the other values it may be indexed.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from functools import lru_cache

import msgspec

from eed_assist.chat import NEW_RECORD, State
from eed_assist.privacy.fields.values import (
    EMAIL,
    ID,
    NAME,
    Fields,
    is_item,
    key_of,
)
from eed_assist.privacy.words import COMMON

StateShares = dict[str, dict[str, float]]  # by field and value, the share of records that have it

# A field is part of the state if it has at most so many values, so many records for each of them
# on average, and only values of a few words. They were chosen on shops' and booking systems' data.
MOST_STATES, RECORDS_PER_STATE, STATE_WORDS = 30, 4, 5
FEWEST_HOLDERS = 2  # records; the value of a single one could lead to its customer
YES_OR_NO = frozenset({"yes", "no", "true", "false"})  # such a value is never what a reply means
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
        return value if key in self.states and (value := key_of(text)) in self.states[key] else ""

    def agreement(self, one: Iterable[str], other: Iterable[str]) -> float:
        """From 0 to 1, how far two states have the same values. The rarer ones count more."""
        ours, theirs = set(one), set(other)
        total = sum(map(self._surprise, ours | theirs))
        return sum(map(self._surprise, ours & theirs)) / total if total else 0.0

    def _surprise(self, term: str) -> float:
        key, _, value = term.partition("=")
        return -math.log(self.states.get(key, {}).get(value, 1))

    def named(self, text: str) -> set[str]:
        """The terms of the states that a text names, as "past due" does "status=past_due"."""
        phrases = _phrases(text)
        return {
            f"{key}={value}"
            for key, values in self.states.items()
            for value in values
            if not phrases.isdisjoint(_names(value))
        }


@lru_cache(maxsize=4096)
def _phrases(text: str) -> frozenset[str]:
    """Each run of a few words, without its spaces: "back order" is "backorder".

    An everyday word alone names a state only with a capital, as "Plus" does.
    """
    words = text.translate(_PUNCTUATION).split()
    runs = ((n, n + size) for n in range(len(words)) for size in range(1, STATE_WORDS + 1))
    phrases = ("".join(words[start:end]) for start, end in runs)
    return frozenset(phrase.lower() for phrase in phrases if phrase not in COMMON)


@lru_cache(maxsize=4096)
def _names(value: str) -> frozenset[str]:
    """A long value goes by its first word too, as "DPD Next Day" does by "DPD"."""
    words = value.split("_")
    return frozenset(["".join(words), *words[: len(words) > 2]]) - YES_OR_NO


class StateCounts:
    """Finds the fields that make up the state, in any number of records."""

    def __init__(self) -> None:
        self._values = defaultdict[str, Counter[str]](Counter)
        self._varied = {ID, EMAIL, NAME}
        self._records = 0

    def add(self, fields: Mapping[str, str]) -> None:
        self._records += 1
        for key in fields.keys() - self._varied:
            values = self._values[key]
            values[_as_state(fields[key])] += 1
            if len(values) > MOST_STATES:
                self._varied.add(key)
                del self._values[key]

    def shares(self) -> StateShares:
        found = {
            key: {
                value: count / self._records
                for value, count in sorted(values.items())
                if value and count >= FEWEST_HOLDERS
            }
            for key, values in sorted(self._values.items())
            if len(values) * RECORDS_PER_STATE <= self._records
            and len(values) * FEWEST_HOLDERS <= values.total()
            and not is_item(key)
        }
        return {key: shares for key, shares in found.items() if shares}


@lru_cache(maxsize=4096)
def _as_state(text: str) -> str:
    """A few words as a state has them, and "" for a figure, an address or a sentence."""
    figure = not text[0].isalpha() or "@" in text
    return "" if figure or len(text.split()) > STATE_WORDS else key_of(text)
