"""A thread's mails, through the same reader as an mbox file."""

import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from email import message_from_bytes
from email.errors import MessageError
from itertools import groupby

from imapclient import IMAPClient

from eed_assist.connectors.mailbox.imap import fetched
from eed_assist.connectors.mailbox.threads import MailPlace
from eed_assist.importers.formats.mail import mail_ids, read_mail
from eed_assist.importers.mail.mime import header_text
from eed_assist.importers.reading import MALFORMED, Conversation, ParseContext

_UNREADABLE = (*MALFORMED, LookupError, MessageError)
_FAILED = re.compile(rb"^Action: *failed", re.IGNORECASE | re.MULTILINE)


def downloaded(client: IMAPClient, places: Sequence[MailPlace], size: int) -> dict[int, bytes]:
    """The first `size` bytes of each mail, by its own id. Text comes before attachments."""
    once = {place.links.own: place for place in reversed(places)}.values()
    found = {}
    for folder, group in groupby(sorted(once, key=lambda p: p.folder), lambda p: p.folder):
        ids = {place.uid: place.links.own for place in group}
        client.select_folder(folder, readonly=True)
        for uid, _, data in fetched(client, list(ids), f"BODY.PEEK[]<0.{size}>"):
            found[ids[uid]] = data
    return found


def parsed(data: bytes, context: ParseContext) -> Conversation | None:
    """Anyone can send a mailbox an odd mail, so one that cannot be read is only counted."""
    try:
        return read_mail(data.replace(b"\r\n", b"\n"), context)[0]
    except _UNREADABLE:
        context.left_out["broken records"] += 1
        return None


def as_thread(mails: Iterable[Conversation | None]) -> Conversation:
    """Named after its first mail, as in an import."""
    thread = Conversation("", [], in_order=True)
    for mail in filter(None, mails):
        thread.id = thread.id or mail.parent or mail.id
        thread.subject = thread.subject or mail.subject
        thread.messages += mail.messages
    return thread


def is_delivery_report(mail: Conversation | None) -> bool:
    senders = (message.handle or "" for message in mail.messages) if mail else ()
    return any(each.startswith(("mailer-daemon@", "postmaster@")) for each in senders)


def bounced_id(report: bytes) -> str:
    """The mail that a delivery report says has failed; "" if it only tells of a delay."""
    return "".join(mail_ids(report)[1][-1:]) if _FAILED.search(report) else ""


def attachment_names(data: bytes) -> list[str]:
    with suppress(*_UNREADABLE):
        names = (part.get_filename() for part in message_from_bytes(data).walk())
        return [header_text(name) for name in names if name]
    return []
