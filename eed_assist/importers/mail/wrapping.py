"""Joining the lines that a mail program broke, but not those that the author did."""

import re
from itertools import groupby, pairwise

from eed_assist.importers.mail.shapes import LIST_ITEM, SENTENCE_ENDS, introduces, is_rule
from eed_assist.text import UNSPACED

_WIDTHS = range(58, 101)  # Mail programs wrap at one of these widths, in characters.
_SLACK = 6  # The longest line may fall short of the true width by this many characters.
_NO_SPACE_AFTER = re.compile(rf"(?:\w-|[{UNSPACED}，。、])$")
_FIELD = re.compile(r"[^\W\d][\w .-]{0,24}: ")


def unflowed(text: str, *, delete_space: bool) -> str:
    """Text in `format=flowed` (RFC 3676): a line that ends in a space goes on."""
    paragraphs: list[list[str]] = []
    open_marks = None
    for line in text.split("\n"):
        content = line.lstrip(">")
        marks, content = line[: len(line) - len(content)], content.removeprefix(" ")
        flows = content.endswith(" ") and content != "-- " and bool(content.strip())
        if marks != open_marks or content == "-- " or not content.strip():
            paragraphs.append([marks and f"{marks} "])
        paragraphs[-1].append(content[:-1] if flows and delete_space else content)
        open_marks = marks if flows else None
    return "\n".join(map("".join, paragraphs))


def unwrapped(lines: list[str]) -> list[str]:
    """Each paragraph that was wrapped at a fixed width, on one line."""
    result: list[str] = []
    for filled, group in groupby(map(str.rstrip, lines), bool):
        result += _joined(list(group)) if filled else [""]
    return result


def _joined(lines: list[str]) -> list[str]:
    if len(lines) == 1:
        return lines
    width = max(
        (len(line) for line in lines if " " in line.strip() and "://" not in line), default=0
    )
    width = width or len(lines[0])
    full = [
        _is_full(line, below, max(width, _WIDTHS.start + _SLACK)) for line, below in pairwise(lines)
    ]
    # Sentences on lines of their own can be as long; only a break inside one shows wrapping.
    inside = (
        is_full
        and (
            below.lstrip()[0].islower()
            or (not line.endswith(SENTENCE_ENDS) and line.split()[-1].islower())
        )
        for is_full, (line, below) in zip(full, pairwise(lines), strict=True)
    )
    if width >= _WIDTHS.stop or not any(inside):
        return lines
    joined = [[lines[0]]]
    for is_full, line in zip(full, lines[1:], strict=True):
        if is_full:
            tight = _NO_SPACE_AFTER.search(joined[-1][-1][-2:])
            joined[-1] += ["" if tight else " ", line.lstrip()]
        else:
            joined.append([line])
    return list(map("".join, joined))


def _is_full(line: str, below: str, width: int) -> bool:
    """Whether the next line's first word would not have fitted, and nothing else explains it."""
    if (
        LIST_ITEM.match(below)
        or (_FIELD.match(below) and below[0].isupper())
        or is_rule(below)
        or is_rule(line)
    ):
        return False
    if (
        introduces(line)
        or "  " in line.strip().replace(".  ", ". ")
        or "\t" in line
        or below.startswith(">")
    ):
        return False
    return len(line) + 1 + len(below.split()[0]) > width - _SLACK and len(line) > width // 2
