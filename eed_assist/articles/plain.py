"""Plain text, and the text of a record, as headings and paragraphs."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise

from eed_assist.articles.blocks import IMPLIED, Block
from eed_assist.articles.html import html_blocks
from eed_assist.articles.markdown import markdown_blocks
from eed_assist.importers.markup import looks_like_html
from eed_assist.text import UNSPACED

_MARKDOWN = re.compile(
    r"^#{1,6} \S.*\n\n|^##+ \S|\]\(https?:|\*\*\w|^```|^:::|^!!! |\{%|\{\{[<%]", re.MULTILINE
)
_COMMENT = re.compile(r"<!--.*?(?:-->|\Z)", re.DOTALL)
_BOLD = re.compile(r"(?<![\w*])\*\*(\w[^*\n]*)\*\*")
_UNDERLINED = re.compile(r"^(\S.*)\n(?:={3,}|-{3,})[ \t]*$", re.MULTILINE)
_ITEM = re.compile(r"\s*(?:[-*•◦▪●–]|\d{1,3}[.)]|[A-Z]:)\s")
_SEAM = re.compile(rf"(?<=[{UNSPACED}，。]) (?=[{UNSPACED}])")
_HEADING_CHARS = 80  # A line that stands alone is a heading only up to this length.
_WRAPPED_CHARS = 50  # A line with fewer characters than this was not wrapped at the margin.
_ENDS = (".", "!", ":", ";", ",", "。", "！", "：")


def field_blocks(text: str, url: str = "") -> list[Block]:
    """The text of a table's cell or a JSON field, which may be HTML, Markdown or plain."""
    if _MARKDOWN.search(text):
        return markdown_blocks(text, url, breaks=True)
    if looks_like_html(text) and ("</" in text or "<br" in text):
        return html_blocks(text if "<p" in text else text.replace("\n", "<br>"), url)
    return [Block(paragraph) for paragraph in re.split(r"\n\s*\n", _COMMENT.sub("", text))]


def text_blocks(text: str) -> Iterator[Block]:
    """The blocks of a text file.

    A paragraph's first line is a heading if it is a question, or if it is short and no sentence.
    """
    text = _UNDERLINED.sub(r"\n\1\n", _BOLD.sub(r"\1", _COMMENT.sub("", text)))
    paragraphs = re.split(r"\n\s*\n|\n(?=Q:)", text.strip())
    for place, paragraph in enumerate(paragraphs):
        lines = [line.rstrip() for line in paragraph.split("\n")]
        if _is_heading(*lines[:2]):
            heading = lines.pop(0)
            level = IMPLIED if heading.endswith(("?", "？")) else 2 if place else 1
            yield Block(heading.lstrip("#= ").rstrip("= "), level)
        yield Block(unwrapped(lines))


def _is_heading(line: str, following: str = "") -> bool:
    if line.startswith(("Q:", "#")) or (line.endswith(("?", "？")) and ". " not in line):
        return True
    if line.endswith(_ENDS) or _ITEM.match(line) or ": " in line:
        return False
    if not following:
        return len(line) <= _HEADING_CHARS
    # The lines of an address, or of a wrapped sentence, are short too.
    prose = following.endswith(_ENDS) or len(following) >= _WRAPPED_CHARS
    return len(line) <= _WRAPPED_CHARS and prose and not following[0].islower()


def unwrapped(lines: Sequence[str]) -> str:
    """The lines, with those joined that only the margin broke."""
    margin = max([_WRAPPED_CHARS, *map(len, lines)])
    broken = (
        len(line) + len(after.partition(" ")[0]) > 0.8 * margin for line, after in pairwise(lines)
    )
    return joined(lines, broken)


def joined(lines: Sequence[str], wrapped: Iterable[bool]) -> str:
    """Join each wrapped line to the next.

    `wrapped` says for each line but the last whether it is.
    """
    parts = list(lines[:1])
    for line, runs_on in zip(lines[1:], wrapped, strict=False):
        parts.append(" " + line.lstrip() if runs_on and not _ITEM.match(line) else "\n" + line)
    return _SEAM.sub("", "".join(parts))
