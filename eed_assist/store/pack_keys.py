"""Keying a pack's chats, so that none counts twice and none hides another chat."""

from collections.abc import Iterable, Set

from msgspec.structs import replace
from sqlite_utils import Database

from eed_assist.chat import Chat, Record, digest
from eed_assist.store.copies import CopyFinder
from eed_assist.store.identity.comparing import same_chat
from eed_assist.store.identity.fingerprints import LIVE, PACK, fingerprint, given_key
from eed_assist.store.index_queue import mark_changed
from eed_assist.store.staging import Batch, stored_chats


class PackKeys:
    """Gives a pack's chat the key of this home's own copy, to which it then yields.

    Any other keeps the lead's key, unless a different chat has that key here.
    """

    def __init__(self, batch: Batch, among: Set[int] | None = None) -> None:
        self._batch = batch
        self._finder = CopyFinder(batch.own_chats(among))
        self._given: set[int] = set()

    def key_for(self, chat: Chat) -> int | None:
        """The key of the own copy of a pack's chat, if there is one."""
        if not self._finder:  # this home has no chats of its own
            return None
        mark, leads = None, given_key(chat)
        for key in dict.fromkeys([leads, *self._finder.candidates(chat)]):
            if key in self._given or not (own := self._batch.current(key)):
                continue
            mark = mark or fingerprint(chat)
            theirs = fingerprint(own.chat)
            # Masking leaves nothing personal to go by, so only a whole dated chat is compared.
            whole = len(own.chat.turns) == len(chat.turns) and own.chat.time and chat.time
            if key == leads or (whole and own.chat.source != LIVE):
                theirs = replace(theirs, name=mark.name)
            if same_chat(theirs, mark):
                self._given.add(key)
                return key
        return None

    def record(self, chat: Chat) -> Record:
        key = self.key_for(chat)
        return Record(self.free_key(chat) if key is None else key, "pack", chat)

    def free_key(self, chat: Chat) -> int:
        leads = given_key(chat)
        return digest(PACK, chat.id) if self._batch.holds(leads) else leads


def new_pack_keys(batch: Batch, imported: Set[int]) -> list[tuple[int, int, int]]:
    """The row, key and new key of each chat of the pack that an import's chats bear on."""
    if not imported or not batch.db.execute("SELECT 1 FROM chats WHERE origin = 'pack'").fetchone():
        return []
    keys, changes = PackKeys(batch, imported), []
    for stored in stored_chats(batch.db, "origin = 'pack'"):
        if stored.key not in imported and batch.current(stored.key):
            continue
        key = keys.key_for(stored.chat)
        if key is None and batch.holds(stored.key):
            key = keys.free_key(stored.chat)
        if key is not None and key != stored.key:
            changes.append((stored.row, stored.key, key))
    return changes


def change_pack_keys(db: Database, changes: Iterable[tuple[int, int, int]]) -> None:
    for row, old, new in changes:
        db.execute("UPDATE chats SET key = ? WHERE row = ?", [new, row])
        mark_changed(db, [old, new])
