"""Cutting an article into passages, and a passage into sentences."""

import re
import textwrap
from collections.abc import Iterator

from eed_assist.article import Article, Passage

MAX_CHARS = 1000  # about as much as the sentence encoder reads

_PARAGRAPH_END = re.compile(r"(?<=\n\n)(?=[^\n])")
_LINE_END = re.compile(r"(?<=\n)(?=[^\n])")
# A stop ends no sentence after a list's number, an initial or "e.g.", or before a small letter.
_SENTENCE_END = re.compile(
    r"(?<=[.!?] )(?<!^\d\. )(?<!^\d\d\. )(?<!\b[^\W\d]\. )(?![a-zа-я\s])|(?<=[。！？।])(?![」”）])",
    re.MULTILINE,
)


def passages(article: Article) -> list[Passage]:
    """One for each section, or several of about equal length where a section is long."""
    return [
        Passage(
            article.id,
            article.title,
            text,
            article.url,
            section.heading,
            article.internal,
            article.figures_time,
        )
        for section in article.sections
        for text in _packed(section.text)
    ]


def sentences(text: str) -> list[str]:
    """Sentences and lines, each with the white space that follows it."""
    return [part for line in _LINE_END.split(text) for part in _SENTENCE_END.split(line) if part]


def _packed(text: str) -> Iterator[str]:
    share = len(text) / -(-len(text) // MAX_CHARS) if text else 0
    passage = ""
    for part in _parts(text, [_PARAGRAPH_END, _LINE_END, _SENTENCE_END]):
        full = len(passage) >= share or len(passage) + len(part.rstrip()) > MAX_CHARS
        # A line such as "To return it:" stays with the list that it announces.
        announces = passage.rstrip().endswith((":", "：")) and len(passage) < MAX_CHARS
        if full and not announces and passage.strip():
            yield passage.strip()
            passage = ""
        passage += part
    if passage.strip():
        yield passage.strip()


def _parts(text: str, boundaries: list[re.Pattern[str]]) -> Iterator[str]:
    """The text cut at the widest boundaries that leave no part too long."""
    if len(text) <= MAX_CHARS:
        yield text
    elif not boundaries:
        yield from textwrap.wrap(text, MAX_CHARS, drop_whitespace=False, replace_whitespace=False)
    else:
        for part in boundaries[0].split(text):
            yield from _parts(part, boundaries[1:])
