"""Splitting text into words, and the few words whose part is known before any history is."""

import re
from functools import cache

from eed_assist.privacy.languages import cue_words, languages, listed
from eed_assist.privacy.slots import SLOT
from eed_assist.text import UNSPACED

# Stands in for each character that is already accounted for, so that offsets hold.
BLANK = "\0"

_MARKS = "\u0300-\u036f\u0591-\u05bd\u064b-\u065f\u0900-\u0963\u0980-\u0dff"
WORD = re.compile(rf"((?:[^\W\d_{UNSPACED}]++|[{_MARKS}])++)")
_ASCII_WORD = re.compile("([A-Za-z]+)")
_ASCII_LETTERS = bytes(code | 32 if chr(code).isalpha() else 32 for code in range(256))

COMMON = cue_words("common")
AMBIGUOUS_NAMES = cue_words("ambiguous_names")
GIVEN_NAMES = cue_words("given_names")


def words_of(text: str) -> list[str]:
    """The text's words in lower case. Scripts written without spaces give none."""
    if text.isascii():
        return text.encode().translate(_ASCII_LETTERS).decode().split()
    return [word.lower() for word in WORD.findall(text)]


def pieces(text: str) -> list[str]:
    """The text cut so that words stand at the odd places, and what parts them at the even ones."""
    return (_ASCII_WORD if text.isascii() else WORD).split(text)


def blanked(text: str, stretches: list[tuple[int, int]]) -> str:
    """The text with some stretches, given in order, blanked out."""
    parts: list[str] = []
    done = 0
    for start, end in stretches:
        parts += text[done:start], BLANK * (end - start)
        done = end
    return "".join(parts) + text[done:]


def without_slots(text: str) -> str:
    """The text with its slots blanked out, so that every other character keeps its place."""
    return SLOT.sub(lambda match: BLANK * len(match[0]), text) if "{" in text else text


def in_dictionary(word: str, cue: str) -> bool:
    """Whether a word is in the dictionary of a language that has `cue` among its presentations."""
    return any(
        word in dictionary(code)
        for code, language in languages().items()
        if "dictionary_floor" in language and cue in listed(language["words"]["presentations"])
    )


@cache
def dictionary(code: str) -> frozenset[str]:
    from spellchecker import SpellChecker  # loading takes a tenth of a second, and is seldom needed

    counts, floor = SpellChecker(code).word_frequency, languages()[code]["dictionary_floor"]
    return frozenset(word for word, count in counts.items() if count > floor)
