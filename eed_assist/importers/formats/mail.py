"""E-mail, as one .eml file or an mbox. Mails are threaded by their headers, across files."""

import re
from collections.abc import Iterator
from email import message_from_bytes
from email.errors import MessageError
from email.header import decode_header, make_header
from email.message import Message as Mail
from email.utils import getaddresses
from functools import lru_cache

from eed_assist.chat import digest
from eed_assist.importers.documents import Document
from eed_assist.importers.limits import MAX_RECORD_CHARS
from eed_assist.importers.quoting import own_words, own_words_in_html
from eed_assist.importers.reading import (
    BOT,
    DELETED,
    DRAFT,
    MALFORMED,
    Conversation,
    ParseContext,
    Reader,
    subject_line,
)
from eed_assist.text import printable

_START = re.compile(rb"(?:\xef\xbb\xbf)?\s*(?:From \S|[\w-]+:)")
_SEPARATOR = re.compile(rb"From \S+ .*\d:\d\d")
_ESCAPED = re.compile(rb">+From ")
_ID = re.compile(r"<([^<>\s]+)>")
_HEADERS = re.compile(rb"^(from|to|date|message-id|subject|mime-version|received):", re.I | re.M)


def _recognises(document: Document) -> bool:
    start = b"\n".join(document.start[:100_000].lstrip().splitlines())
    top = start.partition(b"\n\n")[0]
    names = {name.lower() for name in _HEADERS.findall(top.removeprefix(b"\xef\xbb\xbf"))}
    return bool(_START.match(top)) and b"from" in names and len(names) >= 3


def _lines(document: Document) -> Iterator[bytes]:
    """Lines that end in LF, CRLF or CR. Each mail names its own encoding, so they stay bytes."""
    with document.text("latin-1") as stream:
        while line := stream.readline(MAX_RECORD_CHARS):
            yield line.encode("latin-1")


def _mails(document: Document) -> Iterator[tuple[int, bytes]]:
    """Each mail with its first line. The standard mbox class needs a file on disk."""
    lines: list[bytes] = []
    start, size, is_box = 1, 0, False
    for number, line in enumerate(_lines(document), 1):
        if not lines and not (line := line.removeprefix(b"\xef\xbb\xbf")).strip():
            continue
        if line.startswith(b"From ") and (not lines or (is_box and _SEPARATOR.match(line))):
            if lines:
                yield start, b"".join(lines)
            lines, start, size, is_box = [], number, 0, True
        elif is_box and _ESCAPED.match(line):
            line = line[1:]
        size += len(line)
        if size <= MAX_RECORD_CHARS:  # the text comes first; what is cut off is an attachment
            lines.append(line)
    if lines:
        yield start, b"".join(lines)


def _headers(mail: Mail) -> dict[str, str]:
    """Raw headers may hold UTF-8, which the parser hands over as surrogates."""
    return {
        name.lower(): " ".join(
            value.encode("utf-8", "surrogateescape").decode("utf-8", "replace").split()
        )
        for name, value in mail.raw_items()
    }


@lru_cache(maxsize=4096)
def _addresses(*fields: str) -> list[tuple[str, str]]:
    """Parsing them is slow, and the same few recur all through a thread."""
    return getaddresses(fields)


def _decoded(header: str) -> str:
    return str(make_header(decode_header(header))) if "=?" in header else header


def _role(headers: dict[str, str], sender: str) -> str:
    labels = set(headers.get("x-gmail-labels", "").lower().split(","))
    if labels & {"draft", "drafts"} or "x-unsent" in headers or "x-mozilla-draft-info" in headers:
        return DRAFT
    if labels & {"trash", "spam"} or "D" in headers.get("x-status", ""):
        return DELETED
    automatic = (
        headers.get("auto-submitted", "no").lower() != "no"
        or headers.get("precedence", "").lower() in ("bulk", "junk", "auto_reply")
        or headers.keys() & {"x-autoreply", "x-autorespond"}
        or sender.startswith(("mailer-daemon@", "postmaster@"))
    )
    return BOT if automatic else "speaker"


def _bodies(part: Mail) -> Iterator[Mail]:
    """The parts that make up its own text, not those of attachments or attached mails."""
    if part.get_content_maintype() == "multipart" and part.is_multipart():
        for inner in part.get_payload():
            yield from _bodies(inner)  # type: ignore[arg-type]
    elif part.get_content_disposition() != "attachment":
        yield part


def _text(mail: Mail) -> str:
    parts = {part.get_content_type(): part for part in reversed(list(_bodies(mail)))}
    for kind, clean in (("text/plain", own_words), ("text/html", own_words_in_html)):
        if (part := parts.get(kind)) is not None:
            data: bytes = part.get_payload(decode=True)  # type: ignore[assignment]
            text = data.decode(part.get_content_charset() or "utf-8", "replace")
            if str(part.get_param("format", "")).lower() == "flowed":
                text = re.sub(r"(?<!^--) \r?\n(?![>\r\n])", " ", text, flags=re.MULTILINE)
            if words := clean(text):
                return words
    return ""


def _conversations(data: bytes, context: ParseContext) -> list[Conversation]:
    mail = message_from_bytes(data)
    headers = _headers(mail)
    ((name, sender), *_) = _addresses(headers["from"])
    recipients = _addresses(*(headers[key] for key in ("to", "cc") if key in headers))
    own = _ID.findall(printable(headers.get("message-id", "")))
    mail_id = own[0] if own else f"{digest(sender, headers.get('date', ''), _text(mail)):x}"
    earlier = _ID.findall(printable(headers.get("references", "") + headers.get("in-reply-to", "")))
    message = context.message(
        _role(headers, sender.lower()),
        _text(mail),
        headers.get("date"),
        _decoded(name),
        handle=sender.lower(),
        id=mail_id,
        to=tuple(address.lower() for _, address in recipients) or None,
    )
    parent = earlier[0] if earlier else None
    found = [Conversation(mail_id, [message] if message else [], threaded=True, parent=parent)]
    found[0].subject = subject_line(_decoded(headers.get("subject", ""))) if message else ""
    # The thread keeps its first mail's id even if the export lacks that mail.
    return found + [Conversation(first, [], threaded=True) for first in earlier[:1]]


def _read(document: Document, context: ParseContext) -> Iterator[Conversation]:
    for line, data in _mails(document):
        try:
            found = _conversations(data, context)
        except (*MALFORMED, LookupError, MessageError) as error:
            context.broken(document, f"line {line}", error)
            continue
        yield from found


READER = Reader("mail", "e-mail", _recognises, _read)
