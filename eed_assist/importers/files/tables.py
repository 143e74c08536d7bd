"""Finding the table in a CSV, TSV or Excel file, and handing its rows to the right reader."""

from collections.abc import Iterator
from functools import partial
from itertools import chain, islice

from eed_assist.importers.files.columns import Columns, SourceTable, find_columns, layout
from eed_assist.importers.files.documents import Document
from eed_assist.importers.files.note_columns import SAMPLE_ROWS, differs, possible_note_columns
from eed_assist.importers.files.sheets import (
    SEPARATORS,
    TITLE_ROWS,
    Rows,
    fitted,
    head_rows,
    sheets,
    text_rows,
)
from eed_assist.importers.formats import canned, table, twitter, ubuntu
from eed_assist.importers.reading import (
    MALFORMED,
    Conversation,
    ImportOptions,
    ParseContext,
    UnknownFormat,
)
from eed_assist.text import printable

_LAYOUTS = {
    "messages": ("table", "a table of messages", table.message_rows),
    "pairs": ("table", "a table of questions and answers", table.pair_rows),
    "saved": ("saved", "a table of saved replies", canned.rows),
    "twitter": ("twitter", "Twitter support CSV", twitter.rows),
    "ubuntu": ("ubuntu", "Ubuntu Dialogue Corpus v2", ubuntu.rows),
}


def read_table(
    found: SourceTable, document: Document, context: ParseContext
) -> Iterator[Conversation]:
    kind = layout(found.columns, context.options) or ""
    name, title, row_reader = _LAYOUTS[kind]
    context.format = name, title
    read_row = row_reader(context)
    header, width, places = list(found.header), len(found.header), found.columns.items()
    sample = list(islice(found.rows, SAMPLE_ROWS if kind == "messages" else 0))
    doubted = possible_note_columns(found, [cells for _, cells in sample], context.options)
    for line, cells in chain(sample, found.rows):
        # A lone cell is a footer or a section's title.
        if cells == header or not "".join(cells).strip() or len(cells) == 1:
            continue
        try:
            cells = fitted(cells, width)
            row = {meaning: cells[at].strip() for meaning, at in places}
            for at, usual in doubted.items():
                if differs(cells[at], usual) and table.role(row) in ("agent", "speaker"):
                    row[table.DOUBTED] = _doubt(header[at], usual, document, context)
            conversation = read_row(row)
        except MALFORMED as error:
            context.broken(document, f"line {line}", error)
            continue
        if conversation:
            yield conversation


def _doubt(heading: str, usual: bool, document: Document, context: ParseContext) -> str:
    """Warn once that a column keeps rows out, and give the reason that they are counted under."""
    name = printable(heading)
    reason = f'replies that the column "{name}" may mark as internal notes'
    if reason not in context.left_out:
        context.warnings.append(
            f'In {document.name}, replies with a {"no" if usual else "yes"} under "{name}" were '
            "left out, as they may be internal notes. If they are not, import again with "
            f'--ignore-column "{name}".'
        )
    return reason


def _header(rows: Rows, options: ImportOptions) -> tuple[list[str], Columns] | None:
    for _, cells in islice(rows, TITLE_ROWS):
        if columns := find_columns(cells, options):
            return cells, columns
    return None


def text_table(document: Document, context: ParseContext) -> SourceTable | None:
    """The table in a text file, split at the separator that gives the most known columns."""
    known = {
        separator: len(found[1])
        for separator in SEPARATORS
        if (found := _header(head_rows(document, separator), context.options))
    }
    if not known:
        return None
    rows = text_rows(document, max(known, key=known.__getitem__), partial(context.broken, document))
    found = _header(rows, context.options)
    return found and SourceTable(*found, rows)


def read_workbook(document: Document, context: ParseContext) -> Iterator[Conversation]:
    """Every sheet that holds a table of messages."""
    seen: list[list[str]] = []
    read = 0
    for rows in sheets(document):
        top = list(islice(rows, TITLE_ROWS))
        seen += (cells for _, cells in top)
        rows = chain(top, rows)
        if found := _header(rows, context.options):
            read += 1
            context.part += 1
            yield from read_table(SourceTable(*found, rows), document, context)
    if not read:
        raise unknown_columns(document, seen)


def unknown_text_columns(document: Document) -> UnknownFormat:
    rows = (islice(head_rows(document, separator), 5) for separator in SEPARATORS)
    return unknown_columns(document, [cells for some in rows for _, cells in some])


def unknown_columns(document: Document, rows: list[list[str]]) -> UnknownFormat:
    header = max(([cell for cell in row if cell] for row in rows), key=len, default=[])
    return UnknownFormat(
        f"{document.name} has the columns {', '.join(cell[:30] for cell in header[:20])}, which do "
        "not tell who said what: name them with --text-column, --role-column or --author-column "
        "and --id-column, or with --question-column and --answer-column."
    )
