"""E-mail, as one .eml file or an mbox. Mails are threaded by their headers, across files."""

import re
from collections.abc import Iterator
from contextlib import suppress
from email import message_from_bytes
from email.errors import MessageError
from email.message import Message as MimePart
from email.utils import parseaddr
from functools import lru_cache, partial
from itertools import chain, pairwise

import idna

from eed_assist.chat import digest
from eed_assist.importers.files.documents import Document
from eed_assist.importers.limits import MAX_RECORD_CHARS
from eed_assist.importers.mail.mime import body_text, decoded, header_text
from eed_assist.importers.mail.participants import addresses, is_unattended
from eed_assist.importers.reading import (
    BOT,
    DELETED,
    DRAFT,
    MALFORMED,
    Conversation,
    Message,
    ParseContext,
    Reader,
    subject_line,
)
from eed_assist.importers.vocabulary import any_of, word_lists
from eed_assist.text import printable

UNREADABLE_MAIL = (*MALFORMED, LookupError, MessageError)  # what parsing an odd mail may raise
_START = re.compile(rb"(?:\xef\xbb\xbf)?\s*(?:From \S|[\w-]+:)")
# A line such as "From May 9:00 on" is text, unless a header follows it.
_SEPARATOR = re.compile(r"From \S+(?: .*\d:\d\d.*)?\s*\n[A-Za-z][\w-]*:")
_ESCAPED = re.compile(r"\n>(?=>*From )")
_FIELD = re.compile(r"^([!-9;-~]+):[ \t]*(.*(?:\n[ \t].*)*)", re.MULTILINE)
_FIELD_START = re.compile(r"^\S", re.MULTILINE)
_ID = re.compile(r"<([^<>\s]+)>")
_HEADERS = re.compile(rb"^(from|to|date|message-id|subject|mime-version|received):", re.I | re.M)
_ADDRESS_AS_NAME = re.compile(r'[^"<,@]*@[^"<,]*<')  # ann@old.example <ann@new.example>
_VIA = re.compile(r"'?(.+?)'? via .+")  # "'Ann Reed' via Support"
_AWAY = re.compile(rf"{any_of(word_lists('mail')['away'])} ?[:：]", re.IGNORECASE)
_MAIL_SERVER = re.compile(r"(?:^|<)(?:mailer-daemon|postmaster)(?:@|>|\s|$)", re.IGNORECASE)


def _recognises(document: Document) -> bool:
    start = b"\n".join(document.start[:100_000].lstrip().splitlines())
    top = start.partition(b"\n\n")[0]
    names = {name.lower() for name in _HEADERS.findall(top.removeprefix(b"\xef\xbb\xbf"))}
    return bool(_START.match(top)) and b"from" in names and len(names) >= 3


def _mails(document: Document) -> Iterator[tuple[int, bytes]]:
    """Each mail with the number of its first line. Python's mbox class needs a file on disk."""
    lines: list[str] = []
    start, size, is_box = 1, 0, False
    # Each mail names its own encoding, so the file is read as Latin-1, which keeps every byte. All
    # kinds of line end become LF.
    with document.text("latin-1") as stream:
        source = chain(iter(partial(stream.readline, MAX_RECORD_CHARS), ""), [""])
        for number, (line, below) in enumerate(pairwise(source), 1):
            if not lines and not (line := line.removeprefix("\xef\xbb\xbf")).strip():
                continue
            if line[:5] == "From " and (not lines or (is_box and _SEPARATOR.match(line + below))):
                if lines:
                    yield start, _joined(lines, is_box)
                lines, start, size, is_box = [], number, 0, True
            size += len(line)
            if size <= MAX_RECORD_CHARS:  # the text comes first; what is cut off is an attachment
                lines.append(line)
    if lines:
        yield start, _joined(lines, is_box)


def _joined(lines: list[str], is_box: bool) -> bytes:
    text = "".join(lines)
    return (_ESCAPED.sub("\n", text) if is_box and ">From " in text else text).encode("latin-1")


def _parsed(data: bytes) -> MimePart:
    """Parse a mail. Python's parser is slow, so it gets only multipart mails and odd headers."""
    head, _, body = data.decode("ascii", "surrogateescape").partition("\n\n")
    fields = _FIELD.findall(head)
    tidy = len(fields) + head.startswith("From ") == len(_FIELD_START.findall(head))
    if not tidy or "multipart/" in head.lower():
        return message_from_bytes(data)
    mail = MimePart()
    for name, value in fields:
        mail.set_raw(name, value)
    mail.set_payload(body)
    return mail


def _headers(mail: MimePart) -> dict[str, str]:
    """The headers by their names in lower case. The parser gives 8-bit bytes as surrogates."""
    headers = {}
    for name, value in mail.raw_items():
        if not value.isascii():
            value = decoded(value.encode("utf-8", "surrogateescape"), mail.get_content_charset())
        headers[name.lower()] = " ".join(value.split())
    return headers


@lru_cache(maxsize=4096)  # parsing is slow, and the same few recur all through a thread
def _person(header: str) -> tuple[str, str]:
    """A name and an address, also where the name lacks the quotes that a comma or an @ needs."""
    name, address = parseaddr(header)
    if "@" not in address or _ADDRESS_AS_NAME.match(header):
        found = addresses(header) or addresses(header := header_text(header))
        name, address = header.partition("<")[0].strip('" '), found[-1] if found else ""
    return printable(header_text(name)), printable(address.lower())


def _sender(headers: dict[str, str]) -> tuple[str, str]:
    """Who wrote it. A group that sends under its own address keeps theirs in another header."""
    fields = [
        headers[key] for key in ("from", "sender", "reply-to", "return-path") if key in headers
    ]
    if not fields:
        raise ValueError("the mail names no sender")
    name, address = _person(fields[0])
    via = _VIA.fullmatch(name)
    listed = address in headers.get("list-post", "") or address in headers.get("to", "").lower()
    if via and listed:
        for key in ("x-original-from", "x-original-sender", "x-mailfrom", "reply-to"):
            if (original := _person(headers.get(key, ""))[1]) not in ("", address):
                return via[1], original
    return name, address


def is_delivery_report(headers: dict[str, str]) -> bool:
    return (
        bool(_MAIL_SERVER.search(headers.get("from", "")))
        or "delivery-status" in headers.get("content-type", "").lower()
        or "x-failed-recipients" in headers
    )


def _is_away_notice(headers: dict[str, str]) -> bool:
    """Whether it is an out-of-office reply.

    A person may use such a subject for a new mail, so it must also answer another mail.
    """
    is_answer = headers.keys() & {"in-reply-to", "references", "x-auto-response-suppress"}
    return bool(is_answer and _AWAY.match(header_text(headers.get("subject", ""))))


def _role(headers: dict[str, str], is_form: bool) -> str:
    labels = set(headers.get("x-gmail-labels", "").lower().split(","))
    if labels & {"draft", "drafts"} or "x-unsent" in headers or "x-mozilla-draft-info" in headers:
        return DRAFT
    if labels & {"trash", "spam"} or "D" in headers.get("x-status", ""):
        return DELETED
    submitted, precedence = (
        headers.get(key, "no").lower() for key in ("auto-submitted", "precedence")
    )
    answered = (
        submitted.startswith("auto-replied")
        or precedence == "auto_reply"
        or headers.keys() & {"x-autoreply", "x-autorespond"}
        or is_delivery_report(headers)
        or _is_away_notice(headers)
        or headers.get("content-type", "").lower().startswith("multipart/report")
    )
    # A mailing list marks people's mails as bulk too. Its List-Post header tells it from a
    # newsletter.
    bulk = precedence in ("bulk", "junk") and "list-post" not in headers
    return BOT if answered or ((submitted != "no" or bulk) and not is_form) else "speaker"


def mail_ids(headers: dict[str, str]) -> tuple[str, list[str]]:
    """A mail's Message-ID or "", and those of the mails before it, oldest first."""
    own = _ID.findall(printable(headers.get("message-id", "")))
    earlier = _ID.findall(printable(headers.get("references", "") + headers.get("in-reply-to", "")))
    return own[0] if own else "", earlier


def mail_headers(data: bytes) -> dict[str, str]:
    """A mail's headers, by their names in lower case."""
    return _headers(_parsed(data.replace(b"\r\n", b"\n").partition(b"\n\n")[0]))


def _recipients(headers: dict[str, str]) -> tuple[str, ...]:
    """The addresses in To, Cc and Bcc.

    A domain in Punycode is listed in Unicode too, since its owner may write it either way.
    """
    found = addresses([headers.get(key, "") for key in ("to", "cc", "bcc")])
    for local, _, domain in (each.rpartition("@") for each in found if "xn--" in each):
        with suppress(UnicodeError):
            found += (f"{local}@{idna.decode(domain)}",)
    return found


def read_mail(data: bytes, context: ParseContext) -> list[Conversation]:
    mail = _parsed(data)
    headers = _headers(mail)
    name, sender = _sender(headers)
    reply_to = _person(headers["reply-to"]) if "reply-to" in headers else ("", "")
    if reply_to[1] in addresses(headers.get("list-post")):
        reply_to = "", ""
    own, earlier = mail_ids(headers)
    is_form = reply_to[1].rpartition("@")[2] not in ("", sender.rpartition("@")[2]) and not (
        earlier or "list-unsubscribe" in headers or is_unattended(reply_to[1])
    )
    subject, text = subject_line(header_text(headers.get("subject", ""))), body_text(mail)
    recipients, refers_to = _recipients(headers), (earlier[0], earlier[-1]) if earlier else None
    mail_id = own or f"{digest(sender, headers.get('date', ''), text):x}"
    message = context.message(
        _role(headers, is_form),
        text if text.strip() or earlier else subject,  # some people write only a subject
        headers.get("date"),
        name,
        mail_id,
        sender,
        to=recipients,
        reply_to=reply_to if reply_to[1] not in ("", sender) else None,
        is_mail=True,
        refers_to=refers_to,
        subject=subject,
    )
    parent = earlier[0] if earlier else None
    found = Conversation(mail_id, [], threaded=True, parent=parent)
    if message:
        found.messages, found.subject = [message], subject
    else:  # it is left out, but still ties the answers to it to the mails before it
        time = context.timestamps.read(headers["date"]) if "date" in headers else None
        found.messages = [Message(BOT, "", time, id=mail_id, to=recipients, refers_to=refers_to)]
    # The thread keeps its first mail's id even if the export lacks that mail.
    return [found, *(Conversation(first, [], threaded=True) for first in earlier[:1])]


def _read(document: Document, context: ParseContext) -> Iterator[Conversation]:
    for line, data in _mails(document):
        try:
            found = read_mail(data, context)
        except UNREADABLE_MAIL as error:
            # Anyone can send a mailbox an odd mail, and its owner cannot correct it.
            context.broken(document, f"line {line}", error, skip=True)
            continue
        yield from found


READER = Reader("mail", "e-mail", _recognises, _read)
