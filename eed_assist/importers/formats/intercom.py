"""Intercom conversations, each retrieved with its parts."""

import re
from collections.abc import Iterator
from typing import Any

from eed_assist.importers.mail.html import from_mail_html
from eed_assist.importers.markup import from_html
from eed_assist.importers.reading import (
    BOT,
    DELETED,
    EVENT,
    NOTE,
    Conversation,
    ParseContext,
    RecordFormat,
    contact,
    identifier,
    subject_line,
)
from eed_assist.importers.vocabulary import word_lists

_WORDS = word_lists("helpdesks")
_SEEN_WORDS = set(_WORDS["intercom_parts"])  # a part of any other type is left out
# Intercom's own bots have these addresses, but may be listed as admins.
_OPERATOR = re.compile(r"(?:operator|facebookbot)(?:\+[^@]*)?@intercom\.io")
_CAMPAIGNS = {"automated", "campaigns_initiated", "operator_initiated"}


def _role(part: dict[str, Any]) -> str:
    author, kind = part.get("author") or {}, part.get("part_type", "comment")
    if "note" in kind:
        return NOTE
    seen = _SEEN_WORDS.issuperset(kind.split("_"))
    if part.get("redacted") or any(
        words in (part.get("body") or "") for words in _WORDS["withheld"]
    ):
        return DELETED
    if author.get("type") in ("user", "lead", "contact"):
        return "customer" if seen or kind == "quick_reply" else EVENT
    if not seen or not part.get("body"):
        return EVENT
    automatic = (
        author.get("from_ai_agent")
        or author.get("is_ai_answer")
        or _OPERATOR.fullmatch(author.get("email") or "")
    )
    if author.get("type") != "admin" or automatic or part.get("delivered_as") in _CAMPAIGNS:
        return BOT
    return "agent"


def _read(record: dict[str, Any], context: ParseContext) -> Iterator[Conversation]:
    first = record.get("source") or record.get("conversation_message") or {}
    parts = record.get("conversation_parts")
    if parts is None:
        context.left_out["conversations exported without their replies"] += 1
    if isinstance(parts, dict):
        parts = parts["conversation_parts"]
    opening = [first | {"created_at": record.get("created_at")}] if first else []
    parts = opening + (parts or [])
    # A customer may also answer a chat by mail.
    is_mail = first.get("type") == "email" or any(
        p.get("email_message_metadata") or "<blockquote" in (p.get("body") or "") for p in parts
    )
    text = from_mail_html if is_mail else from_html
    found = (
        (
            _role(p),
            text(p.get("body")),
            p.get("created_at"),
            (p.get("author") or {}).get("name"),
            p.get("id"),
            contact(p.get("author")),
        )
        for p in parts
    )
    subject = subject_line(from_html(first.get("subject")) or record.get("title"))
    yield Conversation(
        identifier(record["id"]), context.messages(found, is_mail=is_mail), subject=subject
    )


def _matches(record: dict[str, Any]) -> bool:
    return "conversation_parts" in record or (
        record.get("type") == "conversation" and "source" in record
    )


FORMAT = RecordFormat("intercom", "Intercom", _matches, _read)
