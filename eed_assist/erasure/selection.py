"""Choosing what to erase: by chat, by text or by age."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime

import msgspec
from sqlite_utils import Database

from eed_assist.article import Article
from eed_assist.chat import Turn
from eed_assist.errors import UserError
from eed_assist.settings import Home
from eed_assist.store.articles import all_articles
from eed_assist.store.history import decode_turns
from eed_assist.store.live import SOURCE, Draft, State
from eed_assist.store.rules import Rule, all_rules
from eed_assist.store.staging import moment
from eed_assist.text import UNSPACED, folded

Holds = Callable[[str], bool]

_NUMBER = re.compile(r"\+?[\d ().-]{7,}")
_SEPARATORS = re.compile(r"[ ().+-]")


@dataclass(frozen=True)
class Chosen:
    """A chat to erase, as the preview shows it."""

    source: str
    id: str
    date: str
    excerpt: str


@dataclass(frozen=True)
class Selection:
    chats: dict[int, Chosen] = field(default_factory=dict)  # by key
    rules: Sequence[Rule] = ()  # saved replies and rulings that hold the text
    holds: Holds | None = None  # tells the logged suggestions that do
    articles: Sequence[Article] = ()  # those that hold the text

    def __bool__(self) -> bool:
        return bool(self.chats or self.rules or self.articles)


class _Waiting(msgspec.Struct):
    state: State


def _holder(text: str) -> Holds:
    """Tells whether a text holds this one, whatever the letter case and spacing."""
    wanted = folded(text)
    if len(wanted) < (2 if re.search(f"[{UNSPACED}]", wanted) else 3):
        raise UserError(
            f"{text!r} is too short to tell chats apart: give a name, an address or a number."
        )
    digits = _SEPARATORS.sub("", wanted)
    if _NUMBER.fullmatch(wanted) and len(digits) > 5:  # phone numbers are grouped in many ways
        return lambda other: digits in _SEPARATORS.sub("", other)
    return lambda other: wanted in folded(other)


def _cutoff(before: str | datetime) -> str:
    when = moment(before if isinstance(before, str) else before.isoformat())
    if when is None:
        raise UserError(f"{before!r} is not a date: write it as year-month-day, like 2025-03-31.")
    return when.replace(tzinfo=None).isoformat(timespec="seconds") + "Z"


def _check_ids(db: Database, ids: Iterable[str], source: str | None) -> None:
    query = "SELECT DISTINCT source FROM chats WHERE id = ? AND source = coalesce(?, source)"
    for chat_id in ids:
        sources = sorted(name for (name,) in db.execute(query, [chat_id, source]))
        if not sources:
            raise UserError(f"No chat has the id {chat_id!r}: `eed-assist export` shows the ids.")
        if len(sources) > 1:
            raise UserError(
                f"Several chats have the id {chat_id!r}: add --source with one of "
                f"{', '.join(map(repr, sources))}."
            )


def _texts(turns: Sequence[Turn], draft: Draft) -> Iterator[str]:
    for turn in turns:
        yield turn.text
        if turn.author:
            yield turn.author
    yield from (draft.text, draft.basis)


def _unsaved(home: Home, holds: Holds) -> dict[int, Chosen]:
    """Chats that wait on the desk's side files because the database was busy."""
    found = {}
    for path in home.desk.glob("*.json"):
        with suppress(FileNotFoundError, msgspec.DecodeError):
            state = msgspec.json.decode(path.read_bytes(), type=_Waiting).state
            if excerpt := next(filter(holds, _texts(state.turns, state.draft)), None):
                found[state.key] = Chosen(SOURCE, state.id, "unsaved", excerpt[:200])
    return found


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
    holds = None if matching is None else _holder(matching)
    _check_ids(db, ids, source)
    conditions = {
        "id IN (SELECT value FROM json_each(?))": msgspec.json.encode(ids).decode()
        if ids
        else None,
        "source = ?": source,
        "coalesce(time, stored) < ?": None if before is None else _cutoff(before),
    }
    given = {condition: value for condition, value in conditions.items() if value is not None}
    rows = db.execute(
        "SELECT key, source, id, coalesce(time, stored), turns, state "
        f"FROM chats LEFT JOIN drafts USING (key) WHERE {' AND '.join(given) or 1} ORDER BY row",
        list(given.values()),
    )
    chats = {}
    for key, chat_source, chat_id, time, turns, state in rows:
        texts = _texts(decode_turns(turns), msgspec.json.decode(state or "{}", type=Draft))
        excerpt = next(filter(holds, texts), None) if holds else next(texts, "")
        if excerpt is not None:
            chats[key] = Chosen(chat_source, chat_id, time[:10], excerpt[:200])
    if not holds or given:
        return Selection(chats)
    chats |= _unsaved(home, holds)
    rules = [
        rule
        for rule in all_rules(db)
        if rule.kind not in ("hide", "mode")
        and any(map(holds, (rule.text, rule.replacement, rule.title)))
    ]
    articles = [a for a in all_articles(db) if any(map(holds, (a.id, a.title, a.text, a.url)))]
    return Selection(chats, rules, holds, articles)
