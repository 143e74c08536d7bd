"""Long writes: rows are staged in short transactions, and all appear in one."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import islice
from typing import Literal, NamedTuple

import msgspec
from filelock import FileLock
from sqlite_utils import Database

from eed_assist.chat import Chat, Origin, Record, parse_time
from eed_assist.settings import Home
from eed_assist.store.database import writing
from eed_assist.store.history import decode_turns, encode_turns
from eed_assist.store.index_queue import mark_changed

# So many chats go in one transaction, so that the app never waits long for the write lock.
CHUNK = 400
# This piece of SQL stands for any number of values, which are bound as one parameter by `listed`.
LISTED = "(SELECT value FROM json_each(?))"


class StoredChat(NamedTuple):
    row: int
    key: int
    origin: Origin
    open: bool
    chat: Chat


def listed(values: Iterable[int | str]) -> str:
    return msgspec.json.encode(list(values)).decode()


def utc_text(time: str | None) -> str | None:
    """A time as the `time` column holds it."""
    parsed = parse_time(time)
    return parsed.replace(tzinfo=None).isoformat(timespec="seconds") + "Z" if parsed else None


def stored_chats(
    db: Database, condition: str = "1", values: Sequence[object] = ()
) -> Iterator[StoredChat]:
    """The chats that meet an SQL condition, staged and open ones too."""
    columns = "row, key, origin, open, id, turns, source, subject"
    rows = db.conn.execute(f"SELECT {columns} FROM chats WHERE {condition}", values)
    for row, key, origin, is_open, chat_id, turns, source, subject in rows:
        chat = Chat(chat_id, decode_turns(turns), source, subject)
        yield StoredChat(row, key, origin, bool(is_open), chat)


def own_stored_chats(db: Database) -> Iterator[StoredChat]:
    return stored_chats(db, "origin != 'pack'")


class Batch:
    """Chats that nobody sees until `publish`. Get one from `staged`."""

    def __init__(self, db: Database) -> None:
        self.db = db
        self.absorbed: dict[int, int] = {}  # keys of chats that go, with those that now hold them
        with writing(db):
            # The lock is held, so any other unpublished batch was left by a killed process.
            leftovers = db.execute("SELECT id FROM batches WHERE NOT published").fetchall()
            self.id = db.execute("INSERT INTO batches DEFAULT VALUES").lastrowid
        for (leftover,) in leftovers:
            _discard(db, leftover)

    def holds(self, key: int) -> bool:
        query = "SELECT 1 FROM chats WHERE key = ? AND +origin != 'pack'"
        return bool(self.db.conn.execute(query, [key]).fetchall())

    def current(self, key: int) -> StoredChat | None:
        """This home's own chat, as it will stand once the batch is published."""
        latest = "key = ? AND +origin != 'pack' ORDER BY row DESC LIMIT 1"
        found = [] if key in self.absorbed else list(stored_chats(self.db, latest, [key]))
        return found[0] if found else None

    def own_chats(self, keys: Iterable[int] | None) -> Iterator[tuple[int, Chat]]:
        """The `current` chats with some keys, or all of them."""
        if keys is None:
            query = "SELECT DISTINCT key FROM chats WHERE origin != 'pack'"
            keys = [key for (key,) in self.db.execute(query)]
        for key in sorted(keys):
            if stored := self.current(key):
                yield key, stored.chat

    def keys_between(
        self, column: Literal["id", "opening"], low: object, high: object, limit: int
    ) -> list[tuple[int, str]]:
        """The keys and sources of this home's own chats, by an indexed column."""
        return self.db.conn.execute(
            f"SELECT key, source FROM chats WHERE {column} BETWEEN ? AND ? AND +origin != 'pack' "
            f"ORDER BY {column}, row LIMIT ?",
            [low, high, limit],
        ).fetchall()

    def drop(self, stored: StoredChat) -> None:
        self.db.execute("DELETE FROM chats WHERE row = ? AND batch = ?", [stored.row, self.id])

    def older_pack(self) -> Iterator[StoredChat]:
        return stored_chats(self.db, "origin = 'pack' AND batch IS NOT ?", [self.id])

    def staged_chats(self) -> Iterator[StoredChat]:
        return stored_chats(self.db, "batch = ?", [self.id])

    def put(self, chat: Chat, old: StoredChat | None, *, opening: int | None = None) -> None:
        """Stage a chat, inside a `writing` block.

        Its `old` version is deleted when the batch is published.
        """
        replaces = old and old.row
        if old:
            restaged = "DELETE FROM chats WHERE row = ? AND batch = ? RETURNING replaces"
            for (earlier,) in self.db.execute(restaged, [old.row, self.id]).fetchall():
                replaces = earlier
        self._insert(Record(chat.key, old.origin if old else "imported", chat), opening, replaces)

    def add_all(self, records: Iterable[Record]) -> None:
        """Stage any number of chats, in transactions of its own."""
        records = iter(records)
        while chunk := list(islice(records, CHUNK)):
            with writing(self.db):
                for record in chunk:
                    self._insert(record, None, None)

    def _insert(self, record: Record, opening: int | None, replaces: int | None) -> None:
        chat = record.chat
        content = chat.source, chat.id, chat.subject, encode_turns(chat.turns), utc_text(chat.time)
        self.db.conn.execute(
            "INSERT INTO chats "
            "(key, origin, source, id, subject, turns, time, opening, batch, replaces) "
            "VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
            [record.key, record.origin, *content, opening, self.id, replaces],
        )

    def absorb(self, key: int, into: int) -> None:
        """Have a chat deleted when the batch is published, since the chat `into` now holds its
        messages.
        """
        self.absorbed[key] = into

    def drop_older_pack(self) -> None:
        """Delete the earlier pack's chats, in the block that publishes."""
        self._remove("origin = 'pack' AND batch IS NOT ?", [self.id])

    def _remove(self, condition: str, values: Sequence[object]) -> None:
        gone = self.db.execute(f"DELETE FROM chats WHERE {condition} RETURNING key", values)
        mark_changed(self.db, [key for (key,) in gone.fetchall()])

    def publish(self) -> None:
        """Show the chats and queue them for the index.

        Called inside a `writing` block, it takes effect together with the rest of that block.
        """
        db, mine = self.db, [self.id]
        with writing(db):
            # A chat that went back to the desk meanwhile stays there, and its copy is dropped.
            db.execute(
                "DELETE FROM chats WHERE batch = ? AND replaces IN "
                "(SELECT row FROM chats WHERE origin = 'live' AND open)",
                mine,
            )
            for key, into in self.absorbed.items():
                if not db.execute("SELECT 1 FROM chats WHERE key = ? AND open", [key]).fetchall():
                    self._remove("key = ? AND +origin != 'pack'", [key])
                    db.execute("DELETE FROM drafts WHERE key = ?", [key])
                    # These follow, so that forgetting the chat still clears them.
                    for table in "log", "shared":
                        db.execute(f"UPDATE {table} SET key = ? WHERE key = ?", [into, key])
            db.execute(
                "DELETE FROM chats WHERE row IN (SELECT replaces FROM chats WHERE batch = ?)", mine
            )
            keys = db.execute("SELECT key FROM chats WHERE batch = ?", mine).fetchall()
            mark_changed(db, (key for (key,) in keys))
            db.execute("UPDATE batches SET published = 1 WHERE id = ?", mine)


@contextmanager
def staged(db: Database, home: Home) -> Iterator[Batch]:
    """A batch that is thrown away unless the block publishes it.

    Long writers take turns: each then sees all that the one before it stored, and doubles nothing.
    """
    with FileLock(home.path / "staging.lock"):
        batch = Batch(db)
        try:
            yield batch
        finally:
            _discard(db, batch.id)


def _discard(db: Database, batch: int | None) -> None:
    if db.execute("SELECT published FROM batches WHERE id = ?", [batch]).fetchone()[0]:
        return
    some = "DELETE FROM chats WHERE row IN (SELECT row FROM chats WHERE batch = ? LIMIT ?)"
    while db.execute(some, [batch, CHUNK]).rowcount:
        pass
    db.execute("DELETE FROM batches WHERE id = ?", [batch])
