"""Writing a threaded reply, and handing it to the SMTP server once."""

import re
import smtplib
import ssl
from base64 import b64encode
from collections.abc import Sequence
from contextlib import closing, suppress
from email.charset import QP, Charset
from email.header import Header
from email.mime.text import MIMEText
from email.utils import formatdate
from urllib.parse import SplitResult, urlsplit

from eed_assist.connectors.addresses import untrusted, verifying_tls
from eed_assist.connectors.entries import one_line
from eed_assist.connectors.http import TIMEOUT_SECONDS
from eed_assist.connectors.mailbox.login import MailLogin
from eed_assist.connectors.protocol import Forbidden, HelpdeskError, Unanswered, Unreachable

ADDRESS = re.compile(r"(?!.*=\?)[\w.!#$%&'*+/=?^`{|}~-]+@[\w-]+(?:\.[\w-]+)*", re.ASCII)
_MAIL_ID = re.compile(r"[!-;=?-~]{1,900}")
_MOST_REFERENCES = 20
_PORTS = {"smtps": 465, "smtp+starttls": 587, "smtp": 25}
_GREETING = "[127.0.0.1]"  # smtplib would look up this machine's name, and tell it


def composed(
    sender: str, to: str, subject: str, text: str, mail_id: str, earlier: Sequence[str]
) -> bytes:
    """`earlier` holds the ids of the thread's mails, and ends with the one that is answered."""
    charset = Charset("utf-8")
    charset.body_encoding = QP
    mail = MIMEText(text + "\n", "plain", charset)  # type: ignore[arg-type]
    subject = f"Re: {one_line(subject)}".strip()
    is_plain = subject.isascii() and "=?" not in subject
    mail["From"], mail["To"], mail["Date"] = sender, to, formatdate(localtime=True)
    mail["Subject"] = subject if is_plain else Header(subject, "utf-8")  # type: ignore[assignment]
    mail["Message-ID"] = f"<{mail_id}>"
    if ids := [f"<{each}>" for each in earlier if _MAIL_ID.fullmatch(each)]:
        mail["In-Reply-To"] = ids[-1]
        mail["References"] = " ".join([ids[0], *ids[1:][-_MOST_REFERENCES:]])
    return mail.as_bytes().replace(b"\n", b"\r\n")


def check(url: str, login: MailLogin) -> None:
    _connect(urlsplit(url), login).close()


def submit(url: str, login: MailLogin, to: str, mail: bytes) -> None:
    parts = urlsplit(url)
    with closing(_connect(parts, login)) as server:
        try:
            code, said = server.mail(login.user)
            if code == 250:
                code, said = server.rcpt(to)
        except OSError:
            raise Unreachable(f"{parts.hostname} hung up before the mail was sent.") from None
        if code in (250, 251):
            try:
                code, said = server.data(mail)
            except smtplib.SMTPDataError as error:
                code, said = error.smtp_code, b""
            except OSError:
                code = 0
        if 400 <= code < 600:
            cause = one_line(said.decode(errors="replace"))
            raise HelpdeskError(f"{parts.hostname} refused the mail ({code} {cause}).")
        if code != 250:
            raise Unanswered(f"{parts.hostname} did not answer.")
        with suppress(OSError):
            server.quit()


def _connect(url: SplitResult, login: MailLogin) -> smtplib.SMTP:
    host, port, seconds = url.hostname or "", url.port or _PORTS[url.scheme], TIMEOUT_SECONDS
    response = login.response()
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
        code = _log_in(server, login, response)
    except ssl.SSLCertVerificationError:
        raise untrusted(host) from None
    except OSError:
        raise Unreachable(
            f"{host} cannot be reached as an SMTP server with that encryption: check the "
            "network, the address and the port."
        ) from None
    if code != 235:
        server.close()
        raise Forbidden(f"{host} refused to send for {login.user} ({code}): connect again.")
    return server


def _log_in(server: smtplib.SMTP, login: MailLogin, response: bytes) -> int:
    if not server.has_extn("auth"):
        return 235  # a relay that needs no login
    if login.mechanism == "XOAUTH2" or "PLAIN" in server.esmtp_features["auth"].upper():
        return server.docmd("AUTH", f"{login.mechanism} {b64encode(response).decode()}")[0]
    code, _ = server.docmd("AUTH", "LOGIN")
    for answer in (login.user, login.password):
        if code == 334:
            code, _ = server.docmd(b64encode(answer.encode()).decode())
    return code
