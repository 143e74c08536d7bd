"""The chats on the agent's desk, their drafts, and the log of what was suggested and sent."""

import re
from collections.abc import Sequence

import msgspec
from msgspec.structs import replace
from sqlite_utils import Database

from eed_assist.chat import Role, Source, Turn, digest
from eed_assist.privacy.secrets.certain import scrub
from eed_assist.store.database import writing
from eed_assist.store.history import decode_turns, encode_turns
from eed_assist.store.identity.fingerprints import LIVE
from eed_assist.store.index_queue import mark_changed
from eed_assist.store.staging import utc_text

SOURCE = LIVE
_MINE = "key = ? AND origin = 'live'"
# A card number cannot be recognised until its last digit is typed.
_UNFINISHED_CARD = re.compile(r"(?<!\d)[2-6](?:[ -]?\d){10,18}[ -]?$")


class Draft(msgspec.Struct, frozen=True, omit_defaults=True):
    """What the composer holds."""

    text: str = ""
    role: Role = "agent"
    basis: str = ""  # the suggestion that it started from
    via: Source | None = None  # where that came from
    keys: int = 0  # pressed for it so far
    unshared: tuple[str, ...] = ()  # the marked words of a one-off
    note: bool = False  # for colleagues, and never for the customer
    adapted: bool = False  # `basis` is no longer one offered text as it stood


class Offer(msgspec.Struct, frozen=True):
    """A suggestion as the log keeps it."""

    text: str
    source: Source
    chats: tuple[int, ...]


class LiveChatState(msgspec.Struct, frozen=True):
    """All that is kept of a live chat."""

    id: str
    turns: tuple[Turn, ...]
    draft: Draft
    open: bool = True
    offers: dict[str, tuple[Offer, ...]] = {}  # by the time of the reply that followed them
    subject: str = ""  # of a pasted mail

    @property
    def key(self) -> int:
        return live_key(self.id)

    @property
    def blank(self) -> bool:
        return not (self.turns or (self.open and self.draft.text))


def live_key(chat_id: str) -> int:
    return digest(SOURCE, chat_id)


def scrubbed(state: LiveChatState) -> LiveChatState:
    """The state with its secrets masked. All is read together, as any part may echo one."""
    draft = state.draft
    offered = (offer.text for each in state.offers.values() for offer in each)
    texts = [draft.text, draft.basis, *offered, state.subject]
    clean = scrub([*state.turns, *(Turn(draft.role, text) for text in texts)])
    rest = (turn.text for turn in clean[len(state.turns) :])
    draft = replace(draft, text=_UNFINISHED_CARD.sub("{card}", next(rest)), basis=next(rest))
    offers = {
        time: tuple(replace(offer, text=next(rest)) for offer in each)
        for time, each in state.offers.items()
    }
    turns = clean[: len(state.turns)]
    return replace(state, turns=turns, draft=draft, offers=offers, subject=next(rest))


def open_keys(db: Database) -> list[int]:
    rows = db.execute("SELECT key FROM chats WHERE origin = 'live' AND open ORDER BY row")
    return [key for (key,) in rows]


def load(db: Database, key: int) -> LiveChatState | None:
    columns = "id, turns, state, open, subject"
    query = f"SELECT {columns} FROM chats LEFT JOIN drafts USING (key) WHERE {_MINE}"
    for chat_id, turns, draft, is_open, subject in db.execute(query, [key]).fetchall():
        draft = msgspec.json.decode(draft or "{}", type=Draft)
        return LiveChatState(chat_id, decode_turns(turns), draft, bool(is_open), subject=subject)
    return None


def exists(db: Database, key: int) -> bool:
    return bool(db.execute(f"SELECT 1 FROM chats WHERE {_MINE}", [key]).fetchall())


def save(db: Database, state: LiveChatState, *, stored: bool) -> bool:
    """Write a chat, its draft and its log as one.

    A chat that was `stored` before and has gone was erased: it stays gone, and False is returned.
    """
    state, key = scrubbed(state), state.key
    turns = encode_turns(state.turns)
    with writing(db):
        before = db.execute(f"SELECT open, turns FROM chats WHERE {_MINE}", [key]).fetchone()
        if stored and not before:
            return False
        if state.blank:
            db.execute(f"DELETE FROM chats WHERE {_MINE}", [key])
        elif before != (state.open, turns):
            if not before:
                db.execute(
                    "INSERT INTO chats (key, origin, source, id, turns) "
                    "VALUES (?, 'live', ?, ?, '')",
                    [key, SOURCE, state.id],
                )
            db.execute(
                f"UPDATE chats SET turns = ?, open = ?, time = ?, subject = ? WHERE {_MINE}",
                [turns, state.open, _last_time(state.turns), state.subject, key],
            )
        if not before or before[1] != turns:
            _write_log(db, state)
        db.execute("DELETE FROM drafts WHERE key = ?", [key])
        if state.open and state.draft.text:
            draft = msgspec.json.encode(state.draft).decode()
            db.execute("INSERT INTO drafts VALUES (?, ?)", [key, draft])
        if (state.turns and not state.open) or (before and not before[0]):
            mark_changed(db, [key])
    return True


def _last_time(turns: Sequence[Turn]) -> str | None:
    return max(filter(None, (utc_text(turn.time) for turn in turns)), default=None)


def _write_log(db: Database, state: LiveChatState) -> None:
    """Keep one row for each reply, through edits and undos.

    What was suggested is written once only, since `forget` may have cleaned it since.
    """
    query = "SELECT time, id, position, sent, outcome FROM log WHERE key = ?"
    rows = {time: rest for time, *rest in db.execute(query, [state.key])}
    for position, turn in enumerate(state.turns):
        if not (turn.outcome and turn.time):
            continue
        values = [position, turn.text, turn.outcome]
        if (row := rows.pop(turn.time, None)) is None:
            offers = [offer for offer in state.offers.get(turn.time, ()) if _stands(db, offer)]
            db.execute(
                "INSERT INTO log (position, sent, outcome, key, time, suggested) "
                "VALUES (?, ?, ?, ?, ?, ?)",
                [*values, state.key, turn.time, msgspec.json.encode(offers).decode()],
            )
        elif row[1:] != values:
            db.execute(
                "UPDATE log SET position = ?, sent = ?, outcome = ? WHERE id = ?", [*values, row[0]]
            )
    db.conn.executemany("DELETE FROM log WHERE id = ?", [row[:1] for row in rows.values()])


def _stands(db: Database, offer: Offer) -> bool:
    """False when a chat that it was drawn from was erased while it stood on the screen."""
    query = "SELECT 1 FROM chats WHERE key = ?"
    return all(db.execute(query, [key]).fetchall() for key in offer.chats)
