"""Testing on some of a home's own chats, against an index of the others."""

import copy
import secrets
import shutil
from collections.abc import Iterator, Set
from contextlib import closing, contextmanager, suppress
from itertools import islice
from pathlib import Path

from filelock import FileLock, Timeout
from msgspec.structs import replace
from sqlite_utils import Database

from eed_assist.chat import Chat, Record
from eed_assist.evaluation.bench import Bench
from eed_assist.language.questions import as_searched
from eed_assist.privacy.fields.in_view import with_records_as_slots
from eed_assist.privacy.fields.states import FieldUsage
from eed_assist.privacy.learning.history import learn
from eed_assist.privacy.lexicon import Lexicon
from eed_assist.progress import Report, counted, silent
from eed_assist.retrieval import writer
from eed_assist.retrieval.index import Index
from eed_assist.retrieval.record_join import joiner
from eed_assist.retrieval.schema import IndexMetadata
from eed_assist.retrieval.sync import open_index
from eed_assist.settings import Home
from eed_assist.store import history
from eed_assist.store.database import connect, get_meta
from eed_assist.store.history import live_keys


@contextmanager
def holdout(
    home: Home,
    held: Set[int],
    *,
    history_limit: int | None = None,
    replies: int = 400,
    relearn: bool = False,
    report: Report = silent,
) -> Iterator[Bench]:
    """Builds a temporary index without the `held` chats, and removes it on leaving.

    It reuses the home's masks and shared wording, which is quick and fair between models. With
    `relearn` these too know nothing of the held-out chats.
    """
    with _scratch_folder(home) as folder, closing(open_index(home, report)) as whole:
        with closing(connect(home)) as db:
            tested = [record for key in sorted(held) if (record := history.record(db, key))]
            old = whole.metadata
            total = min(max(old.chats - len(held), 0), history_limit or old.chats)
            if relearn:
                lexicon = _learn(db, held, old.fields, total, report)
                chats = _originals(db, held, old.fields)
            else:
                lexicon, chats = whole.lexicon, _masked(whole, db, held)
            records = counted(islice(chats, history_limit), "Indexing for the test", total, report)
            metadata = IndexMetadata(old.format, old.masker, old.hide, old.keep, fields=old.fields)
            writer.build(folder, records, lexicon, metadata)
        index = Index(folder) if relearn else _SharingWording(folder, whole)
        index.ngrams = copy.deepcopy(index.ngrams)  # caches would keep its files mapped
        try:
            with closing(Bench(home, index, tested, replies, report)) as bench:
                yield bench
        finally:
            index.release()


class _SharingWording(Index):
    """A reply that the whole history may offer must not be lost because one use is held out."""

    def __init__(self, folder: Path, whole: Index) -> None:
        super().__init__(folder)
        self._whole = whole

    def customers_told(self, wording: str) -> int:
        return self._whole.customers_told(wording)


def _originals(db: Database, held: Set[int], usage: FieldUsage) -> Iterator[Record]:
    others = (record for record in history.records(db) if record.key not in held)
    return map(joiner(db, usage), others)


def _learn(db: Database, held: Set[int], usage: FieldUsage, total: int, report: Report) -> Lexicon:
    def chats() -> Iterator[Chat]:
        others = _originals(db, held, usage)
        for record in counted(others, "Learning what is private", total, report):
            if not writer.is_masked(record):
                chat = as_searched(record.chat)
                yield replace(chat, turns=tuple(with_records_as_slots(chat.turns, usage)[0]))

    leads = get_meta(db, "pack_lexicon")
    return Lexicon.loads(leads).merged(learn(chats)) if leads else learn(chats)


def _masked(whole: Index, db: Database, held: Set[int]) -> Iterator[Record]:
    """Keys are hashes, so the first in key order are a fair sample."""
    own = live_keys(db)
    for key, chat in whole.numbered_chats():
        if key not in held:
            # Chats go in as a pack's do, already masked. The agent's own keep their rank.
            yield (history.record(db, key) if key in own else None) or Record(key, "pack", chat)


@contextmanager
def _scratch_folder(home: Home) -> Iterator[Path]:
    """A private folder where `forget` sweeps. One that a killed run left behind goes first."""
    parent = home.folder(home.checkpoints)
    for old in parent.glob("trial-*/"):
        with suppress(Timeout), _holding(old):
            pass
    folder = parent / f"trial-{secrets.token_hex(6)}"
    with _holding(folder):
        folder.mkdir(mode=0o700)
        yield folder


@contextmanager
def _holding(folder: Path) -> Iterator[None]:
    """Hold a folder's lock, and remove both afterwards."""
    lock = FileLock(folder.with_suffix(".lock"), timeout=0)
    lock.acquire()
    try:
        yield
    finally:
        shutil.rmtree(folder, ignore_errors=True)
        lock.release()
        with suppress(OSError):
            Path(lock.lock_file).unlink()
