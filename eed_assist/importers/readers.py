"""Choosing a file's reader by its content."""

from collections.abc import Iterator
from functools import cache
from importlib.metadata import entry_points

from eed_assist.errors import UserError
from eed_assist.importers import json_records, json_values, tables
from eed_assist.importers.documents import Document
from eed_assist.importers.formats import (
    amazon_connect,
    chatwoot,
    freshdesk,
    google_ccai,
    helpscout,
    intercom,
    livechat,
    mail,
    native,
    openai,
    transcript,
    whatsapp,
    zendesk,
    zendesk_chat,
)
from eed_assist.importers.reading import Conversation, Reader, Reading, RecordFormat, UnknownFormat

ENTRY_POINTS = "eed_assist.readers"

_RECORD_FORMATS = [
    native.FORMAT,
    zendesk_chat.FORMAT,
    intercom.FORMAT,
    chatwoot.FORMAT,
    freshdesk.FORMAT,
    zendesk.FORMAT,
    livechat.FORMAT,
    helpscout.FORMAT,
    amazon_connect.FORMAT,
    google_ccai.FORMAT,
    openai.OPENAI,
    openai.SHAREGPT,
]


@cache
def _installed() -> list[Reader | RecordFormat]:
    found = []
    for entry in entry_points(group=ENTRY_POINTS):
        try:
            found.append(entry.load())
        except Exception as error:
            raise UserError(
                f"The reader {entry.value} cannot be loaded ({error}): upgrade or uninstall it."
            ) from error
    return found


def read(document: Document, reading: Reading) -> Iterator[Conversation]:
    """The document's conversations. `reading.format` names the format of the latest one."""
    outside = [reader for reader in _installed() if isinstance(reader, Reader)]
    if reader := _first(outside, document, reading):
        return reader.read(document, reading)
    if document.workbook:
        return tables.read_workbook(document, reading)
    if reader := _first([mail.READER], document, reading):
        return reader.read(document, reading)
    if not document.start.strip() or (document.encoding and not document.head.strip()):
        raise UnknownFormat(f"{document.name} is empty: export the chats again.")
    if json_values.is_json(document):
        formats = [form for form in _installed() if isinstance(form, RecordFormat)]
        return json_records.read(document, reading, formats + _RECORD_FORMATS)
    if reader := _first([whatsapp.READER], document, reading):
        return reader.read(document, reading)
    if table := tables.text_table(document, reading):
        return tables.read_table(table, document, reading)
    if document.path.suffix.lower() in (".csv", ".tsv") or reading.options.columns:
        raise tables.unknown_text_columns(document)
    if reader := _first([transcript.READER], document, reading):
        return reader.read(document, reading)
    raise UnknownFormat(
        f"{document.name} holds no chats in a known format: export them as JSON, as a table "
        "with a header, or as lines of `Name: text`."
    )


def _first(readers: list[Reader], document: Document, reading: Reading) -> Reader | None:
    reader = next((reader for reader in readers if reader.recognises(document)), None)
    if reader:
        reading.format = reader.name, reader.title
    return reader
