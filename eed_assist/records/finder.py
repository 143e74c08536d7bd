"""Finding a chat's record for the assistant, and keeping the tables current while it runs."""

import sqlite3
import threading
from collections.abc import Sequence
from contextlib import suppress
from itertools import chain
from typing import TYPE_CHECKING

from cachetools import LRUCache, TTLCache
from msgspec.structs import replace
from sqlite_utils import Database

from eed_assist.chat import Turn
from eed_assist.privacy.fields.values import EMAIL, flat
from eed_assist.records.choosing import FRESH_SECONDS, RecordChoice, choose_record
from eed_assist.records.columns import address_in
from eed_assist.settings import Home
from eed_assist.store.records import (
    SEARCHED_CHARS,
    CustomerRecord,
    customer_address,
    find_records,
    named_ids,
    record_sources,
)

if TYPE_CHECKING:
    from eed_assist.records.live import LiveRecords

# Changed files up to this many bytes are waited for. Larger ones are read in the background.
READ_AT_ONCE = 2_000_000
CACHED_CHATS = 64


class _Closed(Exception):
    pass


class RecordFinder:
    def __init__(self, home: Home, db: Database) -> None:
        self._home, self._db = home, db
        self._live: LiveRecords | None = None
        self._sources = record_sources(db)
        self._choices = TTLCache[tuple[Turn, ...], RecordChoice](CACHED_CHATS, FRESH_SECONDS)
        self._picked = LRUCache[tuple[Turn, ...], CustomerRecord](CACHED_CHATS)
        self._reader: threading.Thread | None = None
        self._closed = False
        self.reload()

    def reload(self) -> bool:
        """Read the files that have changed, and say whether any chat's record may have."""
        sizes = [source.stamp_now()[0] for source in self._sources if source.has_changed()]
        if sizes and not (self._reader and self._reader.is_alive()):
            self._reader = threading.Thread(target=self._read, name="records")
            self._reader.start()
            if sum(sizes) <= READ_AT_ONCE:
                self._reader.join()
        before, self._sources = self._sources, record_sources(self._db)
        if changed := bool(self._live and self._live.have_come()) | (before != self._sources):
            self._choices.clear()
        return changed

    def close(self) -> None:
        self._closed = True
        if self._reader:
            self._reader.join()

    def _read(self) -> None:
        from eed_assist.records.following import refresh_tables  # slow to load, and seldom needed

        def stop_if_closed(*progress: object) -> None:
            if self._closed or not threading.main_thread().is_alive():
                raise _Closed

        with suppress(_Closed, OSError, sqlite3.OperationalError):  # the next reload tries again
            refresh_tables(self._home, stop_if_closed)

    def pick(self, turns: Sequence[Turn], record: CustomerRecord) -> None:
        """The agent's choice holds for the rest of the chat."""
        self._picked[_opening(turns)] = record
        self._choices.clear()

    def choice(self, turns: Sequence[Turn], seconds: float) -> RecordChoice:
        """The record for a chat.

        A live system gets `seconds` to answer, and `reload` reports an answer that comes later.
        """
        if (known := self._choices.get(tuple(turns))) is None:
            known = self._choices[tuple(turns)] = self._choose(turns, seconds)
        return known

    def _choose(self, turns: Sequence[Turn], seconds: float) -> RecordChoice:
        given = (turn.record for turn in reversed(turns) if turn.role == "customer")
        handed_over = flat(next(filter(None, given), {}))
        handed_over.pop(EMAIL, None)
        address = customer_address(turns)
        if not self._sources:
            return RecordChoice(fields=handed_over)
        ids = list(dict.fromkeys(chain(*named_ids(turns))))
        sought = address or _typed_address(turns)
        found, problem = self._ask_live(sought, ids, seconds)
        # A live record takes the place of an exported one with its id.
        stored = find_records(self._db, sought, ids)
        by_id = {(one.id or n, one.address): one for n, one in enumerate([*stored, *found])}
        picked = self._picked.get(_opening(turns))
        choice = choose_record(turns, address, list(by_id.values()), picked)
        warning = choice.warning or problem
        return replace(choice, fields=handed_over | choice.fields, warning=warning)

    def _ask_live(
        self, address: str, ids: Sequence[str], seconds: float
    ) -> tuple[list[CustomerRecord], str]:
        if not (sources := [source for source in self._sources if source.is_live]):
            return [], ""
        from eed_assist.records.live import LiveRecords  # slow to load, and few teams need it

        self._live = self._live or LiveRecords(self._home)
        return self._live.find(sources, address, ids, seconds)


def _opening(turns: Sequence[Turn]) -> tuple[Turn, ...]:
    """What stays the same while a chat goes on."""
    return tuple(replace(turn, record=None) for turn in turns[:1])


def _typed_address(turns: Sequence[Turn]) -> str:
    """An address that the customer typed. Anyone can type one, so its records need a check."""
    asked = (turn.text[:SEARCHED_CHARS] for turn in reversed(turns) if turn.role == "customer")
    return next(filter(None, map(address_in, asked)), "")
