"""Telling a decoded reply that went wrong from one that a person could have written."""

import re

from eed_assist.text import LETTER, UNSPACED

_UNIT = re.compile(rf"\{{[\w.:]+\}}|[{UNSPACED}]|(?:{LETTER}|['’]|(?<=\d)[.,:](?=\d))+")
_UNSPACED = re.compile(f"[{UNSPACED}]")
_DANGLING = re.compile(r"(?:[,(，、]|\b(?:the|an?|and|or|your|my|of|but))$", re.IGNORECASE)
# How long a repeat must be to count as a loop: straight after itself, after a linking word
# ("from New York to New York"), and anywhere. Scripts without spaces are counted in characters,
# where doubling one or two is ordinary grammar ("谢谢", "考虑考虑").
_LOOP_WORDS = 1, 2, 3
_LOOP_CHARACTERS = 3, 4, 7


def broken(text: str) -> bool:
    """Whether a decoded reply is empty, loops, stops short or holds half a character or slot."""
    units = _UNIT.findall(text.casefold())
    return (
        not units
        or _loops(units, *(_LOOP_CHARACTERS if _UNSPACED.search(text) else _LOOP_WORDS))
        or any(part in text for part in ("\ufffd", "??", "？？"))
        or any(text.count(left) > text.count(right) for left, right in ("{}", "()", "}{"))
        or bool(_DANGLING.search(text))
    )


def _loops(units: list[str], adjacent: int, linked: int, anywhere: int) -> bool:
    ngrams = [tuple(units[i : i + anywhere]) for i in range(len(units) - anywhere + 1)]
    return len(set(ngrams)) < len(ngrams) or any(
        units[i : i + n] == units[i + n + gap : i + 2 * n + gap]
        for gap, shortest in ((0, adjacent), (1, linked))
        for n in range(shortest, anywhere)
        for i in range(len(units) - n)
    )
