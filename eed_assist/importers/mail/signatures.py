"""Signatures and footers, as far as their shape gives them away. A sentence under one is kept."""

import re
from collections.abc import Sequence
from functools import lru_cache

from eed_assist.importers.mail.notices import without_notices
from eed_assist.importers.mail.shapes import (
    ADDRESS,
    LIST_ITEM,
    SENTENCE_ENDS,
    introduces,
    is_greeting,
    is_prose,
    is_rule,
)
from eed_assist.importers.vocabulary import any_of, bare, word_lists

_WORDS = word_lists("signatures")
_SIGN_OFFS = set(map(bare, _WORDS["sign_offs"]))
_SHORT_SIGN_OFFS, _THANKS = (set(map(bare, _WORDS[key])) for key in ("short_sign_offs", "thanks"))
_REPLIES = set(_WORDS["replies"])
_PARTICLES, _TEAMS = set(_WORDS["particles"]), set(_WORDS["teams"])
_LIST, _IMPRINT, _POINTS_BELOW = (
    re.compile(any_of(_WORDS[key])) for key in ("lists", "imprint", "points_below")
)
_REFERENCE = re.compile(
    rf"\b{any_of(_WORDS['references'])}\b(?! (?:{any_of(_TEAMS)}|manager)).{{0,20}}\d{{3}}",
    re.IGNORECASE,
)
_PHONE = re.compile(r"\d(?:[ ()./-]{0,3}\d){6}")
_WEB = re.compile(r"https?://|www\.")
_POSTSCRIPT = re.compile(rf"\W{{0,2}}{any_of(_WORDS['postscripts'])}(?![a-z])", re.IGNORECASE)
_DASH_NAME = re.compile(r"(?:--?|[–—~/]) ?(?=\w)")
_CLAUSE_END = re.compile(r"[,.!?] \w")
_PHRASE = re.compile(r"[^\d:.!?。！？，]{2,35}")
_PROXY = re.compile(rf"^{any_of(_WORDS['on_behalf'])} ")
_MOST_LINES = 25
_FOOTER_LINES = 12
_SHORT_LINE = 60
_DASHES = ("--", "—", "–")
_Span = tuple[int, int]


def without_signature(
    lines: Sequence[str], author: str | None = None, *, alone: bool = True
) -> list[str]:
    """A passage without what ends it. `alone`: no words of its mail stand above it."""
    body, afterword = split_signature(lines, author, alone=alone)
    return [*body, "", *afterword] if body and afterword else body or afterword


def split_signature(
    lines: Sequence[str], author: str | None, *, alone: bool
) -> tuple[list[str], list[str]]:
    """The lines above the signature, and the sentences under it."""
    kept = trimmed(without_notices(trimmed(lines), alone))
    if (
        not alone
        and kept
        and _is_name(kept[0])
        and len(kept) > 1
        and any(map(_is_contact, kept))
        and not any(map(_is_sentence, kept))
    ):
        return [], []  # a mail program has put it under the quote
    afterword: list[str] = []
    for _ in range(2):  # a sign-off may stand above the signature that the mail program adds
        for at in range(max(0, len(kept) - 2 * _MOST_LINES), len(kept)):
            if not kept[at].strip() or (alone and at < 3 and _is_message(kept, at)):
                continue
            if span := _signature(kept, at, author):
                kept, afterword = trimmed(kept[: span[0]]), trimmed(kept[span[1] :]) + afterword
                break
        else:
            break
    return kept, afterword


def signer(lines: Sequence[str]) -> str | None:
    """The name in a passage's signature."""
    body, _ = split_signature(lines, None, alone=True)
    for line in trimmed(lines)[len(body) :]:
        closing, _, rest = line.partition(",")
        name = _name(rest if _sign_off(closing) else line)
        if not _sign_off(name) and _is_name(name):
            return name
    return None


def trimmed(lines: Sequence[str]) -> list[str]:
    """Without blank lines at either end, and without rules at the bottom."""
    start, end = 0, len(lines)
    while end and (not lines[end - 1].strip() or is_rule(lines[end - 1])):
        end -= 1
    while start < end and not lines[start].strip():
        start += 1
    return list(lines[start:end])


def is_signature(lines: Sequence[str]) -> bool:
    """Whether a block that is marked as a signature is one, and was not typed into."""
    said = [line for line in lines if line.strip() and not is_rule(line)]
    if not said or LIST_ITEM.match(said[0]) or len(said) > _MOST_LINES:
        return not said
    if is_prose(said[0]) and not _sign_off(said[0]):
        return False
    signed = _sign_off(said[0]) or any(_is_contact(line) and not is_prose(line) for line in said)
    return bool(signed) or not any(is_prose(line) or _REFERENCE.search(line) for line in said)


def _is_message(lines: list[str], at: int) -> bool:
    """Whether the line cannot start a signature, because the mail would have no message left."""
    if not is_rule(lines[at]):
        return at == 0
    return is_greeting(lines[:at]) and any(map(is_prose, lines[at + 1 : at + 3]))


def _signature(lines: list[str], at: int, author: str | None) -> _Span | None:
    """The lines of the signature that starts here, if one does."""
    line = lines[at].strip()
    if len(line) > _SHORT_LINE and not is_rule(line):
        return None
    above = next((lines[n] for n in range(at - 1, -1, -1) if lines[n].strip()), "")
    below = next((n for n in range(at + 1, len(lines)) if lines[n].strip()), len(lines))
    if introduces(above) and lines[at] != "-- " and _sign_off(line) != "formal":
        return None
    if is_rule(line) or line in _DASHES:
        return _ruled(lines, at, below)
    apart = not at or not lines[at - 1].strip() or above.rstrip().endswith(SENTENCE_ENDS)
    if _sign_off(line):
        return (
            _signed_off(lines, at, below)
            if apart or _sign_off(line) == "formal" or line.endswith(",") or is_prose(above)
            else None
        )
    # "Please send it to the address below." stands above an answer that looks like a signature.
    if (
        not apart
        or LIST_ITEM.match(above)
        or line.endswith(("?", ":"))
        or _POINTS_BELOW.search(above.lower())
    ):
        return None
    return _named(lines, at, below, author)


def _signed_off(lines: list[str], at: int, below: int) -> _Span | None:
    """A sign-off, with the name and details under it."""
    line, name = lines[at].strip(), "".join(lines[below : below + 1]).strip()
    formal = _sign_off(line) == "formal"
    if formal and (not name or _sign_off(name)):
        return None if line.endswith(SENTENCE_ENDS) else (at, below)
    if not _is_name(name, loosely=formal and (line.endswith(",") or " " not in name)):
        return None
    end = _end(lines, below)
    if formal:
        return at, end
    reply = bare(name) in _REPLIES or (name.lower() == name.upper() and line[-1].isalpha())
    if end == below + 1 and (reply or any(map(is_prose, lines[end : end + 1]))):
        return None
    # "Thanks!" is a sentence, and after a bare greeting it is the whole message.
    return (below if line[-1] in ".!" or is_greeting(lines[:at]) else at), end


def _named(lines: list[str], at: int, below: int, author: str | None) -> _Span | None:
    """A signature with no listed sign-off on a line of its own. Only a postscript may follow it."""
    line, name = lines[at].strip(), "".join(lines[below : below + 1]).strip()
    closing, _, rest = line.partition(",")
    dash, words = _DASH_NAME.match(line), line.split()
    signed = (
        (rest and _sign_off(closing) == "formal" and _is_name(rest))
        or (
            dash
            and len(words) <= 3
            and not re.search(r"\.\w\w", line)
            and _is_name(line[dash.end() :])
            and not LIST_ITEM.match(name)
        )
        or _is_author(line, author)
    )
    # A sign-off in a language that is not listed, above the author's name or a person's details.
    unlisted = len(words) <= 4 and _PHRASE.fullmatch(line) and not is_greeting(lines[:at])
    if not signed and not (unlisted and _is_name(name)):
        return None
    end = _end(lines, at if signed else below)
    after = next(filter(str.strip, lines[end:]), "")
    if after and not _POSTSCRIPT.match(after) and not _REFERENCE.search(after):
        return None
    details, by_author = any(map(_is_contact, lines[below:end])), _is_author(name, author)
    if line.endswith(","):
        found = by_author or details or (len(words) > 1 and " " in name and end == below + 1)
    else:  # it may as well be a last short sentence
        found = by_author and below == at + 1 and end > below + 1
    return (at, end) if signed or found else None


def _ruled(lines: list[str], at: int, below: int) -> _Span | None:
    """A signature, or a mailing list's footer, under a rule."""
    end = next((n for n in range(below, len(lines)) if _POSTSCRIPT.match(lines[n])), len(lines))
    block = lines[below:end]
    first, text = "".join(block[:1]).strip(), " ".join(block).lower()
    listed = len(block) <= _FOOTER_LINES and _LIST.search(text) and _is_contact(text)
    # The standard's delimiter ends in a space. Right under a quote, nobody types one without it.
    if listed or lines[at] == "-- " or (lines[at] == "--" and not at):
        found = True
    elif lines[at].strip() in _DASHES:
        found = is_signature(block)
    else:  # any other rule may also underline a title, or part an answer's sections
        underlines = at and lines[at - 1].strip() and not is_prose(lines[at - 1])
        signed = _sign_off(first) or (_is_name(first) and any(map(_is_contact, block)))
        found = bool(signed) and not underlines and not any(map(_is_sentence, block[1:]))
    return (at, end) if found else None


@lru_cache(maxsize=1024)
def _is_sentence(line: str) -> bool:
    return is_prose(line) and not _IMPRINT.search(line.lower())


def _end(lines: list[str], name: int) -> int:
    """Where the job titles and contact details under a name end."""
    end, sentences = name + 1, 0
    for at in range(name + 1, min(name + _MOST_LINES, len(lines))):
        line = lines[at].strip()
        if _is_about_the_case(line):
            break
        if _is_sentence(line):
            sentences += 1
            if sentences > 1 or introduces(line):
                break
        # A slogan between two lines of details belongs to the signature.
        elif line and (
            not sentences or (end > name + 1 and (_PHONE.search(line) or ADDRESS.search(line)))
        ):
            end, sentences = at + 1, 0
    return end


@lru_cache(maxsize=1024)
def _is_about_the_case(line: str) -> bool:
    return bool(_POSTSCRIPT.match(line) or LIST_ITEM.match(line) or _REFERENCE.search(line))


@lru_cache(maxsize=1024)
def _sign_off(line: str) -> str | None:
    """Gives "formal" for what can only end a mail, and "thanks" for what may be a sentence."""
    if len(line) > _SHORT_LINE:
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


def _name(line: str) -> str:
    """The line up to a job title or an address."""
    line = _PROXY.sub("", line.strip("-–—~*_ "))
    return re.split(r"[,|(/<•·]| [-–—] ", line, maxsplit=1)[0].strip("*_ ")


@lru_cache(maxsize=1024)
def _is_name(line: str, *, loosely: bool = False) -> bool:
    """Whether the line starts with a person's or a team's name, perhaps with a title after it."""
    name = _name(line)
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


def _is_author(line: str, author: str | None) -> bool:
    if not author:
        return False
    signed = set(re.findall(r"\w\w+", _name(line).casefold()))
    return (
        bool(signed)
        and signed <= set(re.findall(r"\w+", author.casefold()))
        and _is_name(line, loosely=True)
        and not line.endswith(",")
    )


def _is_contact(line: str) -> bool:
    return bool(
        _PHONE.search(line)
        or ADDRESS.search(line)
        or _WEB.search(line)
        or _IMPRINT.search(line.lower())
    )
