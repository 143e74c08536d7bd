"""Finding chats to erase, and deleting them with all that the database holds about them."""

import time
from collections.abc import Callable, Collection, Iterator, Sequence

import msgspec
from sqlite_utils import Database

from eed_assist.chat import Chat
from eed_assist.store.database import get_meta, set_meta
from eed_assist.store.history import encode_turns
from eed_assist.store.index_queue import mark_erased
from eed_assist.store.live import Draft, Offer
from eed_assist.store.staging import LISTED, StoredChat, listed, stored_chats

# Counts the erasures whose traces are still to be swept, so that a killed run is finished later.
_UNSWEPT = "unswept"


def chats_with_id(db: Database, chat_id: str) -> list[Chat]:
    """The stored chats that have this id, one for each source."""
    return list({s.chat.source: s.chat for s in stored_chats(db, "id = ?", [chat_id])}.values())


def find_chats(db: Database, ids: Sequence[str], before: str | None) -> Iterator[StoredChat]:
    """The chats with some ids, or with any. An undated chat is as old as its import."""
    condition = f"(NOT ? OR id IN {LISTED}) AND (? IS NULL OR coalesce(time, stored) < ?)"
    return stored_chats(db, condition, [bool(ids), listed(ids), before, before])


def linked_copies(db: Database, keys: Collection[int]) -> Iterator[StoredChat]:
    """Other versions of some chats, which were kept beside them."""
    originals = f"SELECT copy_of FROM chats WHERE key IN {LISTED}"
    return stored_chats(db, f"copy_of IN {LISTED} OR key IN ({originals})", [listed(keys)] * 2)


def all_drafts(db: Database) -> dict[int, Draft]:
    rows = db.execute("SELECT key, state FROM drafts")
    return {key: msgspec.json.decode(state, type=Draft) for key, state in rows}


def delete_chats(db: Database, keys: Collection[int], *, pack_copies: bool = True) -> None:
    """Call it inside a `writing` block, together with `delete_traces`."""
    rows = f"key IN {LISTED}"
    db.execute(
        f"DELETE FROM chats WHERE {rows} AND (? OR origin != 'pack')", [listed(keys), pack_copies]
    )
    for table in ("drafts", "log", "reviewed_questions"):
        db.execute(f"DELETE FROM {table} WHERE {rows}", [listed(keys)])


def shorten_chat(db: Database, key: int, rest: Chat) -> None:
    """Leave only the later messages of a chat whose start was erased."""
    db.execute(
        "UPDATE chats SET turns = ?, subject = ? WHERE key = ? AND origin != 'pack'",
        [encode_turns(rest.turns), rest.subject, key],
    )
    db.execute("DELETE FROM log WHERE key = ?", [key])


def delete_traces(
    db: Database, keys: Collection[int], holds: Callable[[str], bool] | None = None
) -> None:
    """Drop logged suggestions that came from some chats or hold a text, and ask for a sweep."""
    decode = msgspec.json.Decoder(list[Offer]).decode
    changes = []
    for row, suggested in db.execute("SELECT id, suggested FROM log"):
        offers = decode(suggested)
        left = [
            offer
            for offer in offers
            if not any(key in keys for key in offer.chats) and not (holds and holds(offer.text))
        ]
        if len(left) < len(offers):
            changes.append((msgspec.json.encode(left).decode(), row))
    db.conn.executemany("UPDATE log SET suggested = ? WHERE id = ?", changes)
    mark_erased(db, keys)
    set_meta(db, _UNSWEPT, unswept(db) + 1)


def unswept(db: Database) -> int:
    return get_meta(db, _UNSWEPT, 0)


def mark_swept(db: Database, count: int) -> None:
    """An erasure that came since `count` was read has raised it, and so stays unswept."""
    db.execute("DELETE FROM meta WHERE name = ? AND value = ?", [_UNSWEPT, count])


def vacuum(db: Database) -> None:
    """Deleting zeroes a row, but not the stale copies that page splits have left."""
    db.execute("VACUUM")


def empty_side_files(db: Database) -> bool:
    """False if another process still reads from the write-ahead log."""
    # SQLite waits for readers and writers, but not for another connection's checkpoint.
    deadline = time.monotonic() + 2
    while busy := db.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]:
        if time.monotonic() > deadline:
            break
        time.sleep(0.05)
    return not busy
