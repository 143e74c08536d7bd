"""Keeping count, in an index's tables, of how many customers were told each wording."""

import sqlite3
from collections import Counter, defaultdict
from collections.abc import Sequence

from eed_assist.chat import Turn
from eed_assist.privacy.customers import Customer, witnesses_to_join
from eed_assist.privacy.wording import counted_wording
from eed_assist.store.history import decode_turns

BUFFERED = 200_000  # changes held in memory before they are written
# Chats. Each new chat is compared with all of its witness's, so a witness this large takes no more.
LARGEST_WITNESS = 100


class WordingCounts:
    """Chats with one witness count once between them. Nothing is committed here."""

    def __init__(self, tables: sqlite3.Connection) -> None:
        self._tables = tables
        self._changes = defaultdict[int, Counter[str]](Counter)  # by `in_pack`
        self._chats: dict[int, int] = {}  # of the identifiers that have many
        # A pack's witnesses never join, so a new one's chats are read once, when all have come.
        self._uncounted: set[tuple[int, int]] = set()

    def add(self, key: int, turns: Sequence[Turn], customer: Customer) -> None:
        """Count a masked chat that is already in the `chats` table."""
        execute = self._tables.execute
        in_pack = 0 if customer.pack_witness is None else 1 + customer.pack_group
        if customer.pack_witness is None:
            before = {each: self._add_identifier(key, each) for each in customer.identifiers}
            witness, *joined = witnesses_to_join(before, self._witnesses_with)
        else:
            witness, joined = customer.pack_witness, []
            query = "SELECT 1 FROM witnesses WHERE in_pack = ? AND witness = ?"
            if (new := (in_pack, witness)) in self._uncounted or not execute(query, new).fetchone():
                self._uncounted.add(new)
                execute("INSERT INTO witnesses VALUES (?, ?, ?)", [key, *new])
                return
        changes, told = self._changes[in_pack], self._told(in_pack, witness)
        for other in joined:
            also_told = self._told(in_pack, other)
            changes.subtract(told & also_told)
            told |= also_told
            query = "UPDATE witnesses SET witness = ? WHERE in_pack = 0 AND witness = ?"
            execute(query, [witness, other])
        changes.update(counted_wording(turns) - told)
        execute("INSERT INTO witnesses VALUES (?, ?, ?)", [key, in_pack, witness])
        if len(changes) > BUFFERED:
            self._write()

    def remove(self, key: int, turns: Sequence[Turn]) -> None:
        self._tables.execute("DELETE FROM identifiers WHERE chat = ?", [key])
        self._chats.clear()
        query = "DELETE FROM witnesses WHERE chat = ? RETURNING in_pack, witness"
        for in_pack, witness in self._tables.execute(query, [key]).fetchall():
            if (in_pack, witness) not in self._uncounted:
                self._changes[in_pack].subtract(
                    counted_wording(turns) - self._told(in_pack, witness)
                )

    def _add_identifier(self, key: int, identifier: int) -> int:
        """Returns the number of chats that had it before."""
        execute = self._tables.execute
        query = "SELECT count(*) FROM identifiers WHERE identifier = ?"
        before = self._chats.get(identifier) or execute(query, [identifier]).fetchone()[0]
        if before > 100:
            self._chats[identifier] = before + 1
        execute("INSERT INTO identifiers VALUES (?, ?)", [key, identifier])
        return before

    def _witnesses_with(self, identifier: int) -> list[int]:
        rows = self._tables.execute(
            "SELECT witness FROM identifiers JOIN witnesses AS w USING (chat) WHERE identifier = ? "
            "AND (SELECT count(*) FROM witnesses WHERE in_pack = 0 AND witness = w.witness) < ?",
            [identifier, LARGEST_WITNESS],
        )
        return [witness for (witness,) in rows]

    def _told(self, in_pack: int, witness: int) -> set[str]:
        rows = self._tables.execute(
            "SELECT turns FROM witnesses JOIN chats ON key = chat "
            "WHERE in_pack = ? AND witness = ?",
            [in_pack, witness],
        )
        return set[str]().union(*(counted_wording(decode_turns(turns)) for (turns,) in rows))

    def flush(self) -> None:
        while self._uncounted:
            in_pack, witness = self._uncounted.pop()
            self._changes[in_pack].update(self._told(in_pack, witness))
            if len(self._changes[in_pack]) > BUFFERED:
                self._write()
        self._write()

    def _write(self) -> None:
        for in_pack, counts in self._changes.items():
            changes = sorted((text, in_pack, change) for text, change in counts.items() if change)
            self._tables.executemany(
                "INSERT INTO wording VALUES (?, ?, ?) "
                "ON CONFLICT DO UPDATE SET customers = customers + excluded.customers",
                changes,
            )
            self._tables.executemany(
                "DELETE FROM wording WHERE text = ? AND customers <= 0",
                ((text,) for text, _, change in changes if change < 0),
            )
            counts.clear()
