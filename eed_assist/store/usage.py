"""The replies that went through the app, each with the suggestion that it started from."""

from collections.abc import Iterator
from typing import NamedTuple

import msgspec
from sqlite_utils import Database

from eed_assist.chat import Turn
from eed_assist.store.history import decode_turns
from eed_assist.store.live import Offer
from eed_assist.text import folded, similarities


class SentReply(NamedTuple):
    key: int  # of its chat
    turn: Turn  # with its outcome, time, author and keys
    suggested: str  # the suggestion that was edited into it; "" if there was none, or it is gone


def sent_replies(db: Database) -> Iterator[SentReply]:
    """Every reply that went through the app, here or on a desk whose export was imported."""
    rows = db.execute(
        "SELECT key, turns, max(row) FROM published_chats "
        """WHERE origin != 'pack' AND instr(turns, '"outcome"') GROUP BY key"""
    )
    for key, turns, _ in rows:
        for turn in decode_turns(turns):
            if turn.role == "agent" and turn.outcome:
                yield SentReply(key, turn, _edited_from(db, key, turn))


def _edited_from(db: Database, key: int, turn: Turn) -> str:
    """Of the suggestions in the log, the one that is most like an edited reply."""
    if turn.outcome != "edited":
        return ""
    rows = db.execute("SELECT suggested FROM log WHERE key = ? AND time = ?", [key, turn.time])
    texts = [offer.text for (row,) in rows for offer in msgspec.json.decode(row, type=list[Offer])]
    if not texts:
        return ""
    return texts[similarities([folded(turn.text)], [folded(text) for text in texts]).argmax()]
