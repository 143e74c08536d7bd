"""The IMAP side. Folders are opened read-only and mail is only peeked at, so it stays unread."""

import re
import ssl
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from typing import Any, TypeVar
from urllib.parse import urlsplit

from imapclient import DRAFT, IMAPClient
from imapclient.exceptions import IMAPClientAbortError, IMAPClientError

from eed_assist.connectors.addresses import untrusted, verifying_tls
from eed_assist.connectors.http import TIMEOUT_SECONDS
from eed_assist.connectors.mailbox.folders import INBOX, is_gmail
from eed_assist.connectors.mailbox.login import MailLogin
from eed_assist.connectors.protocol import Forbidden, HelpdeskError, Unreachable

T = TypeVar("T")

_UIDS_A_REQUEST = 500
# One search covers this many mails. Its answer is one line, of which imaplib reads a million bytes
# at most.
_MAILS_A_SEARCH = 50_000
# A refused login that may work later: RFC 5530's codes, and Gmail's words for a 16th connection.
_BUSY = re.compile(r"\[(?:UNAVAILABLE|LIMIT|INUSE|SERVERBUG)\]|too many \w* ?connections", re.I)
# IDLE is renewed after this many seconds, since routers drop a silent connection sooner than
# servers do.
_IDLE_RENEWAL = 240
_RECONNECT_SECONDS = 10


class ImapSession:
    def __init__(self, url: str, login: MailLogin) -> None:
        self._url, self._login = urlsplit(url), login
        self._client: IMAPClient | None = None
        self._lock, self._closed = threading.RLock(), threading.Event()

    def run(self, job: Callable[[IMAPClient], T]) -> T:
        """Do a job that can be repeated: a server may have hung up since the last one."""
        with self._lock:
            if self._client:
                with suppress(OSError, IMAPClientError):
                    return job(self._client)
                self._hang_up()
            self._client, host = self._connect(), self._url.hostname
            try:
                return job(self._client)
            except (OSError, IMAPClientAbortError):
                self._hang_up()
                raise Unreachable(f"{host} stopped answering: try again.") from None
            except IMAPClientError as error:
                self._hang_up()  # part of its answer may still be unread
                said = self._login.explanation(str(error))
                raise HelpdeskError(f"{host} refused a request ({said}).") from None

    def watch(self, changed: Callable[[], object]) -> None:
        threading.Thread(target=self._idle, args=[changed], name="imap", daemon=True).start()

    def close(self) -> None:
        self._closed.set()
        self._hang_up()

    def _hang_up(self) -> None:
        client, self._client = self._client, None
        with suppress(OSError):
            if client:
                client.shutdown()

    def _connect(self) -> IMAPClient:
        url, host, login = self._url, self._url.hostname or "", self._login
        response, tls = login.response(login.user), verifying_tls()
        try:
            client = IMAPClient(
                host, url.port, ssl=url.scheme == "imaps", ssl_context=tls, timeout=TIMEOUT_SECONDS
            )
            if url.scheme == "imap+starttls":
                client.starttls(tls)
        except ssl.SSLCertVerificationError:
            raise untrusted(host) from None
        except (OSError, IMAPClientError):
            raise Unreachable(
                f"{host} cannot be reached as an IMAP server: check the network, the address "
                "and the port."
            ) from None
        client.normalise_times = False
        try:
            if login.mechanism == "PLAIN" and not client.has_capability("AUTH=PLAIN"):
                client.login(login.user, login.password)
            else:
                client.sasl_login(login.mechanism, lambda challenge: b"" if challenge else response)
        except (OSError, IMAPClientAbortError):
            raise Unreachable(f"{host} stopped answering: try again.") from None
        except (IMAPClientError, UnicodeError) as error:
            client.shutdown()
            said = (
                "the password needs AUTH=PLAIN" if isinstance(error, UnicodeError) else str(error)
            )
            said = login.explanation(said)
            if _BUSY.search(said):
                raise Unreachable(f"{host} takes no more connections now ({said}).") from None
            raise Forbidden(
                f"{host} refused the login of {login.user} ({said}): connect again. Gmail wants an "
                "app password, Microsoft 365 wants --client-id, and some servers want --login."
            ) from None
        return client

    def _idle(self, changed: Callable[[], object]) -> None:
        """Where this fails, the inbox's polling still finds new mail and reports the cause."""
        while not self._closed.is_set():
            try:
                with self._connect() as client:
                    if not client.has_capability("IDLE"):
                        return
                    client.select_folder(INBOX, readonly=True)
                    while not self._closed.is_set():
                        self._idle_once(client, changed)
            except Forbidden:
                return  # trying a wrong password again and again would lock the account
            except Exception:
                self._closed.wait(_RECONNECT_SECONDS)

    def _idle_once(self, client: IMAPClient, changed: Callable[[], object]) -> None:
        client.idle()
        changed()  # for whatever came since the last round
        for _ in range(_IDLE_RENEWAL):
            if self._closed.is_set():
                break
            if any(response[0] != b"OK" for response in client.idle_check(timeout=1)):
                changed()
        client.idle_done()


def searched(client: IMAPClient, count: int, criteria: list[Any]) -> list[int]:
    """The UIDs of the mails that match, among the `count` in the open folder."""
    if count <= _MAILS_A_SEARCH:
        return sorted(client.search(criteria))
    # From the end, since mails move down when another is deleted, and none may slip between.
    found = set[int]()
    for last in range(count, 0, -_MAILS_A_SEARCH):
        numbers = f"{max(1, last - _MAILS_A_SEARCH + 1)}:{last}"
        found.update(client.search([numbers, *criteria]))
    return sorted(found)


def delete(client: IMAPClient, uids: Sequence[int]) -> None:
    """Delete some mails in the open folder."""
    client.delete_messages(uids)
    if client.has_capability("UIDPLUS"):  # a plain EXPUNGE would take the user's own ones too
        client.uid_expunge(uids)


def move(client: IMAPClient, uids: Sequence[int], folder: str) -> None:
    """Move some mails from the open folder to another."""
    if client.has_capability("MOVE"):
        client.move(uids, folder)
    else:
        client.copy(uids, folder)
        delete(client, uids)


def fetched(
    client: IMAPClient, uids: Sequence[int], *parts: str, drafts: bool = False
) -> Iterator[tuple[int, Any, bytes]]:
    """The arrival time and the joined parts of each of some mails in the open folder.

    Gmail's drafts are passed over unless `drafts` are wanted. They lie in All Mail, where only a
    label gives them away.
    """
    wanted = ["INTERNALDATE", *parts, *["X-GM-LABELS"] * (is_gmail(client) and not drafts)]
    for start in range(0, len(uids), _UIDS_A_REQUEST):
        for uid, fields in client.fetch(uids[start : start + _UIDS_A_REQUEST], wanted).items():
            data = [fields[name] or b"" for name in sorted(fields) if name[:5] == b"BODY["]
            # Without data it is only news of another client's change.
            if data and DRAFT not in fields.get(b"X-GM-LABELS", ()):
                yield uid, fields[b"INTERNALDATE"], b"".join(data)
