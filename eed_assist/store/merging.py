"""Deciding, for each imported chat, which stored chats it is, and staging them as one."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import count
from typing import Literal

from msgspec.structs import replace

from eed_assist.chat import Chat, Turn, digest
from eed_assist.privacy.secrets.certain import scrub
from eed_assist.store.identity.alignment import joined, updated
from eed_assist.store.identity.comparing import same_chat, same_ticket
from eed_assist.store.identity.fingerprints import (
    LIVE,
    NAMESAKE,
    fingerprint,
    given_source,
    idless_format,
)
from eed_assist.store.identity.message_matching import version_matches
from eed_assist.store.staging import Batch, StoredChat
from eed_assist.store.synced import is_synced
from eed_assist.text import folded

Change = Literal["new", "updated", "unchanged"]
MessageTest = Callable[[Turn], bool]

# Each of a chat's first four turns fills this many bits of its 63-bit `opening` number.
_OPENING_BITS = (21, 14, 14, 14)
_MOST_CANDIDATES = 100  # A look-up by id gives at most this many stored chats to compare.
_MOST_OPENING_ALIKE = 500  # A look-up by the first turns gives at most this many.

_fingerprint = lru_cache(maxsize=4)(fingerprint)  # a chat is compared first, and then merged


def _openings(turns: Sequence[Turn]) -> list[tuple[int, int]]:
    """For each of the first turns, the range of `opening` numbers of chats that start so.

    The lowest number of a range is that of a chat which ends at that turn. Each turn fills the next
    few bits, so chats that start alike are neighbours in the database's index.
    """
    found, number, free = [], 0, sum(_OPENING_BITS)
    for turn, bits in zip(turns, _OPENING_BITS, strict=False):
        free -= bits
        number |= digest(turn.role, folded(turn.text)) % (1 << bits) << free
        found.append((number, number + (1 << free) - 1))
    return found


def _first_mail(chat: Chat) -> int | None:
    """A digest of the customer's first message, if that is a mail with a Message-ID.

    A thread's id goes to the first customer in an export, so another export may name a later
    customer's chat otherwise. This finds it under either id.
    """
    asked = next((turn for turn in chat.turns if turn.role == "customer"), None)
    return digest(asked.id, asked.time or "") if asked and asked.id and "@" in asked.id else None


def merged(old: Chat, new: Chat) -> Chat:
    """One chat with both versions' messages, under the old one's name. New wording wins."""
    dated = all(turn.time for turn in (*old.turns, *new.turns))
    found = version_matches(_fingerprint(old), _fingerprint(new))
    turns = joined(old.turns, new.turns, found, updated, by_time=dated)
    # One version may hold the request for a secret, and the other the answer.
    return replace(old, turns=scrub(turns), subject=new.subject or old.subject)


class Merger:
    """Stages chats in a batch. Call `add` and `put` inside a `writing` block.

    With `synced`, chats come straight from their helpdesk, so what they lack was deleted. It maps
    their keys to those that an earlier sync stored them under. Of the messages that they lack,
    those stay that pass `keep_missing`.
    """

    def __init__(
        self,
        batch: Batch,
        synced: Mapping[int, int] | None = None,
        *,
        keep_missing: MessageTest | None = None,
    ) -> None:
        self.batch, self.synced, self._keep_missing = batch, synced, keep_missing
        self.incomplete: set[int] = set()  # keys of chats that keep such messages
        self.redacted: set[int] = set()  # keys of chats that have lost some text
        self._source = ""
        self._claimed: set[int] = set()  # two chats of one file without ids are never one

    def add(self, chat: Chat) -> tuple[Change, int]:
        """Stage the chat if it brings anything new. Also gives the key that it is kept under."""
        if chat.source != self._source:
            self._source, self._claimed = chat.source, set()
        change, key = self._add(chat)
        if idless_format(chat.source) is not None:
            self._claimed.add(key)
        return change, key

    def _add(self, chat: Chat) -> tuple[Change, int]:
        key = self.synced.get(chat.key) if self.synced else None
        if key is not None and (stored := self.batch.current(key)):
            return self._replace(stored, chat)
        versions = self._versions(chat)
        # A stored chat that is linked to another of the helpdesk's conversations is not this one.
        if self.synced is not None:
            versions = [each for each in versions if not is_synced(self.batch.db, each.key)]
        if not versions:
            named = next(each for each in _names(chat) if not self.batch.holds(each.key))
            self.put(named, None)
            return "new", named.key
        first, *others = versions
        if first.open or (first.chat.turns, first.chat.subject) == (chat.turns, chat.subject):
            return "unchanged", first.key
        if self.synced is not None:
            return self._replace(first, chat)
        whole = merged(first.chat, chat)
        # A fuller export shows that stretches which were kept apart are one chat.
        for other in others if whole != first.chat else ():
            if not other.open and _is_version(other.chat, whole):
                whole = merged(replace(whole, turns=other.chat.turns), whole)
                self.batch.absorb(other.key, first.key)
        if whole == first.chat:
            return "unchanged", first.key
        self.put(whole, first)
        return "updated", first.key

    def _replace(self, stored: StoredChat, chat: Chat) -> tuple[Change, int]:
        known = {turn.id: turn for turn in stored.chat.turns if turn.id}
        turns = tuple(_resynced(known.get(turn.id or "", turn), turn) for turn in chat.turns)
        missing = known.keys() - {turn.id for turn in turns}
        if kept := {
            id_ for id_ in missing if self._keep_missing and self._keep_missing(known[id_])
        }:
            self.incomplete.add(stored.key)
            old = tuple(t for t in stored.chat.turns if t.id in kept or t.id not in missing)
            turns = merged(replace(stored.chat, turns=old), replace(chat, turns=turns)).turns
        if (whole := replace(stored.chat, turns=turns, subject=chat.subject)) == stored.chat:
            return "unchanged", stored.key
        if {turn.text for turn in stored.chat.turns} - {turn.text for turn in turns}:
            self.redacted.add(stored.key)
        self.put(whole, stored)
        return "updated", stored.key

    def put(self, chat: Chat, old: StoredChat | None) -> None:
        idless = idless_format(chat.source) is not None
        opening = _openings(chat.turns)[-1][0] if idless else _first_mail(chat)
        self.batch.put(chat, old, opening=opening)

    def _versions(self, chat: Chat) -> list[StoredChat]:
        """The stored chats that are this one. One that is equal to it stands alone."""
        found = []
        for stored in self._candidates(chat):
            if stored.chat.turns == chat.turns:
                return [stored]
            if _is_version(stored.chat, chat):
                found.append(stored)
                if idless_format(chat.source) is not None and not chat.time:
                    break  # they share only an opening, which joins no two stored chats
        return found

    def _candidates(self, chat: Chat) -> Iterator[StoredChat]:
        seen = set[int]()
        for key in self._candidate_keys(chat):
            if key not in seen and key not in self._claimed:
                seen.add(key)
                if stored := self.batch.current(key):
                    yield stored

    def _candidate_keys(self, chat: Chat) -> Iterator[int]:
        batch, source = self.batch, given_source(chat.source)
        for named in _names(chat):
            if not batch.holds(named.key):
                break
            yield named.key
        if chat.source == LIVE:
            return
        if (kind := idless_format(source)) is not None:
            *shorter, same = _openings(chat.turns)
            for low, high in [same, *((number, number) for number, _ in reversed(shorter))]:
                rows = batch.keys_between("opening", low, high, _MOST_OPENING_ALIKE)
                yield from (key for key, other in rows if idless_format(other) == kind)
        else:
            rows = batch.keys_between("id", chat.id, chat.id, _MOST_CANDIDATES)
            if (mail := _first_mail(chat)) is not None:
                rows += batch.keys_between("opening", mail, mail, _MOST_CANDIDATES)
            yield from (key for key, other in rows if given_source(other) == source)


def _resynced(old: Turn, new: Turn) -> Turn:
    """The message to keep after a sync.

    The stored one stays if the new one only adds a footer, since footers are known by their repeats
    and a small sync sees too few.
    """
    return old if new.text.startswith(f"{old.text}\n\n") else updated(old, new)


def _is_version(stored: Chat, chat: Chat) -> bool:
    if idless_format(chat.source) is None:
        old = _fingerprint(stored)
        return same_chat(old, _fingerprint(chat)) or same_ticket(old, _fingerprint(chat))
    # Their ids are only line numbers, so one must be the start of the other, or share its times.
    starts_alike = all(
        folded(old.text) == folded(new.text) or "{" in old.text or "{" in new.text
        for old, new in zip(stored.turns, chat.turns, strict=False)
    )
    if not starts_alike and not _minutes(stored) & _minutes(chat):
        return False
    return same_chat(
        replace(_fingerprint(stored), name=_fingerprint(chat).name), _fingerprint(chat)
    )


def _minutes(chat: Chat) -> set[str]:
    return {turn.time[:16] for turn in chat.turns if turn.time}


def _names(chat: Chat) -> Iterator[Chat]:
    """The chat, then the names that it falls back on while other chats hold the earlier ones."""
    yield chat
    source = given_source(chat.source)
    for turns in (chat.turns[:1], chat.turns[:4], chat.turns):
        mark = digest(*(f"{turn.time} {turn.text}" for turn in turns), str(len(turns)))
        yield replace(chat, source=f"{source}{NAMESAKE}{mark % 16**8:08x}")
    for step in count(1):
        yield replace(chat, source=f"{source}{NAMESAKE}{(mark + step) % 16**8:08x}")
