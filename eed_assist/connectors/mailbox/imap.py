"""The IMAP side. Folders are opened read-only and mail is only peeked at, so it stays unread."""

import ssl
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from typing import Any, TypeVar
from urllib.parse import urlsplit

from imapclient import IMAPClient
from imapclient.exceptions import IMAPClientAbortError, IMAPClientError
from imapclient.imapclient import ALL, ARCHIVE, SENT

from eed_assist.connectors.addresses import untrusted, verifying_tls
from eed_assist.connectors.http import TIMEOUT_SECONDS
from eed_assist.connectors.mailbox.login import MailLogin
from eed_assist.connectors.protocol import Forbidden, HelpdeskError, Unreachable

T = TypeVar("T")

INBOX = "INBOX"
_NOT_HISTORY = {rb"\trash", rb"\junk", rb"\drafts", rb"\flagged", rb"\important"}
_NO_MAIL = {rb"\noselect", rb"\nonexistent"}
# For servers that do not mark their special folders. The last four are Exchange's.
_NOT_HISTORY_NAMES = {
    *("trash", "junk", "spam", "drafts", "deleted items", "deleted messages", "junk email"),
    *("outbox", "calendar", "contacts", "tasks"),
}
_UIDS_A_REQUEST = 500
_IDLE_RENEWAL = 240  # seconds; routers drop a silent connection sooner than servers do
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
            except IMAPClientError:
                raise HelpdeskError(f"{host} refused a request: try again.") from None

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
        response, tls = login.response(), verifying_tls()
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
        except OSError:
            raise Unreachable(f"{host} stopped answering: try again.") from None
        except (IMAPClientError, UnicodeError):
            client.shutdown()
            raise Forbidden(
                f"{host} refused the login of {login.user}: connect again. Gmail wants an app "
                "password, and Microsoft 365 wants --client-id."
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


def history_folders(client: IMAPClient) -> list[str]:
    """Every folder but the bin, junk and drafts. Gmail's "All Mail" stands for its labels."""
    marks, paths = dict[str, set[bytes]](), dict[str, str]()
    for flags, separator, name in client.list_folders():
        marks[name], paths[name] = set(map(bytes.lower, flags)), name + (separator or b"/").decode()
    left_out = tuple(
        path
        for name, path in paths.items()
        if marks[name] & _NOT_HISTORY or name.lower().removeprefix("inbox.") in _NOT_HISTORY_NAMES
    )
    kept = [n for n in paths if not (marks[n] & _NO_MAIL or paths[n].startswith(left_out))]
    everything = [name for name in kept if rb"\all" in marks[name]]
    if everything and client.has_capability("X-GM-EXT-1"):
        return [*everything, *(name for name in kept if rb"\sent" in marks[name])]
    return [name for name in kept if name not in everything]


def sent_folder(client: IMAPClient) -> str | None:
    return client.find_special_folder(SENT)


def archive_folder(client: IMAPClient) -> str | None:
    is_gmail = client.has_capability("X-GM-EXT-1")
    return client.find_special_folder(ALL if is_gmail else ARCHIVE)


def fetched(client: IMAPClient, uids: Sequence[int], part: str) -> Iterator[tuple[int, Any, bytes]]:
    """The arrival time and a part of each of some mails in the open folder."""
    for start in range(0, len(uids), _UIDS_A_REQUEST):
        found = client.fetch(uids[start : start + _UIDS_A_REQUEST], ["INTERNALDATE", part])
        for uid, fields in found.items():
            data = next((value for name, value in fields.items() if name[:5] == b"BODY["), None)
            if data is not None:  # otherwise it is only news of another client's change
                yield uid, fields[b"INTERNALDATE"], data
