"""LiveChat archives. Each thread is a chat."""

from collections.abc import Iterator
from typing import Any

from eed_assist.importers.reading import (
    BOT,
    EVENT,
    NO_TEXT,
    NOTE,
    Conversation,
    ParseContext,
    RecordFormat,
    contact,
    identifier,
)
from eed_assist.importers.roles import role_of
from eed_assist.importers.vocabulary import bare


def _role(event: dict[str, Any], user: dict[str, Any]) -> str:
    if event.get("type") != "message":
        return NO_TEXT if event.get("type") == "file" else EVENT
    # Older versions of the API say `recipients`.
    if bare(event.get("visibility") or event.get("recipients") or "all") != "all":
        return NOTE
    role = role_of(user.get("type") or "") or "unsure"
    properties = (event.get("properties") or {}).get("lc2") or {}
    if role == "agent" and (properties.get("welcome_message") or _is_bot(user)):
        return BOT
    return role


def _is_bot(user: dict[str, Any]) -> bool:
    """A person's id is their e-mail address; a bot's is 32 hexadecimal digits."""
    key = str(user["id"])
    return bool(user.get("is_bot")) or (len(key) == 32 and not key.strip("0123456789abcdef"))


def _read(chat: dict[str, Any], context: ParseContext) -> Iterator[Conversation]:
    users = {user["id"]: user for user in chat["users"]}
    for thread in chat.get("threads") or filter(None, [chat.get("thread")]):
        found = []
        for event in thread.get("events") or ():
            user = users.get(event.get("author_id"), {})
            time = event.get("created_at") or event.get("timestamp")
            name = user.get("name") or event.get("author_id")
            found.append(
                (_role(event, user), event.get("text"), time, name, event.get("id"), contact(user))
            )
        yield Conversation(identifier(thread["id"]), context.messages(found))


def _matches(record: dict[str, Any]) -> bool:
    return "users" in record and ("thread" in record or "threads" in record)


FORMAT = RecordFormat("livechat", "LiveChat", _matches, _read)
