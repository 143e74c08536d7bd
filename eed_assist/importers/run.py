"""Storing imported chats, all or nothing."""

from collections import Counter
from collections.abc import Iterable
from contextlib import closing
from dataclasses import dataclass
from itertools import islice

from msgspec.structs import replace
from sqlite_utils import Database

from eed_assist.chat import Chat, Turn
from eed_assist.privacy.secrets import scrub
from eed_assist.settings import Home
from eed_assist.store.database import connect, writing
from eed_assist.store.erasures import erased
from eed_assist.store.history import decode_turns
from eed_assist.store.merging import Change, Merger
from eed_assist.store.schema import migrations
from eed_assist.store.staging import CHUNK, Batch, staged
from eed_assist.store.superseding import remove_superseded, supersede


@dataclass
class Summary:
    new: int = 0
    updated: int = 0
    unchanged: int = 0
    erased: int = 0  # left out, since `forget` erased them
    superseded: int = 0  # live chats that gave way to the helpdesk's version
    sample: tuple[str, str] | None = None  # a customer's message and its reply


def import_chats(home: Home, chats: Iterable[Chat], *, dry_run: bool = False) -> Summary:
    """Store the chats and queue them for the index. If `chats` raises, nothing is stored."""
    if dry_run:
        with closing(_scratch_copy(home)) as db:
            return _store(Batch(db), chats)
    with closing(connect(home)) as db, staged(db, home) as batch:
        return _store(batch, chats)


def _scratch_copy(home: Home) -> Database:
    copy = Database("")  # SQLite keeps it in a nameless temporary file
    if home.database.exists():
        with closing(connect(home)) as db:
            db.conn.backup(copy.conn)
    else:
        migrations.apply(copy)
    return copy


def _store(batch: Batch, chats: Iterable[Chat]) -> Summary:
    db, merger, summary = batch.db, Merger(batch), Summary()
    erasures, is_erased = db.table("erasures").count, erased(db)
    changes: dict[int, Change] = {}
    clean = (_scrubbed(chat) for chat in chats if chat.turns)
    while chunk := list(islice(clean, CHUNK)):
        kept = [chat for chat in chunk if not is_erased(chat)]
        summary.erased += len(chunk) - len(kept)
        summary.sample = summary.sample or _exchange(kept)
        with writing(db):
            for chat in kept:
                change, key = merger.add(chat)
                if changes.get(key, "unchanged") == "unchanged":
                    changes[key] = change

    superseded = supersede(merger, set(changes))
    for live_key, key in superseded.successors.items():
        if changes.pop(live_key, None) is None:
            summary.superseded += 1
        if changes.setdefault(key, "unchanged") == "unchanged" and key in superseded.changed:
            changes[key] = "updated"

    with writing(db):
        if db.table("erasures").count != erasures:
            _drop_erased(batch)
        remove_superseded(merger, superseded)
        batch.publish()
    counts = Counter(changes.values())
    summary.new, summary.updated = counts["new"], counts["updated"]
    summary.unchanged = counts["unchanged"]
    return summary


def _scrubbed(chat: Chat) -> Chat:
    if not chat.subject:
        return replace(chat, turns=scrub(chat.turns))
    subject, *turns = scrub([Turn("customer", chat.subject), *chat.turns])
    return replace(chat, turns=tuple(turns), subject=subject.text)


def _drop_erased(batch: Batch) -> None:
    """Honour a `forget` that ran while the batch was being staged."""
    is_erased = erased(batch.db)
    rows = batch.db.execute("SELECT row, id, turns, source FROM chats WHERE batch = ?", [batch.id])
    gone = [
        (row,)
        for row, chat_id, turns, source in rows
        if is_erased(Chat(chat_id, decode_turns(turns), source))
    ]
    batch.db.conn.executemany("DELETE FROM chats WHERE row = ?", gone)


def _exchange(chats: Iterable[Chat]) -> tuple[str, str] | None:
    for chat in chats:
        for asked, answered in zip(chat.turns, chat.turns[1:], strict=False):
            if (asked.role, answered.role) == ("customer", "agent"):
                return asked.text, answered.text
    return None
