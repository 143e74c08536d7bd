"""Storing imported chats, all or nothing."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from itertools import islice

from msgspec.structs import replace

from eed_assist.chat import Chat, Turn
from eed_assist.privacy.secrets.certain import count_removed, scrub
from eed_assist.settings import Home
from eed_assist.store import erasures
from eed_assist.store.copies import mark_copies, supersede
from eed_assist.store.database import connect, scratch_copy, writing
from eed_assist.store.deleting import delete_traces
from eed_assist.store.erasures import ErasureFilter
from eed_assist.store.merging import Change, Merger, MessageTest
from eed_assist.store.pack_keys import change_pack_keys, new_pack_keys
from eed_assist.store.rules import Rule, add_rules, all_rules
from eed_assist.store.staging import CHUNK, Batch, staged
from eed_assist.store.synced import mark_from_file


@dataclass
class StoredCounts:
    new: int = 0
    updated: int = 0
    unchanged: int = 0
    erased: int = 0  # left out, since `forget` erased them
    shortened: int = 0  # reopened since, so only their erased messages were left out
    joined: int = 0  # stored chats that turned out to be parts of others
    superseded: int = 0  # live chats that gave way to the helpdesk's version
    expired: int = 0  # erased afterwards, as older than the retention period
    saved: int = 0  # new saved replies
    saved_before: int = 0
    saved_replaced: int = 0  # older ones that gave way to one with the same title
    secrets: Counter[str] = field(default_factory=Counter)  # by slot
    sample: tuple[str, str] | None = None  # a customer's message and its reply
    # For each synced chat's own key, this has the key that it is stored under.
    keys: dict[int, int] = field(default_factory=dict)
    # These are the stored keys that existed before this sync.
    known: set[int] = field(default_factory=set)
    # These are the keys of chats that keep messages which the helpdesk no longer has.
    incomplete: set[int] = field(default_factory=set)

    def add(self, other: "StoredCounts") -> None:
        self.sample = self.sample or other.sample
        for name, value in vars(other).items():
            if isinstance(value, int | Counter):
                setattr(self, name, getattr(self, name) + value)


def import_chats(
    home: Home,
    chats: Iterable[Chat],
    saved: Sequence[Rule] = (),
    *,
    dry_run: bool = False,
    synced: Mapping[int, int] | None = None,
    keep_missing: MessageTest | None = None,
) -> StoredCounts:
    """Store the chats and queue them for the index. If `chats` raises, nothing is stored.

    With `synced`, chats replace their stored versions: see `Merger`.
    """
    if dry_run:
        with closing(scratch_copy(home)) as db:
            return _store(Merger(Batch(db), synced), chats, saved)
    with closing(connect(home)) as db, staged(db, home) as batch:
        return _store(Merger(batch, synced, keep_missing=keep_missing), chats, saved)


def _store(merger: Merger, chats: Iterable[Chat], saved: Sequence[Rule]) -> StoredCounts:
    batch, db, counts = merger.batch, merger.batch.db, StoredCounts()
    erasures_before, remembered = erasures.count(db), ErasureFilter(db)
    changes: dict[int, Change] = {}
    admitted = filter(None, (_admit(chat, remembered, counts) for chat in chats if chat.turns))
    while chunk := list(islice(admitted, CHUNK)):
        counts.sample = counts.sample or _exchange(chunk)
        with writing(db):
            for chat in chunk:
                change, key = merger.add(chat)
                if merger.synced is not None:
                    counts.keys[chat.key] = key
                if changes.get(key, "unchanged") == "unchanged":
                    changes[key] = change
    counts.joined = sum(changes.pop(key, None) != "new" for key in batch.absorbed)

    superseded = supersede(merger, changes.keys())
    for live_key, key in superseded.successors.items():
        if changes.pop(live_key, None) is None:
            counts.superseded += 1
        if changes.setdefault(key, "unchanged") == "unchanged" and key in superseded.changed:
            changes[key] = "updated"
    changed = {key for key, change in changes.items() if change != "unchanged"}
    pack_keys = new_pack_keys(batch, changed | {*superseded.successors.values()})

    with writing(db):
        if erasures.count(db) != erasures_before:
            _drop_erased(merger)
        batch.publish()
        if merger.redacted:
            delete_traces(db, merger.redacted)
        if merger.synced is None:
            mark_from_file(db, changes)
        else:
            counts.known = {key for key, change in changes.items() if change != "new"}
            counts.incomplete = merger.incomplete
        mark_copies(db, superseded.copies)
        change_pack_keys(db, pack_keys)
        texts, known = {r.text for r in saved}, {r.text for r in all_rules(db) if r.kind == "saved"}
        counts.saved, counts.saved_before = len(texts - known), len(texts & known)
        counts.saved_replaced = len(add_rules(db, saved))
    kinds = Counter(changes.values())
    counts.new, counts.updated = kinds["new"], kinds["updated"]
    counts.unchanged = kinds["unchanged"]
    return counts


def _admit(chat: Chat, remembered: ErasureFilter, counts: StoredCounts) -> Chat | None:
    """The chat without its secrets and its erased messages; None if nothing is left."""
    written = (Turn("customer", chat.subject), *chat.turns) if chat.subject else chat.turns
    clean, scrubbed = chat, scrub(written)
    if scrubbed != written:
        subject = scrubbed[0].text if chat.subject else ""
        clean = replace(chat, turns=scrubbed[-len(chat.turns) :], subject=subject)
    rest = remembered.remainder(clean, chat.turns)
    if not rest.turns:
        counts.erased += 1
        return None
    counts.shortened += rest is not clean
    if clean is not chat:
        counts.secrets += count_removed(written, scrubbed)
    return rest


def _drop_erased(merger: Merger) -> None:
    """Honour a `forget` that ran while the batch was being staged."""
    batch, remembered = merger.batch, ErasureFilter(merger.batch.db)
    rests = ((stored, remembered.remainder(stored.chat)) for stored in batch.staged_chats())
    for stored, rest in [(stored, rest) for stored, rest in rests if rest != stored.chat]:
        if rest.turns:
            merger.put(rest, stored)
        else:
            batch.drop(stored)


def _exchange(chats: Iterable[Chat]) -> tuple[str, str] | None:
    for chat in chats:
        for asked, answered in zip(chat.turns, chat.turns[1:], strict=False):
            if (asked.role, answered.role) == ("customer", "agent"):
                return asked.text, answered.text
    return None
