"""What a customer rules out: a wish they deny, a word they correct, or a step they have taken."""

import re
from functools import lru_cache
from typing import NamedTuple

from eed_assist.language.words import cue, subject_words

_CLAUSE = r"(?P<words>[^,.;:!?\n]{2,80}?)(?=[,.;:!?\n]| (?:but|and|just|only|so|because)\b|$)"
_UNWANTED = re.compile(rf"{cue('unwanted')} {_CLAUSE}", re.IGNORECASE)
_DONE = re.compile(rf"{cue('done')} {_CLAUSE}", re.IGNORECASE)
_CORRECTION = re.compile(rf"(?<=[\n.!?])\s*{cue('corrections')} {_CLAUSE}\W*$", re.IGNORECASE)
_NAME_OR_NUMBER = re.compile(r"(?<=\w )(?:[A-Z][\w-]+|\d[\w.-]*\b)(?: [A-Z\d][\w-]*)*")

_WORD = re.compile(r"\w+")


class Reservations(NamedTuple):
    text: str  # the message as it is searched for: corrected, and without what is not wanted
    unwanted: tuple[str, ...]  # each thing that the customer does not want, in their words
    done: tuple[str, ...]  # each step that they say they have taken


@lru_cache(maxsize=16)
def read_reservations(message: str) -> Reservations:
    unwanted = [match["words"] for match in _UNWANTED.finditer(message)]
    text = rest if subject_words(rest := _UNWANTED.sub("", message)) else message
    # In "Do you ship to Canada? Sorry, I meant Austria", the old words give way to the new ones.
    if (correction := _CORRECTION.search(text)) and (old := _corrected(text[: correction.start()])):
        unwanted.append(old[0])
        text = text[: old.start()] + correction["words"] + text[old.end() : correction.start()]
    done = tuple(match["words"] for match in _DONE.finditer(message))
    return Reservations(text, tuple(unwanted), done)


def _corrected(text: str) -> re.Match[str] | None:
    """What a correction after a text replaces: its last name or number, or its last subject."""
    subjects = (word for word in _WORD.finditer(text) if word[0] in subject_words(text))
    found = list(_NAME_OR_NUMBER.finditer(text)) or list(subjects)
    return found[-1] if found else None
