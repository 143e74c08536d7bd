"""The two formats of chat training data: OpenAI's `messages` and ShareGPT's `conversations`."""

from collections.abc import Iterator
from functools import lru_cache
from typing import Any

from eed_assist.importers.files.columns import meanings
from eed_assist.importers.formats import table
from eed_assist.importers.reading import (
    EVENT,
    Conversation,
    ParseContext,
    RecordFormat,
    identifier,
    subject_line,
)

_LISTS = ("conversations", "conversation", "dialog", "dialogue", "chat", "items")
_SPEAKER = {"role", "from", "speaker", "sender", "author"}


def _entries(record: dict[str, Any], names: tuple[str, ...]) -> list[Any] | None:
    for name in names:
        entries = record.get(name)
        first = entries[0] if isinstance(entries, list) and entries else None
        if isinstance(first, dict) and first.keys() & _SPEAKER:
            return entries
    return None


def _text(content: Any) -> str:
    """Content is text, or a list of parts of which some are text."""
    if isinstance(content, dict):
        raise ValueError("a message's text is not text")
    if not isinstance(content, list):
        return "" if content is None else str(content)
    parts = ({"text": part} if isinstance(part, str) else part for part in content)
    return "\n".join(part["text"] for part in parts if part.get("type", "text").endswith("text"))


def _read(record: dict[str, Any], context: ParseContext) -> Iterator[Conversation]:
    messages = []
    for entry in _entries(record, ("messages", *_LISTS)) or ():
        # Read as a table's row, so that marks such as `"private": true` are honoured.
        fields = _fields(tuple(entry))
        row = {meaning: entry[name] for meaning, name in fields if entry[name] is not None}
        text = _text(row.pop("text", entry.get("value")))
        cells = {meaning: str(value) for meaning, value in row.items()}
        if not cells.keys() & {"role", "author"}:
            raise KeyError("role")
        role = table.role(cells)
        if entry.get("weight") == 0 or entry.get("channel") in ("analysis", "commentary"):
            role = EVENT  # marked as not to be learned, or the model's own reasoning
        author = cells.get("author") if "role" in cells or role == "speaker" else None
        author = author or (cells.get("role") if role == "speaker" else None)
        key = row.get("message_id", entry.get("id"))
        if message := context.message(role, text, row.get("time"), author, key, row.get("address")):
            messages.append(message)
    chat_id = identifier(record.get("id", record.get("conversation_id")))
    yield Conversation(
        chat_id, messages, in_order=True, subject=subject_line(record.get("subject"))
    )


@lru_cache(maxsize=256)
def _fields(names: tuple[str, ...]) -> list[tuple[str, str]]:
    return [(meaning, names[at]) for meaning, at in meanings(names, {}).items()]


OPENAI = RecordFormat(
    "openai",
    "OpenAI messages",
    lambda record: record.get("messages") == [] or bool(_entries(record, ("messages",))),
    _read,
)
SHAREGPT = RecordFormat(
    "sharegpt",
    "ShareGPT",
    lambda record: (
        bool(_entries(record, _LISTS)) or ("id" in record and record.get("conversations") == [])
    ),
    _read,
)
