"""Reading the chats that the assistant learns from, and noting which of them changed."""

from collections.abc import Iterable, Iterator
from itertools import islice

import msgspec
from sqlite_utils import Database

from eed_assist.chat import Chat, Record, Turn

decode_turns = msgspec.json.Decoder(tuple[Turn, ...]).decode

# A pack's copy of a chat yields to a local one, which has the same key.
_HISTORY = """
FROM published_chats AS c WHERE NOT open AND (origin != 'pack' OR NOT EXISTS
    (SELECT 1 FROM published_chats WHERE key = c.key AND origin != 'pack'))
    AND (copy_of IS NULL OR NOT EXISTS (SELECT 1 FROM published_chats WHERE key = c.copy_of))
"""


def encode_turns(turns: Iterable[Turn]) -> str:
    return msgspec.json.encode(tuple(turns)).decode()


def _records(db: Database, condition: str, values: list[int | str]) -> Iterator[Record]:
    query = f"SELECT key, origin, source, id, turns, subject {_HISTORY} {condition}"
    for key, origin, source, chat_id, turns, subject in db.execute(query, values):
        yield Record(key, origin, Chat(chat_id, decode_turns(turns), source, subject))


def records(db: Database) -> Iterator[Record]:
    """Every finished chat, in key order, so that equal histories give equal indexes."""
    return _records(db, "ORDER BY key", [])


def record(db: Database, key: int) -> Record | None:
    return next(_records(db, "AND key = ?", [key]), None)


def with_customer(db: Database, address: str, most: int) -> list[Chat]:
    """The newest finished chats in which a customer with this address has written."""
    address = address.lower()
    rows = _records(db, "AND instr(lower(turns), ?) ORDER BY time DESC", [address])
    theirs = (
        row.chat
        for row in (rows if address else ())
        if any(
            t.role == "customer" and (t.address or "").lower() == address for t in row.chat.turns
        )
    )
    return list(islice(theirs, most))


def with_records(db: Database, limit: int) -> Iterator[Chat]:
    """Some of the chats that may hold a customer's record, or a state."""
    holding = """AND (instr(turns, '"record":{') OR instr(turns, '"state":[')) ORDER BY key"""
    return (record.chat for record in _records(db, f"{holding} LIMIT ?", [limit]))


def count(db: Database) -> int:
    return db.execute(f"SELECT count(*) {_HISTORY}").fetchone()[0]


def live_keys(db: Database) -> set[int]:
    return {key for (key,) in db.execute("SELECT key FROM published_chats WHERE origin = 'live'")}
