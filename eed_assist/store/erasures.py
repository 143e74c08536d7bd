"""Remembering what was erased, so that no import or pack brings it back. Nothing here is text."""

import time
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Container, Iterable, Iterator, Sequence
from datetime import UTC, datetime
from typing import Annotated

import msgspec
from msgspec.structs import replace
from sqlite_utils import Database

from eed_assist.chat import Chat, Turn, digest, unix_time
from eed_assist.privacy.fields.values import date_of
from eed_assist.privacy.pseudonyms import pseudonym_of
from eed_assist.store.database import get_meta, upgraded_from_0_1, writing
from eed_assist.store.erased_terms import Term, TermFinder, searched_texts
from eed_assist.store.erasure_hashes import ErasureHash, ErasureHashes
from eed_assist.store.history import decode_turns
from eed_assist.store.identity.comparing import is_erased_copy
from eed_assist.store.identity.fingerprints import (
    DAY,
    PACK,
    Fingerprint,
    fingerprint,
    given_key,
    given_source,
    is_rare,
    probes,
    salted,
)
from eed_assist.store.staging import LISTED, listed, stored_chats
from eed_assist.text import folded

Probe = Annotated[int, msgspec.Meta(ge=0, le=2**63 - 1)]

# Messages that follow an erased chat after more seconds of silence than this (a week) are a new
# matter, and are kept.
_REOPENED_AFTER = 7 * DAY * 60
_PROBES = 6  # Hashes of this many lines of an erased chat are kept, by which its copies are found.
_MOST_CANDIDATES = 200  # A chat is compared with at most this many erased ones.
_START = 24  # Comparing this many characters at a message's start rules out most messages quickly.
_COMMON = 3  # A message that this many chats hold is no evidence that two chats are the same.


class ErasedChat(msgspec.Struct, frozen=True, tag="chat"):
    salt: str
    made: float  # Unix time
    until: float  # later messages were not erased
    key: Probe  # salted: its key in this home's packs
    probes: tuple[Probe, ...]
    fingerprint: Fingerprint
    masked: bool = False  # it was stored masked, so it would fit other customers' chats too


class ErasureRequest(msgspec.Struct, frozen=True, tag="request"):
    """The conditions of a `forget`, which hold for chats from before `until`."""

    salt: str
    made: float
    until: float
    term: Term | None = None
    source: int | None = None  # salted
    by_age: bool = False  # only chats that ended before `until`


Erasure = ErasedChat | ErasureRequest
_decode = msgspec.json.Decoder(Erasure).decode


def salt(db: Database) -> str:
    return get_meta(db, "salt")


def home_id(salt: str) -> int:
    """Stands for a home in its packs."""
    return digest("maker", salt)


def count(db: Database) -> int:
    """The number of erasures so far. A caller compares two readings to notice a new one."""
    return db.table("erasures").count + db.table("erasure_records").count


def all_hashes(db: Database) -> list[ErasureHash]:
    return db.execute("SELECT salt, hash FROM erasures ORDER BY salt, hash").fetchall()


def all_erasures(db: Database) -> Iterator[Erasure]:
    return (_decode(record) for (record,) in db.execute("SELECT record FROM erasure_records"))


def remember(db: Database, erasures: Iterable[Erasure], hashes: Iterable[ErasureHash] = ()) -> None:
    with writing(db):
        db.conn.executemany("INSERT OR IGNORE INTO erasures VALUES (?, ?)", hashes)
        for erasure in erasures:
            record = msgspec.json.encode(erasure, order="deterministic").decode()
            row, is_chat = digest(record), isinstance(erasure, ErasedChat)
            db.conn.execute(
                "INSERT OR IGNORE INTO erasure_records VALUES (?, ?, ?, ?)",
                [row, "chat" if is_chat else "request", erasure.salt, record],
            )
            if isinstance(erasure, ErasedChat):
                rows = ((probe, row) for probe in (erasure.key, *erasure.probes))
                db.conn.executemany("INSERT OR IGNORE INTO erasure_probes VALUES (?, ?)", rows)


def describe(db: Database, keys: Collection[int], until: float) -> list[ErasedChat]:
    """The records for some stored chats. Wording that others share counts as no evidence."""
    chosen, values = f"key IN {LISTED}", [listed(keys)]
    chats_holding = Counter[str]()
    for stored in stored_chats(db, f"{chosen} AND origin != 'pack'", values):
        chats_holding.update(_wordings(stored.chat.turns))
    common = {text for text, chats in chats_holding.items() if chats >= _COMMON}
    common |= _held_elsewhere(db, keys, chats_holding.keys() - common)
    own_salt, records = salt(db), []
    for stored in stored_chats(db, chosen, values):
        chat = stored.chat
        masked = stored.origin == "pack" or bool(pseudonym_of(chat.turns).identifiers)
        said = sorted(chat.turns, key=lambda turn: turn.role != "customer")
        lines = [line for line in _rare_lines(said) if line not in common]
        found = _probes(own_salt, chat, [] if masked else lines[:_PROBES])
        key = _key_probe(own_salt, given_key(chat) if masked else stored.key)
        last = max([until, *filter(None, _times(chat.turns))])
        records.append(
            ErasedChat(
                own_salt, time.time(), last, key, found, fingerprint(chat, own_salt, common), masked
            )
        )
    return records


def shared_wording(db: Database, keys: Collection[int]) -> set[str]:
    """The messages of some stored chats that several other chats hold too."""
    own, values = f"key IN {LISTED} AND origin != 'pack'", [listed(keys)]
    texts = {folded(t.text) for stored in stored_chats(db, own, values) for t in stored.chat.turns}
    chats_holding = Counter[str]()
    for stored in stored_chats(db, f"NOT {own}", values) if texts else ():
        chats_holding.update(texts.intersection(folded(turn.text) for turn in stored.chat.turns))
    return {text for text, others in chats_holding.items() if others + 1 >= _COMMON}


def _held_elsewhere(db: Database, keys: Collection[int], wordings: set[str]) -> set[str]:
    """The wordings that a chat outside `keys` holds too.

    Only messages that start like one are folded and compared, since folding them all would take
    most of the time of a `forget`.
    """
    starts, found = {text[:_START].rstrip() for text in wordings}, set[str]()
    query = f"SELECT turns FROM chats WHERE key NOT IN {LISTED} AND origin != 'pack'"
    for (turns,) in db.execute(query, [listed(keys)]) if wordings else ():
        # Folding changes only the letter case of a printable start with single spaces. Any other
        # message is always compared.
        if candidates := [
            turn
            for turn in decode_turns(turns)
            if (start := turn.text[:_START]).casefold()[:_START].rstrip() in starts
            or "  " in f" {start}"
            or not turn.text.isprintable()
        ]:
            found |= wordings & _wordings(candidates)
    return found


def _wordings(turns: Sequence[Turn]) -> set[str]:
    return {*probes(turns), *(folded(turn.text) for turn in turns)}


def _rare_lines(turns: Sequence[Turn]) -> list[str]:
    return list(filter(is_rare, dict.fromkeys(probes(turns))))


def _key_probe(salt: str, key: int) -> int:
    return salted(salt, key, 63)


def _probes(salt: str, chat: Chat, lines: Iterable[str]) -> tuple[int, ...]:
    whole = folded(" ".join(turn.text for turn in chat.turns))
    texts = (salted(salt, text, 28) for text in (whole, *lines))
    return (_key_probe(salt, given_key(chat)), *texts)


class ErasureFilter:
    """What a database remembers as erased: all of it, or the erasures that `counts` accepts."""

    def __init__(self, db: Database, counts: Callable[[Erasure], bool] = lambda _: True) -> None:
        self._db, self._counts = db, counts
        self._hashes = ErasureHashes(all_hashes(db))
        query = "SELECT DISTINCT salt FROM erasure_records WHERE kind = 'chat'"
        self._salts = [each for (each,) in db.execute(query)]
        self._by_term = defaultdict[Term | None, list[ErasureRequest]](list)
        terms = defaultdict[str, list[Term]](list)
        for (record,) in db.execute("SELECT record FROM erasure_records WHERE kind = 'request'"):
            request = msgspec.json.decode(record, type=ErasureRequest)
            if not counts(request):
                continue
            self._by_term[request.term].append(request)
            if request.term:
                terms[request.salt].append(request.term)
        self._finders = [TermFinder(*each) for each in terms.items()]

    def __bool__(self) -> bool:
        return bool(self._hashes or self._salts or self._by_term)

    def remainder(
        self, chat: Chat, as_read: Sequence[Turn] = (), common: Container[str] = ()
    ) -> Chat:
        """The chat without its erased messages.

        Those are all, none, or all before it was reopened. `as_read` are its turns before their
        secrets were destroyed. Messages in `common` are not taken as evidence that it is an erased
        chat.
        """
        if not self or not chat.turns:
            return chat
        times = _times(chat.turns)
        cuts = [_first_after(times, request.until) for request in self._requests(chat, times)]
        for erased in self._erased_versions(chat, common):
            span = erased.fingerprint.span
            reopened = _reopening(times, (span[1] + 1) * 60) if span else len(times)
            cuts.append(min(_first_after(times, erased.until), reopened))
        hashed = self._hashes and chat.source != PACK
        if hashed and (erased_turns := self._hashes.erased_turns(chat.key, as_read or chat.turns)):
            end = times[erased_turns - 1]
            cuts.append(_reopening(times, end + 1) if end else len(times))
        elif hashed and all(turn.id for turn in chat.turns) and self._hashes.has_key(chat.key):
            # Mail and tickets are now read into other text than 0.1 hashed, but keep their ids.
            cuts.append(_first_after(times, upgraded_from_0_1(self._db)))
        cut = max(cuts, default=0)
        return replace(chat, turns=chat.turns[cut:], subject="") if cut else chat

    def erased_by_maker(self, chat: Chat, maker: int) -> bool:
        """Whether the home that made a pack erased one of its chats."""
        wanted = [
            _key_probe(each, given_key(chat)) for each in self._salts if home_id(each) == maker
        ]
        return bool(wanted) and any(erased.key in wanted for erased in self._candidates(wanted))

    def holds_term(self, text: str) -> bool:
        return any(finder.holds(text) for finder in self._finders)

    def erased_everywhere(self, text: str) -> bool:
        """Whether it holds a text that was erased with no other condition, so from articles too."""
        requests = self._requests_with(self._terms_in(text))
        return any(request.source is None and not request.by_age for request in requests)

    def erases_record(self, values: Collection[str], last_day: str) -> bool:
        """Whether a `forget` reaches a customer's record. One that began after it is a new one."""
        if not self._by_term:
            return False
        for request in self._requests_with([None, *self._terms_in(*values)]):
            until = datetime.fromtimestamp(request.until, UTC).date()
            began = min(filter(None, map(date_of, values)), default=until)
            is_older = last_day < until.isoformat() if request.by_age else began <= until
            if request.source is None and is_older:
                return True
        return False

    def _terms_in(self, *texts: str) -> set[Term]:
        """The erased terms that stand in any of the texts."""
        joined = "\n\0\n".join(texts)
        return {term for finder in self._finders for term, _ in finder.find(joined)}

    def _requests_with(self, terms: Iterable[Term | None]) -> Iterator[ErasureRequest]:
        """The requests that name one of the terms. None stands for those that name no term."""
        return (request for term in terms for request in self._by_term.get(term, ()))

    def _requests(self, chat: Chat, times: Sequence[float | None]) -> Iterator[ErasureRequest]:
        texts = dict.fromkeys(text for _, text in searched_texts(chat)) if self._finders else {}
        terms = self._terms_in(*texts)
        if masked_out := pseudonym_of(chat.turns).details:
            terms |= {t for t in self._by_term if t and not t.hashes.isdisjoint(masked_out)}
        for request in self._requests_with([None, *terms]):
            if request.source not in (None, salted(request.salt, given_source(chat.source))):
                continue
            if not request.by_age or (times[-1] is not None and times[-1] < request.until):
                yield request

    def _erased_versions(self, chat: Chat, common: Container[str]) -> Iterator[ErasedChat]:
        lines = _rare_lines(chat.turns) if self._salts else []
        for each in self._salts:
            mark = None
            for erased in self._candidates(_probes(each, chat, lines)):
                mark, old = mark or fingerprint(chat, each, common), erased.fingerprint
                if erased.salt != each or (erased.masked and old.name != mark.name):
                    continue
                if is_erased_copy(old, mark):
                    yield erased

    def _candidates(self, found: Sequence[int]) -> list[ErasedChat]:
        rows = self._db.conn.execute(
            "SELECT record FROM erasure_records WHERE id IN (SELECT id FROM erasure_probes "
            f"WHERE probe IN {LISTED} GROUP BY id ORDER BY count(*) DESC LIMIT ?)",
            [listed(found), _MOST_CANDIDATES],
        )
        records = (msgspec.json.decode(record, type=ErasedChat) for (record,) in rows.fetchall())
        return list(filter(self._counts, records))


def _times(turns: Sequence[Turn]) -> list[float | None]:
    """Each turn's time. An undated one takes that of the turn before it, or else the first."""
    known = [unix_time(turn.time) for turn in turns]
    latest = next(filter(None, known), None)
    return [latest := when or latest for when in known]


def _first_after(times: Sequence[float | None], until: float) -> int:
    """Where the messages after a time begin. An undated chat counts as before."""
    return max((at for at, when in enumerate(times, 1) if when is None or when <= until), default=0)


def _reopening(times: Sequence[float | None], end: float) -> int:
    """Where a chat that was erased up to `end` starts again after a long silence."""
    for at, when in enumerate(times):
        if when is not None and when > end:
            if when - end > _REOPENED_AFTER:
                return at
            end = when
    return len(times)
