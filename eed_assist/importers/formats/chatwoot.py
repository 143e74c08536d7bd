"""Chatwoot messages: pages of one conversation, or conversations that embed theirs."""

from collections.abc import Iterator
from typing import Any

from eed_assist.importers.mail.participants import addresses
from eed_assist.importers.markup import from_markdown
from eed_assist.importers.reading import (
    BOT,
    DELETED,
    EVENT,
    FAILED,
    NOTE,
    Conversation,
    ParseContext,
    RecordFormat,
    contact,
    identifier,
    subject_line,
)

_MAIL_FIELDS = {"email", "to_emails", "cc_emails"}
_TYPES = {"0": "incoming", "1": "outgoing", "2": "activity", "3": "template"}


def _role(message: dict[str, Any]) -> str:
    kind = identifier(message["message_type"])
    kind, marks = _TYPES.get(kind, kind), message.get("content_attributes") or {}
    if message.get("private"):
        return NOTE
    if marks.get("deleted"):
        return DELETED
    if message.get("status") in ("failed", 3):
        return FAILED
    if kind == "incoming":
        return "customer"
    if kind != "outgoing":
        return BOT if kind == "template" else EVENT
    campaign = (message.get("additional_attributes") or {}).get("campaign_id")
    if marks.get("automation_rule_id") or campaign:
        return BOT
    sender = (message.get("sender") or {}).get("type") or message.get("sender_type") or ""
    return "agent" if sender.lower() == "user" or marks.get("external_echo") else BOT


def _subject(record: dict[str, Any], entry: dict[str, Any]) -> str:
    mail = (entry.get("content_attributes") or {}).get("email") or {}
    stated = (record.get("additional_attributes") or {}).get("mail_subject")
    return subject_line(stated or mail.get("subject"))


def _address(entry: dict[str, Any]) -> Any:
    mail = (entry.get("content_attributes") or {}).get("email") or {}
    return next(iter(addresses(mail.get("from"))), None) or contact(entry.get("sender"))


def _read(record: dict[str, Any], context: ParseContext) -> Iterator[Conversation]:
    for entry in [record] if "message_type" in record else record["messages"]:
        text, marks = from_markdown(entry.get("content")), entry.get("content_attributes") or {}
        message = context.message(
            _role(entry),
            text,
            entry.get("created_at"),
            (entry.get("sender") or {}).get("name"),
            entry.get("id"),
            _address(entry),
            to=addresses(marks.get("to_emails"))
            and addresses(marks["to_emails"]) + addresses(marks.get("cc_emails")),
            is_mail=not _MAIL_FIELDS.isdisjoint(marks),
        )
        chat_id = entry.get("conversation_id") or entry.get("conversation", record)["id"]
        messages, subject = [message] if message else [], _subject(record, entry)
        yield Conversation(identifier(chat_id), messages, partial=True, subject=subject)


def _matches(record: dict[str, Any]) -> bool:
    listed = record.get("messages")
    first = listed[0] if isinstance(listed, list) and listed else record
    return (
        isinstance(first, dict)
        and "message_type" in first
        and "content" in first
        and bool(first.keys() & {"private", "inbox_id", "content_attributes"})
    )


FORMAT = RecordFormat("chatwoot", "Chatwoot", _matches, _read)
