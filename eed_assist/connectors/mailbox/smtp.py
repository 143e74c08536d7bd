"""Writing a threaded reply, and handing it to the SMTP server once."""

import re
import smtplib
import ssl
from base64 import b64encode
from contextlib import closing, suppress
from email.charset import QP, Charset
from email.header import Header
from email.mime.text import MIMEText
from email.policy import compat32
from email.utils import formataddr, formatdate
from typing import NamedTuple, cast
from urllib.parse import SplitResult, urlsplit

import idna

from eed_assist.connectors.addresses import untrusted, verifying_tls
from eed_assist.connectors.entries import short_line
from eed_assist.connectors.http import TIMEOUT_SECONDS
from eed_assist.connectors.mailbox.login import MailLogin
from eed_assist.connectors.protocol import Forbidden, HelpdeskError, Unanswered, Unreachable
from eed_assist.store.outbox import MailEnvelope, Outgoing

_ADDRESS = re.compile(r"(?!.*=\?)[\w.!#$%&'*+/=?^`{|}~-]+@[\w-]+(?:\.[\w-]+)*", re.ASCII)
_MAIL_ID = re.compile(r"[!-;=?-~]{1,900}")
_REPLY_ID = re.compile(r"[0-9a-f]{32}\.([0-9a-f]{1,16})@")
# A reply's References header has the thread's first mail, and this many of its latest.
_MOST_REFERENCES = 20
_NAME_CHARS = 100  # A display name is cut to this, so that its encoded form fits on one line.
# Some programs misread a Message-ID that is folded. RFC 5322 allows lines of 998 characters.
_LONG_LINES = compat32.clone(max_line_length=990)
_PORTS = {"smtps": 465, "smtp+starttls": 587, "smtp": 25}
# This is sent in EHLO. Otherwise smtplib would look up this machine's name and reveal it.
_GREETING = "[127.0.0.1]"


class ReplyMail(NamedTuple):
    id: str
    sender: str
    recipients: tuple[str, ...]
    answers: int  # the key of the customer's mail
    data: bytes


def ascii_address(address: str) -> str:
    """An address as SMTP takes it, with its domain in Punycode; "" if it cannot be sent to."""
    local, _, domain = address.rpartition("@")
    with suppress(UnicodeError):
        domain = domain if domain.isascii() else idna.encode(domain, uts46=True).decode()
    return address if _ADDRESS.fullmatch(address := f"{local}@{domain}") else ""


def reply_mail(reply: Outgoing) -> ReplyMail:
    """Build the mail for a reply.

    Its Message-ID holds the key of the mail that it answers, since References cannot name a mail
    whose id is missing or shared.
    """
    envelope = reply.envelope
    assert envelope
    sender, *recipients = map(ascii_address, (envelope.sender, envelope.to, *envelope.copies))
    mail_id = f"{reply.id}.{envelope.answers:x}@{sender.rpartition('@')[2]}"
    data = composed(envelope, reply.text, mail_id, reply.time)
    return ReplyMail(mail_id, sender, tuple(recipients), envelope.answers, data)


def answered_key(mail_id: str) -> int:
    """The key of the mail that a reply of this program answers; 0 for any other Message-ID."""
    return int(found[1], 16) if (found := _REPLY_ID.match(mail_id)) else 0


def composed(envelope: MailEnvelope, text: str, mail_id: str, time: float | None = None) -> bytes:
    """The text is followed by the signature, and then by the quote."""
    charset = Charset("utf-8")
    charset.body_encoding = QP
    signature = envelope.signature and f"-- \n{envelope.signature}"
    body = "\n\n".join([text, *filter(None, [signature, envelope.quote])])
    mail = MIMEText(body + "\n", "plain", charset)  # type: ignore[arg-type]
    subject = f"Re: {short_line(envelope.subject)}".strip()
    is_plain = subject.isascii() and "=?" not in subject
    name = short_line(envelope.name).replace("=?", "= ?")[:_NAME_CHARS]
    mail["From"] = formataddr((name, ascii_address(envelope.sender)))
    if envelope.to:  # a draft may have no recipient yet
        mail["To"] = ascii_address(envelope.to)
    if envelope.copies:
        mail["Cc"] = ", ".join(map(ascii_address, envelope.copies))
    mail["Date"] = formatdate(time, localtime=True)
    mail["Subject"] = (
        subject if is_plain else Header(subject, "utf-8", header_name="Subject").encode()
    )
    mail["Message-ID"] = f"<{mail_id}>"
    if ids := [f"<{each}>" for each in envelope.references if _MAIL_ID.fullmatch(each)]:
        mail["In-Reply-To"] = ids[-1]
        mail["References"] = " ".join([ids[0], *ids[1:][-_MOST_REFERENCES:]])
    return mail.as_bytes(policy=_LONG_LINES).replace(b"\n", b"\r\n")


def check(url: str, login: MailLogin) -> None:
    _connect(urlsplit(url), login).close()


def submit(url: str, login: MailLogin, mail: ReplyMail) -> None:
    parts = urlsplit(url)
    with closing(_connect(parts, login)) as server:
        try:
            code, said = server.mail(mail.sender)
            for address in mail.recipients:  # if one is refused, nobody gets the mail
                if code in (250, 251):
                    code, said = server.rcpt(address)
        except OSError:
            raise Unreachable(f"{parts.hostname} hung up before the mail was sent.") from None
        if code in (250, 251):
            try:
                code, said = server.data(mail.data)
            except smtplib.SMTPDataError as error:
                code, said = error.smtp_code, cast(bytes, error.smtp_error)
            except OSError:
                code = 0
        if 400 <= code < 600:
            cause = short_line(said.decode(errors="replace"))
            raise HelpdeskError(f"{parts.hostname} refused the mail ({code} {cause}).")
        if code != 250:
            raise Unanswered(f"{parts.hostname} did not answer.")
        with suppress(OSError):
            server.quit()


def _connect(url: SplitResult, login: MailLogin) -> smtplib.SMTP:
    host, port, seconds = url.hostname or "", url.port or _PORTS[url.scheme], TIMEOUT_SECONDS
    response = login.response(login.smtp_user)
    try:
        server: smtplib.SMTP
        if url.scheme == "smtps" and port not in (25, 587):
            server = smtplib.SMTP_SSL(
                host, port, _GREETING, timeout=seconds, context=verifying_tls()
            )
        else:
            server = smtplib.SMTP(host, port, _GREETING, seconds)
            if url.scheme != "smtp":
                server.starttls(context=verifying_tls())  # raises if the server lacks it
        server.ehlo()
        code, said = _log_in(server, login, response)
    except ssl.SSLCertVerificationError:
        raise untrusted(host) from None
    except OSError:
        raise Unreachable(
            f"{host} cannot be reached as an SMTP server with that encryption: check the "
            "network, the address and the port."
        ) from None
    if code != 235:
        server.close()
        cause = login.explanation(f"{code} {said.decode(errors='replace')}")
        if code < 500:
            raise Unreachable(f"{host} takes no mail now ({cause}).")
        raise Forbidden(f"{host} refused to send for {login.smtp_user} ({cause}): connect again.")
    return server


def _log_in(server: smtplib.SMTP, login: MailLogin, response: bytes) -> tuple[int, bytes]:
    if not server.has_extn("auth"):
        return 235, b""  # a relay that needs no login
    if login.mechanism == "XOAUTH2" or "PLAIN" in server.esmtp_features["auth"].upper():
        return server.docmd("AUTH", f"{login.mechanism} {b64encode(response).decode()}")
    code, said = server.docmd("AUTH", "LOGIN")
    for answer in (login.smtp_user, login.password):
        if code == 334:
            code, said = server.docmd(b64encode(answer.encode()).decode())
    return code, said
