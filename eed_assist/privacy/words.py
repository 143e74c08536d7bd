"""Splitting text into words, and the few words whose part is known before any history is."""

import re
from importlib.resources import files

from eed_assist.text import UNSPACED

# Stands in for each character that is already accounted for, so that offsets hold.
BLANK = "\0"

_MARKS = "\u0300-\u036f\u0591-\u05bd\u064b-\u065f\u0900-\u0963\u0980-\u0dff"
WORD = re.compile(rf"((?:[^\W\d_{UNSPACED}]++|[{_MARKS}])++)")
_ASCII_WORD = re.compile("([A-Za-z]+)")
_ASCII_LETTERS = bytes(code | 32 if chr(code).isalpha() else 32 for code in range(256))
_SENTENCE_END = re.compile(r"[.!?](?=\s)|[\n。！？]")


def listed(text: str) -> frozenset[str]:
    """The entries of a list written with spaces between them and `_` within them."""
    return frozenset(entry.replace("_", " ") for entry in text.split())


# Words that are nobody's name.
COMMON = listed(files(__package__).joinpath("common_words.txt").read_text(encoding="utf-8"))
# Words that are a name in one sentence and a word in the next.
TWO_WAY = listed("""
    amber angel april art august autumn baker bell bill black bob brown buck carol chance chase chip
    chuck clay cliff cook daisy dawn dean don drew earl faith frank gene grace grant gray green grey
    hall harmony hazel heather hill holly hope hunter iris ivy jack jade jay joy june king lane lily
    long love mark mason matt max may melody mercy miles nick olive page park pat patience pearl
    penny price ray reed rich rob robin rose ruby sandy sky stone sue summer sunny violet wade ward
    white will wood young
""")
VERBS = listed("will may don")  # those of them that often open a sentence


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


def sentence_at(text: str, start: int, end: int) -> str:
    """In lower case, the part of its sentence that is near a stretch."""
    before = _SENTENCE_END.split(text[max(0, start - 120) : start])[-1]
    after = _SENTENCE_END.split(text[end : end + 80], 1)[0]
    return f"{before} {after}".lower()


class Cue:
    """Tells whether a text holds one of some words or phrases. It is quicker than a pattern."""

    def __init__(self, entries: str):
        known = listed(entries)
        self._words = {entry for entry in known if WORD.fullmatch(entry)}
        self._phrases = [entry for entry in known - self._words if entry.isascii()]
        self._foreign = [entry for entry in known - self._words if not entry.isascii()]

    def found(self, lower: str) -> bool:
        return (
            not self._words.isdisjoint(words_of(lower))
            or any(map(lower.__contains__, self._phrases))
            or (not lower.isascii() and any(map(lower.__contains__, self._foreign)))
        )
