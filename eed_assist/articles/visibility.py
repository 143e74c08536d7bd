"""Whether a record's fields, or a label in its text, say that an article is for staff only."""

import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from eed_assist.articles.blocks import CODE_START, Block
from eed_assist.importers.files.sheets import cell_text
from eed_assist.importers.vocabulary import any_of, bare, word_lists

_WORDS = {kind: set(map(bare, words)) for kind, words in word_lists("articles").items()}
_YES, _NO, _BLANK = (set(word_lists("cells")[kind]) for kind in ("yes", "no", "blank"))
_SHOWN_CHARS = 40  # The summary shows this much of a field's name, and of its value.
_PHRASE, _WORD = (any_of(word_lists("articles")[kind]) for kind in ("staff_labels", "staff_words"))
_LABEL = rf"((?i:{_PHRASE})|{any_of(map(str.upper, word_lists('articles')['staff_words']))})"
_LABEL_END = r" ?(?:[:.!)\]|–—]|- |$)"
_IN_PARAGRAPH = re.compile(
    rf"(?:^[^\w\n]{{0,4}}|[.!?] [(\[]?){_LABEL}{_LABEL_END}"
    rf"|^((?i:{_PHRASE})) [A-Z][a-z]"  # a label that only its bold type set apart
    rf"|[:–] {_LABEL}:",  # one in a table's cell
    re.MULTILINE,
)
_BRACKETED = (
    rf"[(\[]((?i:{_WORD}))[)\]]"  # amid a heading, as in "PCI (internal) cards", it is none
)
_IN_HEADING = re.compile(rf"(?:^|[^\w ] ?){_LABEL}{_LABEL_END}|^{_BRACKETED}|{_BRACKETED}(?! \w)")


def internal_mark(record: Mapping[str, Any]) -> str:
    """The field that makes the record internal, as "Visibility: Staff", or "" if it is public."""
    for name, values in _fields(record):
        if not _is_public(name, values):
            shown = " ".join(", ".join(values).split()) or "(empty)"
            return f"{cell_text(name)[:_SHOWN_CHARS]}: {shown[:_SHOWN_CHARS]}"
    return ""


def staff_label(blocks: Iterable[Block]) -> str:
    """The first label such as "Staff only" in a heading or at the start of a sentence, or ""."""
    for text, level in blocks:
        is_code = text.startswith(CODE_START)
        if not is_code and (found := (_IN_HEADING if level else _IN_PARAGRAPH).search(text)):
            return next(filter(None, found.groups()))
    return ""


def margin_stamp(lines: Iterable[str]) -> str:
    """A label for staff in a page's header or footer, where "Confidential" alone is enough."""
    return staff_label(Block(line.upper(), 1) for line in lines)


def means_staff_only(label: str) -> bool:
    """Whether a tag, or the name of a sheet or a box, is one such as "Internal use only"."""
    words = _words(label)
    return words <= _WORDS["staff_only"] and bool(words & _WORDS["restricting"] - {"only"})


def _fields(record: Mapping[str, Any]) -> Iterator[tuple[str, list[str]]]:
    """Each field with its values that are not blank, also those of the objects inside."""
    for name, value in record.items():
        if isinstance(value, dict):
            yield from _fields(value)
            value = list(value.values())
        texts = map(cell_text, value if isinstance(value, list) else [value])
        yield name, [text for text in texts if text.strip() and bare(text) not in _BLANK]


def _is_public(name: str, values: list[str]) -> bool:
    if bare(name) in _WORDS["sorting"]:
        return not any(means_staff_only(tag) for value in values for tag in value.split(","))
    words, given = _words(name), set(map(bare, values))
    # A field such as "internal_id" says nothing about the readers, but Zendesk's "user_segment_id"
    # does.
    if words & _WORDS["other_subject"] or ("id" in words and "segment" not in words):
        return True
    restricts, opens = bool(words & _WORDS["restricting"]), bool(words & _WORDS["opening"])
    if words & _WORDS["negating"] and opens:
        restricts, opens = True, False
    if restricts:
        return given <= _WORDS["public"] | (set() if opens else _NO)
    if opens:
        return bool(given) and given <= _WORDS["public"] | _YES
    return not words & _WORDS["audience"] or given <= _WORDS["public"]


def _words(name: str) -> set[str]:
    """The words of "isInternal", "is_internal" or "Is internal?"."""
    return set(re.findall(r"[^\W_]+", re.sub("(?<=[a-z])(?=[A-Z])", " ", name).casefold()))
