"""The replies that went through the app, each with the suggestion that it started from."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import msgspec
from sqlite_utils import Database

from eed_assist.chat import Chat, Turn
from eed_assist.language.likeness import similarities
from eed_assist.store.history import decode_turns
from eed_assist.store.live import Offer
from eed_assist.text import folded


class SentReply(NamedTuple):
    key: int  # of its chat
    turn: Turn  # with its outcome, time, author and keys
    suggested: str  # the suggestion that was edited into it; "" if there was none, or it is gone


def sent_replies(db: Database) -> Iterator[SentReply]:
    """Every reply that went through the app, here or at a desk that shared or exported it."""
    rows = db.execute(
        "SELECT key, turns, max(row) FROM published_chats "
        """WHERE origin != 'pack' AND instr(turns, '"outcome"') GROUP BY key"""
    )
    for key, turns, _ in rows:
        for turn in decode_turns(turns):
            if turn.role == "agent" and turn.outcome:
                offer = edited_offer(db, key, turn)
                yield SentReply(key, turn, offer.text if offer else "")


def edited_offer(db: Database, key: int, turn: Turn) -> Offer | None:
    """Of the suggestions in the log, the one that is most like an edited reply."""
    if turn.outcome != "edited":
        return None
    query = "SELECT time, sent, suggested FROM log WHERE key = ? AND outcome != 'typed'"
    rows = db.execute(query, [key]).fetchall()
    if not rows:
        return None
    # The helpdesk's version of a chat has times of its own, so the reply is then found by its text.
    rows = [row for row in rows if row[0] == turn.time] or rows
    *_, suggested = rows[_most_like(turn.text, [sent for _, sent, _ in rows])]
    offers = msgspec.json.decode(suggested, type=list[Offer])
    return offers[_most_like(turn.text, [offer.text for offer in offers])] if offers else None


def _most_like(text: str, others: Sequence[str]) -> int:
    return int(similarities([folded(text)], [folded(other) for other in others]).argmax())


def log_returned(db: Database, chat: Chat, edited_from: Mapping[str, Offer]) -> None:
    """Keep the suggestions behind the replies of a chat from another desk, as if sent here."""
    for position, turn in enumerate(chat.turns):
        if turn.outcome in ("accepted", "edited") and turn.time:
            offers = [edited_from[turn.time]] if turn.time in edited_from else []
            db.execute("DELETE FROM log WHERE key = ? AND time = ?", [chat.key, turn.time])
            db.execute(
                "INSERT INTO log (key, position, time, suggested, sent, outcome) "
                "VALUES (?, ?, ?, ?, ?, ?)",
                [
                    *(chat.key, position, turn.time),
                    *(msgspec.json.encode(offers).decode(), turn.text, turn.outcome),
                ],
            )
