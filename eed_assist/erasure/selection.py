"""Choosing what to erase: by chat, by text or by age."""

import time
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime
from itertools import compress

import msgspec
from sqlite_utils import Database

from eed_assist.article import Article
from eed_assist.chat import Chat, parse_time
from eed_assist.erasure.records import RecordSelection
from eed_assist.errors import UserError
from eed_assist.privacy.pseudonyms import pseudonym_of
from eed_assist.settings import Home
from eed_assist.store import deleting, erasures
from eed_assist.store.articles import all_articles
from eed_assist.store.erased_terms import Term, TermFinder, searched_texts, term_for
from eed_assist.store.erasures import ErasureRequest
from eed_assist.store.identity.fingerprints import LIVE, given_source, salted
from eed_assist.store.identity.stock_wording import distinctive
from eed_assist.store.live import Draft, LiveChatState
from eed_assist.store.proposals import Proposal, all_proposals
from eed_assist.store.rules import Rule, all_rules
from eed_assist.store.staging import LISTED, listed, stored_chats, utc_text
from eed_assist.store.ticket_links import desk_copies, synced_keys, ticket_ids
from eed_assist.text import one_line


@dataclass(frozen=True)
class Chosen:
    """A chat to erase, as the preview shows it."""

    source: str
    id: str
    date: str
    excerpt: str


@dataclass
class Selection:
    until: float  # Unix time. Messages that are written later may be imported
    request: ErasureRequest | None = None  # the conditions, if they can hold for other chats too
    cutoff: datetime | None = None  # where only older chats are erased
    chats: dict[int, Chosen] = field(default_factory=dict)  # by key
    matched: Counter[tuple[str, str]] = field(default_factory=Counter)  # chats, by place and text
    records: RecordSelection | None = None
    term: Term | None = None  # the text to find, if there is one
    # With no condition but a text, whatever else holds it:
    rules: Sequence[Rule] = ()
    articles: Sequence[Article] = ()
    proposals: Sequence[Proposal] = ()
    finder: TermFinder | None = None  # for the logged suggestions

    def __bool__(self) -> bool:
        return bool(self.chats or self.rules or self.articles or self.records or self.proposals)

    def consider(self, key: int, chat: Chat, draft: Draft, finder: TermFinder | None) -> None:
        """Choose a chat, unless there is a text to find and it lacks that."""
        excerpt = chat.turns[0].text if chat.turns else draft.text
        if self.term and not self.term.hashes.isdisjoint(pseudonym_of(chat.turns).details):
            self.matched["masked chats from agents", "that detail"] += key not in self.chats
        elif finder:
            texts = [*searched_texts(chat), ("draft", draft.text), ("draft", draft.basis)]
            if not finder.holds("\n\0\n".join(text for _, text in texts)):
                return
            found = [(place, text, hit) for place, text in texts for _, hit in finder.find(text)]
            if not found:
                return
            if key not in self.chats:
                self.matched.update({(place, hit) for place, _, hit in found})
            excerpt = next((text for place, text, _ in found if place == "messages"), excerpt)
        self.chats[key] = Chosen(chat.source, chat.id, (chat.time or "undated")[:10], excerpt[:200])


class _SideFile(msgspec.Struct):
    state: LiveChatState


def select(
    home: Home,
    db: Database,
    *,
    ids: Sequence[str] = (),
    source: str | None = None,
    matching: str | None = None,
    before: str | datetime | None = None,
) -> Selection:
    """What meets every condition given. A chat with no dates is as old as its import."""
    if not ids and matching is None and before is None:
        raise UserError("Say what to erase, with --chat ID, --matching TEXT or --before DATE.")
    salt, now, cutoff = erasures.salt(db), time.time(), _cutoff(before)
    term = None if matching is None else term_for(matching, salt)
    finder = TermFinder(salt, [term]) if term else None
    _check_ids(db, ids, source)
    selection = Selection(min(now, cutoff.timestamp()) if cutoff else now, cutoff=cutoff)
    selection.term = term
    if not ids:
        within = None if source is None else salted(salt, source)
        selection.request = ErasureRequest(salt, now, selection.until, term, within, bool(cutoff))
    drafts = deleting.all_drafts(db)
    for stored in deleting.find_chats(db, ids, utc_text(cutoff.isoformat() if cutoff else None)):
        # With an id, the source also tells apart the chats that share it.
        if source in (None, stored.chat.source) or (
            not ids and source == given_source(stored.chat.source)
        ):
            selection.consider(stored.key, stored.chat, drafts.get(stored.key, Draft()), finder)
    if not cutoff:  # a copy may have later messages
        _add_copies(selection, home, db)
    if not ids and source is None:
        selection.records = RecordSelection(db, finder, cutoff)
        selection.proposals = _proposals(db, finder, cutoff)
    if finder and not ids and source is None and not cutoff:
        _add_other_holders(selection, home, db, finder)
    return selection


def _add_copies(selection: Selection, home: Home, db: Database) -> None:
    """The chosen chats' other versions: linked on import, stored by `sync`, or on the desk."""
    keys, unsaved = set(selection.chats), (Chat(s.id, s.turns, LIVE) for s in _unsaved(home))
    synced = stored_chats(db, f"key IN {LISTED}", [listed(synced_keys(db, ticket_ids(db, keys)))])
    copies = {stored.key: stored.chat for stored in (*deleting.linked_copies(db, keys), *synced)}
    copies |= {chat.key: chat for chat in desk_copies(db, keys, unsaved)}
    for key, chat in copies.items():
        if key not in keys:
            selection.consider(key, chat, Draft(), None)


def _add_other_holders(selection: Selection, home: Home, db: Database, finder: TermFinder) -> None:
    for state in _unsaved(home):
        selection.consider(state.key, Chat(state.id, state.turns, LIVE), state.draft, finder)
    selection.rules = [rule for rule in all_rules(db) if mentions(rule, finder.holds)]
    selection.articles = [each for each in all_articles(db) if mentions(each, finder.holds)]
    selection.finder = finder


def _proposals(db: Database, finder: TermFinder | None, cutoff: datetime | None) -> list[Proposal]:
    return [
        each
        for each in all_proposals(db)
        if not finder or mentions(each, finder.holds)
        if not cutoff or each.day < f"{cutoff:%Y-%m-%d}"
    ]


def mentions(item: Rule | Proposal | Article, holds: Callable[[str], bool]) -> bool:
    """Whether erasing a text erases a rule or an article. A `hide` pattern must go on hiding it."""
    if isinstance(item, Article):
        return item.mentions(holds)
    worded = item.kind not in ("hide", "mode")
    return worded and any(map(holds, (item.text, item.replacement, item.title)))


def _cutoff(before: str | datetime | None) -> datetime | None:
    if before is None:
        return None
    if when := parse_time(before if isinstance(before, str) else before.isoformat()):
        return when
    raise UserError(f"{before!r} is not a date: write it as year-month-day, like 2025-03-31.")


def _check_ids(db: Database, ids: Iterable[str], source: str | None) -> None:
    for chat_id in ids:
        chats = [c for c in deleting.chats_with_id(db, chat_id) if source in (None, c.source)]
        if not chats:
            raise UserError(f"No chat has the id {chat_id!r}: `eed-assist export` shows the ids.")
        if len(chats) > 1:
            choices = "".join(f"\n  --source {c.source!r}  {_description(c)}" for c in chats)
            raise UserError(f"Several chats have the id {chat_id!r}. Add one of these:{choices}")


def _description(chat: Chat) -> str:
    """Its date and its first words that are more than a greeting."""
    turns = [*compress(chat.turns, distinctive(chat.turns))] or chat.turns
    text = one_line(" / ".join(turn.text for turn in turns[:3]))
    return f"{(chat.time or 'undated')[:10]}  {text[:60]}"


def _unsaved(home: Home) -> Iterator[LiveChatState]:
    """Chats that wait in the desk's side files because the database was busy."""
    for path in home.desk.glob("*.json"):
        with suppress(FileNotFoundError, msgspec.DecodeError):
            yield msgspec.json.decode(path.read_bytes(), type=_SideFile).state
