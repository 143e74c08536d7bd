"""A PDF's text as headings, paragraphs and tables, judged by each line's font and position."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise
from typing import IO

from eed_assist.articles.blocks import IMPLIED, OMITTED, Block, Findings, code_block
from eed_assist.articles.pdf_lines import HYPHEN, PdfCell, PdfLine, pdf_lines
from eed_assist.articles.pdf_tables import table_at
from eed_assist.articles.plain import joined
from eed_assist.articles.visibility import margin_stamp

LARGER = 1.12  # A heading's font is at least this many times the size of the body's.
# A new paragraph starts after this many times the usual distance between lines.
PARAGRAPH_GAP = 1.25
# A line was wrapped if it has this share of the width of its paragraph's longest line.
FULL_LINE = 0.85
NARROWEST_COLUMN = 0.3  # A line narrower than this share of the page was broken on purpose.
# Headers and footers lie within this share of the page's height, at its top and bottom.
MARGIN = 0.1
HEAD_CHARS = 20  # Running headers are compared by this many characters at their start.
_PAGE_NUMBER = re.compile(r"(?:\w+ )?\W*0(?:\W+\w*\W*0)?\W*")  # with 0 for each number
_LEADER = re.compile(r" ?(?:[.·…] ?){4,}")  # the dots that lead to a page number or a price
_ADDRESS = re.compile(r"(?:https?://|www\.)\S+")
_IN_ADDRESS = str.maketrans(HYPHEN, "-", "⁰¹²³⁴⁵⁶⁷⁸⁹")
_SENTENCE_ENDS = (".", "!", "?", ":", "。", "！", "？")


def pdf_blocks(file: IO[bytes], findings: Findings) -> list[Block]:
    printed, pages = pdf_lines(file)
    if not (lines := _without_running_heads(printed)):
        raise ValueError("it holds no text, so it may be a scan that needs OCR first")
    if unread := pages - len({line.page for line in lines}):
        findings.warnings.append(
            f"{unread:,} of its {pages:,} pages could not be read, as they hold no text. "
            "If they are scans and not blank, run OCR on the file and add it again."
        )
    by_page = (list(page) for _, page in groupby(lines, lambda line: line.page))
    blocks = _blocks([line for page in by_page for line in _without_contents(page, pages)])
    stamp = margin_stamp(line.text for line in printed if not MARGIN < line.y < 1 - MARGIN)
    return [*blocks, Block(stamp)]


def _without_running_heads(lines: Sequence[PdfLine]) -> list[PdfLine]:
    """Leave out page numbers, and the headers and footers that most pages repeat."""
    rows = defaultdict[tuple[float, int], list[PdfLine]](list)
    for line in lines:
        if not MARGIN < line.y < 1 - MARGIN:
            rows[round(line.y, 3), line.size].append(line)
    most, heads = max(2, len({line.page for line in lines}) / 2), set[int]()
    for row in rows.values():
        shapes = [re.sub(r"\d+", "0", line.text) for line in row]
        # A head may name the chapter and the section, so only its start need be repeated.
        starts = Counter(shape[:HEAD_CHARS] for shape in shapes)
        repeated = sum(count for count in starts.values() if count > 1) >= most
        for line, shape in zip(row, shapes, strict=True):
            if repeated or _PAGE_NUMBER.fullmatch(shape):
                heads.add(id(line))
    return [line for line in lines if id(line) not in heads]


def _without_contents(page: list[PdfLine], pages: int) -> Iterator[PdfLine]:
    """Leave out a table of contents.

    Its dots lead to rising page numbers, unlike a price list's.
    """
    ends = [_LEADER.split(line.text)[-1] for line in page if _LEADER.search(line.text)]
    numbers = [int(end) for end in ends if end.isdecimal() and int(end) <= pages]
    is_contents = len(numbers) > max(1, len(ends) / 2) and numbers == sorted(numbers)
    entries = [at for at, line in enumerate(page) if is_contents and line.text[-1].isdecimal()]
    for at, line in enumerate(page):
        if entries and entries[0] <= at <= entries[-1]:
            yield line._replace(cells=[PdfCell(OMITTED, line.left, line.left)], size=0, bold=False)
        elif _LEADER.search(line.text) and not line.code:
            text = _LEADER.sub(": ", line.text)
            yield line._replace(cells=[PdfCell(text, line.left, line.left)])
        else:
            yield line


class _Layout:
    """The type and the spacing of a document's body, against which each line is judged."""

    def __init__(self, lines: Sequence[PdfLine]) -> None:
        sizes: Counter[int] = Counter()
        for line in lines:
            sizes[line.size] += len(line.text)
        self.body = body = sizes.most_common(1)[0][0]
        self.larger = sorted((size for size in sizes if size > LARGER * body), reverse=True)
        steps = sorted(a.y - b.y for a, b in pairwise(lines) if a.size == b.size == body)
        steps = [step for step in steps if step > 0]
        self.gap = PARAGRAPH_GAP * steps[len(steps) // 4] if steps else 1
        self.typewritten = sum(line.code for line in lines) > len(lines) / 2

    def level(self, line: PdfLine) -> int:
        if line.size in self.larger:
            return min(self.larger.index(line.size) + 1, IMPLIED - 1)
        text = line.text
        asks = text.endswith(("?", "？")) and not text[0].islower() and ". " not in text
        return IMPLIED * (asks or (line.bold and not text.endswith((".", "!", ":"))))

    def is_code(self, line: PdfLine) -> bool:
        return line.code and not self.typewritten

    def goes_on(self, before: PdfLine, line: PdfLine) -> bool:
        """Whether two lines are of one paragraph."""
        if before.text.endswith(HYPHEN):
            return True
        unfinished = _is_wide(before) and not before.text.endswith(_SENTENCE_ENDS)
        in_body = line.size == before.size == self.body and not (self.is_code(line) or before.bold)
        if unfinished and in_body and line.text[0].islower() and not self.is_code(before):
            return True
        if self.level(line) != self.level(before) or OMITTED in (before.text, line.text):
            return False
        if self.is_code(line) != self.is_code(before) and (not unfinished or before.code):
            return False
        if line.page != before.page or line.y > before.y + self.gap:  # a new page or column
            return unfinished and not self.level(line)
        return before.y - line.y < self.gap * max(1, line.size / max(self.body, 1))

    def block(self, lines: Sequence[PdfLine]) -> Block:
        texts = [line.text for line in lines]
        if all(map(self.is_code, lines)):
            return code_block("\n".join(texts))
        full = FULL_LINE * max(line.right - line.left for line in lines)
        wrapped = (
            line.text.endswith(HYPHEN)
            or (after.text[0].islower() and not line.text.endswith(_SENTENCE_ENDS))
            or (_is_wide(line) and line.right - line.left > full)
            for line, after in pairwise(lines)
        )
        return Block(joined(texts, wrapped), self.level(lines[0]))


def _is_wide(line: PdfLine) -> bool:
    return line.right - line.left > NARROWEST_COLUMN


def _blocks(lines: Sequence[PdfLine]) -> Iterator[Block]:
    layout, start = _Layout(lines), 0
    while start < len(lines):
        text, end = table_at(lines, start)
        if not text:
            end = start + 1
            while end < len(lines) and layout.goes_on(lines[end - 1], lines[end]):
                if table_at(lines, end)[0]:
                    break
                end += 1
        text, level = Block(text) if text else layout.block(lines[start:end])
        yield Block(_mended(text), level)
        start = end


def _mended(text: str) -> str:
    """Join the words that the margin broke. A web address keeps its hyphen, and loses a footnote's
    mark, so that it still opens."""
    text = re.sub(rf"{HYPHEN}\s", HYPHEN, text)
    text = _ADDRESS.sub(lambda url: url[0].translate(_IN_ADDRESS), text)
    return text.replace(HYPHEN, "")
