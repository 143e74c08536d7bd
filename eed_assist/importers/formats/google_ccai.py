"""Google Contact Center AI's conversation files."""

from collections.abc import Iterator
from typing import Any

from eed_assist.importers.reading import Conversation, ParseContext, RecordFormat
from eed_assist.importers.roles import role_of


def _read(record: dict[str, Any], context: ParseContext) -> Iterator[Conversation]:
    found = []
    for entry in record["entries"]:
        time = entry.get("start_timestamp_usec") or entry.get("createTime")
        # So small a number is counted from the start of the call, and is no date.
        if str(time).isdigit() and int(time) < 10**14:
            time = None
        role = role_of(entry.get("role") or "") or "unsure"
        found.append((role, entry.get("text"), time, None))
    yield Conversation("", context.messages(found))


def _matches(record: dict[str, Any]) -> bool:
    entries = record.get("entries")
    return isinstance(entries, list) and any(isinstance(e, dict) and "role" in e for e in entries)


FORMAT = RecordFormat("google-ccai", "Google CCAI", _matches, _read, one_a_file=True)
