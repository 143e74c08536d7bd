"""An assistant that has never seen the held-out chats, and the replies to test it on."""

import secrets
import shutil
from collections.abc import Iterator, Set
from contextlib import ExitStack, closing, contextmanager, suppress
from itertools import islice
from pathlib import Path
from typing import Self

from filelock import FileLock, Timeout
from sqlite_utils import Database

from eed_assist.chat import Chat, Record, Source
from eed_assist.errors import UserError
from eed_assist.evaluation.answers import marked
from eed_assist.evaluation.cases import EvalCase, sample
from eed_assist.generation.bundle import Bundle
from eed_assist.generation.generator import Generator
from eed_assist.privacy.masker import Lexicon, Masker, learn
from eed_assist.progress import Report, counted, silent
from eed_assist.retrieval import writer
from eed_assist.retrieval.index import Index
from eed_assist.retrieval.schema import IndexMetadata
from eed_assist.retrieval.sync import open_index
from eed_assist.settings import Home
from eed_assist.store import history
from eed_assist.store.database import connect, get_meta
from eed_assist.store.rules import all_rules
from eed_assist.suggest.assistant import Assistant
from eed_assist.suggest.resources import Resources
from eed_assist.suggest.results import Answer

REPLIES = 400


class HoldoutIndex:
    """Builds a temporary index without the `held` chats, and removes it on leaving.

    It reuses the home's masks, which is quick and fair between models. With `relearn` the masks too
    know nothing of the held-out chats.
    """

    def __init__(
        self,
        home: Home,
        held: Set[int],
        *,
        history_limit: int | None = None,
        replies: int = REPLIES,
        relearn: bool = False,
        report: Report = silent,
    ) -> None:
        self._home, self._held, self._report = home, held, report
        self._history_limit, self._replies, self._relearn = history_limit, replies, relearn

    def __enter__(self) -> Self:
        with ExitStack() as stack:
            folder = stack.enter_context(_scratch_folder(self._home))
            with closing(connect(self._home)) as db:
                self.rules = all_rules(db)
                found = (history.record(db, key) for key in sorted(self._held))
                self.cases = sample(filter(None, found), self._replies)
                self._build(folder, db)
            self.index = stack.enter_context(closing(Index(folder)))
            self.cases = marked(self.cases, self.index, self.masker)
            self._stack = stack.pop_all()
        return self

    def __exit__(self, *exception: object) -> None:
        self._stack.close()

    def usable(self, bundle: Bundle | None) -> float:
        """The share of replies for which one of the three suggestions needs little editing."""
        assistant = self.assistant(bundle)
        hits = sum(
            any(case.usable([found.text for found in assistant.suggest(case).suggestions]))
            for case in counted(self.cases, "Testing", len(self.cases), self._report)
        )
        return hits / max(len(self.cases), 1)

    def assistant(self, bundle: Bundle | None) -> "SystemUnderTest":
        gpu = self._home.load_settings().device != "cpu"
        model = Generator(bundle, gpu=gpu) if bundle else None
        return SystemUnderTest(Resources(self.index, model, self.rules))

    def _build(self, folder: Path, db: Database) -> None:
        with closing(open_index(self._home, self._report)) as whole:
            old = whole.metadata
            total = max(old.chats - len(self._held), 0)
            if self._history_limit is not None:
                total = min(total, self._history_limit)
            if self._relearn:
                lexicon, chats = self._learn(db, total), self._originals(db)
            else:
                lexicon, chats = whole.lexicon, self._masked(whole, db)
            self.masker = Masker(lexicon, old.hide, old.keep)
            records = islice(chats, self._history_limit)
            try:
                writer.build(
                    folder,
                    counted(records, "Indexing for the test", total, self._report),
                    lexicon,
                    IndexMetadata(old.format, old.masker, old.hide, old.keep),
                )
            except ValueError as error:  # how Tantivy reports a failed write
                raise UserError(
                    f"Cannot write the test's index ({error}): free some disk space."
                ) from error

    def _originals(self, db: Database) -> Iterator[Record]:
        return (record for record in history.records(db) if record.key not in self._held)

    def _learn(self, db: Database, total: int) -> Lexicon:
        def chats() -> Iterator[Chat]:
            records = counted(self._originals(db), "Learning what is private", total, self._report)
            return (record.chat for record in records if record.origin != "pack")

        leads = get_meta(db, "pack_lexicon")
        return Lexicon.loads(leads).merged(learn(chats)) if leads else learn(chats)

    def _masked(self, whole: Index, db: Database) -> Iterator[Record]:
        """Keys are hashes, so the first in key order are a fair sample."""
        query = "SELECT key FROM published_chats WHERE origin = 'live'"
        own = {key for (key,) in db.execute(query)}
        for key, chat in whole.chats():
            if key not in self._held:
                # Chats go in as a pack's do, already masked. The agent's own keep their rank.
                yield (history.record(db, key) if key in own else None) or Record(key, "pack", chat)


class SystemUnderTest:
    """The assistant, as it would sit on the desk of each reply's author."""

    def __init__(self, resources: Resources) -> None:
        self._resources, self._assistant = resources, Assistant(resources=resources)

    def suggest(self, case: EvalCase, source: Source | None = None) -> Answer:
        self._resources.agent_name = case.agent
        return self._assistant.suggest(case.context, source=source)

    def complete(self, case: EvalCase, draft: str) -> str:
        self._resources.agent_name = case.agent
        return self._assistant.complete(case.context, draft)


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
    lock = folder.with_suffix(".lock")
    with FileLock(lock, timeout=0):
        try:
            yield
        finally:
            shutil.rmtree(folder, ignore_errors=True)
    with suppress(OSError):
        lock.unlink()
