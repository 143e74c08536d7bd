"""Keeping count, in an index's tables, of how many customers were told each wording."""

import sqlite3
from collections import Counter
from collections.abc import Sequence

from eed_assist.chat import Turn
from eed_assist.privacy.customers import witness_of
from eed_assist.privacy.wording import counted_wording
from eed_assist.store.history import decode_turns

BUFFERED = 200_000  # changes held in memory before they are written


class WordingCounts:
    """Chats with one witness count once between them. Nothing is committed here."""

    def __init__(self, tables: sqlite3.Connection) -> None:
        self._tables = tables
        self._changes: Counter[str] = Counter()
        self._chats: dict[int, int] = {}  # of the customers who have many

    def add(self, key: int, turns: Sequence[Turn], customer: int) -> None:
        """Count a masked chat that is already in the `chats` table."""
        query = "SELECT count(*) FROM witnesses WHERE customer = ?"
        before = self._chats.get(customer) or self._tables.execute(query, [customer]).fetchone()[0]
        if before > 100:
            self._chats[customer] = before + 1
        witness = witness_of(customer, before)
        self._changes.update(self._only_here(turns, customer, witness))
        self._tables.execute("INSERT INTO witnesses VALUES (?, ?, ?)", [key, customer, witness])
        if len(self._changes) > BUFFERED:
            self.flush()

    def remove(self, key: int, turns: Sequence[Turn]) -> None:
        query = "DELETE FROM witnesses WHERE chat = ? RETURNING customer, witness"
        for customer, witness in self._tables.execute(query, [key]).fetchall():
            self._chats.pop(customer, None)
            self._changes.subtract(self._only_here(turns, customer, witness))

    def _only_here(self, turns: Sequence[Turn], customer: int, witness: int) -> set[str]:
        wording = counted_wording(turns)
        for (others,) in self._tables.execute(
            "SELECT turns FROM witnesses JOIN chats ON key = chat "
            "WHERE customer = ? AND witness = ?",
            [customer, witness],
        ):
            wording -= counted_wording(decode_turns(others))
        return wording

    def flush(self) -> None:
        changes = sorted(item for item in self._changes.items() if item[1])
        self._tables.executemany(
            "INSERT INTO wording VALUES (?, ?) "
            "ON CONFLICT DO UPDATE SET customers = customers + excluded.customers",
            changes,
        )
        self._tables.executemany(
            "DELETE FROM wording WHERE text = ? AND customers <= 0",
            ((text,) for text, change in changes if change < 0),
        )
        self._changes.clear()
