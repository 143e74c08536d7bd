"""Telling whether two replies are the same but for how they were typed.

One word can turn a long reply round ("approved", "declined"), so no share of equal characters
shows that two mean the same. They must have the same words in the same order.
"""

import re
import tomllib
from importlib.resources import files

import regex

from eed_assist.text import LETTER, UNSPACED, folded

_WORDS = tomllib.loads(files(__package__).joinpath("wording.toml").read_text("utf-8"))
_SHORT_FORMS: dict[str, str] = _WORDS["short_forms"]
_SHORT_FORM = re.compile(rf"\b(?:{'|'.join(_SHORT_FORMS)})\b(?!')")
_FILLER = re.compile(rf"(?<!\S)(?:{'|'.join(_WORDS['fillers'])})(?=[,.!?]*(?: |$))")
_ANSWER = re.compile(rf"\b(?:{'|'.join(_WORDS['answers'])})(?= ?[,.!;:，。] ?\w)")
# Gaps and punctuation go, but not those within a number, before a negative one, or round a slot.
_IGNORED = regex.compile(r"\d\K[^\w{}%]+(?=\d)(*SKIP)(*FAIL)|(?! ?(?<= )-\d|[{}%&#@])[\s\p{P}]")
_SMALL_TALK = frozenset(_WORDS["small_talk"].split())
FUNCTION_WORDS = _SMALL_TALK | frozenset(_WORDS["function_words"].split())
STEM_CHARS = 5
_WORD = re.compile(rf"[{UNSPACED}]|{LETTER}+")
_INTRODUCTION = re.compile("|".join(_WORDS["introductions"]))
_CLOSING = "|".join(_WORDS["closings"])
CLOSINGS = re.compile(rf"(?<![^\W{UNSPACED}](?![{UNSPACED}]))(?:{_CLOSING})(?![a-z])")


def telling_words(text: str) -> list[str]:
    """Its words but for numbers, greetings, thanks and the small words around those."""
    plain = _INTRODUCTION.sub(" ", text.casefold().replace("’", "'"))
    words = _WORD.findall(CLOSINGS.sub(" ", plain))
    return [word for word in words if word not in _SMALL_TALK and not any(map(str.isdigit, word))]


def content_stems(text: str) -> tuple[str, ...]:
    """The starts of the words that say what a text is about: "returns" and "returned" share one."""
    words = _WORD.findall(text.casefold())
    return tuple(
        word[:STEM_CHARS].removesuffix("s")
        for word in words
        if word not in FUNCTION_WORDS and (len(word) > 2 or not word.isascii())
    )


def wording_key(text: str) -> str:
    """The same for replies that differ only in case, spacing, punctuation or a "please"."""
    plain = folded(text).replace("’", "'")
    key = _SHORT_FORM.sub(lambda match: _SHORT_FORMS[match[0]], plain)
    key = _ANSWER.sub(r"\g<0>|", _FILLER.sub("", key))
    return _IGNORED.sub("", key) or plain
