"""The "From:", "Sent:" and "Subject:" lines that Outlook and others put above a quote."""

import re
from collections.abc import Sequence
from itertools import pairwise

from eed_assist.importers.mail.shapes import (
    ADDRESS,
    BRACKETED,
    CLOCK,
    DATE,
    DIRECTION_MARKS,
    FRAMED,
    introduces,
    is_rule,
)
from eed_assist.importers.vocabulary import any_of, bare, word_lists

_WORDS = {
    kind: word_lists("quotes")[kind] for kind in ("from", "sent", "date", "to", "subject", "other")
}
_KINDS = {bare(word): kind for kind, words in _WORDS.items() for word in words}
LABEL = re.compile(r"[\s*]{0,12}([^\W\d][^:：*<>@\d]{0,24}?)[\s*]{0,4}[:：](?!//)\*{0,2}\s*(.*)")
_INLINE_LABEL = re.compile(
    rf"({any_of(word.capitalize() for words in _WORDS.values() for word in words)}) ?: "
)
HEADER_LINES = 40  # A block of headers has at most this many lines.


def header_field(line: str) -> tuple[str, str]:
    """The kind of header that the line is, or "", and its value."""
    label = LABEL.match(line.translate(DIRECTION_MARKS) if not line.isascii() else line)
    return (_KINDS.get(bare(label[1]), ""), label[2]) if label else ("", "")


def split_flattened(line: str) -> list[str]:
    """Put a block of headers back on separate lines, where an export has joined them into one."""
    labels = list(_INLINE_LABEL.finditer(line)) if line.count(": ") >= 3 else []
    kinds = [_KINDS.get(bare(label[1])) for label in labels]
    if not ({"from", "subject"} <= set(kinds) and {"sent", "date"} & set(kinds)):
        return [line]
    starts = [label.start() for label in labels[kinds.index("from") :]]
    return list(filter(str.strip, (line[start:end] for start, end in pairwise([0, *starts, None]))))


def header_block(lines: Sequence[str], at: int, floor: int) -> tuple[int, int] | None:
    """The first line and the end of the block of headers that starts at line `at`, or None.

    A horizontal rule above it is included, but no line above `floor` is.
    """
    if not LABEL.match(lines[at].lstrip("\u200e\u200f")):
        return None
    near = range(at - 1, max(floor, at - 3) - 1, -1)
    start, above = next(((n, lines[n].strip()) for n in near if lines[n].strip()), (at, ""))
    ruled = is_rule(above) or bool(FRAMED.fullmatch(above))
    listed, bracketed = header_field(lines[at])[0], BRACKETED.search(lines[at])
    if not (ruled or listed or bracketed):
        return None
    fields, end = _fields(lines, at)
    kinds, text = set(fields), " ".join(lines[at:end])
    address = bool(ADDRESS.search(text))
    if listed and "from" in kinds:
        # A ticket for a journey has From, To and Date too, and an agent may describe a mail that
        # the customer should look for. So the labels alone are not enough.
        timed = CLOCK.search(text.translate(DIRECTION_MARKS))
        mailed = address or "subject" in kinds
        sure = bool(
            (kinds & {"sent", "date"} and (mailed or ruled or (timed and {"sent", "to"} <= kinds)))
            or (ruled and mailed and (bracketed or len(fields) > 1))
            or (
                not introduces(above)
                and ({"to", "subject"} <= kinds or (bracketed and kinds & {"to", "subject"}))
            )
        )
    # The labels may be in a language that is not listed.
    else:
        dated = CLOCK.search(text) and DATE.search(text)
        sure = bool(len(fields) >= 4 and address and (ruled or bracketed) and dated)
    return (start if ruled else at, end) if sure else None


def notes_block(lines: Sequence[str], at: int) -> tuple[int, int] | None:
    """Lotus Notes puts the sender, the time and then each label on a line of its own."""
    below = [line.strip() for line in lines[at + 1 : at + HEADER_LINES] if line.strip()]
    if not (
        BRACKETED.search(lines[at]) and below and DATE.match(below[0]) and CLOCK.search(below[0])
    ):
        return None
    labels = {_KINDS.get(bare(line)) for line in below if len(line) < 15}
    return (at, at + 1) if {"to", "subject"} <= labels else None


def _fields(lines: Sequence[str], at: int) -> tuple[list[str], int]:
    """The kinds of the header lines that start here, and where they end."""
    kinds: list[str] = []
    end = at
    for number in range(at, min(at + HEADER_LINES, len(lines))):
        line = lines[number]
        kind = header_field(line)[0]
        unknown = number == end and "subject" not in kinds and LABEL.match(line)
        if (kind and (kind not in kinds or kind == "other")) or (not kind and unknown):
            kinds.append(kind)
            end = number + 1
        elif (
            number == end
            and kinds[-1:] != ["subject"]
            and ADDRESS.search(line)
            and line.rstrip()[-1] in ">];,"
        ):
            end += 1  # a wrapped list of recipients
        elif kind or number - end >= 2:
            break
    return kinds, end
