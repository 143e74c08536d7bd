"""Signatures and footers, as far as their shape gives them away. A sentence under one is kept."""

import re
from collections.abc import Sequence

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
_PARTICLES, _TEAMS = set(_WORDS["particles"]), set(_WORDS["teams"])
_LIST, _IMPRINT = (re.compile(any_of(_WORDS[key])) for key in ("lists", "imprint"))
_REFERENCE = re.compile(
    rf"\b{any_of(_WORDS['references'])}\b(?! (?:care|serv|supp|succ|man)).{{0,20}}\d{{3}}",
    re.IGNORECASE,
)
_PHONE = re.compile(r"\d(?:[ ()./-]{0,3}\d){6}")
_WEB = re.compile(r"https?://|www\.")
_POSTSCRIPT = re.compile(r"\W{0,2}(?:P\.? ?[SD]|N\.? ?B|BTW)\b|追伸|另外", re.IGNORECASE)
_DASH_NAME = re.compile(r"(?:--?|[–—~/]) ?(?=\w)")
_PROXY = re.compile(rf"^{any_of(_WORDS['on_behalf'])} ")
_MOST_LINES = 25
_SHORT_LINE = 60


def without_signature(
    lines: Sequence[str], author: str | None = None, *, alone: bool = True
) -> list[str]:
    """A passage without what ends it. If it is `alone` in its mail, its first line always stays."""
    body, afterword = split_signature(lines, author, alone=alone)
    return [*body, "", *afterword] if body and afterword else body or afterword


def split_signature(
    lines: Sequence[str], author: str | None, *, alone: bool
) -> tuple[list[str], list[str]]:
    """The lines above the signature, and the sentences under it."""
    kept = trimmed(without_notices(trimmed(lines), alone))
    afterword: list[str] = []
    for _ in range(2):  # a sign-off may stand above the signature that the mail program adds
        for at in range(max(alone, len(kept) - 2 * _MOST_LINES), len(kept)):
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


def _signature(lines: list[str], at: int, author: str | None) -> tuple[int, int] | None:
    """The lines of the signature that starts here, if one does."""
    line = lines[at].strip()
    if not line or (len(line) > _SHORT_LINE and not is_rule(line)):
        return None
    above = next((lines[n] for n in range(at - 1, -1, -1) if lines[n].strip()), "")
    below = next((n for n in range(at + 1, len(lines)) if lines[n].strip()), len(lines))
    if is_rule(line) or line in ("—", "–"):
        return _ruled(lines, at, below) if not introduces(above) or lines[at] == "-- " else None
    name = lines[below].strip() if below < len(lines) else ""
    apart = not at or not lines[at - 1].strip() or above.rstrip().endswith(SENTENCE_ENDS)
    if kind := _sign_off(line):
        if kind == "formal" and (not name or _sign_off(name)):
            return at, below
        if _is_name(name, loosely=kind == "formal") and not introduces(above):
            end = _end(lines, below)
            if kind == "formal":
                return at, end
            goes_on = end == below + 1 and end < len(lines) and is_prose(lines[end])
            if (apart or line.endswith(",") or is_prose(above)) and not goes_on:
                # "Thanks!" is a sentence, and after a bare greeting it is the whole message.
                return (below if line[-1] in ".!" or is_greeting(lines[:at]) else at), end
        return None
    if introduces(above) or LIST_ITEM.match(above):
        return None
    end = _end(lines, at)
    if end < len(lines) and not _POSTSCRIPT.match(lines[end]) and lines[end].strip():
        return None
    closing, _, signer = line.partition(",")
    if _sign_off(closing) == "formal" and _is_name(signer.strip()):
        return at, end
    dash = _DASH_NAME.match(line)
    if not apart or (
        any(map(is_prose, lines[end : end + 2]))
        and not any(map(_POSTSCRIPT.match, lines[end : end + 2]))
    ):
        return None
    if (
        dash
        and _is_name(line[dash.end() :])
        and not LIST_ITEM.match(name)
        and len(line.split()) <= 3
    ):
        return at, end
    if _is_author(line, author):
        return at, end
    # A sign-off in a language that is not listed, above the author's name or a person's details.
    unlisted = (
        len(line.split()) <= 4 and not re.search(r"[\d:.!?]", line) and not is_greeting(lines[:at])
    )
    detailed = (
        line.endswith(",")
        and _is_name(name)
        and (end == below + 1 or any(map(_is_contact, lines[below:end])))
    )
    return (
        (at, end) if unlisted and end > below and (detailed or _is_author(name, author)) else None
    )


def _ruled(lines: list[str], at: int, below: int) -> tuple[int, int] | None:
    end = next((n for n in range(below, len(lines)) if _POSTSCRIPT.match(lines[n])), len(lines))
    block = lines[below:end]
    first = block[0].strip() if block else ""
    if (
        len(block) <= _MOST_LINES // 2
        and _LIST.search(text := " ".join(block).lower())
        and (_WEB.search(text) or ADDRESS.search(text))
    ):
        return at, end
    if lines[at] == "-- ":  # the standard's delimiter
        found = not is_prose(first) or any(map(_is_contact, block))
    elif lines[at].strip() in ("--", "—", "–"):
        found = is_signature(block)
    else:  # any other rule may also underline a title, or part an answer's sections
        signed = _sign_off(first) or (_is_name(first) and any(map(_is_contact, block)))
        found = (
            bool(signed)
            and not any(map(is_prose, block[1:]))
            and (not at or not lines[at - 1].strip() or is_prose(lines[at - 1]))
        )
    return (at, end) if found else None


def _end(lines: list[str], name: int) -> int:
    """Where the job titles and contact details under a name end."""
    end, sentences = name + 1, 0
    for at in range(name + 1, min(name + _MOST_LINES, len(lines))):
        line = lines[at].strip()
        if _POSTSCRIPT.match(line) or LIST_ITEM.match(line) or _REFERENCE.search(line):
            break
        if is_prose(line) and not _IMPRINT.search(line.lower()):
            sentences += 1
            if sentences > 1 or introduces(line):
                break
        # A slogan between two lines of details belongs to the signature.
        elif line and (
            not sentences or (end > name + 1 and (_PHONE.search(line) or ADDRESS.search(line)))
        ):
            end, sentences = at + 1, 0
    return end


def _sign_off(line: str) -> str | None:
    """ "formal" for what can only end a mail, "thanks" for what may also be a sentence."""
    if len(line) > _SHORT_LINE:
        return None
    whole = bare(line)
    if whole in _THANKS:
        return "thanks"
    if whole in _SHORT_SIGN_OFFS:
        return "formal" if line.rstrip().endswith(",") else "thanks"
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
    signed = set(re.findall(r"\w\w+", re.split(r"[,|(]| - ", line, maxsplit=1)[0].casefold()))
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
