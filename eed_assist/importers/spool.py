"""Where messages wait, on disk, until every file has been read.

A chat's rows may lie anywhere in a table, and a mail's thread in any file. Waiting also lets a
file that breaks halfway be dropped whole.
"""

import sqlite3
from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

import msgspec

from eed_assist.errors import UserError
from eed_assist.importers.limits import MAX_TURNS
from eed_assist.importers.reading import Conversation, Message

_TABLES = """
PRAGMA journal_mode = OFF;
CREATE TABLE parts (
    seq INTEGER PRIMARY KEY, input INTEGER, scope INTEGER, source TEXT, id TEXT, parent TEXT,
    subject TEXT, in_order INTEGER, messages BLOB
)"""
_ALL_FILES = 0  # Parts are joined within a scope. Mail threads have this one, as they span files.
# Each round doubles the links followed, and 2**17 exceeds MAX_TURNS. The limit also ends a circle
# of links.
_THREAD_DOUBLINGS = 17
_encode = msgspec.msgpack.Encoder().encode
_decode = msgspec.msgpack.Decoder(list[Message]).decode


class Gathered(NamedTuple):
    source: str
    id: str
    subject: str
    in_order: bool
    parts: list[tuple[int, list[Message]]]  # each with the number of its input


class Spool:
    def __init__(self) -> None:
        self._db = sqlite3.connect("")  # a nameless temporary file, gone even after a kill
        self._db.executescript(_TABLES)
        self._count = 0

    def close(self) -> None:
        self._db.close()

    def add(self, number: int, part: int, conversation: Conversation) -> None:
        """Keep a conversation from input `number`. `part` counts its files and sheets, from 1."""
        self._count += 1
        it = conversation
        scope = _ALL_FILES if it.threaded else part if it.partial else -self._count
        self._db.execute(
            "INSERT INTO parts VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
            (
                self._count,
                number,
                scope,
                it.source,
                it.id,
                it.parent,
                it.subject,
                it.in_order,
                _encode(it.messages),
            ),
        )

    def mark(self) -> int:
        return self._count

    def drop(self, start: int, end: int) -> None:
        """Forget what was added between two marks."""
        self._db.execute("DELETE FROM parts WHERE seq > ? AND seq <= ?", (start, end))

    def gathered(self) -> tuple[int, Iterator[Gathered]]:
        """How many chats there are, and each with all its parts, in the order of the files."""
        self._follow_threads()
        chat = "scope, iif(scope, input, 0), source, id"
        (count,) = self._db.execute(
            f"SELECT count(*) FROM (SELECT 1 FROM parts GROUP BY {chat})"
        ).fetchone()
        rows = self._db.execute(
            f"SELECT min(seq) OVER (PARTITION BY {chat}) AS first, source, id, subject, in_order, "
            "input, messages FROM parts ORDER BY first, seq"
        )
        return count, (_gather(group) for _, group in groupby(rows, lambda row: row[0]))

    def _follow_threads(self) -> None:
        """Give each mail and tweet the id of the first message in its thread."""
        db = self._db
        db.execute("CREATE TABLE links (source, id, root, PRIMARY KEY (source, id)) WITHOUT ROWID")
        db.execute(
            "INSERT INTO links SELECT source, id, coalesce(max(parent), id) FROM parts "
            "WHERE scope = ? GROUP BY source, id",
            [_ALL_FILES],
        )
        above = "FROM links AS up WHERE up.source = links.source AND up.id = links.root"
        db.execute(f"UPDATE links SET root = id WHERE NOT EXISTS (SELECT 1 {above})")
        for _ in range(_THREAD_DOUBLINGS):
            if not db.execute(
                f"UPDATE links SET root = up.root {above} AND up.root != up.id"
            ).rowcount:
                break
        # A part follows its own parent first, since a mail of another thread may have its id.
        root_of = "SELECT root FROM links WHERE links.source = parts.source AND links.id ="
        db.execute(
            f"UPDATE parts SET id = coalesce(({root_of} parts.parent), ({root_of} parts.id), id) "
            "WHERE scope = ?",
            [_ALL_FILES],
        )


def _gather(rows: Iterator[tuple[int, str, str, str, int, int, bytes]]) -> Gathered:
    parts, size, subject = [], 0, ""
    for _, source, chat_id, named, in_order, number, data in rows:  # noqa: B007
        subject = subject or named
        parts.append((number, _decode(data)))
        size += len(parts[-1][1])
        if size > MAX_TURNS:
            raise UserError(
                f"Chat {chat_id} has more than {MAX_TURNS:,} messages: split the file, or name "
                "the column that tells its chats apart with --id-column."
            )
    return Gathered(source, chat_id, subject, bool(in_order), parts)
