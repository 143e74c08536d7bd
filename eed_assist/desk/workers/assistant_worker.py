"""The assistant, and the upkeep of its index, kept off the thread that draws and types."""

from collections.abc import Callable
from contextlib import closing
from datetime import UTC, datetime
from typing import TYPE_CHECKING, NamedTuple, TypeVar

from eed_assist.desk.workers.worker import CoalescingWorker
from eed_assist.progress import Report
from eed_assist.settings import Home
from eed_assist.store.database import connect, get_meta
from eed_assist.store.index_queue import has_changes
from eed_assist.store.rules import Rule, all_rules

if TYPE_CHECKING:
    from eed_assist.suggest.assistant import Assistant

T = TypeVar("T")
# A suggestion waits this long for a live record. A later one is picked up by the next check.
RECORD_SECONDS = 0.3


class AssistantStatus(NamedTuple):
    """What the assistant has to go on."""

    chats: int
    model: str | None
    pack_days: int | None  # the age of the installed pack
    articles: int
    encoder: str | None
    embedded: float | None  # the share done, while the history is being embedded
    shares: bool = False  # the pack names a folder, to which the desk's masked chats go


AssistantLoader = Callable[[Home, Report], "Assistant"]


def load_assistant(home: Home, report: Report) -> "Assistant":
    from eed_assist.suggest.assistant import Assistant  # slow: it would hold up the first paint

    return Assistant(home, report=report, lookup_seconds=RECORD_SECONDS)


class AssistantWorker:
    """The callbacks are called on background threads."""

    def __init__(
        self,
        home: Home,
        load: AssistantLoader,
        *,
        on_status: Callable[[AssistantStatus, bool], object],
        on_loading: Callable[[str], object],
        on_error: Callable[[BaseException], object],
    ) -> None:
        self._home, self._load, self._on_status = home, load, on_status
        self._on_loading, self._loading = on_loading, ""
        self._assistant: Assistant | None = None
        self._status: AssistantStatus | None = None
        self._rules: list[Rule] = []
        self._indexing_due = False
        self.worker = CoalescingWorker("assistant", on_error)
        self.upkeep = CoalescingWorker("upkeep", on_error)

    def ask(self, name: str, job: Callable[["Assistant"], T], then: Callable[[T], object]) -> None:
        """Run a job, unless a newer one of the same name comes first."""
        self.worker.submit(name, lambda: then(job(self._loaded())))

    def start(self) -> None:
        self.check()
        self.upkeep.submit("retention", self._apply_retention)
        self.index()

    def check(self) -> None:
        """Pick up a changed index, model, rule or pack."""
        self.worker.submit("check", self._check)
        if self._indexing_due:
            self.index()

    def index(self) -> None:
        self.upkeep.submit("index", self._index)

    def close(self) -> None:
        self._indexing_due = False
        self.upkeep.close(3)  # what it leaves stays queued for the next run
        self.worker.submit("close", lambda: self._assistant.close() if self._assistant else None)
        self.worker.close(5)

    def _loaded(self) -> "Assistant":
        if self._assistant is None:
            try:
                self._assistant = self._load(self._home, self._report)
            except BaseException:
                self._on_loading("The assistant did not start. You can still write and copy.")
                raise
        return self._assistant

    def _report(self, label: str, done: float, total: float | None) -> None:
        """Loading is slow only when the index has to be built again."""
        text = f"{label}… {done / total:.0%}" if total else f"{label}…"
        if text != self._loading:
            self._loading = text
            self._on_loading(text)

    def _check(self) -> None:
        changed = self._loaded().reload()
        now, before = self._loaded().status(), self._status
        if before and not changed and before.pack_days is before.embedded is now.embedded is None:
            return
        with closing(connect(self._home)) as db:
            made, rules = get_meta(db, "pack_made"), all_rules(db)
            shares = bool(get_meta(db, "pack_folder"))
        status = AssistantStatus(
            now.chats, now.model, _age(made), now.articles, now.encoder, now.embedded, shares
        )
        if before and now.embedded is not None and rules == self._rules:
            # More vectors alone must not reshuffle the suggestions that the agent is reading.
            changed = changed and status._replace(embedded=before.embedded) != before
        self._status, self._rules = status, rules
        if changed or status != before:
            self._on_status(status, changed)

    def _apply_retention(self) -> None:
        from eed_assist.erasure.retention import apply_retention

        apply_retention(self._home)

    def _index(self) -> None:
        from eed_assist.retrieval.sync import refresh

        self._indexing_due = False
        with closing(connect(self._home)) as db:
            if not has_changes(db):
                return
            refresh(self._home, wait=False)
            # Whoever holds the index lock may have read the queue before this chat was in it.
            self._indexing_due = has_changes(db)
        self.worker.submit("check", self._check)


def _age(time: str | None) -> int | None:
    """The number of whole days since a time, or None without one."""
    if not time:
        return None
    return max(0, (datetime.now(UTC) - datetime.fromisoformat(time).astimezone(UTC)).days)
