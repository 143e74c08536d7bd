"""Embedding a long history on a thread, while suggestions go on."""

import threading
from contextlib import suppress

from eed_assist.errors import UserError
from eed_assist.retrieval.index import DAMAGE
from eed_assist.retrieval.vectors.sync import embed_history
from eed_assist.settings import Home
from eed_assist.suggest.ranking.adjustment import adjust_to_team


class _Stopped(Exception):
    pass


class BackgroundEmbedding:
    def __init__(self, home: Home) -> None:
        self._home, self._stopping = home, threading.Event()
        self._thread: threading.Thread | None = None
        self._failed = False
        self.progress: float | None = None  # from 0 to 1, while it is at work

    def start(self) -> None:
        if not self._failed and not (self._thread and self._thread.is_alive()):
            self._thread = threading.Thread(target=self._work, name="embedding")
            self._thread.start()

    def stop(self) -> None:
        """What was embedded so far is kept."""
        self._stopping.set()
        if self._thread:
            self._thread.join()

    def _work(self) -> None:
        self._failed = True
        # On a full disk, say, words still serve, and the next import names the cause.
        with suppress(_Stopped, UserError, *DAMAGE):
            embed_history(self._home, self._report, threads=1)
            adjust_to_team(self._home, self._report)
            self._failed = False
        self.progress = None

    def _report(self, label: str, done: float, total: float | None) -> None:
        if self._stopping.is_set() or not threading.main_thread().is_alive():
            raise _Stopped
        self.progress = done / (total or 1)
