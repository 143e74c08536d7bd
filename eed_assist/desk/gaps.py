"""What the agent must deal with before a draft can go: open slots, and a one-off's own words."""

import re
from collections.abc import Iterable
from functools import lru_cache

from eed_assist.privacy.slots import SLOT
from eed_assist.text import LETTER

_WORD = re.compile(rf"{LETTER}+")
_EDGE = rf"(?:(?<!{LETTER})|(?!{LETTER}))"


@lru_cache(maxsize=16)
def gap_pattern(unshared: tuple[str, ...]) -> re.Pattern[str]:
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
        each for each in unshared if any(m[0] == each for m in gap_pattern((each,)).finditer(text))
    )
