"""One mail, through the same reader as an mbox file."""

from collections.abc import Iterable
from contextlib import suppress
from email import message_from_bytes
from email.message import Message as MimePart
from mimetypes import guess_extension

from eed_assist.connectors.tickets import MORE_FILES, Attachment
from eed_assist.importers.formats.mail import UNREADABLE_MAIL, read_mail
from eed_assist.importers.mail.mime import header_text
from eed_assist.importers.mail.participants import stays_in_team
from eed_assist.importers.reading import Message, ParseContext
from eed_assist.importers.roles import Agents

# The inbox downloads this much of each mail, which two or three photos can exceed.
SHOWN_BYTES = 5_000_000


def parsed(data: bytes, context: ParseContext, agents: Agents, *, is_sent: bool) -> Message | None:
    """Anyone can send a mailbox an odd mail, so one that cannot be read is only counted.

    A mail in Sent is an agent's, whichever address they used, unless a contact form sent it.
    """
    try:
        (mail,) = read_mail(data.replace(b"\r\n", b"\n"), context)[0].messages
    except UNREADABLE_MAIL:
        context.left_out["broken records"] += 1
        return None
    if is_sent and mail.role == "speaker" and not (mail.reply_to and stays_in_team(mail, agents)):
        mail.role = "agent"
    return mail


def first_subject(mails: Iterable[Message]) -> str:
    return next((mail.subject for mail in mails if mail.subject), "")


def attachment_names(data: bytes) -> list[str]:
    return [name for name, _ in _named_parts(data)] + [MORE_FILES] * (len(data) >= SHOWN_BYTES)


def attachments(data: bytes) -> list[Attachment]:
    return [Attachment(name, _content(part)) for name, part in _named_parts(data)]


def _named_parts(data: bytes) -> list[tuple[str, MimePart]]:
    with suppress(*UNREADABLE_MAIL):
        parts = ((_file_name(part), part) for part in message_from_bytes(data).walk())
        return [(name, part) for name, part in parts if name]
    return []


def _file_name(part: MimePart) -> str:
    """A part's file name, or "" if it is no file. A file without one is named by its type."""
    if name := header_text(part.get_filename() or "").strip():
        return name
    is_text_or_wrapper = part.get_content_maintype() in ("text", "multipart", "message")
    if is_text_or_wrapper and part.get_content_disposition() != "attachment":
        return ""
    return "attachment" + (guess_extension(part.get_content_type()) or "")


def _content(part: MimePart) -> bytes:
    """An attached mail is not encoded, but parsed as a part of its own."""
    if isinstance(content := part.get_payload(decode=True), bytes):
        return content
    return part.as_bytes().partition(b"\n\n")[2]
