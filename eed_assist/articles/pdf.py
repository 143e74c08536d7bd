"""A PDF's text as headings and paragraphs, which only the size and place of its lines show."""

import ctypes
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import closing
from itertools import pairwise
from typing import IO, NamedTuple

import pypdfium2 as pdfium
from pypdfium2 import raw

from eed_assist.articles.outline import IMPLIED, Block, web_address
from eed_assist.articles.plain import joined

MAX_PAGES = 2000
LARGER = 1.12  # than the body's type, for a heading
PARAGRAPH_GAP = 1.25  # times the usual step from line to line
FULL_LINE = 0.85  # of the text's width
MARGIN = 0.1  # of a page's height, at its top and its bottom


class _Line(NamedTuple):
    text: str
    page: int
    y: float  # from the bottom, as a share of the page's height
    right: float
    size: int
    bold: bool


def pdf_blocks(file: IO[bytes]) -> list[Block]:
    try:
        with closing(pdfium.PdfDocument(file.read())) as pdf:
            if len(pdf) > MAX_PAGES:
                raise ValueError(f"it has more than {MAX_PAGES:,} pages")
            lines = [line for number, page in enumerate(pdf) for line in _lines(page, number)]
    except pdfium.PdfiumError as error:
        locked = error.err_code == raw.FPDF_ERR_PASSWORD
        raise ValueError("it has a password" if locked else "the PDF is damaged") from error
    if not (lines := _without_running_heads(lines)):
        raise ValueError("it holds no text, so it may be a scan that needs OCR first")
    return list(_blocks(lines))


def _lines(page: pdfium.PdfPage, number: int) -> Iterator[_Line]:
    characters = page.get_textpage()
    text = "".join(
        chr(min(raw.FPDFText_GetUnicode(characters, at), 0x10FFFF))
        for at in range(characters.count_chars())
    )
    links = list(_links(page, characters))
    for match in re.finditer(r"\S(?:[^\r\n]*\S)?", text):
        first, last = match.start(), match.end() - 1
        _, bottom, _, top = characters.get_charbox(first, loose=True)
        words = match[0].replace("\x02", "")  # PDFium's mark for a hyphen at the margin
        for height, label, address in links:
            if bottom <= height <= top and address not in words:
                words = words.replace(label, f"{label} ({address})", 1)
        right = characters.get_charbox(last)[2]
        bold = _is_bold(characters, first) and _is_bold(characters, last)
        yield _Line(words, number, top / page.get_height(), right, _size(characters, first), bold)


def _size(characters: pdfium.PdfTextPage, at: int) -> int:
    matrix = raw.FS_MATRIX()
    raw.FPDFText_GetMatrix(characters, at, matrix)
    return round(raw.FPDFText_GetFontSize(characters, at) * abs(matrix.d))


def _is_bold(characters: pdfium.PdfTextPage, at: int) -> bool:
    name = ctypes.create_string_buffer(256)
    raw.FPDFText_GetFontInfo(characters, at, name, len(name), None)
    return b"bold" in name.value.lower()


def _links(
    page: pdfium.PdfPage, characters: pdfium.PdfTextPage
) -> Iterator[tuple[float, str, str]]:
    """The height, the words and the address of each link."""
    place, link, box = ctypes.c_int(), raw.FPDF_LINK(), raw.FS_RECTF()
    while raw.FPDFLink_Enumerate(page, place, link):
        address = ctypes.create_string_buffer(2048)
        raw.FPDFAction_GetURIPath(page.pdf, raw.FPDFLink_GetAction(link), address, len(address))
        raw.FPDFLink_GetAnnotRect(link, box)
        middle = (box.top + box.bottom) / 2
        label = characters.get_text_bounded(box.left + 1, middle - 1, box.right - 1, middle + 1)
        if label.strip() and (url := web_address(address.value.decode(errors="replace"))):
            yield middle, label.strip(), url


def _without_running_heads(lines: Sequence[_Line]) -> list[_Line]:
    """Leave out page numbers, and what most pages repeat in their margins."""

    def shape(line: _Line) -> tuple[str, int] | None:
        in_margin = not MARGIN < line.y < 1 - MARGIN
        return (re.sub(r"\d+", "0", line.text), line.size) if in_margin else None

    repeats = Counter(filter(None, map(shape, lines)))
    most = max(2, len({line.page for line in lines}) / 2)
    return [
        line
        for line in lines
        if not (key := shape(line))
        or (repeats[key] < most and not re.fullmatch(r"(?:\w+ )?\W*0(?:\W+\w*\W*0)?\W*", key[0]))
    ]


def _blocks(lines: Sequence[_Line]) -> Iterator[Block]:
    sizes: Counter[int] = Counter()
    for line in lines:
        sizes[line.size] += len(line.text)
    body = sizes.most_common(1)[0][0]
    larger = sorted((size for size in sizes if size > LARGER * body), reverse=True)
    steps = sorted(a.y - b.y for a, b in pairwise(lines) if a.size == b.size == body and a.y > b.y)
    gap = PARAGRAPH_GAP * steps[len(steps) // 4] if steps else 1
    full = FULL_LINE * max(line.right for line in lines)

    def level(line: _Line) -> int:
        if line.size in larger:
            return min(larger.index(line.size) + 1, IMPLIED - 1)
        asks = (
            line.text.endswith(("?", "？")) and not line.text[0].islower() and ". " not in line.text
        )
        return IMPLIED * (asks or (line.bold and not line.text.endswith((".", "!", ":"))))

    def goes_on(before: _Line, line: _Line) -> bool:
        if level(line) != level(before):
            return False
        if line.page != before.page:
            return before.right > full and not level(line)
        return before.y - line.y < gap * max(1, line.size / max(body, 1))

    paragraphs = [[lines[0]]]
    for before, line in pairwise(lines):
        if goes_on(before, line):
            paragraphs[-1].append(line)
        else:
            paragraphs.append([line])
    for paragraph in paragraphs:
        wrapped = (line.right > full for line in paragraph)
        yield Block(joined([line.text for line in paragraph], wrapped), level(paragraph[0]))
