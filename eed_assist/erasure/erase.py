"""Erasing chats so that no byte of them stays in the home."""

import shutil
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import closing

import msgspec
from sqlite_utils import Database

from eed_assist.chat import Turn
from eed_assist.erasure.selection import Holds, Selection
from eed_assist.errors import UserError
from eed_assist.files import current_folder
from eed_assist.generation.bundle import Bundle, bundles
from eed_assist.progress import Report, silent
from eed_assist.retrieval.article_writer import refresh_articles
from eed_assist.retrieval.sync import refresh
from eed_assist.settings import Home
from eed_assist.store import erasures
from eed_assist.store.articles import exchange_articles
from eed_assist.store.database import connect, get_meta, set_meta, writing
from eed_assist.store.history import ask_for_rebuild, decode_turns, mark_changed
from eed_assist.store.live import Offer
from eed_assist.store.rules import remove_rule

# Counts the erasures whose traces are still to be swept, so that a killed run is finished later.
_UNSWEPT = "unswept"
_CHOSEN = "key IN (SELECT value FROM json_each(?))"


def erase(home: Home, selection: Selection, report: Report = silent) -> None:
    """Erase what was selected, and remember its hashes."""
    with closing(connect(home)) as db:
        chosen = [msgspec.json.encode(list(selection.chats)).decode()]
        rows = erasures.rows_for(db, _originals(db, f"WHERE {_CHOSEN}", chosen))
        rows += erasures.rows_for(db, ((key, ()) for key in selection.chats))
        with writing(db):
            erasures.add_rows(db, rows)
            for rule in selection.rules:
                remove_rule(db, rule)
            exchange_articles(db, selection.articles, ())
            _delete(home, db, selection.chats.keys(), selection.holds)
    sweep(home, report)


def erase_recorded(home: Home, rows: Iterable[erasures.Row] = (), report: Report = silent) -> int:
    """Take in another home's erasure hashes, and erase the chats here that they stand for.

    Returns the number of chats erased. The index is built again only if there were any.
    """
    rows = list(rows)
    with closing(connect(home)) as db:
        matches = erasures.matcher([*rows, *erasures.all_rows(db)])
        keys = {key for key, turns in _originals(db, "", []) if matches(key, turns)}
        with writing(db):
            erasures.add_rows(db, [*rows, *erasures.rows_for(db, ((key, ()) for key in keys))])
            if keys:
                _delete(home, db, keys, None)
    sweep(home, report)
    return len(keys)


def models_trained_on(home: Home, keys: Collection[int]) -> list[str]:
    def saw(bundle: Bundle) -> bool:
        try:
            return not bundle.seen().isdisjoint(keys)
        except UserError:  # a damaged model must not stop an erasure, and may have seen them
            return bool(keys)

    return [bundle.name for bundle in bundles(home) if saw(bundle)]


def sweep(home: Home, report: Report = silent) -> None:
    """Clear what erased chats leave in checkpoints, the database's files and the index.

    It does nothing unless an erasure is unfinished.
    """
    with closing(connect(home)) as db:
        if not (unswept := get_meta(db, _UNSWEPT)):
            return
        shutil.rmtree(home.checkpoints, ignore_errors=True)
        report("Clearing the database", 0, None)
        db.execute("VACUUM")  # deleting zeroes a row, but not stale copies left by page splits
        refresh(home, full=bool(get_meta(db, "rebuild")), report=report)
        refresh_articles(home, report=report)
        busy, _, _ = db.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()
        old_indexes = set(home.indexes.glob("v-*")) - {current_folder(home.indexes)}
        old_indexes |= set(home.articles.glob("v-*")) - {current_folder(home.articles)}
        if busy or old_indexes or any(home.checkpoints.glob("*")):
            raise UserError(
                "The chats are erased, but another eed-assist holds files with traces of them: "
                "close it and run the same command again."
            )
        db.execute("DELETE FROM meta WHERE name = ? AND value = ?", [_UNSWEPT, unswept])


def _originals(db: Database, where: str, values: list[str]) -> Iterator[tuple[int, Sequence[Turn]]]:
    """Staged and open chats too. A pack's text is masked, so only its key tells it from others."""
    for key, origin, turns in db.execute(f"SELECT key, origin, turns FROM chats {where}", values):
        yield key, () if origin == "pack" else decode_turns(turns)


def _delete(home: Home, db: Database, keys: Collection[int], holds: Holds | None) -> None:
    chosen = [msgspec.json.encode(list(keys)).decode()]
    for table in ("chats", "drafts", "log"):
        db.execute(f"DELETE FROM {table} WHERE {_CHOSEN}", chosen)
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
    for path in home.desk.glob("*.json"):  # what the desk could not yet write to the database
        if path.stem.isdigit() and int(path.stem) in keys:
            path.unlink(missing_ok=True)
    if keys:
        mark_changed(db, keys)
        ask_for_rebuild(db)
    set_meta(db, _UNSWEPT, get_meta(db, _UNSWEPT, 0) + 1)
