"""The chats that changed since the index last caught up, and requests to erase or build anew."""

from collections.abc import Collection, Iterable

import msgspec
from sqlite_utils import Database

from eed_assist.store.database import get_meta, set_meta, writing


def mark_changed(db: Database, keys: Iterable[int]) -> None:
    """Queue chats for the index. Call it in the transaction that adds, changes or removes them."""
    db.conn.executemany("INSERT INTO index_queue (key) VALUES (?)", ((key,) for key in keys))


def ask_for_rebuild(db: Database) -> None:
    """Requests are counted, so that a rebuild under way cannot pass as the answer to this one."""
    set_meta(db, "rebuild", rebuilds_asked(db) + 1)


def rebuilds_asked(db: Database) -> int:
    return get_meta(db, "rebuild", 0)


def mark_erased(db: Database, keys: Collection[int]) -> None:
    """Queue chats of which the index must keep no trace.

    `keys` is empty if only rules were erased.
    """
    mark_changed(db, keys)
    set_meta(db, "erased", msgspec.json.encode([*erasures_asked(db), list(keys)]))


def erasures_asked(db: Database) -> list[list[int]]:
    """The keys of each request.

    They are kept apart, so that finishing one does not clear a later one.
    """
    return msgspec.json.decode(get_meta(db, "erased", b"[]"))


def has_changes(db: Database) -> bool:
    return bool(db.execute("SELECT 1 FROM index_queue LIMIT 1").fetchall())


def last_seq(db: Database) -> int:
    """The number of the latest entry, also once that has left the queue."""
    row = db.execute("SELECT seq FROM sqlite_sequence WHERE name = 'index_queue'").fetchone()
    return row[0] if row else 0


def keys_up_to(db: Database, seq: int, after: int = 0) -> list[int]:
    query = "SELECT DISTINCT key FROM index_queue WHERE seq > ? AND seq <= ? ORDER BY key"
    rows = db.execute(query, [after, seq])
    return [key for (key,) in rows]


def clear(db: Database, seq: int, rebuilds_done: int, erasures_done: list[list[int]]) -> None:
    """Drop what the index now holds. A request that came meanwhile stays."""
    with writing(db):
        db.execute("DELETE FROM index_queue WHERE seq <= ?", [seq])
        db.execute("DELETE FROM meta WHERE name = 'rebuild' AND value = ?", [rebuilds_done])
        done = msgspec.json.encode(erasures_done)
        db.execute("DELETE FROM meta WHERE name = 'erased' AND value = ?", [done])
