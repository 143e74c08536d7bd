"""Reading a table of records as a shop or a spreadsheet exports it, one record at a time."""

import re
from collections.abc import Callable, Iterator, Mapping
from functools import lru_cache, partial
from itertools import chain, islice
from typing import cast

from eed_assist.errors import UserError
from eed_assist.importers.files.documents import Document
from eed_assist.importers.files.sheets import (
    SEPARATORS,
    TITLE_ROWS,
    Rows,
    fitted,
    head_rows,
    sheets,
    text_rows,
)
from eed_assist.importers.reading import ImportOptions, ParseContext
from eed_assist.importers.times import DateOrder
from eed_assist.privacy.fields.values import date_of, id_key
from eed_assist.records.columns import MOSTLY, address_in, field_keys, find_key_columns, listing
from eed_assist.store.records import RecordRow

# The key columns, and the order of day and month, are worked out from this many rows.
SAMPLE_ROWS = 2000
# A date that a time may follow: "2025-03-09", "9/3/25", "9 Mar 2025" or "March 9, 2025".
_DATE = re.compile(
    r"(?:\d{1,4}([-/.])\d\d?\1\d{2,4}|\d\d?[ -][A-Za-z]{3,9}[ -]\d{4}|[A-Za-z]{3,9} \d\d?, \d{4})"
    r"(?:[T, ].{0,30})?"
)


class RecordTable:
    """`chosen` holds the user's options. Bad rows are left out, and noted in `context`."""

    def __init__(self, document: Document, chosen: Mapping[str, str]) -> None:
        order = cast(DateOrder | None, chosen.get("date_order"))
        self.context = ParseContext(ImportOptions(skip_broken=True, date_order=order))
        self._document, self._broken = document, partial(self.context.broken, document)
        self.header, rows = _under_header(self._all_rows())
        sample = list(islice(rows := self._even(rows), SAMPLE_ROWS))
        self._rows, cells = chain(sample, rows), [cells for _, cells in sample]
        if not cells:
            raise UserError(f"{document.name} holds no table with rows: export it as CSV or Excel.")
        self.places = find_key_columns(self.header, cells, chosen)
        if not self.places.keys() & {"id", "address"}:
            raise UserError(
                f"{document.name} has the columns {listing(self.header)}, and none reads like an "
                "id or an e-mail address: name one with --id-column or --address-column."
            )
        keys = field_keys(self.header, self.places)
        self._kept = [at for at, key in enumerate(keys) if key]
        self.columns = tuple(filter(None, keys))
        self.unstored = [heading for heading, key in zip(self.header, keys, strict=True) if not key]
        self._dated = [at for at in self._kept if self._has_dates([row[at] for row in cells])]
        self._iso: Callable[[str], str] = lru_cache(maxsize=4096)(self._as_iso)

    def _all_rows(self) -> Rows:
        document = self._document
        if document.workbook:
            return next(sheets(document), iter(()))
        if not document.encoding or document.head.lstrip()[:1] in ("{", "[", "<"):
            return iter(())

        def width(separator: str) -> int:
            widths = sorted(len(row) for _, row in islice(head_rows(document, separator), 100))
            return widths[len(widths) * 3 // 4] if widths else 0

        return text_rows(document, max(SEPARATORS, key=width), self._broken)

    def _even(self, rows: Rows) -> Rows:
        """The rows that hold something, each with as many cells as the header."""
        for line, cells in rows:
            try:
                if any(cells) and cells != self.header:
                    yield line, [*map(str.strip, fitted(cells, len(self.header)))]
            except ValueError as error:
                self._broken(f"line {line}", error)

    def _has_dates(self, column: list[str]) -> bool:
        """Whether a column holds dates.

        If so, the parser reads them all now, since it needs them to settle the order of day and
        month.
        """
        dates = [cell for cell in column if _DATE.fullmatch(cell)]
        if len(dates) <= MOSTLY * sum(map(bool, column)) and any(column):
            return False
        for cell in dates:
            if not date_of(cell):
                self.context.timestamps.read(cell)
        return True

    def _as_iso(self, cell: str) -> str:
        if date_of(cell) or not _DATE.fullmatch(cell):
            return cell
        times = self.context.timestamps
        time = times.settle(times.read(cell))
        return time[:16].removesuffix("T00:00").replace("T", " ") if time else cell

    def records(self) -> Iterator[RecordRow]:
        """The rows of one order, one for each item, are joined where they follow each other."""
        id_at, address_at = self.places.get("id"), self.places.get("address")
        parts: list[list[str]] = []
        key = address = ""
        for line, cells in self._rows:
            own_key = "" if id_at is None else id_key(cells[id_at])
            own_address = "" if address_at is None else address_in(cells[address_at])
            # A spreadsheet's last row may have the word "Total" where the others have their id.
            is_label = address_at is not None and own_key.isalpha() and own_key != key
            if not own_address and (is_label or not own_key):
                self._broken(f"line {line}", "it has neither an id nor an e-mail address")
                continue
            if not (own_key and own_key == key and own_address in ("", address)):
                if parts:
                    yield self._record(key, address, parts)
                parts, key, address = [], own_key, own_address
            for at in self._dated:
                cells[at] = cells[at] and self._iso(cells[at])
            parts.append(cells)
        if parts:
            yield self._record(key, address, parts)

    def _record(self, key: str, address: str, parts: list[list[str]]) -> RecordRow:
        cells = parts[0]
        if len(parts) > 1:
            cells = [
                ", ".join(filter(None, dict.fromkeys(one))) for one in zip(*parts, strict=True)
            ]
        days = (cells[at][:10] for at in self._dated if cells[at][4:5] == "-")
        return RecordRow(key, address, max(days, default=""), [cells[at] for at in self._kept])


def _under_header(rows: Rows) -> tuple[list[str], Rows]:
    """The header is the first row that is about as full as any: a title may stand above it."""
    top = list(islice(rows, TITLE_ROWS))
    filled = [sum(map(bool, cells)) for _, cells in top]
    first = next((n for n, count in enumerate(filled) if count >= MOSTLY * max(filled)), None)
    if first is None:
        return [], iter(())
    return [cell.strip() for cell in top[first][1]], chain(top[first + 1 :], rows)
