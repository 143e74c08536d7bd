"""Help Scout conversations with their threads embedded."""

from collections.abc import Iterator
from typing import Any

from eed_assist.importers.mail.html import from_mail_html
from eed_assist.importers.reading import (
    BOT,
    DRAFT,
    EVENT,
    NOTE,
    Conversation,
    ParseContext,
    RecordFormat,
    contact,
    identifier,
    subject_line,
)

_SEEN = {"customer", "message", "reply", "chat", "beaconchat"}
# A phone thread is an agent's notes on a call, and a forward goes to a third party.
_INTERNAL = {"note", "phone", "forwardparent", "forwardchild"}


def _role(thread: dict[str, Any]) -> str:
    kind, author = thread["type"], (thread.get("createdBy") or {}).get("type")
    if kind not in _SEEN:
        return NOTE if kind in _INTERNAL else EVENT
    if (thread.get("state") or "published") != "published":
        return DRAFT
    if kind == "customer" or author == "customer":
        return "customer"
    by_workflow = (thread.get("source") or {}).get("type") == "workflows"
    return "agent" if author == "user" and not by_workflow else BOT


def _name(person: dict[str, Any]) -> str:
    return " ".join(filter(None, (person.get("first"), person.get("last"))))


def _read(record: dict[str, Any], context: ParseContext) -> Iterator[Conversation]:
    threads = (record.get("_embedded") or record).get("threads")
    found = (
        (
            _role(t),
            from_mail_html(t.get("body")),
            t.get("createdAt"),
            _name(t.get("createdBy") or {}),
            t.get("id"),
            contact(t.get("createdBy")),
        )
        for t in reversed(threads if isinstance(threads, list) else [])  # listed newest first
    )
    subject = subject_line(record.get("subject"))
    yield Conversation(
        identifier(record["id"]), context.messages(found, is_mail=True), subject=subject
    )


def _matches(record: dict[str, Any]) -> bool:
    embedded = record.get("_embedded")
    return "id" in record and (
        (isinstance(embedded, dict) and "threads" in embedded)
        or ("number" in record and bool(record.keys() & {"subject", "mailboxId", "threads"}))
    )


FORMAT = RecordFormat("helpscout", "Help Scout", _matches, _read)
