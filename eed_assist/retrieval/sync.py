"""Keeping a home's index level with its store."""

from collections.abc import Callable, Iterator
from contextlib import closing, suppress
from functools import partial

import msgspec
from filelock import FileLock, Timeout
from sqlite_utils import Database

from eed_assist.chat import Chat, Record
from eed_assist.errors import UserError
from eed_assist.files import current_folder, new_version, remove_old_versions
from eed_assist.language.questions import as_searched
from eed_assist.privacy.fields.in_view import with_records_as_slots
from eed_assist.privacy.learning.history import learn
from eed_assist.privacy.learning.sources import Sources
from eed_assist.privacy.lexicon import Lexicon
from eed_assist.privacy.masker import VERSION, Masker
from eed_assist.progress import Report, counted, silent
from eed_assist.retrieval import erasing, schema, writer
from eed_assist.retrieval.index import DAMAGE, Index
from eed_assist.retrieval.record_join import joiner, learn_usage
from eed_assist.retrieval.schema import IndexMetadata
from eed_assist.retrieval.vectors.sync import (
    embed_history,
    index_encoder,
    keep_vectors,
    saved_texts,
)
from eed_assist.settings import Home
from eed_assist.store import history, index_queue
from eed_assist.store.database import connect, get_meta
from eed_assist.store.rules import all_rules

# Masks are learned again once the history has changed this much, so rebuilds stay linear overall.
GROWTH = 1.25
SMALL_HISTORY = 2000  # chats that rebuild in a few seconds, even from inside the app
ERASED_IN_PLACE = 500  # chats; a shorter history is rebuilt, as one chat can sway its masks
ROUNDS = 3  # then others get the lock, however fast chats come in


def refresh(home: Home, *, full: bool = False, wait: bool = True, report: Report = silent) -> int:
    """Bring the index and its vectors up to date, and return the number of chats that this took.

    With `wait` off it leaves the work to whoever holds the lock, or to the next refresh.
    """
    handled = refresh_words(home, full=full, wait=wait, report=report)
    embed_history(home, report)
    return handled


def refresh_words(
    home: Home, *, full: bool = False, wait: bool = True, report: Report = silent
) -> int:
    """All of `refresh` but the vectors."""
    lock = FileLock(home.folder(home.indexes) / "lock", timeout=-1 if wait else 0)
    handled = 0
    with closing(connect(home)) as db, suppress(Timeout), lock:
        for _ in range(ROUNDS):
            handled += _catch_up(home, db, full, wait, report)
            full = False
            if not index_queue.has_changes(db):
                break
        remove_old_versions(home.indexes)
    return handled


def open_index(home: Home, report: Report = silent) -> Index:
    """The home's index, current unless another process is at work on it. Damage is repaired."""
    index = _current_index(home)
    with closing(connect(home)) as db:
        if (
            index
            and not _needs_rebuild(db, index.metadata)
            and index.metadata.seq == index_queue.last_seq(db)
        ):
            return index
    if index:
        index.close()
    refresh_words(home, wait=index is None, report=report)
    if index := _current_index(home):
        return index
    raise UserError(f"The index in {home.indexes} cannot be read: run `eed-assist reindex --full`.")


def _current_index(home: Home) -> Index | None:
    # A rebuild may remove the folder between reading the pointer and opening it.
    while folder := current_folder(home.indexes):
        with suppress(*DAMAGE):
            return Index(folder)
        if folder == current_folder(home.indexes):
            break
    return None


def _catch_up(home: Home, db: Database, full: bool, patient: bool, report: Report) -> int:
    asked, seq = index_queue.rebuilds_asked(db), index_queue.last_seq(db)
    erasures = index_queue.erasures_asked(db)
    keys, erased = index_queue.keys_up_to(db, seq), set[int]().union(*erasures)
    index = None if full else _current_index(home)
    done = None
    if index:
        try:
            metadata = index.metadata
            outdated = _needs_rebuild(db, metadata) or (
                erased and _erased_by_rebuild(db, metadata, erased)
            )
            if not (outdated or (keys and _outgrown(db, metadata, seq, patient))):
                done = (
                    _erase(home, db, index, keys, erased, seq, report)
                    if erasures
                    else _update(db, index, keys, seq, report)
                )
        finally:
            index.release()  # so that its folder can be removed
    rebuilt = done is None
    if done is None:
        done = _rebuild(home, db, seq, report)
    if keys or erasures or rebuilt:
        index_queue.clear(db, seq, asked if rebuilt else 0, erasures)
    return done


def _outgrown(db: Database, metadata: IndexMetadata, seq: int, patient: bool) -> bool:
    # A killed run may have indexed some of the chats, and left them in the queue.
    size = metadata.chats + len(index_queue.keys_up_to(db, seq, after=metadata.seq))
    # Twice, so that an erased chat counts as a change and does not cancel a new one.
    changed = size + 2 * metadata.erased > metadata.learned_from * GROWTH
    return changed and (patient or size < SMALL_HISTORY)


def _erased_by_rebuild(db: Database, metadata: IndexMetadata, keys: set[int]) -> bool:
    """Where a part of a chat stays under its key, nothing tells what the rest had taught."""
    return metadata.chats < ERASED_IN_PLACE or any(history.record(db, key) for key in keys)


def _erase(
    home: Home,
    db: Database,
    index: Index,
    keys: list[int],
    erased: set[int],
    seq: int,
    report: Report,
) -> int | None:
    """Like `_update`, but a copy with no trace of the erased chats then replaces the index."""
    # `seq` moves on last, or a killed run would leave an index that passes for current.
    others = [key for key in keys if key not in erased]
    if _update(db, index, others, index.metadata.seq, report) is None:
        return None
    report("Clearing the index", 0, None)
    try:
        index.reload()
        look_up = _look_up(db, index.metadata)
        erasing.remove_chats(index, erased, seq, look_up, partial(_with_leads, db))
        with new_version(home.indexes) as folder:
            erasing.copy_what_is_left(index, folder, index_encoder(home, index), saved_texts(home))
    except DAMAGE:
        return None
    return len(keys)


def _update(db: Database, index: Index, keys: list[int], seq: int, report: Report) -> int | None:
    """The number of chats updated, or None if the index turns out to need a rebuild."""
    if not keys:
        return 0 if index.metadata.seq == seq else None
    metadata = msgspec.structs.replace(index.metadata, seq=seq)
    try:
        masker = Masker(index.lexicon, metadata.hide, metadata.keep)
        changed = counted(keys, "Indexing", len(keys), report)
        writer.update(index.folder, masker, metadata, changed, _look_up(db, metadata))
    except DAMAGE:
        return None
    return len(keys)


def _look_up(db: Database, metadata: IndexMetadata) -> Callable[[int], Record | None]:
    join = joiner(db, metadata.fields)
    return lambda key: (record := history.record(db, key)) and join(record)


def _rebuild(home: Home, db: Database, seq: int, report: Report) -> int:
    total, usage = history.count(db), learn_usage(db)
    join = joiner(db, usage)

    read: list[int] = []  # the keys of the chats in the latest pass

    def originals() -> Iterator[Chat]:
        read.clear()
        for record in counted(history.records(db), "Learning what is private", total, report):
            if not writer.is_masked(record):
                read.append(record.key)
                chat = as_searched(join(record).chat)
                turns, _ = with_records_as_slots(chat.turns, usage)
                yield msgspec.structs.replace(chat, turns=tuple(turns))

    rules, salt = _privacy_rules(db), get_meta(db, "salt")
    metadata = IndexMetadata(schema.FORMAT, VERSION, *rules, salt, seq, fields=usage)
    lexicon = learn(originals, sources := Sources())
    rows = ((field, entry, [read[n] for n in chats]) for field, entry, chats in sources.of(lexicon))
    # The lead's measurements hold for as long as most of the history is the pack's.
    stored = get_meta(db, "pack_tuning", "null") if 2 * len(read) < total else "null"
    tuning = msgspec.json.decode(stored, type=schema.Tuning | None)
    with new_version(home.indexes) as folder:
        records = counted(map(join, history.records(db)), "Indexing", total, report)
        writer.build(folder, records, _with_leads(db, lexicon), metadata, rows, tuning)
        keep_vectors(home, folder, report)
    return total


def _with_leads(db: Database, lexicon: Lexicon) -> Lexicon:
    leads = get_meta(db, "pack_lexicon")
    return Lexicon.loads(leads).merged(lexicon) if leads else lexicon


def _needs_rebuild(db: Database, metadata: IndexMetadata) -> bool:
    return (
        bool(index_queue.rebuilds_asked(db))
        or metadata.store != get_meta(db, "salt")
        or metadata.seq > index_queue.last_seq(db)  # the database was restored from a backup
        or (metadata.hide, metadata.keep) != _privacy_rules(db)
    )


def _privacy_rules(db: Database) -> tuple[tuple[str, ...], tuple[str, ...]]:
    rules = all_rules(db)
    hide, keep = ({r.text for r in rules if r.kind == kind} for kind in ("hide", "keep"))
    return tuple(sorted(hide)), tuple(sorted(keep))
