"""Finding the records in a JSON file, and the format that each is in."""

from collections.abc import Iterator, Sequence
from itertools import chain
from typing import Any

from eed_assist.importers.files import json_values, tables
from eed_assist.importers.files.columns import SourceTable, find_columns
from eed_assist.importers.files.documents import Document
from eed_assist.importers.files.sheets import cell_text
from eed_assist.importers.limits import MAX_WRAPPERS
from eed_assist.importers.reading import (
    MALFORMED,
    Conversation,
    ParseContext,
    RecordFormat,
    UnknownFormat,
)

JsonRecord = tuple[int, Any, RecordFormat | None]  # its line, the record, its format

# If this many records at the start have no known format, the file is tried as a table.
_PATIENCE = 50


def read(
    document: Document, context: ParseContext, formats: Sequence[RecordFormat]
) -> Iterator[Conversation]:
    by_line = json_values.is_lines(document)
    values = (
        json_values.line_values(document, context)
        if by_line
        else json_values.streamed_values(document)
    )
    records = (found for line, value in values for found in _unwrapped(line, value, formats, 0))
    first: list[JsonRecord] = []
    for found in records:
        first.append(found)
        if found[2] or len(first) == _PATIENCE:
            break
    if not any(form for _, _, form in first):
        yield from tables.read_table(_flat(document, first, records, context), document, context)
        return

    last_line, on_line = 0, 0
    for count, (line, record, form) in enumerate(chain(first, records), 1):
        last_line, on_line = line, on_line + 1 if line == last_line else 1
        try:
            if form is None:
                raise ValueError("it is not a chat like the file's others")
            context.format = form.name, form.title
            conversations = list(form.read(record, context))
        except MALFORMED as error:
            place = f"line {line}" + f", record {count}" * (on_line > 1)
            context.broken(document, place, error)
            continue
        for conversation in conversations:
            if not conversation.id:
                number = str(line if by_line and on_line == 1 and line >= count else count)
                conversation.id = document.path.stem if form.one_a_file and count == 1 else number
                conversation.has_id = False
            yield conversation


def _unwrapped(
    line: int, value: Any, formats: Sequence[RecordFormat], depth: int
) -> Iterator[JsonRecord]:
    inner = value if isinstance(value, list) else None
    if isinstance(value, dict):
        for form in formats:
            if form.matches(value):
                yield line, value, form
                return
        inner = _wrapped(value)
    if inner is None or depth > MAX_WRAPPERS:
        yield line, value, None
        return
    for item in inner:
        found = _unwrapped(line, item, formats, depth + 1)
        # Airbyte writes its other streams, such as the list of agents, into the same file.
        yield from (entry for entry in found if entry[2] or not _is_stream(value))


def _is_stream(value: Any) -> bool:
    return isinstance(value, dict) and "stream" in value


def _wrapped(value: dict[str, Any]) -> list[Any] | None:
    """The records inside an API's answer. Each also gets the lists beside them, such as `users`."""
    if "page" in value and "_embedded" not in value and len(value.keys() - {"_links"}) == 1:
        return []  # Help Scout's empty page
    key = next((k for k in json_values.WRAPPERS if isinstance(value.get(k), list | dict)), None)
    if key is None:
        return None
    items = value[key] if isinstance(value[key], list) else [value[key]]
    beside = ["users"] + ["comments", "audits", "conversations"] * (key == "ticket")
    shared = {name: value[name] for name in beside if name in value}
    return [shared | item if shared and isinstance(item, dict) else item for item in items]


def _flat(
    document: Document, first: list[JsonRecord], rest: Iterator[JsonRecord], context: ParseContext
) -> SourceTable:
    """Records of no helpdesk's format may be a table's rows."""
    names = list({name: 0 for _, record, _ in first if isinstance(record, dict) for name in record})
    columns = find_columns(names, context.options)
    if columns is None:
        found = f"its records have the fields {', '.join(names[:12])}" if names else "no records"
        raise UnknownFormat(
            f"{document.name} holds no chats in a known format ({found}): "
            'write each chat as {"id": ..., "turns": [{"role": ..., "text": ...}]}.'
        )

    def rows() -> Iterator[tuple[int, list[str]]]:
        for line, record, _ in chain(first, rest):
            cells = [record.get(name) for name in names] if isinstance(record, dict) else None
            if cells is None or any(isinstance(cells[at], dict | list) for at in columns.values()):
                context.broken(document, f"line {line}", "it is not a row like the file's others")
            else:
                yield line, [cell_text(cell) for cell in cells]

    return SourceTable(names, columns, rows())
