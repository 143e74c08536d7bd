"""Freshdesk tickets with their conversations, embedded or listed apart."""

from collections.abc import Iterator
from email.utils import parseaddr
from typing import Any

from eed_assist.importers.mail.html import from_mail_html
from eed_assist.importers.mail.participants import addresses
from eed_assist.importers.reading import (
    BOT,
    NOTE,
    Conversation,
    Message,
    ParseContext,
    RecordFormat,
    contact,
    identifier,
    subject_line,
)

_NOTE, _FORWARD = 2, 8  # These are values of an entry's `source` in Freshdesk's API.
_OUTBOUND_MAIL = 10  # With this `source`, an agent wrote the ticket's description.


def _text(record: dict[str, Any], field: str) -> str:
    return from_mail_html(record.get(field)) or record.get(f"{field}_text") or ""


def _entry(entry: dict[str, Any], requester: Any, context: ParseContext) -> Message | None:
    user = entry.get("user_id")
    if entry.get("private", entry.get("source") == _NOTE) or entry.get("source") == _FORWARD:
        role = NOTE
    elif entry.get("incoming") or (user and user == requester):
        role = "customer"
    else:
        automatic = entry.get("auto_response") or entry.get("automation_id")
        role = BOT if automatic or ("user_id" in entry and not user) else "agent"
    text, time = _text(entry, "body"), entry.get("created_at")
    to = addresses(entry.get("to_emails")) if role == "agent" else ()
    to += addresses(entry.get("cc_emails")) if to else ()
    # An agent's mail leaves from the shared address, so only their account tells who wrote it.
    name, address = parseaddr((role == "customer" and entry.get("from_email")) or "")
    return context.message(
        role, text, time, name, entry.get("id"), address or user, to=to, is_mail=True
    )


def _read(record: dict[str, Any], context: ParseContext) -> Iterator[Conversation]:
    if "ticket_id" in record:
        chat_id, found = record["ticket_id"], [_entry(record, None, context)]
    else:
        role = "agent" if record.get("source") == _OUTBOUND_MAIL else "customer"
        text, time = _text(record, "description"), record.get("created_at")
        requester = contact(record.get("requester")) or record.get("requester_id")
        chat_id, handle = record["id"], requester if role == "customer" else None
        found = [opening := context.message(role, text, time, handle=handle, is_mail=True)]
        # The description has no id, and needs one so that overlapping pages do not repeat it.
        if opening:
            opening.id = f"{identifier(chat_id)}@{opening.time}"
        entries = record.get("conversations") or ()
        found += (_entry(entry, record.get("requester_id"), context) for entry in entries)
    messages, subject = list(filter(None, found)), subject_line(record.get("subject"))
    yield Conversation(identifier(chat_id), messages, partial=True, subject=subject)


def _matches(record: dict[str, Any]) -> bool:
    has = record.keys()
    if "ticket_id" in has:
        return {"incoming", "private"} <= has and bool(has & {"body", "body_text"})
    return (
        "description_text" in has
        or "responder_id" in has
        or {"requester_id", "conversations"} <= has
    )


FORMAT = RecordFormat("freshdesk", "Freshdesk", _matches, _read)
