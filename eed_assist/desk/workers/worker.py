"""A background thread on which a newer job replaces an older one that has not started."""

import threading
from collections.abc import Callable, Hashable


class CoalescingWorker:
    def __init__(self, name: str, on_error: Callable[[BaseException], object]) -> None:
        self._on_error = on_error
        self._jobs: dict[Hashable, Callable[[], object]] = {}
        self._changed = threading.Condition()
        self._working = False
        self._closed = False
        # A daemon, so that quitting never waits for a long reindex.
        self._thread = threading.Thread(target=self._work, name=name, daemon=True)
        self._thread.start()

    def submit(self, name: Hashable, job: Callable[[], object]) -> None:
        with self._changed:
            self._jobs[name] = job
            self._changed.notify_all()

    @property
    def idle(self) -> bool:
        with self._changed:
            return not (self._jobs or self._working)

    def wait(self, seconds: float) -> bool:
        with self._changed:
            return self._changed.wait_for(lambda: self.idle, seconds)

    def close(self, seconds: float) -> None:
        """Give the waiting jobs some time to finish, and end the thread after them."""
        with self._changed:
            self._closed = True
            self._changed.notify_all()
        self._thread.join(seconds)

    def _work(self) -> None:
        while job := self._next():
            try:
                job()
            # One failed job must not stop those after it, and a panic in Tantivy is no Exception.
            except BaseException as error:
                self._on_error(error)

    def _next(self) -> Callable[[], object] | None:
        with self._changed:
            self._working = False
            self._changed.notify_all()
            self._changed.wait_for(lambda: self._jobs or self._closed)
            if not self._jobs:
                return None
            self._working = True
            return self._jobs.pop(next(iter(self._jobs)))
