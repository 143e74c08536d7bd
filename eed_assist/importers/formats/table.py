"""Any table with one message a row, or one question and its answer a row."""

import re
from collections.abc import Callable
from itertools import count

from eed_assist.importers.mail.html import from_mail_html
from eed_assist.importers.mail.participants import addresses
from eed_assist.importers.markup import looks_like_html
from eed_assist.importers.reading import (
    BOT,
    DELETED,
    DRAFT,
    EVENT,
    FAILED,
    NOTE,
    Conversation,
    ParseContext,
    subject_line,
)
from eed_assist.importers.roles import role_of
from eed_assist.importers.vocabulary import bare, word_lists

Cells = dict[str, str]  # cells by their columns' meanings
RowReader = Callable[[Cells], Conversation | None]

_WORDS = word_lists("cells")
_YES, _NO, _BLANK = set(_WORDS["yes"]), set(_WORDS["no"]), {"", *_WORDS["blank"]}
_PUBLIC = _BLANK | set(_WORDS["public"])
# Under this key, a row holds the reason why a column of unknown meaning keeps it out.
DOUBTED = "doubted"
_ROUNDED = re.compile(r"\d(?:[.,]\d+)?[eE]\+\d+")


def flag(cell: str) -> bool | None:
    """A yes or a no, however a spreadsheet spells it; None for a blank."""
    word = bare(cell)
    if word in _YES or word in _NO:
        return word in _YES
    if word in _BLANK:
        return None
    raise ValueError(f"{cell[:40]!r} stands where a yes or a no belongs")


def cell_id(cell: str) -> str:
    if _ROUNDED.fullmatch(cell):
        raise ValueError(f"a spreadsheet has rounded the id to {cell}, so use the original export")
    return cell.removesuffix(".0") if cell[:-2].isdigit() else cell


def cell_words(cell: str) -> str:
    return from_mail_html(cell) if looks_like_html(cell) else cell


def left_out(row: Cells) -> str | None:
    """Why the row is no real message, if any of its columns says so."""
    for meaning, reason in (
        ("private", NOTE),
        ("bot", BOT),
        ("deleted", DELETED),
        ("draft", DRAFT),
    ):
        # Such a column may also hold a remark beside a real message; only a yes counts then.
        if meaning in row and (bare(row[meaning]) in _YES or role_of(row[meaning]) == reason):
            return reason
    if row.get(DOUBTED):
        return row[DOUBTED]
    if "public" in row and bare(row["public"]) not in _YES | {"public"}:
        return NOTE
    if "visibility" in row and bare(row["visibility"]) not in _PUBLIC | _YES:
        return NOTE
    if "kind" in row and (kind := role_of(row["kind"])) in (
        NOTE,
        BOT,
        EVENT,
        DRAFT,
        DELETED,
        FAILED,
    ):
        return kind
    if "state" in row and (state := role_of(row["state"])) in (DRAFT, DELETED, NOTE, FAILED):
        return state
    return None


def role(row: Cells) -> str:
    """Who speaks in the row, or why it is left out."""
    if reason := left_out(row):
        return reason
    named = role_of(row.get("author", "")[:100])
    if named in (BOT, EVENT, NOTE) and role_of(row.get("role", "")) != "customer":
        return named
    if stated := role_of(row.get("role", "")):
        return stated
    for meaning, if_yes, if_no in (
        ("inbound", "customer", "agent"),
        ("outbound", "agent", "customer"),
    ):
        if meaning in row and (answer := flag(row[meaning])) is not None:
            return if_yes if answer else if_no
    if stated := role_of(row.get("kind", "")) or named:
        return stated
    return "speaker" if any(map(row.get, ("role", "author", "address"))) else "unsure"


def _time(row: Cells) -> str:
    day, time = row.get("date", ""), row.get("time", "")
    return (
        f"{day.removesuffix('T00:00:00')} {time}"
        if day and 0 < len(time) <= 11 and ":" in time
        else time or day
    )


def _handle(row: Cells, speaks: str) -> str | None:
    # The user can name an unknown word for a role with --agent, as they can an address.
    if speaks == "speaker":
        return row.get("role") or row.get("address")
    return row.get("address") or (row.get("customer_address") if speaks == "customer" else None)


def message_rows(context: ParseContext) -> RowReader:
    chat_id = ""

    def read(row: Cells) -> Conversation | None:
        nonlocal chat_id
        if not row["text"] and sum(map(bool, row.values())) <= 1:
            return None  # a total or a remark under the table
        chat_id = cell_id(row.get("id", "")) or chat_id  # merged cells name a chat only once
        speaks, author = role(row), row.get("author")
        number = row.get("position", "")
        message = context.message(
            speaks,
            cell_words(row["text"]),
            _time(row),
            author if author and not role_of(author[:100]) else None,
            row.get("message_id"),
            _handle(row, speaks),
            position=float(number) if number.replace(".", "", 1).isdecimal() else None,
            to=addresses([row["to"], row.get("cc", "")]) if "@" in row.get("to", "") else None,
            is_mail=True,
        )
        messages = [message] if message else []
        subject = subject_line(row.get("subject"))
        return Conversation(
            chat_id or "1", messages, has_id=bool(chat_id), partial=True, subject=subject
        )

    return read


def pair_rows(context: ParseContext) -> RowReader:
    numbers, context.questions_and_answers = count(1), True

    def read(row: Cells) -> Conversation | None:
        if not row["question"] and not row["answer"]:
            return None
        time, chat_id = _time(row), cell_id(row.get("id", ""))
        found = [
            ("customer", cell_words(row["question"]), time, None, None, _handle(row, "customer")),
            (left_out(row) or "agent", cell_words(row["answer"]), time, None),
        ]
        number, messages = str(next(numbers)), context.messages(found, is_mail=True)
        named = bool(chat_id)
        return Conversation(
            chat_id or number,
            messages,
            has_id=named,
            in_order=True,
            partial=named,
            subject=subject_line(row.get("subject")),
        )

    return read
