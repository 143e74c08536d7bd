"""The kinds of line that a signature is made of. The same few recur, so answers are cached."""

import re
from functools import lru_cache

from eed_assist.importers.mail.shapes import ADDRESS, LIST_ITEM, SENTENCE_ENDS, is_prose
from eed_assist.importers.vocabulary import any_of, bare, word_lists

_WORDS = word_lists("signatures")
_SIGN_OFFS = set(map(bare, _WORDS["sign_offs"]))
_SHORT_SIGN_OFFS, _THANKS = (set(map(bare, _WORDS[key])) for key in ("short_sign_offs", "thanks"))
_PARTICLES, _TEAMS = set(_WORDS["particles"]), set(_WORDS["teams"])
_IMPRINT = re.compile(any_of(_WORDS["imprint"]))
REFERENCE = re.compile(
    rf"\b{any_of(_WORDS['references'])}\b(?! (?:{any_of(_TEAMS)}|manager)).{{0,20}}\d{{3}}",
    re.IGNORECASE,
)
PHONE = re.compile(r"\d(?:[ ()./-]{0,3}\d){6}")
_WEB = re.compile(r"https?://|www\.")
POSTSCRIPT = re.compile(rf"\W{{0,2}}{any_of(_WORDS['postscripts'])}(?![a-z])", re.IGNORECASE)
_CLAUSE_END = re.compile(r"[,.!?] \w")
_PROXY = re.compile(rf"^{any_of(_WORDS['on_behalf'])} ")
SHORT_LINE = 60  # A sign-off, or the first line of a signature, has at most this many characters.


def is_sentence(line: str) -> bool:
    return is_prose(line) and not _IMPRINT.search(line.lower())


def is_about_the_case(line: str) -> bool:
    return bool(POSTSCRIPT.match(line) or LIST_ITEM.match(line) or REFERENCE.search(line))


@lru_cache(maxsize=1024)
def sign_off(line: str) -> str | None:
    """The kind of sign-off that a line is, or None.

    It is "formal" if it can only end a mail, as "Kind regards" does, and "thanks" if it could also
    be a sentence of the message.
    """
    if len(line) > SHORT_LINE:
        return None
    whole = bare(line)
    if whole in _THANKS:
        return "thanks"
    if whole in _SHORT_SIGN_OFFS:
        return "formal" if line.rstrip().endswith(",") else "thanks"
    if _CLAUSE_END.search(line):
        return None
    for part in re.split(r"[/|]| aus | from ", line):
        words = part.split()
        if len(words) <= 5 and any(
            bare("".join(words[at:])) in _SIGN_OFFS for at in range(len(words))
        ):
            return "formal"
    return None


def leading_name(line: str) -> str:
    """The line up to a job title or an address."""
    line = _PROXY.sub("", line.strip("-–—~*_ "))
    return re.split(r"[,|(/<•·]| [-–—] ", line, maxsplit=1)[0].strip("*_ ")


@lru_cache(maxsize=1024)
def is_name(line: str, *, loosely: bool = False) -> bool:
    """Whether the line starts with a person's or a team's name, perhaps with a title after it."""
    name = leading_name(line)
    words = name.split()
    if (
        not 0 < len(words) <= 6
        or re.search(r"[\d?!:。？！：]", name)
        or (is_prose(line) and line.endswith(SENTENCE_ENDS))
    ):
        return False
    if name.endswith(".") and len(words[-1]) > 2 and len(words) == 1 and not loosely:
        return False
    if name.lower() == name.upper():  # a script without capitals
        return name[0].isalpha() and len(words) <= 4 and len(name) <= 25 and name[-1] != "."
    lower = [word for word in words if word[0].islower() and word not in _PARTICLES]
    team = not _TEAMS.isdisjoint(re.findall(r"\w+", name.lower())) and not name[0].islower()
    return (
        (not lower and not name[0].islower())
        or (team and len(lower) <= 3)
        or (loosely and len(words) <= 2)
    )


def is_author(line: str, author: str | None) -> bool:
    if not author:
        return False
    signed = set(re.findall(r"\w\w+", leading_name(line).casefold()))
    return (
        bool(signed)
        and signed <= set(re.findall(r"\w+", author.casefold()))
        and is_name(line, loosely=True)
        and not line.endswith(",")
    )


def is_contact(line: str) -> bool:
    return bool(
        PHONE.search(line)
        or ADDRESS.search(line)
        or _WEB.search(line)
        or _IMPRINT.search(line.lower())
    )
