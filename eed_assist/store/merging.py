"""Deciding, for each imported chat, which stored chat it is, if any."""

from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from msgspec.structs import replace

from eed_assist.chat import Chat, Origin, Turn, digest
from eed_assist.store.history import decode_turns
from eed_assist.store.staging import Batch
from eed_assist.store.versions import merged, same_chat, same_text
from eed_assist.text import folded

Change = Literal["new", "updated", "unchanged"]

LIVE = "live"  # the source of chats written in the app, here or on another machine
# In a source, what follows NO_IDS stands for a file whose chats had no ids. What follows
# _NAMESAKE sets a chat apart from another system's chat with the same id.
NO_IDS, _NAMESAKE = "#", "~"

_OPENING_BITS = (21, 14, 14, 14)
_MOST_CANDIDATES = 500


class Stored(NamedTuple):
    row: int
    origin: Origin
    open: bool
    staged: bool
    chat: Chat


def _openings(turns: Sequence[Turn]) -> list[tuple[int, int]]:
    """For each of the first turns, the number of a chat that ends there and the range above it.

    Each turn fills the next few bits, so all chats that start alike stand together in the index.
    """
    found, number, free = [], 0, sum(_OPENING_BITS)
    for turn, bits in zip(turns, _OPENING_BITS, strict=False):
        free -= bits
        number |= digest(turn.role, folded(turn.text)) % (1 << bits) << free
        found.append((number, number + (1 << free) - 1))
    return found


class Merger:
    """Stages chats in a batch. Call `add` and `put` inside a `writing` block."""

    def __init__(self, batch: Batch) -> None:
        self.batch = batch
        self._source = ""
        self._claimed: set[int] = set()  # two chats of one file are never the same chat

    def current(self, key: int) -> Stored | None:
        """The chat as it will stand once the batch is published."""
        found = self.batch.db.conn.execute(
            "SELECT row, origin, open, batch, id, turns, source, subject FROM chats "
            "WHERE key = ? AND +origin != 'pack' ORDER BY row DESC LIMIT 1",
            [key],
        ).fetchone()
        if found is None:
            return None
        row, origin, is_open, batch, chat_id, turns, source, subject = found
        chat = Chat(chat_id, decode_turns(turns), source, subject)
        return Stored(row, origin, bool(is_open), batch == self.batch.id, chat)

    def add(self, chat: Chat) -> tuple[Change, int]:
        """Stage the chat if it brings anything new. Also gives the key that it is kept under."""
        if chat.source != self._source:
            self._source, self._claimed = chat.source, set()
        chat, old = self._find(chat)
        key = chat.key
        if NO_IDS in chat.source:
            self._claimed.add(key)
        if old is None:
            self.put(chat, None)
            return "new", key
        if old.open or old.chat == chat:
            return "unchanged", key
        turns = merged(old.chat.turns, chat.turns)
        chat = replace(chat, turns=turns, subject=chat.subject or old.chat.subject)
        if chat == old.chat:
            return "unchanged", key
        self.put(chat, old)
        return "updated", key

    def put(self, chat: Chat, old: Stored | None) -> None:
        replaces = old.row if old else None
        if old and old.staged:
            query = "SELECT replaces FROM chats WHERE row = ?"
            (replaces,) = self.batch.db.execute(query, [old.row]).fetchone()
            self.batch.db.execute("DELETE FROM chats WHERE row = ?", [old.row])
        opening = _openings(chat.turns)[-1][0] if NO_IDS in chat.source else None
        origin = old.origin if old else "imported"
        self.batch.add(chat.key, origin, chat, opening=opening, replaces=replaces)

    def _find(self, chat: Chat) -> tuple[Chat, Stored | None]:
        """The chat under the identity that it is to have, and its stored version."""
        for candidate in _identities(chat):
            old = self.current(candidate.key)
            if old is None:
                break
            if self._same(old.chat, chat):
                return candidate, old
        else:
            return candidate, old
        for twin in self._opening_alike(chat) if NO_IDS in chat.source else ():
            if self._same(twin.chat, chat):
                return replace(chat, id=twin.chat.id, source=twin.chat.source), twin
        return candidate, None

    def _same(self, old: Chat, new: Chat) -> bool:
        if NO_IDS in new.source:
            return old.key not in self._claimed and same_text(old.turns, new.turns)
        return new.source == LIVE or old.turns == new.turns or same_chat(old.turns, new.turns)

    def _opening_alike(self, chat: Chat) -> Iterator[Stored]:
        """Chats from other files of this format that may be a longer or shorter copy."""
        *shorter, same = _openings(chat.turns)
        kind = chat.source.partition(NO_IDS)[0] + NO_IDS
        for low, high in [same, *((number, number) for number, _ in reversed(shorter))]:
            rows = self.batch.db.conn.execute(
                "SELECT key, source FROM chats WHERE opening BETWEEN ? AND ? "
                "ORDER BY opening, row LIMIT ?",
                [low, high, _MOST_CANDIDATES],
            )
            for key, source in rows.fetchall():
                free = source.startswith(kind) and key not in self._claimed
                if free and (twin := self.current(key)):
                    yield twin


def _identities(chat: Chat) -> Iterator[Chat]:
    """The chat, then the names that it falls back on while other chats hold the earlier ones."""
    yield chat
    for turns in (chat.turns[:1], chat.turns[:4], chat.turns):
        mark = digest(*(f"{turn.time} {turn.text}" for turn in turns), str(len(turns)))
        yield replace(chat, source=f"{chat.source}{_NAMESAKE}{mark % 16**8:08x}")
