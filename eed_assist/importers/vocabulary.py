"""The readers' word lists in many languages. Each list in `words/` is separated by commas."""

import re
import unicodedata
from collections.abc import Iterable
from functools import cache

from eed_assist.word_lists import read_word_lists


@cache
def word_lists(name: str) -> dict[str, list[str]]:
    return {
        key: [entry.strip() for entry in re.split("[,\n]", entries) if entry.strip()]
        for key, entries in read_word_lists(__package__, f"words/{name}").items()
    }


def bare(word: str) -> str:
    """A name or a heading without its letter case, spaces and punctuation."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKC", word).casefold()))


def any_of(words: Iterable[str]) -> str:
    """A pattern for any of the words, the longest first."""
    return f"(?:{'|'.join(map(re.escape, sorted(words, key=len, reverse=True)))})"
