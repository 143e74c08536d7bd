"""Zendesk Chat's JSON. Its text transcripts are read by `transcript`."""

from collections.abc import Iterator
from typing import Any

from eed_assist.importers.reading import (
    BOT,
    EVENT,
    Conversation,
    ParseContext,
    RecordFormat,
    contact,
    identifier,
)
from eed_assist.importers.roles import role_of
from eed_assist.text import folded


def _name(entry: dict[str, Any]) -> str:
    return folded(entry.get("name") or "")


def _role(entry: dict[str, Any], chat: dict[str, Any], visitor_names: set[str]) -> str:
    if entry.get("type") != "chat.msg":
        return EVENT
    nick, name = entry.get("nick") or "", _name(entry)
    if "trigger" in nick or nick == "agent:system":
        return BOT
    if stated := role_of(entry.get("sender_type") or nick):
        return stated
    if name in visitor_names or name.startswith("visitor "):
        return "customer"
    if name in map(folded, chat.get("agent_names") or ()):
        return "agent"
    # An automatic trigger can write under any name.
    return BOT if "agent_names" in chat else "unsure"


def _read(chat: dict[str, Any], context: ParseContext) -> Iterator[Conversation]:
    visitor, address = (chat["visitor"] or {}).get("name"), contact(chat["visitor"])
    history = chat.get("history") or []
    names = {folded(visitor or "")} | {_name(e) for e in history if e.get("nick") == "visitor"}
    found = []
    for entry in history:
        role, text, time = _role(entry, chat, names), entry.get("msg"), entry.get("timestamp")
        handle = address if role == "customer" else entry.get("agent_id")
        found.append((role, text, time, entry.get("name"), entry.get("msg_id"), handle))
    if not history and "message" in chat:
        found = [("customer", chat["message"], chat.get("timestamp"), visitor, None, address)]
    yield Conversation(identifier(chat["id"]), context.messages(found))


def _matches(record: dict[str, Any]) -> bool:
    return "visitor" in record and bool(record.keys() & {"history", "message", "agent_names"})


FORMAT = RecordFormat("zendesk-chat", "Zendesk Chat", _matches, _read)
