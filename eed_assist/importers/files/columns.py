"""Working out from a table's header what each column means."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from eed_assist.importers.reading import ImportOptions
from eed_assist.importers.vocabulary import any_of, bare, word_lists
from eed_assist.text import without_accents


def _key(heading: str) -> str:
    """A heading without its case, punctuation and accents, which people often leave out."""
    return bare(without_accents(heading))


_WORDS = {key: list(map(_key, words)) for key, words in word_lists("headings").items()}
_HEADINGS = {meaning: names for meaning, names in _WORDS.items() if not meaning.endswith("_words")}
_CUSTOMERS, _AGENTS = (re.compile(any_of(_WORDS[key])) for key in ("customer_words", "agent_words"))
_FILLER_BEFORE = re.compile(f"^{any_of(_WORDS['filler_words'])}")
_FILLER_AFTER = re.compile(f"{any_of(_WORDS['filler_words'])}$")
_STATED_ROLE = {"role", "inbound", "outbound"}
Columns = dict[str, int]


class SourceTable(NamedTuple):
    header: Sequence[str]
    columns: Columns
    rows: Iterator[tuple[int, list[str]]]  # each with its line


def meanings(header: Sequence[str], named: Mapping[str, str]) -> Columns:
    """The column for each meaning. Headings that the user named win over the usual ones."""
    places = _places(header)
    columns = {meaning: places[_key(name)] for meaning, name in named.items()}
    free = {name: at for name, at in places.items() if at not in columns.values()}
    for meaning, names in _HEADINGS.items():
        if meaning not in columns and (name := next((n for n in names if n in free), "")):
            columns[meaning] = free.pop(name)
    if "text" in columns and columns.keys() & {*_STATED_ROLE, "author"}:
        return columns
    for name, at in sorted(free.items(), key=lambda item: item[1]):
        if kind := _longer_heading(name):
            columns.setdefault(kind, at)
    return columns


def _longer_heading(name: str) -> str | None:
    """The meaning of a heading such as "Ticket description" or "Customer's comment"."""
    for side, meaning, kinds in (
        (_CUSTOMERS, "question", ("text", "question", "description")),
        (_AGENTS, "answer", ("text", "answer", "resolution")),
    ):
        if (word := side.match(name)) and _kind_of_text(name[word.end() :]) in kinds:
            return meaning
    return _kind_of_text(name)


def _kind_of_text(name: str) -> str | None:
    forms = {name, _FILLER_BEFORE.sub("", name), _FILLER_AFTER.sub("", name)}
    forms.add(_FILLER_AFTER.sub("", _FILLER_BEFORE.sub("", name)))
    kinds = ("text", "question", "answer", "description", "resolution")
    return next((kind for kind in kinds if forms.intersection(_HEADINGS[kind]) - {"a", "q"}), None)


def _places(header: Sequence[str]) -> Columns:
    return {_key(cell): at for at, cell in reversed(list(enumerate(header))) if len(cell) < 200}


def find_columns(header: Sequence[str], options: ImportOptions) -> Columns | None:
    """The columns' meanings; None unless this is the header of a table that can be read."""
    ignored = set(map(bare, options.ignored_columns))
    header = ["" if bare(cell[:200]) in ignored else cell for cell in header] if ignored else header
    places = _places(header)
    if any(_key(name) not in places for name in options.columns.values()):
        return None
    columns = meanings(header, options.columns)
    has = columns.keys()
    if "description" in has and "text" not in has and has & _STATED_ROLE:
        columns["text"] = columns.pop("description")
    asked, answered = (
        _first(columns, "question", "text", "context", "description"),
        _first(columns, "answer", "resolution"),
    )
    # A table of messages may repeat its ticket's resolution, and canned replies have descriptions.
    of_messages = "text" in has and has & _STATED_ROLE and "answer" not in options.columns
    canned = options.saved or (
        asked == "description" and answered == "answer" and "title" in has and "id" not in has
    )
    if "text" in options.columns or (of_messages and "question" not in has):
        columns.pop("answer", None)
    elif asked and answered and not canned and not (of_messages and answered == "resolution"):
        columns["question"], columns["answer"] = columns.pop(asked), columns.pop(answered)
    elif {"customer", "agent"} <= places.keys() and not has & {"text", "answer"}:
        columns |= {"question": places["customer"], "answer": places["agent"]}
    if options.saved and "title" not in has and "name" in places:
        columns["title"] = places["name"]
    return columns if layout(columns, options) else None


def _first(columns: Columns, *wanted: str) -> str | None:
    return next((meaning for meaning in wanted if meaning in columns), None)


def layout(columns: Columns, options: ImportOptions) -> str | None:
    """The kind of table that has these columns, or None if no reader can use them."""
    has = columns.keys()
    spoken = has & {*_STATED_ROLE, "author", "address"}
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
