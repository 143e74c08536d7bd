"""Reading a mail server's report on a delivery."""

import re
from email import message_from_bytes
from typing import NamedTuple

from eed_assist.importers.reading import MALFORMED

_ACTION = re.compile(r"^Action: *(\w+)", re.IGNORECASE | re.MULTILINE)
_MESSAGE_ID = re.compile(r"^[> \t]*Message-ID:\s*<([^<>\s]+)>", re.IGNORECASE | re.MULTILINE)
# For the servers whose reports are plain prose, without RFC 3464's Action field.
_STILL_TRYING = re.compile(r"delayed|not yet been delivered|warning (?:message )?only", re.I)


class DeliveryReport(NamedTuple):
    about: str  # the Message-ID of the mail that it encloses or quotes, or ""
    failed: bool  # False if it tells of a delay or a success


def read_report(data: bytes) -> DeliveryReport:
    """Most servers give a report no References, so the mail is known by its enclosed headers."""
    try:
        report, texts = message_from_bytes(data), []
        parts = list(report.walk())
    except MALFORMED:
        return DeliveryReport("", failed=False)
    for part in parts:
        if part is not report:  # enclosed mails and status fields are parsed as headers
            texts += [f"{name}: {value}" for name, value in part.raw_items()]
        if isinstance(payload := part.get_payload(decode=True), bytes):
            texts.append(payload.decode("latin-1"))
    text = "\n".join(texts)
    actions = [action.lower() for action in _ACTION.findall(text)]
    enclosed = _MESSAGE_ID.search(text)
    said = f"{report['subject']} {text[: enclosed.start() if enclosed else None]}"
    failed = "failed" in actions if actions else not _STILL_TRYING.search(said)
    return DeliveryReport(enclosed[1] if enclosed else "", failed)
