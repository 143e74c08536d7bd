"""The chat format, which `export` writes."""

from collections.abc import Iterator
from typing import Annotated, Any

import msgspec

from eed_assist.chat import Outcome, Source, parse_time
from eed_assist.importers.reading import Conversation, ParseContext, RecordFormat, identifier
from eed_assist.importers.roles import role_of
from eed_assist.privacy.fields.values import flat
from eed_assist.text import printable


class _WrittenTurn(msgspec.Struct):
    role: str
    text: str | int | float | None
    time: str | int | float | None = None
    author: str | int | None = None
    outcome: Outcome | None = None
    via: Source | None = None
    keys: Annotated[int, msgspec.Meta(ge=0, le=10**9)] | None = None
    id: str | int | None = None
    address: str | int | None = None
    adapted: bool = False
    record: dict[str, Any] | None = None


def _read(record: dict[str, Any], context: ParseContext) -> Iterator[Conversation]:
    messages = []
    for turn in msgspec.convert(record["turns"], list[_WrittenTurn], strict=False):
        role = role_of(turn.role)
        if role is None:
            raise ValueError(f'the role {turn.role[:40]!r} is neither "customer" nor "agent"')
        exact = isinstance(turn.time, str) and parse_time(turn.time)
        time = None if exact else turn.time
        if message := context.message(role, turn.text, time, turn.author, turn.id, turn.address):
            # What `export` wrote comes back exactly as it was.
            message.text = printable(str(turn.text))
            message.time = str(turn.time) if exact else message.time
            message.outcome, message.via, message.keys = turn.outcome, turn.via, turn.keys
            message.adapted = turn.adapted
            message.record = flat(turn.record or {}) or None
            messages.append(message)
    chat_id, source = identifier(record.get("id")), identifier(record.get("source"))
    subject = msgspec.convert(record.get("subject") or "", str | int | float)
    yield Conversation(chat_id, messages, source, in_order=True, subject=str(subject))


FORMAT = RecordFormat("chats", "the chat format", lambda record: "turns" in record, _read)
