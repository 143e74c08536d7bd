"""A table as a line for each row, in which each cell names its column so that it reads alone."""

import re
from collections.abc import Iterator, Sequence

from eed_assist.articles.blocks import unmarked

_LETTER_CODE = re.compile("[A-Z]{1,2}")
_NAME_CHARS = 40  # a longer cell is not the name of a column


def table_text(rows: Sequence[Sequence[str]], header_rows: int | None) -> str:
    """`rows` are equally long, and a merged cell's text is in every place that it covers.

    `header_rows` is None if the document does not say how many rows are its header.
    """
    rows = [row for row in rows if any(row)]
    text = "\n".join(_lines(list(rows), header_rows))
    return text.removeprefix("- ") if len(rows) == 1 else text


def _lines(rows: list[Sequence[str]], header_rows: int | None) -> Iterator[str]:
    if len(rows) > 1 and _spans_table(rows[0]):  # a title above the header
        yield rows.pop(0)[0]
        header_rows = header_rows - 1 or None if header_rows else header_rows
    if header_rows is None or header_rows >= len(rows):
        header_rows = int(_starts_with_header(rows))
    header = [
        " ".join(dict.fromkeys(names)).strip() for names in zip(*rows[:header_rows], strict=True)
    ]
    for cells in rows[header_rows:]:
        if _spans_table(cells):
            yield cells[0]
        elif not header:
            first, *others = filter(None, cells)
            yield f"- {first.rstrip(':')}: {', '.join(others)}" if others else f"- {first}"
        elif list(cells) != header:  # a PDF repeats the header on each page
            yield _named(header, cells)


def _named(header: Sequence[str], cells: Sequence[str]) -> str:
    pairs = dict.fromkeys(zip(header, cells, strict=True))
    named = [f"{name}: {cell}".removeprefix(": ") for name, cell in pairs if cell]
    # If the first cell is in words, it names the row by itself. A figure such as "10" needs its
    # column's name.
    first = unmarked(cells[0])
    if len(named) > 1 and first[:1].isalpha() and not _LETTER_CODE.fullmatch(first):
        return f"- {cells[0]} – {', '.join(named[1:])}"
    return f"- {', '.join(named)}"


def _spans_table(cells: Sequence[str]) -> bool:
    return len(set(cells)) == 1


def _starts_with_header(rows: Sequence[Sequence[str]]) -> bool:
    """Guess whether the first row names the columns.

    Such names are short and are not figures. With only two columns, they must also stand above
    figures.
    """
    if len(rows) < 2 or any(len(cell) > _NAME_CHARS for cell in rows[0]):
        return False
    if any(_has_figure(cell) and not re.search(r"[^\W\d]{3}", cell) for cell in rows[0]):
        return False
    if len(rows[0]) > 2:
        return not set(filter(None, rows[0][1:])) & {cell for row in rows[1:] for cell in row}
    return not _has_figure(rows[0][-1]) and all(_has_figure(row[-1]) for row in rows[1:])


def _has_figure(cell: str) -> bool:
    return any(map(str.isdigit, cell))
