"""Choosing the customers' records to erase: by text or by age."""

from datetime import datetime

from sqlite_utils import Database

from eed_assist.store.erased_terms import TermFinder
from eed_assist.store.records import delete_rows, record_sources, rows_before


class RecordSelection:
    def __init__(self, db: Database, finder: TermFinder | None, cutoff: datetime | None) -> None:
        self._finder, self._day = finder, f"{cutoff:%Y-%m-%d}" if cutoff else None
        self._sources = record_sources(db)
        self.names = self._matching(db)  # by row, its id or address

    def __len__(self) -> int:
        return len(self.names)

    def _matching(self, db: Database) -> dict[int, str]:
        return {
            row: record.id or record.address
            for row, record in rows_before(db, self._day)
            if not self._finder or self._finder.holds("\n\0\n".join(record.cells))
        }

    def delete(self, db: Database) -> None:
        """Call it inside a `writing` block. A table may have been read again since the preview."""
        rows = self.names if record_sources(db) == self._sources else self._matching(db)
        delete_rows(db, list(rows))
