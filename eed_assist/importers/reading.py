"""What a reader is given, and what it gives back."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

import msgspec

from eed_assist.chat import MAX_MESSAGE_CHARS, Outcome, Source, digest
from eed_assist.errors import UserError
from eed_assist.importers.files.documents import Document
from eed_assist.importers.mail.quotes import without_long_quote
from eed_assist.importers.times import DateOrder, TimestampParser
from eed_assist.importers.vocabulary import any_of, word_lists
from eed_assist.store.identity.fingerprints import NO_IDS
from eed_assist.store.rules import Rule
from eed_assist.text import printable

# Messages with these roles are kept. A "speaker" is a customer unless the user names them as an
# agent, and the user must name someone. An "unsure" author's messages are left out later, unless
# the author is named or is known to be staff.
_KEPT = {"customer", "agent", "speaker", "unsure"}
# Any other role is the reason why a message is left out, in the words that the summary prints.
NOTE = "internal notes"
BOT = "messages from bots and automations"
EVENT = "system events"
DRAFT = "drafts"
DELETED = "deleted messages"
FAILED = "messages that were not delivered"
NO_TEXT = "messages without text, such as attachments"

_SUBJECT_CHARS = 1000
# A helpdesk's notice of a merge quotes the other ticket's last message under an agent's name.
_MERGE_NOTICE = re.compile(rf".{{0,300}}?{any_of(word_lists('helpdesks')['merged'])}")
_PREFIX = any_of(word_lists("subjects")["prefixes"])
_REPLY_PREFIXES = re.compile(rf"^(?:{_PREFIX}(?:\[\d+\])? ?[:：] ?)+", re.IGNORECASE)
# What a record of the wrong shape makes a reader raise.
MALFORMED = (ValueError, TypeError, KeyError, AttributeError, IndexError, RecursionError)


class Message(msgspec.Struct, array_like=True, omit_defaults=True, gc=False):
    role: str
    text: str
    time: str | None = None
    author: str | None = None
    handle: str | None = None  # the author's e-mail address, phone number or account id
    id: str | None = None  # the source's own; messages of one chat that share it are kept once
    position: float | None = None  # its place in the chat, where the file numbers them
    to: tuple[str, ...] | None = None  # a mail's recipients
    reply_to: tuple[str, str] | None = None  # a mail's Reply-To: name and address
    is_mail: bool = False  # its text may hold quotes and a signature, which are cut later
    outcome: Outcome | None = None
    via: Source | None = None
    keys: int | None = None
    refers_to: tuple[str, str] | None = None  # a mail's oldest reference, and the mail it answers
    subject: str = ""  # a mail's own, since its thread may be split
    adapted: bool = False
    record: dict[str, str] | None = None  # the customer's, as it was when this was written


class Conversation(msgspec.Struct, gc=False):
    """A chat, or a part of one."""

    id: str
    messages: list[Message]
    source: str | None = None  # None: the reader's name
    has_id: bool = True  # False: `id` is only a line number or a file name
    in_order: bool = False  # False: messages are sorted by time
    partial: bool = False  # parts of one file that share an id are joined
    threaded: bool = False  # parts of all files are joined through `parent`
    parent: str | None = None
    subject: str = ""  # where parts differ, the first that has one gives it


@dataclass(frozen=True)
class ImportOptions:
    agents: tuple[str, ...] = ()
    columns: Mapping[str, str] = field(default_factory=dict)  # meaning -> the table's own name
    saved: bool = False
    skip_broken: bool = False
    encoding: str | None = None
    date_order: DateOrder | None = None
    ignored_columns: tuple[str, ...] = ()


class UnknownFormat(UserError):
    """No reader knows the file. Inside a folder or an archive it is passed over."""


class ParseContext:
    """What is learned, besides the chats, while one file or archive is read."""

    def __init__(self, options: ImportOptions) -> None:
        self.options = options
        self.timestamps = TimestampParser(options.date_order)
        self.format = ("", "")  # the name and title of the format being read
        # This counts the files and sheets read. A chat's id is unique only within one of them.
        self.part = 0
        self.left_out: Counter[str] = Counter()
        self.skipped: list[str] = []
        self.questions_and_answers = False  # a table held one of each a row
        self.warnings: list[str] = []  # sentences for the summary
        # This has the roles that the export showed elsewhere, by address or account.
        self.known_roles: dict[str, str] = {}
        self.saved: list[Rule] = []

    def messages(self, found: Iterable[tuple[Any, ...]], **more: Any) -> list[Message]:
        """The real messages among some tuples of `message`'s arguments."""
        return [message for fields in found if (message := self.message(*fields, **more))]

    def message(
        self,
        role: str,
        text: Any,
        time: Any = None,
        author: Any = None,
        id: Any = None,
        handle: Any = None,
        **more: Any,
    ) -> Message | None:
        """A clean message, or None if it is left out. `role` may be a reason such as NOTE."""
        if role not in _KEPT:
            self.left_out[role] += 1
            return None
        if not isinstance(text, str):
            if isinstance(text, dict | list | bool):
                raise ValueError("a message's text is not text")
            text = "" if text is None else str(text)
        if len(text) > MAX_MESSAGE_CHARS and more.get("is_mail"):
            text = without_long_quote(text)
        if len(text) > MAX_MESSAGE_CHARS:
            raise ValueError(f"a message is longer than {MAX_MESSAGE_CHARS:,} characters")
        if not (text := _plain(text)) or (more.get("is_mail") and _MERGE_NOTICE.match(text)):
            self.left_out[EVENT if text else NO_TEXT] += 1
            return None
        author = _plain(str(author)) or None if author else None
        time = self.timestamps.read(time) if time else None
        handle, id = handle and identifier(handle), id and identifier(id)
        return Message(role, text, time, author, handle or None, id or None, **more)

    def mostly_left_out(self, name: str, kept: int, *, alone: bool) -> list[str]:
        """A warning if most of a file was left out.

        One or two entries earn none when several files are imported, since a folder of single mails
        always has a few that give nothing.
        """
        kept, total = kept + len(self.saved), self.left_out.total()
        # A helpdesk often logs more events than messages.
        most = total - self.left_out[EVENT] > kept or total > 4 * kept
        if not most or (total < 3 and not alone):
            return []
        ((reason, _),) = self.left_out.most_common(1)
        share = f"{total:,} of {total + kept:,} entries"
        return [f"Most of {name} was left out: {share}, chiefly {reason}."]

    def broken(
        self, document: Document, place: str, cause: str | Exception, *, skip: bool = False
    ) -> None:
        """Refuse the file, or note the record if the user chose to skip such records."""
        if isinstance(cause, KeyError):
            cause = f"the field {cause} is missing"
        elif isinstance(cause, RecursionError):
            cause = "it is nested too deeply"
        elif isinstance(cause, TypeError | AttributeError | IndexError):
            cause = "a field holds the wrong kind of value"
        problem = f"{document.name}, {place}: {cause}"
        if not (skip or self.options.skip_broken):
            raise UserError(f"{problem}; correct it, or pass --skip-broken to leave it out.")
        self.left_out["broken records"] += 1
        if len(self.skipped) < 10:
            self.skipped.append(problem)


@dataclass(frozen=True)
class Reader:
    """A file format. `recognises` looks at `document.head`; `read` streams the whole."""

    name: str  # the chats' source, so it must never change
    title: str
    recognises: Callable[[Document], bool]
    read: Callable[[Document, ParseContext], Iterator[Conversation]]


@dataclass(frozen=True)
class RecordFormat:
    """A format whose records are JSON objects, however the file packs them."""

    name: str
    title: str
    matches: Callable[[dict[str, Any]], bool]
    read: Callable[[dict[str, Any], ParseContext], Iterable[Conversation]]
    one_a_file: bool = False  # a chat without an id is named after its file, not its line


def _plain(text: str) -> str:
    """The text in one Unicode form, so that it is equal whichever program saved it."""
    if not text.isascii():
        text = unicodedata.normalize("NFC", text).replace("\xa0", " ")
    return printable(text).strip()


def identifier(value: Any) -> str:
    """An id as text; empty if there is none."""
    if isinstance(value, dict | list | bool):
        raise ValueError("an id is neither text nor a number")
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    return "" if value is None else printable(str(value)).strip()


def contact(person: Any) -> Any:
    """How a helpdesk's record of a person says to reach them, or else their account."""
    fields = ("email", "phone_number", "phone", "id") if isinstance(person, dict) else ()
    return next((person[name] for name in fields if person.get(name)), None)


def subject_line(value: Any) -> str:
    """A subject on one line, without the "Re:" and "Fwd:" that mail programs put before it."""
    words = " ".join(_plain(identifier(value)[:_SUBJECT_CHARS]).split())
    return _REPLY_PREFIXES.sub("", words)


def source_from(name: str, texts: Iterable[str]) -> str:
    """The source of a file that has no ids, so that it collides with no other such file."""
    return f"{name}{NO_IDS}{digest(*texts) % 16**10:010x}"
