"""Choosing a file's reader by its content."""

from collections.abc import Iterator
from functools import cache
from importlib.metadata import entry_points

from eed_assist.errors import UserError
from eed_assist.importers.files import json_records, json_values, tables
from eed_assist.importers.files.documents import Document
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
from eed_assist.importers.reading import (
    Conversation,
    ParseContext,
    Reader,
    RecordFormat,
    UnknownFormat,
)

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


def read(document: Document, context: ParseContext) -> Iterator[Conversation]:
    """The document's conversations. `context.format` names the format of the latest one."""
    outside = [reader for reader in _installed() if isinstance(reader, Reader)]
    if reader := _first(outside, document, context):
        return reader.read(document, context)
    if document.workbook:
        return tables.read_workbook(document, context)
    if reader := _first([mail.READER], document, context):
        return reader.read(document, context)
    if not document.start.strip() or (document.encoding and not document.head.strip()):
        raise UnknownFormat(f"{document.name} is empty: export the chats again.")
    if json_values.is_json(document):
        formats = [form for form in _installed() if isinstance(form, RecordFormat)]
        return json_records.read(document, context, formats + _RECORD_FORMATS)
    if reader := _first([whatsapp.READER], document, context):
        return reader.read(document, context)
    if table := tables.text_table(document, context):
        return tables.read_table(table, document, context)
    if document.path.suffix.lower() in (".csv", ".tsv") or context.options.columns:
        raise tables.unknown_text_columns(document)
    if reader := _first([transcript.READER], document, context):
        return reader.read(document, context)
    raise UnknownFormat(
        f"{document.name} holds no chats in a known format: export them as JSON, as a table "
        "with a header, or as lines of `Name: text`."
    )


def _first(readers: list[Reader], document: Document, context: ParseContext) -> Reader | None:
    reader = next((reader for reader in readers if reader.recognises(document)), None)
    if reader:
        context.format = reader.name, reader.title
    return reader
