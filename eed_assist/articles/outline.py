"""From a document's headings and paragraphs, whatever its format, to an article."""

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby, pairwise
from typing import Any

from eed_assist.article import Article, Section
from eed_assist.articles import screening
from eed_assist.articles.blocks import (
    Block,
    Findings,
    cleaned,
    labelled,
    one_line,
    unmarked,
    web_address,
)
from eed_assist.articles.visibility import internal_mark, staff_label
from eed_assist.importers.vocabulary import any_of, bare, word_lists

MAX_HEADING_CHARS = 200  # A longer heading is taken for a paragraph in large letters.
NO_ANSWER = "pages with no answer, such as lists of contents"
_NAME_ONLY = re.compile(r"[^\W\d]+(?: \w+)?|.*[?？]")  # as "Chapter 4", or an unanswered question
_WORDS = word_lists("articles")
_LABEL = re.compile(rf"(?i){any_of(_WORDS['callouts'])}:?|{any_of(_WORDS['tables'])} \w?[\d.]+\W.*")
_NO_TEXT = {"", *map(bare, _WORDS["placeholders"])}
_QUESTION_LABEL = re.compile(r"^(?:Q|Question)\s?\d*[:.)]\s+")
_ANSWER_LABEL = re.compile(r"^(?:A|Answer)\s?\d*[:.)]\s+")


def assembled(
    blocks: Sequence[Block],
    findings: Findings,
    *,
    title: str = "",
    untitled: str = "",
    url: str = "",
    fields: Mapping[str, Any] | None = None,
) -> Article:
    """An article without an id. It has no sections if nothing in it could be sent.

    Without a `title`, an opening heading that outranks the others is one, or else `untitled`.
    `fields` are the record's, the front matter's or the page's own, and may make it internal, as
    a label such as "Staff only" in its text does.
    """
    blocks = [Block(text, level) for raw, level in blocks if (text := cleaned(raw)) or level]
    label = staff_label([Block(title or untitled, 1), *blocks])
    had_text = any(unmarked(block.text) for block in blocks)
    blocks, properties = screening.without_bylines(screening.without_contents(blocks))
    blocks = [Block(screening.without_markup(text, findings), level) for text, level in blocks]
    title, blocks = _titled(_plain(screening.without_markup(one_line(title), findings)), blocks)
    blocks = list(screening.without_prefaces(_with_callouts(_with_lead_ins(blocks))))
    sections = _sections(screening.without_announcements(blocks))
    if had_text and not sections:
        findings.left_out[NO_ANSWER] += 1
    mark = internal_mark(fields or {}) or internal_mark(properties)
    title = title or one_line(untitled)
    if mark and sections:
        findings.internal[mark] += 1
    elif label and sections:
        findings.labelled[f'{title or one_line(sections[0].text[:60])} says "{label}"'] += 1
    return Article("", title, sections, web_address(url), bool(mark or label))


def _plain(heading: str) -> str:
    return one_line(unmarked(heading))


def _titled(title: str, blocks: list[Block]) -> tuple[str, list[Block]]:
    """The title, and the blocks without it."""
    start = next((place for place, block in enumerate(blocks) if _plain(block.text)), len(blocks))
    if len(blocks) - start < 2:
        return title, blocks
    first, *rest = blocks[start:]
    outranks = first.level and all(b.level > first.level for b in rest if b.level and b.text)
    if _plain(first.text).casefold() == title.casefold() or (outranks and not title):
        return title or _plain(first.text), rest
    return title, blocks


def _with_lead_ins(blocks: Sequence[Block]) -> list[Block]:
    """Make a heading such as "To return it:" plain text, if it stands between prose and steps."""
    kept = list(blocks)
    for place in range(1, len(blocks) - 1):
        before, (text, _), after = blocks[place - 1 : place + 2]
        follows_prose = not before.level and before.text.endswith(".") and "\n" not in before.text
        if follows_prose and text.endswith((":", "：")) and after.text.startswith("1. "):
            kept[place] = Block(text)
    return kept


def _with_callouts(blocks: Sequence[Block]) -> Iterator[Block]:
    """Join a heading such as "Note" or "Table 2. Fees" to the next block, as its label."""
    label = ""
    for block in blocks:
        if block.level > 2 and _LABEL.fullmatch(block.text):
            label = block.text
        elif block.text or block.level:
            yield from labelled(label, block) if label else [block]
            label = ""


def _sections(blocks: Sequence[Block]) -> tuple[Section, ...]:
    return tuple(
        Section(heading, "\n\n".join(text for _, text in group))
        for heading, group in groupby(_paragraphs(blocks), lambda paragraph: paragraph[0])
    )


def _paragraphs(blocks: Sequence[Block]) -> Iterator[tuple[str, str]]:
    """Each paragraph, after the headings that it stands under."""
    above: list[Block] = []
    for (text, level), following in pairwise([*blocks, Block("", 1)]):
        text = unmarked(text).rstrip()
        if level:
            above = [block for block in above if block.level < level]
        # A heading with nothing under it is a statement in large letters.
        if level and not 0 < following.level <= level and len(text) <= MAX_HEADING_CHARS:
            above += [Block(one_line(text), level)] if text else []
            continue
        if above and _QUESTION_LABEL.match(above[-1].text):
            text = _ANSWER_LABEL.sub("", text)
        if bare(text) not in _NO_TEXT and not (level and _NAME_ONLY.fullmatch(text)):
            yield " > ".join(_QUESTION_LABEL.sub("", b.text) for b in above), text
