"""Keeps the desk's chats in the database, without ever making the app wait for it.

A file lock for each chat says which running app holds it. While the database is busy or failing,
a chat's latest state waits in a file beside that lock, so that it outlives a crash.
"""

import sqlite3
import threading
from collections.abc import Callable
from contextlib import closing, suppress
from pathlib import Path

import msgspec
from filelock import BaseFileLock, FileLock, Timeout
from sqlite_utils import Database

from eed_assist.chat import Chat
from eed_assist.desk.workers.worker import CoalescingWorker
from eed_assist.files import write_atomically
from eed_assist.settings import Home
from eed_assist.store import erasures, live
from eed_assist.store.database import connect
from eed_assist.store.erasures import ErasureFilter
from eed_assist.store.live import LiveChatState
from eed_assist.store.ticket_links import SEPARATOR

# A write waits this long for the database. After that it is kept in a file, and tried again.
_BUSY_SECONDS = 0.2


class _UnsavedChat(msgspec.Struct):
    state: LiveChatState
    stored: bool


class ChatWriter:
    """The callbacks are called on the writing thread."""

    def __init__(
        self,
        home: Home,
        *,
        on_erased: Callable[[int], object],
        on_closed: Callable[[], object],
        on_rules: Callable[[], object],
        on_error: Callable[[BaseException], object],
    ) -> None:
        self._on_erased, self._on_closed, self._on_rules = on_erased, on_closed, on_rules
        self._home, self._db = home, connect(home, _BUSY_SECONDS)
        self._folder = home.folder(home.desk)
        self._locks: dict[int, BaseFileLock] = {}
        self._locking = threading.Lock()  # the desk takes locks on its own thread
        self._stored: set[int] = set()
        self._waiting: dict[int, LiveChatState] = {}
        self._rules: list[Callable[[Database], object]] = []
        self._erased: ErasureFilter | None = None
        self._erasure_count = 0
        self.error = ""  # why the last write has to wait
        self.worker = CoalescingWorker("writer", on_error)

    def restore(self) -> list[LiveChatState]:
        """The open chats that no other running app holds. Call it before anything else."""
        files = (int(path.stem) for path in self._folder.glob("*.json") if path.stem.isdigit())
        states = []
        for key in dict.fromkeys([*live.open_keys(self._db), *files]):
            if not self.lock(key):
                continue
            if state := live.load(self._db, key):
                self._stored.add(key)
            if newer := self._recover(key):
                state = self._waiting[key] = newer
            if state and state.open:
                states.append(state)
            elif not newer:
                self._unlock(key)
        self.check()
        return states

    def holds(self, key: int) -> bool:
        return key in self._locks

    def lock(self, key: int) -> bool:
        """Hold a chat until it is closed. False if another running app holds it."""
        with self._locking:
            if key not in self._locks:
                lock = FileLock(self._folder / f"{key}.lock", thread_local=False)
                try:
                    lock.acquire(blocking=False)
                except Timeout:
                    return False
                except OSError:  # a full or read-only disk, which the next write reports
                    pass
                self._locks[key] = lock
        return True

    def stored(self, key: int) -> LiveChatState | None:
        """A chat as the database has it. Any thread may call it, and no writer holds it up."""
        with closing(connect(self._home)) as db:
            return live.load(db, key)

    def save(self, state: LiveChatState) -> None:
        self.worker.submit(state.key, lambda: self._write(state))

    def change_rules(self, change: Callable[[Database], object]) -> None:
        def write() -> None:
            self._rules.append(change)
            self._write_rules()

        self.worker.submit(object(), write)

    def check(self) -> None:
        """Try the waiting writes again, and look for open chats that were erased."""
        self.worker.submit("check", self._check)

    def forget(self, key: int) -> None:
        """The desk will not save this chat again."""

        def forget() -> None:
            if key not in self._waiting:
                self._stored.discard(key)

        self.worker.submit(("forget", key), forget)

    def close(self) -> None:
        self.check()
        self.worker.submit("close", self._close)
        self.worker.close(30)

    def _write(self, state: LiveChatState) -> None:
        key = state.key
        if not self.lock(key):  # another window holds it, and its draft must stand
            return
        try:
            state = self._without_erased(state)
            kept = live.save(self._db, state, stored=key in self._stored)
        except (sqlite3.Error, OSError) as error:
            self.error = str(error)
            if self._waiting.get(key) is not state:
                self._waiting[key] = state
                waiting = _UnsavedChat(live.scrubbed(state), key in self._stored)
                write_atomically(self._file(key), msgspec.json.encode(waiting))
            return
        self._waiting.pop(key, None)
        self._file(key).unlink(missing_ok=True)
        if not (self._waiting or self._rules):
            self.error = ""
        if not kept:
            self._on_erased(key)
        elif state.blank:
            self._stored.discard(key)
        else:
            self._stored.add(key)
        if not (kept and state.open):
            self._unlock(key)
            self._on_closed()

    def _without_erased(self, state: LiveChatState) -> LiveChatState:
        """A helpdesk still holds the messages that were erased here, and gives them again."""
        if SEPARATOR not in state.id:
            return state
        if (count := erasures.count(self._db)) != self._erasure_count:
            self._erased, self._erasure_count = ErasureFilter(self._db), count
        if not self._erased:
            return state
        rest = self._erased.remainder(Chat(state.id, state.turns, live.SOURCE)).turns
        return state if rest == state.turns else msgspec.structs.replace(state, turns=rest)

    def _write_rules(self) -> None:
        if not self._rules:
            return
        try:
            while self._rules:
                self._rules[0](self._db)
                del self._rules[0]
        except (sqlite3.Error, OSError) as error:
            self.error = str(error)
            return
        if not self._waiting:
            self.error = ""
        self._on_rules()

    def _check(self) -> None:
        for state in list(self._waiting.values()):
            self._write(state)
        self._write_rules()
        for key in self._stored.intersection(self._locks):
            if not live.exists(self._db, key):
                self._unlock(key)
                self._on_erased(key)

    def _recover(self, key: int) -> LiveChatState | None:
        """The state that an earlier run could not write, unless the chat was erased since."""
        with suppress(FileNotFoundError, msgspec.DecodeError):
            waiting = msgspec.json.decode(self._file(key).read_bytes(), type=_UnsavedChat)
            state = waiting.state
            chat = Chat(state.id, state.turns, live.SOURCE)
            gone = waiting.stored or ErasureFilter(self._db).remainder(chat) != chat
            if key in self._stored or not gone:
                return state
        self._file(key).unlink(missing_ok=True)
        return None

    def _file(self, key: int) -> Path:
        return self._folder / f"{key}.json"

    def _unlock(self, *keys: int) -> None:
        with self._locking:
            for lock in filter(None, (self._locks.pop(key, None) for key in keys)):
                lock.release()
                with suppress(OSError):
                    Path(lock.lock_file).unlink()

    def _close(self) -> None:
        self._unlock(*self._locks)
        self._db.close()
