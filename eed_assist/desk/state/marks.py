"""What is highlighted in a draft: open slots, and the marked words of a one-off."""

import re
from collections.abc import Iterable
from functools import lru_cache

from eed_assist.privacy.slots import SLOT
from eed_assist.text import LETTER

_WORD = re.compile(rf"{LETTER}+")
_EDGE = rf"(?:(?<!{LETTER})|(?!{LETTER}))"


@lru_cache(maxsize=16)
def mark_pattern(unshared: tuple[str, ...]) -> re.Pattern[str]:
    """Phrases are found again by their text, so that they stay marked through edits and undos."""
    phrases = (_EDGE + re.escape(each) + _EDGE for each in sorted(unshared, key=len, reverse=True))
    return re.compile("|".join([SLOT.pattern, *phrases]))


def phrases_at(text: str, spans: Iterable[tuple[int, int]]) -> tuple[str, ...]:
    """The spans as phrases of whole words, each within one line."""
    words = [match.span() for match in _WORD.finditer(text)]
    phrases: list[str] = []
    for start, end in spans:
        start = next((first for first, last in words if first < start < last), start)
        end = next((last for first, last in words if first < end < last), end)
        phrases += map(str.strip, SLOT.sub("\n", text[start:end]).splitlines())
    return tuple(dict.fromkeys(filter(None, phrases)))


def remaining(text: str, unshared: tuple[str, ...]) -> tuple[str, ...]:
    """Those of the phrases that still stand in the text."""
    return tuple(
        each for each in unshared if any(m[0] == each for m in mark_pattern((each,)).finditer(text))
    )


def after_edit(before: str, after: str, unshared: tuple[str, ...]) -> tuple[str, ...]:
    """The phrases, and the words left of any that the edit has broken up, which stay marked."""
    broken = set(remaining(before, unshared)) - set(remaining(after, unshared))
    words = tuple(word for each in sorted(broken) for word in _WORD.findall(each))
    return tuple(dict.fromkeys((*unshared, *remaining(after, words))))
