"""How far `sync` has come with each connection."""

from collections.abc import Iterable
from typing import NamedTuple

from sqlite_utils import Database

from eed_assist.store.database import get_meta, set_meta


class SyncedChat(NamedTuple):
    id: str  # in the helpdesk's listing
    stamp: str
    content: int  # a digest of its messages, as they were read
    key: int | None  # of the stored chat, if it gave one
    checked: float  # when it was last fetched
    absent: bool = False  # the helpdesk lacks some or all of it, and it was kept
    from_file: bool = False  # an import brought the chat too


_COLUMNS = ", ".join(SyncedChat._fields)


def synced_ids(db: Database, connection: str, *, only_absent: bool = False) -> set[str]:
    query = "SELECT id FROM synced WHERE connection = ? AND (absent OR NOT ?)"
    return {listed_id for (listed_id,) in db.execute(query, [connection, only_absent])}


def mark_from_file(db: Database, keys: Iterable[int]) -> None:
    db.conn.executemany("UPDATE synced SET from_file = 1 WHERE key = ?", ((key,) for key in keys))


def synced_chat(db: Database, connection: str, listed_id: str) -> SyncedChat | None:
    query = f"SELECT {_COLUMNS} FROM synced WHERE connection = ? AND id = ?"
    row = db.conn.execute(query, [connection, listed_id]).fetchone()
    return row and SyncedChat(*row)


def unchecked_since(
    db: Database, connection: str, time: float, limit: int
) -> list[tuple[str, str]]:
    """The ids and stamps of those that were fetched longest ago."""
    query = (
        "SELECT id, stamp FROM synced WHERE connection = ? AND checked < ? ORDER BY checked LIMIT ?"
    )
    return db.execute(query, [connection, time, limit]).fetchall()


def note_synced(db: Database, connection: str, chats: Iterable[SyncedChat]) -> None:
    db.conn.executemany(
        f"INSERT OR REPLACE INTO synced (connection, {_COLUMNS}) VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
        ((connection, *chat) for chat in chats),
    )


def drop_synced(db: Database, connection: str, ids: Iterable[str]) -> None:
    db.conn.executemany(
        "DELETE FROM synced WHERE connection = ? AND id = ?", ((connection, each) for each in ids)
    )


def is_synced(db: Database, key: int) -> bool:
    return bool(db.conn.execute("SELECT 1 FROM synced WHERE key = ?", [key]).fetchall())


def orphans(db: Database, keys: Iterable[int | None]) -> set[int]:
    """Those of the stored chats that are no longer linked to any conversation in a helpdesk."""
    query = (
        "SELECT 1 FROM chats WHERE key = ?1 AND origin != 'pack' "
        "AND NOT EXISTS (SELECT 1 FROM synced WHERE key = ?1)"
    )
    return {key for key in keys if key is not None and db.execute(query, [key]).fetchone()}


def sync_note(db: Database, connection: str, name: str) -> str:
    return get_meta(db, f"sync {name} {connection}", "")


def set_sync_note(db: Database, connection: str, name: str, value: str) -> None:
    set_meta(db, f"sync {name} {connection}", value)
