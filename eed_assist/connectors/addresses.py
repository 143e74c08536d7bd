"""Which server addresses a secret may be sent to."""

import ssl
from collections.abc import Sequence
from ipaddress import ip_address
from urllib.parse import SplitResult, urlsplit

import truststore

from eed_assist.connectors.protocol import HelpdeskError
from eed_assist.errors import UserError
from eed_assist.text import printable

_PLAIN = {"http", "imap", "smtp"}


def is_loopback(host: str | None) -> bool:
    """Judged by the text alone: no name is looked up."""
    try:
        return host == "localhost" or ip_address(host or "").is_loopback
    except ValueError:
        return False


def server_address(url: str, schemes: Sequence[str]) -> SplitResult:
    """The parts of an address with one of the schemes, of which the first is the usual one."""
    if "@" in url.partition("?")[0]:  # before parsing, since a mistyped address is quoted
        raise UserError("Leave the login out of the address: the secret is asked for.")
    try:
        parts = urlsplit(url.strip() if "://" in url else f"{schemes[0]}://{url.strip()}")
        host, _ = (parts.hostname or "").encode("idna"), parts.port
    except ValueError:
        host = b""
    if not host or parts.scheme not in schemes or not url.isprintable() or " " in parts.netloc:
        shown = printable(url.partition("?")[0])  # a query may hold a token
        raise UserError(f"{shown!r} is no address here: give it as {schemes[0]}://HOST.")
    if parts.scheme in _PLAIN and not is_loopback(parts.hostname):
        raise UserError(
            f"{parts.scheme}:// is not encrypted, so it works only for this machine: "
            f"use {schemes[0]}://{parts.netloc}."
        )
    return parts


def verifying_tls() -> ssl.SSLContext:
    """TLS that checks certificates against the system's authorities.

    Without such a context, imaplib and smtplib check nothing.
    """
    return truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT)


def untrusted(host: str) -> HelpdeskError:
    return HelpdeskError(
        f"The TLS certificate of {host} is not trusted: check the address, or add your "
        "company's certificate authority to this system."
    )


def web_origin(url: str) -> str:
    parts = server_address(url, ("https", "http"))
    return f"{parts.scheme}://{parts.netloc.lower()}"
