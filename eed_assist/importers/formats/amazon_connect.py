"""Amazon Connect's stored chat transcripts, and its Contact Lens files."""

from collections.abc import Iterator
from typing import Any

from eed_assist.importers.markup import from_markdown
from eed_assist.importers.reading import (
    BOT,
    EVENT,
    NO_TEXT,
    Conversation,
    ParseContext,
    RecordFormat,
    identifier,
)
from eed_assist.importers.vocabulary import bare

_ROLES = {"customer": "customer", "agent": "agent", "supervisor": "agent"}


def _role(item: dict[str, Any], participants: dict[str, str]) -> str:
    if (kind := bare(item.get("Type") or "message")) != "message":
        return NO_TEXT if kind == "attachment" else EVENT
    if not (item.get("ContentType") or "text/").startswith("text/"):
        return EVENT  # an interactive message holds JSON
    speaker = item.get("ParticipantId", "")
    role = item.get("ParticipantRole") or participants.get(speaker) or speaker
    return _ROLES.get(bare(role), BOT)


def _text(item: dict[str, Any]) -> str | None:
    text = item.get("Content")
    return from_markdown(text) if item.get("ContentType") == "text/markdown" else text


def _read(record: dict[str, Any], context: ParseContext) -> Iterator[Conversation]:
    roles = {p["ParticipantId"]: p.get("ParticipantRole") for p in record.get("Participants") or ()}
    found = (
        (
            _role(item, roles),
            _text(item),
            item.get("AbsoluteTime"),
            item.get("DisplayName"),
            item.get("Id"),
        )
        for item in record["Transcript"]
    )
    contact = record.get("ContactId") or (record.get("CustomerMetadata") or {}).get("ContactId")
    yield Conversation(
        identifier(contact or record.get("InitialContactId")), context.messages(found)
    )


FORMAT = RecordFormat(
    "amazon-connect",
    "Amazon Connect",
    lambda record: "Transcript" in record,
    _read,
    one_a_file=True,
)
