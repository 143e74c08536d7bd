"""A PDF's lines of text, each with its place and its type, as PDFium gives them."""

import ctypes
import re
from collections.abc import Iterator
from contextlib import closing
from itertools import groupby
from typing import IO, NamedTuple

import pypdfium2 as pdfium
from pypdfium2 import raw

from eed_assist.articles.blocks import SUPERSCRIPT, web_address

MAX_PAGES = 2000
HYPHEN = "\x02"  # PDFium's mark for a hyphen at the margin
# A gap of this many times the font size separates cells. A space is about a third of it.
CELL_GAP = 0.95
TOUCHING = 0.2  # Two characters touch if their gap is below this share of the font size.
RAISED = 0.2  # A footnote's mark stands at least this share of the font size above the line.
_LINE = re.compile(rf"[^\s{HYPHEN}][^\r\n{HYPHEN}]*{HYPHEN}?")
_ITEM_MARK = re.compile(r"[^\w\s$€£]|\d+(?:\.\d+)*[.)]|\d+(?:\.\d+)+|[A-Za-z][.):]")
_FIXED_WIDTH = re.compile(rb"mono|courier|consol|cmtt")


class PdfCell(NamedTuple):
    """Words with no wide gap between them. Places are shares of the page's width."""

    text: str
    left: float
    right: float


class PdfLine(NamedTuple):
    cells: list[PdfCell]
    page: int
    y: float  # from the bottom, as a share of the page's height
    size: int  # in points
    bold: bool
    code: bool

    @property
    def text(self) -> str:
        return " ".join(cell.text for cell in self.cells)

    @property
    def left(self) -> float:
        return self.cells[0].left

    @property
    def right(self) -> float:
        return self.cells[-1].right


def pdf_lines(file: IO[bytes]) -> tuple[list[PdfLine], int]:
    """The lines in the order in which they were written, and the number of pages."""
    try:
        with closing(pdfium.PdfDocument(file.read())) as pdf:
            if len(pdf) > MAX_PAGES:
                raise ValueError(f"it has more than {MAX_PAGES:,} pages")
            return [line for at, page in enumerate(pdf) for line in _lines(page, at)], len(pdf)
    except pdfium.PdfiumError as error:
        locked = error.err_code == raw.FPDF_ERR_PASSWORD
        raise ValueError("it has a password" if locked else "the PDF is damaged") from error


def _lines(page: pdfium.PdfPage, number: int) -> Iterator[PdfLine]:
    characters, (width, height) = page.get_textpage(), page.get_size()
    text = "".join(
        chr(min(raw.FPDFText_GetUnicode(characters, at), 0x10FFFF))
        for at in range(characters.count_chars())
    )
    text = re.sub(r"(?<=\S)(?:\r\n)?\d{1,2}(?!\d)(?:\r\n)?", lambda m: _mark(characters, m), text)
    # A link that wraps comes in parts, and its address belongs after the last.
    links = [[*parts][-1] for _, parts in groupby(_links(page, characters), lambda link: link[2])]
    for match in _LINE.finditer(text):
        first, last = match.start(), match.start() + len(match[0].rstrip(" \0")) - 1
        _, bottom, _, top = characters.get_charbox(first, loose=True)
        size, fonts = _size(characters, first), (_font(characters, first), _font(characters, last))
        cells = []
        for words, left, right in _cells(characters, match, size):
            for middle, label, address in links:
                if bottom <= middle <= top and label not in address and address not in words:
                    words = words.replace(label, f"{label} ({address})", 1)
            cells.append(PdfCell(words, left / width, right / width))
        bold, code = all(b"bold" in font for font in fonts), all(map(_FIXED_WIDTH.search, fonts))
        if cells:
            yield PdfLine(cells, number, top / height, size, bold, code)


def _mark(characters: pdfium.PdfTextPage, digits: re.Match[str]) -> str:
    """Write digits as superscripts if they are raised, and join them to the line before.

    The result is as long as the match, so that each character keeps its index in the page.
    """
    for at in range(digits.start(), digits.end()):
        before = digits.start() - 1 if digits.string[at - 1] == "\n" else at - 1
        size = _size(characters, before)
        if digits.string[at].isdigit() and _size(characters, at) < size:
            rise = _baseline(characters, at) - _baseline(characters, before)
            if RAISED * size < rise < size:
                plain, raised = digits[0][: at - digits.start()], digits.string[at : digits.end()]
                return plain.replace("\r\n", "\0\0") + raised.translate(SUPERSCRIPT).replace(
                    "\r\n", " \0"
                )
    return digits[0]


def _cells(characters: pdfium.PdfTextPage, line: re.Match[str], size: int) -> list[PdfCell]:
    """The line cut at its wide gaps, with places in points. A list's mark stays with its item."""
    cells: list[PdfCell] = []
    for word in re.finditer(r"[^\s\0](?:\S*[^\s\0])?", line[0]):
        left = characters.get_charbox(line.start() + word.start(), loose=True)[0]
        right = characters.get_charbox(line.start() + word.end() - 1, loose=True)[2]
        text = word[0].replace("\0", "")
        after_mark = len(cells) == 1 and _ITEM_MARK.fullmatch(cells[0].text)
        if cells and (after_mark or left - cells[-1].right < CELL_GAP * size):
            # PDFium puts a space after a link or a raised digit, also before a closing stop.
            closes = text in (".", ",") and left - cells[-1].right < TOUCHING * size
            gap = "" if closes and cells[-1].text[-1] != "." else " "
            cells[-1] = PdfCell(f"{cells[-1].text}{gap}{text}", cells[-1].left, right)
        else:
            cells.append(PdfCell(text, left, right))
    return cells


def _size(characters: pdfium.PdfTextPage, at: int) -> int:
    matrix = raw.FS_MATRIX()
    raw.FPDFText_GetMatrix(characters, at, matrix)
    return round(raw.FPDFText_GetFontSize(characters, at) * abs(matrix.d))


def _baseline(characters: pdfium.PdfTextPage, at: int) -> float:
    x, y = ctypes.c_double(), ctypes.c_double()
    raw.FPDFText_GetCharOrigin(characters, at, x, y)
    return y.value


def _font(characters: pdfium.PdfTextPage, at: int) -> bytes:
    name = ctypes.create_string_buffer(256)
    raw.FPDFText_GetFontInfo(characters, at, name, len(name), None)
    return name.value.lower()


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
