"""Making a chat count once where its versions share no id: the app's and the helpdesk's."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Set
from dataclasses import dataclass, field

from msgspec.structs import replace
from sqlite_utils import Database

from eed_assist.chat import Chat
from eed_assist.store.database import writing
from eed_assist.store.identity.alignment import updated
from eed_assist.store.identity.comparing import is_part
from eed_assist.store.identity.fingerprints import LIVE, fingerprint, word_triples
from eed_assist.store.identity.message_matching import reply_matches
from eed_assist.store.index_queue import mark_changed
from eed_assist.store.merging import Merger
from eed_assist.store.staging import stored_chats

_SAMPLED = 12  # A chat is indexed by this many triples of words from each side.
_CHATS_PER_TRIPLE = 20  # Of the chats with one triple, only this many of the latest are scored.
_MOST_CANDIDATES = 8  # So many of the best scored are then compared in full.


class CopyFinder:
    """Finds the few chats that are worth comparing with another, by the words that they share."""

    def __init__(self, chats: Iterable[tuple[int, Chat]]) -> None:
        self._keys = defaultdict[int, list[int]](list)
        for key, chat in chats:
            for role in ("customer", "agent"):
                triples = word_triples(turn for turn in chat.turns if turn.role == role)
                for triple in sorted(triples)[:_SAMPLED]:
                    self._keys[triple].append(key)

    def __bool__(self) -> bool:
        return bool(self._keys)

    def candidates(self, chat: Chat) -> list[int]:
        scores = Counter[int]()
        for triple in sorted(word_triples(chat.turns) & self._keys.keys()):
            keys = self._keys[triple]
            for key in keys[-_CHATS_PER_TRIPLE:]:
                scores[key] += 1 + 1000 // len(keys)
        return [key for key, _ in scores.most_common(_MOST_CANDIDATES)]


@dataclass
class Superseded:
    """What became of the chats that were written in the app."""

    successors: dict[int, int] = field(default_factory=dict)  # by the live chat's key
    changed: set[int] = field(default_factory=set)  # successors that took over outcomes
    copies: dict[int, int] = field(default_factory=dict)  # chats that stay, but do not count


def supersede(merger: Merger, imported: Set[int]) -> Superseded:
    """Let the helpdesk's version take a live chat's place. One of each two is `imported`."""
    batch, result = merger.batch, Superseded()
    live = {s.key: s for s in stored_chats(batch.db, "source = ? AND origin != 'pack'", [LIVE])}
    finder = CopyFinder((key, stored.chat) for key, stored in live.items())
    if not finder:
        return result
    marks = {key: fingerprint(stored.chat) for key, stored in live.items()}
    fits, parts = [], []
    for key, chat in batch.own_chats(imported if imported.isdisjoint(live) else None):
        found = [each for each in finder.candidates(chat) if key in imported or each in imported]
        if chat.source == LIVE or not found:
            continue
        sent = fingerprint(chat)
        for live_key in found:
            if is_part(mark := marks[live_key], sent):
                equal = len({m.text for m in mark.messages} & {m.text for m in sent.messages})
                apart = abs(mark.span[1] - sent.span[1]) if mark.span and sent.span else 0
                fits.append((-equal, apart, len(sent.messages), live_key, key))
            elif is_part(sent, mark):  # exported before the chat was over
                parts.append((key, live_key))

    taken = defaultdict[int, set[int]](set)
    for *_, live_key, key in sorted(fits):
        if live_key in result.successors or live_key in result.copies:
            continue
        with writing(batch.db):
            if (stored := batch.current(key)) is None:
                continue
            replies = reply_matches(marks[live_key], fingerprint(stored.chat))
            places = {place for _, place in replies}
            # Two agents may share a ticket, but no two live chats wrote the same reply.
            if key in taken and (not places or taken[key] & places):
                continue
            taken[key] |= places
            if live[live_key].open:
                result.copies[live_key] = key
                continue
            result.successors[live_key] = key
            batch.absorb(live_key, key)
            turns = list(stored.chat.turns)
            for logged, place in replies:
                if (reply := live[live_key].chat.turns[logged]).outcome:
                    turns[place] = updated(replace(reply, time=None), turns[place])
            if tuple(turns) != stored.chat.turns:
                merger.put(replace(stored.chat, turns=tuple(turns)), stored)
                result.changed.add(key)
    for key, live_key in parts:
        if key not in taken and live_key not in (*result.successors, *result.copies.values()):
            result.copies[key] = live_key
    return result


def mark_copies(db: Database, copies: dict[int, int]) -> None:
    """Keep each chat out of the history while the chat that holds it too is stored."""
    for key, other in copies.items():
        db.execute("UPDATE chats SET copy_of = NULL WHERE key = ? AND copy_of = ?", [other, key])
        db.execute("UPDATE chats SET copy_of = ? WHERE key = ? AND +origin != 'pack'", [other, key])
    mark_changed(db, [*copies, *copies.values()])
