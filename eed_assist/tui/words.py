"""Turning text into styled lines. Users' words go through `plain`, so they are never markup."""

import re
import time
from collections.abc import Iterable, Mapping
from contextlib import suppress
from datetime import date

from textual.content import Content
from textual.style import Style

from eed_assist.desk.state.marks import mark_pattern, phrases_at
from eed_assist.privacy.slots import SLOT
from eed_assist.text import printable

MUTED = "$foreground 62%"
FAINT = "$foreground 30%"
OPEN_SLOT = "bold underline $warning on $warning 15%"
_SHOWN_CHARS = 4_000


def plain(text: str, style: str = "") -> Content:
    if len(text) > _SHOWN_CHARS:
        text = f"{text[:_SHOWN_CHARS]}… ({len(text) - _SHOWN_CHARS:,} more characters)"
    content = Content(printable(text).replace("\t", " "))
    return content.stylize(style) if style else content


def with_slots(text: str, style: str = OPEN_SLOT, gaps: re.Pattern[str] = SLOT) -> Content:
    content = plain(text)
    for match in gaps.finditer(content.plain):
        content = content.stylize(style, *match.span())
    return content


def with_marks(text: str, marks: Iterable[tuple[int, int]]) -> Content:
    """With its open slots, and the unshared stretches of a one-off, highlighted."""
    content = with_slots(text, "underline $warning", mark_pattern(phrases_at(text, marks)))
    return content.highlight_regex(SLOT, style=OPEN_SLOT)


def one_line(content: Content, width: int) -> Content:
    """The content on one line of at most `width` cells."""
    return Content(" ").join(content.split("\n")).truncate(max(width, 1), ellipsis=True)


def hanging(first: Content, rest: Content, body: Content, width: int) -> list[Content]:
    """Wrapped lines, after a gutter that differs on the first."""
    lines = body.wrap(max(width - first.cell_length, 8)) or [Content()]
    return [(rest if place else first) + line for place, line in enumerate(lines)]


def first_lines(content: Content, width: int, most: int) -> list[Content]:
    """The content wrapped, and cut short after so many lines."""
    wrapped = content.wrap(max(width, 8))
    if len(wrapped) > most:
        wrapped[most - 1 :] = [one_line(wrapped[most - 1].rstrip() + "…", width)]
    return wrapped


def spread(left: Content, right: Content, width: int) -> Content:
    """One line with something at each end. The left gives way."""
    room = max(width - right.cell_length, 2)
    return one_line(left, room - 1).truncate(room, pad=True) + right


def lines(parts: Iterable[Content]) -> Content:
    return Content("\n").join(parts)


def clickable(content: Content, action: str, *arguments: int) -> Content:
    """A click on it runs one of the desk's actions."""
    return content.stylize(Style.from_meta({"do": action, "arguments": arguments}))


def hint(key: str, label: str, action: str = "") -> Content:
    content = Content.assemble((key, "bold $primary"), " " if key else "", plain(label, MUTED))
    return clickable(content, action) if action else content


def hint_row(keys: Iterable[tuple[str, str]]) -> Content:
    """The line under a dialog that names its keys, each given as the key and what it does."""
    return Content("  ").join(hint(*each) for each in keys)


def button(label: str, key: str, action: str, *, main: bool = False) -> Content:
    colours = "bold $background on $primary" if main else "$foreground 85% on $foreground 9%"
    return clickable(Content.styled(f" {f'{key} {label}'.strip()} ", colours), action)


def links(actions: Mapping[str, str], index: int) -> Content:
    """Labels that each run an action on one row of a list."""
    each = (clickable(plain(label, "$primary 75%"), do, index) for label, do in actions.items())
    return plain(" · ", FAINT).join(each)


def day(when: str | None) -> str:
    """The day of an ISO 8601 time, or "" if there is none."""
    with suppress(ValueError):
        found = date.fromisoformat((when or "")[:10])
        return f"{found.day} {found:%b %Y}"
    return ""


def waited(since: float) -> str:
    """How long ago a Unix time was, or "" for 0."""
    if not since:
        return ""
    minutes = max(0, int(time.time() - since) // 60)
    if minutes < 60:
        return f"{minutes} min"
    return f"{minutes // 60} h" if minutes < 48 * 60 else f"{minutes // (24 * 60)} days"
