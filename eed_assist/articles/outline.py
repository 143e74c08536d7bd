"""From a document's headings and paragraphs, whatever its format, to an article."""

import re
from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple
from urllib.parse import urlsplit

from eed_assist.article import Article, Section
from eed_assist.text import printable

IMPLIED = 7  # the level of a heading that is known only by its look, below HTML's six
MAX_HEADING_CHARS = 200
_QUESTION_LABEL = re.compile(r"(?:Q|Question)\s?\d*[:.)]\s+")
_ANSWER_LABEL = re.compile(r"(?:A|Answer)\s?\d*[:.)]\s+")
_INVISIBLE = str.maketrans(dict.fromkeys("\u00ad\u200b\ufeff\ufffe") | {"\xa0": " "})


class Block(NamedTuple):
    text: str
    level: int = 0  # 1 for the highest heading; 0 for a paragraph, a list or a table


def cleaned(text: str) -> str:
    return printable(text).translate(_INVISIBLE).strip()


def one_line(text: str) -> str:
    return " ".join(cleaned(text).split())


def web_address(url: str | None) -> str:
    """The address if a customer could open it, else ""."""
    url = cleaned(url or "").replace(" ", "%20")
    try:
        parts = urlsplit(url)
    except ValueError:
        return ""
    return url if parts.scheme in ("http", "https") and parts.netloc else ""


def assembled(
    article_id: str, blocks: Sequence[Block], title: str = "", url: str = "", untitled: str = ""
) -> Article:
    """Without a `title`, an opening heading that outranks the others is one, or else `untitled`."""
    blocks = [Block(text, level) for raw, level in blocks if (text := cleaned(raw))]
    title = one_line(title)
    if len(blocks) > 1:
        first = blocks[0]
        outranks = first.level and all(b.level > first.level for b in blocks[1:] if b.level)
        if one_line(first.text).casefold() == title.casefold() or (outranks and not title):
            title, blocks = title or one_line(first.text), blocks[1:]
    return Article(article_id, title or one_line(untitled), _sections(blocks), web_address(url))


def _sections(blocks: Sequence[Block]) -> tuple[Section, ...]:
    above: list[Block] = []
    paragraphs: list[tuple[str, str]] = []
    for place, (text, level) in enumerate(blocks):
        following = blocks[place + 1].level if place + 1 < len(blocks) else 1
        if level:
            above = [block for block in above if block.level < level]
        # A heading with nothing under it is a statement in large letters.
        if level and not 0 < following <= level and len(text) <= MAX_HEADING_CHARS:
            above.append(Block(one_line(text), level))
            continue
        if above and _QUESTION_LABEL.match(above[-1].text):
            text = _without(_ANSWER_LABEL, text)
        paragraphs.append((" > ".join(_without(_QUESTION_LABEL, b.text) for b in above), text))
    return tuple(
        Section(heading, "\n\n".join(text for _, text in group))
        for heading, group in groupby(paragraphs, lambda paragraph: paragraph[0])
    )


def _without(label: re.Pattern[str], text: str) -> str:
    return text[match.end() :] if (match := label.match(text)) else text
