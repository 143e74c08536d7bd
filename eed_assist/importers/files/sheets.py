"""Reading the rows of a CSV file or a workbook. Chats, articles and records all come this way."""

import csv
import io
from collections.abc import Callable, Iterable, Iterator
from datetime import date, time
from typing import Any

from python_calamine import CalamineError, CalamineWorkbook

from eed_assist.errors import UserError
from eed_assist.importers.files.documents import Document
from eed_assist.importers.limits import MAX_RECORD_CHARS
from eed_assist.text import printable

SEPARATORS = ",;\t|"
TITLE_ROWS = 30  # The header is looked for in this many rows, since a title may stand above it.
_HEAD_CHARS = 50_000  # The separator is chosen from this many characters at the start of a file.

Rows = Iterator[tuple[int, list[str]]]  # Each row comes with the number of its first line.


def cell_text(value: Any) -> str:
    if isinstance(value, float) and value.is_integer() and abs(value) < 1e15:
        return str(int(value))
    if isinstance(value, date | time):
        return value.isoformat()
    return "" if value is None else printable(str(value))


def _csv_reader(lines: Iterable[str], separator: str, *, strict: bool) -> Any:
    csv.field_size_limit(MAX_RECORD_CHARS)
    return csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)


def head_rows(document: Document, separator: str) -> Rows:
    """The first rows of a text file, for trying out a separator. Faults in them are ignored."""
    return enumerate(_csv_reader(io.StringIO(document.head[:_HEAD_CHARS]), separator, strict=False))


def text_rows(document: Document, separator: str, broken: Callable[[str, str], object]) -> Rows:
    """All rows of a text file. `broken` is told the place and the cause of each unreadable one."""
    rows = _csv_reader(document.lines(), separator, strict=True)
    while True:
        line = rows.line_num + 1
        try:
            yield line, next(rows)
        except StopIteration:
            return
        except csv.Error:
            broken(f"line {line}", "its quotation marks do not pair up")


def sheets(document: Document) -> Iterator[Rows]:
    """The rows of each sheet of a workbook that is not empty."""
    try:
        book = CalamineWorkbook.from_filelike(document.binary())
        for name in book.sheet_names:
            if (sheet := book.get_sheet_by_name(name, load_merged_cells=False)).height:
                yield enumerate((list(map(cell_text, row)) for row in sheet.iter_rows()), 1)
    except CalamineError as error:
        raise UserError(
            f"{document.name} cannot be read as a workbook ({error}): save it as CSV."
        ) from error


def fitted(cells: list[str], width: int) -> list[str]:
    """A row with exactly as many cells as the header has. It raises ValueError if text is left."""
    if len(cells) > width and "".join(cells[width:]).strip():
        raise ValueError("it has more cells than the header, so a text may lack its quotes")
    return cells[:width] + [""] * (width - len(cells))
