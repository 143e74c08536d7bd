"""Work that waits for a mailbox: filing a sent reply, saving a draft, and moving mail."""

import threading
from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager
from itertools import chain, repeat

from msgspec.structs import replace

from eed_assist.connectors.protocol import LiveConnector
from eed_assist.connectors.sending.checks import cause
from eed_assist.settings import Home
from eed_assist.store.outbox import Outgoing, discard, record, recorded

_PAUSES = (1, 2, 4, 8, 15, 30)  # seconds between tries; the last is repeated


class FilingQueue:
    """Each piece of work is in the outbox's database, and is tried until it is done.

    `report` gets a draft or a move after each try, with a `detail` for as long as it fails.
    `records` is held while the database is read and then changed.
    """

    def __init__(
        self,
        home: Home,
        connectors: Mapping[str, LiveConnector],
        records: AbstractContextManager[object],
        report: Callable[[Outgoing], object],
    ) -> None:
        self._home, self._connectors = home, connectors
        self._records, self._report = records, report
        self._working, self._closed = threading.Lock(), threading.Event()
        self._first_tries: list[threading.Event] = []

    def start(self, work: Outgoing) -> None:
        """Try it in the background, at once and then again until it is done."""

        def keep_trying() -> None:
            is_done, pauses = self.try_once(work), chain(_PAUSES, repeat(_PAUSES[-1]))
            tried.set()
            while not (is_done or self._closed.wait(next(pauses))):
                is_done = self.try_once(work)

        if work.envelope or work.state == "filing":
            tried = threading.Event()
            self._first_tries = [*(e for e in self._first_tries if not e.is_set()), tried]
            threading.Thread(target=keep_trying, name="filing", daemon=True).start()

    def close(self) -> None:
        """What is not done yet is left to the app's next run."""
        self._closed.set()

    @property
    def first_tries(self) -> list[threading.Event]:
        """Each is set once its work has been tried."""
        return list(self._first_tries)

    def try_once(self, work: Outgoing) -> bool:
        """Whether nothing is left to do."""
        if work.state != "filing" and not work.envelope:
            return True
        try:
            with self._working:
                if work.state == "filing" and not self._is_current(work):
                    return True
                self._connectors[work.connection].file_reply(work)
            self._note_done(work)
        except Exception as error:
            if work.state == "filing":
                self._report(replace(work, detail=cause(error)))
            return False
        return True

    def _is_current(self, work: Outgoing) -> bool:
        """An undo takes the place of the move that it undoes, so that they cannot cross."""
        return any((now.id, now.time) == (work.id, work.time) for now in recorded(self._home))

    def _note_done(self, work: Outgoing) -> None:
        with self._records:
            if work.state == "filing":
                discard(self._home, lambda now: (now.id, now.time) == (work.id, work.time))
                self._report(replace(work, detail=""))
                return
            for now in recorded(self._home):  # meanwhile it may have bounced, or been erased
                if now.id == work.id:
                    state = "failed" if now.state == "failed" else "sent"
                    record(self._home, replace(now, state=state, envelope=None))
