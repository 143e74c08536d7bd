"""Long writes: rows are staged in short transactions, and all appear in one."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from itertools import islice

from filelock import FileLock
from sqlite_utils import Database

from eed_assist.chat import Chat, Origin, Record
from eed_assist.settings import Home
from eed_assist.store.database import writing
from eed_assist.store.history import encode_turns, mark_changed

CHUNK = 400  # chats to a transaction, so that the app never waits long for the write lock


def moment(time: str | None) -> datetime | None:
    """An ISO 8601 time in UTC, which is also assumed where it names no zone."""
    if not time:
        return None
    try:
        parsed = datetime.fromisoformat(time)
        return parsed.astimezone(UTC) if parsed.tzinfo else parsed.replace(tzinfo=UTC)
    except (ValueError, OverflowError):
        return None


class Batch:
    """Chats that nobody sees until `publish`. Get one from `staged`."""

    def __init__(self, db: Database) -> None:
        self.db = db
        with writing(db):
            # The lock is held, so any other unpublished batch was left by a killed process.
            leftovers = db.execute("SELECT id FROM batches WHERE NOT published").fetchall()
            self.id = db.execute("INSERT INTO batches DEFAULT VALUES").lastrowid
        for (leftover,) in leftovers:
            _discard(db, leftover)

    def add(
        self,
        key: int,
        origin: Origin,
        chat: Chat,
        *,
        opening: int | None = None,
        replaces: int | None = None,
    ) -> None:
        """Stage one chat, inside a `writing` block. The row `replaces` goes on publishing."""
        last = moment(chat.time)
        time = last and last.replace(tzinfo=None).isoformat(timespec="seconds") + "Z"
        turns = encode_turns(chat.turns)
        self.db.conn.execute(
            "INSERT INTO chats "
            "(key, origin, source, id, subject, turns, time, opening, batch, replaces) "
            "VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
            [
                key,
                origin,
                chat.source,
                chat.id,
                chat.subject,
                turns,
                time,
                opening,
                self.id,
                replaces,
            ],
        )

    def add_all(self, records: Iterable[Record]) -> None:
        """Stage any number of chats, in transactions of its own."""
        records = iter(records)
        while chunk := list(islice(records, CHUNK)):
            with writing(self.db):
                for record in chunk:
                    self.add(record.key, record.origin, record.chat)

    def remove(self, condition: str, values: Iterable[object] = ()) -> None:
        """Delete the earlier chats that meet an SQL condition, in the block that publishes."""
        where = f"WHERE batch IS NOT ? AND ({condition})"
        values = [self.id, *values]
        gone = self.db.execute(f"SELECT key FROM chats {where}", values).fetchall()
        mark_changed(self.db, (key for (key,) in gone))
        self.db.execute(f"DELETE FROM chats {where}", values)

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
