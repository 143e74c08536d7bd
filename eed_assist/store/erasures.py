"""Salted hashes of erased chats, which keep an import or a pack from bringing them back.

A chat is known by its key, by its whole text, and by what its customer wrote so far. The last
finds it again under another id after it has grown, or after an agent's reply was reworded.
"""

import hashlib
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence

from sqlite_utils import Database

from eed_assist.chat import Chat, Turn
from eed_assist.privacy.secrets import scrub
from eed_assist.store.database import get_meta, writing

Row = tuple[str, str]  # salt, hash

# Many chats open with "Hi" and "Where is my order?". Only an opening this full names one chat.
_FULL_OPENING = (3, 80)  # customer's messages, and their characters
_LONG_OPENING = 300
_PERSONAL = re.compile(r"\d{6}|\w@\w")


def _bare(text: str) -> str:
    return "".join(text.casefold().split())


def _digest(text: str) -> bytes:
    return hashlib.blake2b(text.encode("utf-8", "replace"), digest_size=16).digest()


def _openings(turns: Sequence[Turn]) -> Iterator[tuple[int, bytes]]:
    """The length and digest of the customer's words so far, wherever they name one chat."""
    running, length, personal = hashlib.blake2b(b"opening", digest_size=16), 0, False
    said = (turn.text for turn in turns if turn.role == "customer")
    for count, text in enumerate(said, 1):
        bare = _bare(text)
        running.update(bare.encode("utf-8", "replace"))
        length += len(bare)
        personal = personal or bool(_PERSONAL.search(text))
        full = count >= _FULL_OPENING[0] and length >= _FULL_OPENING[1]
        if personal or full or length >= _LONG_OPENING:
            yield length, running.digest()


def _marks(key: int, turns: Sequence[Turn], *, every_opening: bool) -> list[bytes]:
    marks = [_digest(f"key {key}")]
    if turns:
        turns = scrub(turns)
        if len(turns) > 1:
            marks.append(_digest("text " + "".join(_bare(turn.text) for turn in turns)))
        openings = list(_openings(turns))
        if not every_opening:  # the first long one also finds an older, shorter copy
            openings = [mark for mark in openings if mark[0] >= _LONG_OPENING][:1] + openings[-1:]
        marks += (mark for _, mark in openings)
    return marks


def _hash(salt: str, mark: bytes) -> str:
    return hashlib.blake2b(salt.encode() + mark, digest_size=16).hexdigest()


def rows_for(db: Database, chats: Iterable[tuple[int, Sequence[Turn]]]) -> list[Row]:
    """The rows that stand for some chats, each given by its key and its turns."""
    salt = get_meta(db, "salt")
    return [
        (salt, _hash(salt, mark))
        for key, turns in chats
        for mark in _marks(key, turns, every_opening=False)
    ]


def all_rows(db: Database) -> list[Row]:
    return db.execute("SELECT salt, hash FROM erasures ORDER BY salt, hash").fetchall()


def add_rows(db: Database, rows: Iterable[Row]) -> None:
    with writing(db):
        db.conn.executemany("INSERT OR IGNORE INTO erasures VALUES (?, ?)", rows)


def matcher(rows: Iterable[Row]) -> Callable[[int, Sequence[Turn]], bool]:
    """Tells whether the rows stand for the chat with this key and these turns."""
    hashes: defaultdict[str, set[str]] = defaultdict(set)
    for salt, value in rows:
        hashes[salt].add(value)

    def matches(key: int, turns: Sequence[Turn]) -> bool:
        marks = _marks(key, turns, every_opening=True) if hashes else []
        return any(_hash(salt, mark) in known for salt, known in hashes.items() for mark in marks)

    return matches


def erased(db: Database) -> Callable[[Chat], bool]:
    """Tells whether `forget` erased a chat, here or on the machine that a pack came from."""
    matches = matcher(all_rows(db))
    return lambda chat: matches(chat.key, chat.turns)
