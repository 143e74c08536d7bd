"""Writing the team's own chats out in the chat format."""

from collections.abc import Iterator

import msgspec
from sqlite_utils import Database

from eed_assist.chat import Chat
from eed_assist.store.history import decode_turns


def own_chats(db: Database) -> Iterator[Chat]:
    """Every imported and live chat that has a message, oldest row first. A pack's are not ours."""
    rows = db.execute(
        "SELECT id, turns, source, subject FROM published_chats WHERE origin != 'pack' ORDER BY row"
    )
    for chat_id, stored, source, subject in rows:
        if turns := decode_turns(stored):
            yield Chat(chat_id, turns, source, subject)


def chat_line(chat: Chat) -> bytes:
    return msgspec.json.encode(chat) + b"\n"
