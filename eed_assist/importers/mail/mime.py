"""The text of a MIME mail, whichever parts and character sets it comes in."""

import re
from contextlib import suppress
from email.errors import MessageError
from email.header import decode_header
from email.message import Message as MimePart

from eed_assist.importers.files.documents import guess_encoding
from eed_assist.importers.mail.html import from_mail_html
from eed_assist.importers.mail.wrapping import unflowed
from eed_assist.importers.vocabulary import word_lists

_CODECS = {label: codec for codec, labels in word_lists("charsets").items() for label in labels}
# Exchange turns the text that follows an inline picture into such an attachment.
_CONTINUATION = re.compile(r"ATT\d{5}\.(?:txt|htm)")
_STUB = re.compile(r"\bhtml\b", re.IGNORECASE)  # "This mail can only be read as HTML"
# A plain version that mentions HTML is such a stub only if it is shorter than this.
_STUB_CHARS = 200


def decoded(data: bytes, label: str | None) -> str:
    """The bytes as text.

    UTF-8 is tried before the character set in `label`, since labels are often missing or wrong, and
    text in another encoding is hardly ever valid UTF-8.
    """
    label = (label or "utf-8").lower().strip().removeprefix("x-")
    for codec in ["utf-8"] * (not data.isascii()) + [_CODECS.get(label, label)]:
        with suppress(LookupError, ValueError):
            return data.decode(codec)
    text = data.decode("utf-8", "replace")
    if text.count("\ufffd") * 2 <= len(text) - len(text.encode("ascii", "ignore")):
        return text  # UTF-8 with a few damaged letters
    with suppress(LookupError, ValueError):
        if label not in ("utf-8", "utf8", "us-ascii", "ascii"):
            return data.decode(_CODECS.get(label, label), "replace")
    return data.decode(guess_encoding(data) or "cp1252", "replace")


def header_text(value: str) -> str:
    """A header as text, with its encoded parts such as "=?utf-8?q?...?=" decoded."""
    if "=?" not in value:
        return value
    try:
        parts = decode_header(value.encode().decode("latin-1"))
    except (MessageError, ValueError):
        return value
    return "".join(
        decoded(data if isinstance(data, bytes) else data.encode("latin-1"), label)
        for data, label in parts
    )


def body_text(part: MimePart) -> str:
    """All the text that a reader sees, without that of attachments and attached mails."""
    kind = part.get_content_type()
    if kind.startswith("multipart/") and part.is_multipart():
        inner: list[MimePart] = part.get_payload()  # type: ignore[assignment]
        if kind == "multipart/alternative":
            return _best(inner)
        return "\n".join(filter(str.strip, map(body_text, inner)))
    # A multipart whose boundary is missing is still text.
    if kind not in ("text/plain", "text/html") and not kind.startswith("multipart/"):
        return ""
    if _is_attachment(part):
        return ""
    text = decoded(part.get_payload(decode=True), part.get_content_charset())  # type: ignore[arg-type]
    if kind == "text/html":
        return from_mail_html(text)
    text = text.replace("\r\n", "\n")
    if "flowed" in str(part.get("content-type", "")).lower():
        return unflowed(text, delete_space=str(part.get_param("delsp", "")).lower() == "yes")
    return text


def _is_attachment(part: MimePart) -> bool:
    if "content-disposition" not in part and "name" not in str(part.get("content-type", "")):
        return False
    if name := part.get_filename():
        return not _CONTINUATION.fullmatch(name)
    return part.get_content_disposition() == "attachment"


def _best(alternatives: list[MimePart]) -> str:
    """The plain version, which is quicker to read, unless it is a stub or has lost the links."""
    plain = next((part for part in alternatives if part.get_content_type() == "text/plain"), None)
    others = [part for part in reversed(alternatives) if part is not plain]
    text = body_text(plain) if plain else ""
    if text.strip() and not (len(text) < _STUB_CHARS and _STUB.search(text)):
        payloads = (
            part.get_payload(decode=True) or b""
            for other in others
            for part in other.walk()
            if part.get_content_type() == "text/html"
        )
        if "://" in text or not any(b'href="http' in data for data in payloads):
            return text
    try:
        return next(filter(str.strip, map(body_text, others)), text)
    except ValueError:  # too many tags
        if not text.strip():
            raise
        return text
