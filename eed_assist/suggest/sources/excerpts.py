"""A passage's words as a reply to send."""

import re

import numpy as np
from msgspec.structs import replace
from numpy.typing import NDArray

from eed_assist.article import Passage
from eed_assist.language.references import (
    is_list_or_code,
    joined_where_needed,
    without_dead_pointers,
)
from eed_assist.language.terms import terms
from eed_assist.language.words import forms
from eed_assist.retrieval.articles.index import label
from eed_assist.retrieval.lexical import char_ngrams
from eed_assist.sentences import sentence_pieces
from eed_assist.suggest.sources.short_answers import asks_for_section, with_question

WHOLE_CHARS = 500  # a passage this short is sent whole, and an excerpt grows to about this
_NAMED_ITEM = re.compile(r"[^.:\n]{1,80}: ")  # an item without a bullet, as in "Express: one day"
_ROW = re.compile(r"^- (?P<name>[^:\n]+) – (?P<column>[^:\n]+): .*", re.MULTILINE)


def reply_from(idf: NDArray[np.float32], passage: Passage, question: str) -> str:
    """The passage, or its relevant sentences, with the link under them."""
    is_whole = len(passage.text) <= WHOLE_CHARS or asks_for_section(passage, question)
    text = passage.text if is_whole else _excerpt(idf, passage, question)
    text = without_dead_pointers(_asked_rows(text, question))
    text = with_question(replace(passage, text=text))
    link = ": ".join(filter(None, (passage.title, passage.url)))
    return f"{text}\n\n{link}" if passage.url else text


def _asked_rows(text: str, question: str) -> str:
    """Of a table, the rows that the question names, if it names any."""
    rows = list(_ROW.finditer(text))
    if len(rows) < 2 or len({row["column"] for row in rows}) > 1:
        return text
    asked = {form for word in terms(question) for form in forms(word)}
    named = [
        row
        for row in rows
        if (words := terms(row["name"])) and all(forms(word) & asked for word in words)
    ]
    if not named or text[rows[0].start() : rows[-1].end()] != "\n".join(row[0] for row in rows):
        return text
    kept = "\n".join(row[0] for row in named).removeprefix("- " * (len(named) == 1))
    return text[: rows[0].start()] + kept + text[rows[-1].end() :]


def _excerpt(idf: NDArray[np.float32], passage: Passage, question: str) -> str:
    """Consecutive sentences, from the one nearest the question. A list is never cut."""
    pieces: list[str] = []
    for line in passage.text.splitlines(keepends=True):
        announced = bool(pieces) and (
            pieces[-1].rstrip().endswith(":") or (":\n" in pieces[-1] and _NAMED_ITEM.match(line))
        )
        if announced or (pieces and (is_list_or_code(line) or not line.strip())):
            pieces[-1] += line
        else:
            pieces += [line] if is_list_or_code(line) else sentence_pieces(line)
    parts = joined_where_needed(pieces)
    asked = char_ngrams.vectorise(question, idf)
    # Where the heading is the best match, the answer starts straight under it.
    vectors = [char_ngrams.vectorise(text, idf) for text in (label(passage), *parts)]
    start = max(int(np.argmax(char_ngrams.SparseMatrix(vectors).dots(asked))) - 1, 0)
    end = start + 1

    def fits(first: int, last: int) -> bool:
        return sum(map(len, parts[first:last])) <= WHOLE_CHARS

    # The start of its paragraph says what a sentence is about.
    while start and not parts[start - 1].endswith("\n") and fits(start - 1, end + 1):
        start -= 1
    while end < len(parts) and fits(start, end + 1):
        end += 1
    # An opening sentence by itself only leads up to the list that did not fit.
    is_opening = sum(map(len, parts[start:end])) < WHOLE_CHARS / 2
    if is_opening and end < len(parts) and "\n" in parts[end].strip():
        end += 1
    return "".join(parts[start:end]).rstrip()
