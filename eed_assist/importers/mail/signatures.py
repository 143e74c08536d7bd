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
from eed_assist.importers.mail.signature_lines import (
    PHONE,
    POSTSCRIPT,
    REFERENCE,
    SHORT_LINE,
    is_about_the_case,
    is_author,
    is_contact,
    is_name,
    is_sentence,
    leading_name,
    sign_off,
)
from eed_assist.importers.vocabulary import any_of, bare, word_lists

_WORDS = word_lists("signatures")
_REPLIES = set(_WORDS["replies"])
_LIST, _POINTS_BELOW = (re.compile(any_of(_WORDS[key])) for key in ("lists", "points_below"))
_DASH_NAME = re.compile(r"(?:--?|[–—~/]) ?(?=\w)")
_PHRASE = re.compile(r"[^\d:.!?。！？，]{2,35}")
_MOST_LINES = 25  # A signature has at most this many lines.
_FOOTER_LINES = 12  # A mailing list's footer has at most this many lines.
_WRAPPED_LINE = 58  # A line that a mail program wrapped has at least this many characters.
_DASHES = ("--", "—", "–")
_Range = tuple[int, int]


def without_signature(lines: Sequence[str]) -> list[str]:
    """A passage without its signature, which may be the whole of it."""
    body, afterword = split_signature(lines, None, alone=False)
    return [*body, "", *afterword] if body and afterword else body or afterword


def split_signature(
    lines: Sequence[str], author: str | None, *, alone: bool
) -> tuple[list[str], list[str]]:
    """The lines above the signature, and the sentences under it.

    `alone` means that no earlier passage of the mail has text.
    """
    kept = trimmed(without_notices(trimmed(lines), alone))
    if (
        not alone
        and kept
        and is_name(kept[0])
        and len(kept) > 1
        and any(map(is_contact, kept))
        and not any(map(is_sentence, kept))
    ):
        return [], []  # The whole passage is a signature that a mail program put under the quote.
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
        name = leading_name(rest if sign_off(closing) else line)
        if not sign_off(name) and is_name(name):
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
    if is_prose(said[0]) and not sign_off(said[0]):
        return False
    signed = sign_off(said[0]) or any(is_contact(line) and not is_prose(line) for line in said)
    return bool(signed) or not any(is_prose(line) or REFERENCE.search(line) for line in said)


def _is_message(lines: list[str], at: int) -> bool:
    """Whether the line cannot start a signature, because the mail would have no message left."""
    if not is_rule(lines[at]):
        return at == 0
    return is_greeting(lines[:at]) and any(map(is_prose, lines[at + 1 : at + 3]))


def _signature(lines: list[str], at: int, author: str | None) -> _Range | None:
    """The lines of the signature that starts here, if one does."""
    line = lines[at].strip()
    if len(line) > SHORT_LINE and not is_rule(line):
        return None
    above = next((lines[n] for n in range(at - 1, -1, -1) if lines[n].strip()), "")
    below = next((n for n in range(at + 1, len(lines)) if lines[n].strip()), len(lines))
    if introduces(above) and lines[at] != "-- " and sign_off(line) != "formal":
        return None
    if is_rule(line) or line in _DASHES:
        return _ruled(lines, at, below)
    apart = not at or not lines[at - 1].strip() or above.rstrip().endswith(SENTENCE_ENDS)
    if sign_off(line):
        return (
            _signed_off(lines, at, below)
            if apart or sign_off(line) == "formal" or line.endswith(",") or is_prose(above)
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


def _signed_off(lines: list[str], at: int, below: int) -> _Range | None:
    """A sign-off, with the name and details under it."""
    line, name = lines[at].strip(), "".join(lines[below : below + 1]).strip()
    formal = sign_off(line) == "formal"
    if formal and (not name or sign_off(name)):
        return None if line.endswith(SENTENCE_ENDS) else (at, below)
    if not is_name(name, loosely=formal and (line.endswith(",") or " " not in name)):
        return None
    end = _end(lines, below)
    if formal:
        return at, end
    reply = bare(name) in _REPLIES or (name.lower() == name.upper() and line[-1].isalpha())
    if end == below + 1 and (reply or any(map(is_prose, lines[end : end + 1]))):
        return None
    # "Thanks!" is a sentence, unless a whole signature stands right under it. After a bare
    # greeting it is the whole message.
    is_own_line = line[-1] in ".!" and not (below == at + 1 and end > below + 1)
    return (below if is_own_line or is_greeting(lines[:at]) else at), end


def _named(lines: list[str], at: int, below: int, author: str | None) -> _Range | None:
    """A signature with no listed sign-off on a line of its own. Only a postscript may follow it."""
    line, name = lines[at].strip(), "".join(lines[below : below + 1]).strip()
    closing, _, rest = line.partition(",")
    dash, words = _DASH_NAME.match(line), line.split()
    signed = (
        (rest and sign_off(closing) == "formal" and is_name(rest))
        or (
            dash
            and len(words) <= 3
            and not re.search(r"\.\w\w", line)
            and is_name(line[dash.end() :])
            and not LIST_ITEM.match(name)
        )
        or is_author(line, author)
    )
    # A sign-off in a language that is not listed, above the author's name or a person's details.
    unlisted = len(words) <= 4 and _PHRASE.fullmatch(line) and not is_greeting(lines[:at])
    if not signed and not (unlisted and is_name(name)):
        return None
    end = _end(lines, at if signed else below)
    after = next(filter(str.strip, lines[end:]), "")
    if after and not POSTSCRIPT.match(after) and not REFERENCE.search(after):
        return None
    details, by_author = any(map(is_contact, lines[below:end])), is_author(name, author)
    if line.endswith(","):
        found = by_author or details or (len(words) > 1 and " " in name and end == below + 1)
    else:  # it may as well be a last short sentence
        found = by_author and below == at + 1 and end > below + 1
    return (at, end) if signed or found else None


def _ruled(lines: list[str], at: int, below: int) -> _Range | None:
    """A signature, or a mailing list's footer, under a rule."""
    end = next((n for n in range(below, len(lines)) if POSTSCRIPT.match(lines[n])), len(lines))
    block = lines[below:end]
    first, text = "".join(block[:1]).strip(), " ".join(block).lower()
    listed = len(block) <= _FOOTER_LINES and _LIST.search(text) and is_contact(text)
    # The standard line above a signature is "-- ", with a space. A bare "--" counts too if it comes
    # straight after a quote.
    if listed or lines[at] == "-- " or (lines[at] == "--" and not at):
        found = True
    elif lines[at].strip() in _DASHES:
        found = is_signature(block)
    else:  # any other rule may also underline a title, or part an answer's sections
        underlines = at and lines[at - 1].strip() and not is_prose(lines[at - 1])
        signed = sign_off(first) or (is_name(first) and any(map(is_contact, block)))
        found = bool(signed) and not underlines and not any(map(is_sentence, block[1:]))
    return (at, end) if found else None


def _end(lines: list[str], name: int) -> int:
    """Where the job titles and contact details under a name end."""
    end, sentences = name + 1, 0
    for at in range(name + 1, min(name + _MOST_LINES, len(lines))):
        line = lines[at].strip()
        if is_about_the_case(line):
            break
        if is_sentence(line):
            sentences += 1
            if sentences > 1 or introduces(line):
                break
        # A slogan between two lines of details belongs to the signature.
        elif line and (
            not sentences or (end > name + 1 and (PHONE.search(line) or ADDRESS.search(line)))
        ):
            end, sentences = at + 1, 0
    while name + 1 < end < len(lines) and _goes_on(lines[end - 1], lines[end]):
        end -= 1  # a wrapped sentence is kept whole
    return end


def _goes_on(line: str, below: str) -> bool:
    wrapped = len(line) >= _WRAPPED_LINE and not line.rstrip().endswith(SENTENCE_ENDS)
    return wrapped and below[:1].islower()
