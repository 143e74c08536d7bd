"""Turning a file reader's messages into a ticket's entries.

Unlike an import, a ticket also shows notes, bots' messages and messages without text.
"""

from collections import Counter
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from eed_assist.chat import MAX_MESSAGE_CHARS
from eed_assist.connectors.tickets import EntryKind, TicketEntry
from eed_assist.importers.assembling import ordered, turns_of
from eed_assist.importers.mail.cleaning import MailCleaner
from eed_assist.importers.reading import (
    BOT,
    FAILED,
    NOTE,
    Conversation,
    ImportOptions,
    Message,
    ParseContext,
)
from eed_assist.importers.roles import Agents
from eed_assist.text import one_line, printable

_KINDS: dict[str, EntryKind] = {
    "customer": "customer",
    "agent": "agent",
    FAILED: "agent",
    NOTE: "note",
    BOT: "bot",
}
_STAND_IN = "-"  # A message without text is read with this text, so that it is not dropped.


class EntryDetails(NamedTuple):
    """What only the connector knows of a message."""

    mine: bool = False
    attachments: Iterable[str] = ()
    error: str = ""
    text: str = ""  # for a note whose text the reader does not look at


class LiveContext(ParseContext):
    """Keeps notes, bots' messages and messages without text."""

    def __init__(self) -> None:
        super().__init__(ImportOptions())

    def message(self, role: str, text: Any, *fields: Any, **more: Any) -> Message | None:
        if role not in (*_KINDS, "speaker", "unsure"):
            return None
        text = str(text or "")[:MAX_MESSAGE_CHARS]
        message = super().message("agent", text, *fields, **more)
        if not message and (message := super().message("agent", _STAND_IN, *fields, **more)):
            message.text = ""
        if message:
            message.role = role
        return message


def whole(chat_id: str, parts: Iterable[Conversation]) -> Conversation:
    """One conversation from the parts in which a reader gives it."""
    conversation = Conversation(chat_id, [])
    for part in parts:
        conversation.messages += part.messages
        conversation.subject = conversation.subject or part.subject
    return conversation


def entries_of(
    conversation: Conversation, details: Mapping[str, EntryDetails], agents: Iterable[str] = ()
) -> tuple[TicketEntry, ...]:
    messages = ordered(conversation.messages, conversation.in_order)
    for place, message in enumerate(messages):
        message.id = message.id or f"entry-{place}"
    turns = turns_of(messages, Agents(agents), {}, MailCleaner(), Counter())
    own_words = {turn.id: turn.text for turn in turns}
    entries = []
    for message in messages:
        detail = details.get(message.id or "", EntryDetails())
        text = message.text or printable(detail.text).strip()
        entries.append(
            TicketEntry(
                message.id or "",
                _KINDS.get(message.role, "customer"),
                own_words.get(message.id, text),
                message.time,
                message.author,
                message.handle,
                tuple(map(short_line, detail.attachments)),
                detail.mine,
                short_line(detail.error),
                text,
            )
        )
    return tuple(entries)


def short_line(text: Any) -> str:
    return one_line(str(text or ""))[:300]
