"""Cutting an article into passages."""

import re
import textwrap
from collections.abc import Callable, Iterator, Sequence
from itertools import takewhile

from eed_assist.article import Article, Passage, Section
from eed_assist.language.references import announces, belong_together, joined_where_needed
from eed_assist.sentences import sentence_pieces

MAX_CHARS = 1000  # about as much as the sentence encoder reads
MAX_LIST_CHARS = 2000  # a list, or paragraphs that need each other, are kept whole up to here
TAIL_CHARS = 250  # a shorter end of a section is an afterthought, and no passage of its own

_PARAGRAPH_END = re.compile(r"(?<=\n\n)(?=\S)")  # indented code stays with the paragraph above it
_LIST = re.compile(r"(?:[^\n]+\n\n(?=  ))?(?:(?:[-•] |\d+\. |  )[^\n]*\n+)+")
_ITEM_END = re.compile(r"(?<=\n)(?=\S)")
_LINE_END = re.compile(r"(?<=\n)(?=[^\n])")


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
        for place, section in enumerate(article.sections)
        for text in _packed(section.text + _announced(section, article.sections[place + 1 :]))
    ]


def standalone_paragraphs(text: str) -> list[str]:
    """A passage's paragraphs, where those that need each other count as one."""
    return [one.rstrip() for one in joined_where_needed(_PARAGRAPH_END.split(text))]


def _announced(section: Section, following: Sequence[Section]) -> str:
    """The subsections that a section ends by announcing, as a list. Short texts are included."""
    if not announces(section.text):
        return ""
    prefix = f"{section.heading} > " * bool(section.heading)
    under = list(takewhile(lambda one: one.heading and one.heading.startswith(prefix), following))
    names = [one.heading.removeprefix(prefix) for one in under]
    items = [f"{name}: {one.text}" for name, one in zip(names, under, strict=True)]
    if sum(map(len, items)) > MAX_CHARS:
        items = list(dict.fromkeys(name.partition(" > ")[0] for name in names))
    return "\n" * bool(items) + "".join("\n- " + re.sub("\n+", "\n  ", item) for item in items)


def _packed(text: str) -> Iterator[str]:
    share = len(text) / -(-len(text) // MAX_CHARS) if text else 0
    passage, left = "", len(text)
    for part in _parts(
        text, [_PARAGRAPH_END.split, _ITEM_END.split, _LINE_END.split, sentence_pieces]
    ):
        full = len(passage) >= share or len(passage) + len(part.rstrip()) > MAX_CHARS
        has_room = len(passage) + len(part) <= MAX_LIST_CHARS or len(passage) < MAX_CHARS
        stays = belong_together(passage, part) or left < TAIL_CHARS
        if full and passage.strip() and not (has_room and stays):
            yield passage.rstrip()
            passage = ""
        passage, left = passage + part, left - len(part)
    if passage.strip():
        yield passage.rstrip()


def _parts(text: str, boundaries: list[Callable[[str], list[str]]]) -> Iterator[str]:
    """The text cut at the widest boundaries that leave no part too long."""
    if len(text) <= MAX_CHARS or (len(text) <= MAX_LIST_CHARS and _LIST.fullmatch(text + "\n")):
        yield text
    elif not boundaries:
        yield from textwrap.wrap(text, MAX_CHARS, drop_whitespace=False, replace_whitespace=False)
    else:
        for part in boundaries[0](text):
            yield from _parts(part, boundaries[1:])
