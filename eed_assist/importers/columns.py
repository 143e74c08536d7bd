"""What a table's columns mean."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from eed_assist.importers.reading import ImportOptions
from eed_assist.importers.vocabulary import bare, word_lists

Columns = dict[str, int]


class SourceTable(NamedTuple):
    header: Sequence[str]
    columns: Columns
    rows: Iterator[tuple[int, list[str]]]  # each with its line


def meanings(header: Sequence[str], named: Mapping[str, str]) -> Columns:
    """Each meaning's place in the row, by the user's names first and the usual ones after."""
    places = _places(header)
    columns = {meaning: places[bare(name)] for meaning, name in named.items()}
    free = {name: at for name, at in places.items() if at not in columns.values()}
    for meaning, names in word_lists("headings").items():
        if meaning not in columns and (name := next((n for n in names if n in free), "")):
            columns[meaning] = free.pop(name)
    return columns


def _places(header: Sequence[str]) -> Columns:
    return {bare(cell): at for at, cell in reversed(list(enumerate(header))) if len(cell) < 200}


def find_columns(header: Sequence[str], options: ImportOptions) -> Columns | None:
    """The columns' meanings; None unless this is the header of a table that can be read."""
    places = _places(header)
    if any(bare(name) not in places for name in options.columns.values()):
        return None
    columns = meanings(header, options.columns)
    has = columns.keys()
    if "text" in options.columns:
        columns.pop("answer", None)
    elif "answer" in has and "question" not in has and not options.saved:
        if asked := next((meaning for meaning in ("text", "context") if meaning in has), None):
            columns["question"] = columns.pop(asked)
    elif {"customer", "agent"} <= places.keys() and not has & {"text", "answer"}:
        columns |= {"question": places["customer"], "answer": places["agent"]}
    if options.saved and "title" not in has and "name" in places:
        columns["title"] = places["name"]
    return columns if layout(columns, options) else None


def layout(columns: Columns, options: ImportOptions) -> str | None:
    """Which kind of table has these columns."""
    has = columns.keys()
    spoken = has & {"role", "inbound", "outbound", "author", "address"}
    if has & {"text", "answer"} and (
        options.saved or ("title" in has and not spoken and "question" not in has)
    ):
        return "saved"
    if {"tweet", "parent", "inbound", "text"} <= has:
        return "twitter"
    if {"context", "truth"} <= has or {"context", "text", "label"} <= has:
        return "ubuntu"
    if {"question", "answer"} <= has:
        return "pairs"
    return "messages" if "text" in has and (spoken or "kind" in has) else None
