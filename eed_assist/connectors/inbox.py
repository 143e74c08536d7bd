"""Keeping the agent's open conversations current, in the background."""

import threading
from collections.abc import Callable, Iterable
from itertools import islice
from typing import NamedTuple

from eed_assist.connectors.protocol import (
    Forbidden,
    HelpdeskError,
    LiveConnector,
    MailConnector,
    Unreachable,
)
from eed_assist.connectors.tickets import Ticket, TicketPreview
from eed_assist.importers.reading import MALFORMED

# While a helpdesk cannot be reached, the pause between tries doubles up to this many seconds.
_LONGEST_PAUSE = 30.0
# After a refused login it is this many seconds, as servers lock an account after a few wrong
# passwords.
_REFUSED_PAUSE = 300.0
# So many of a mailbox's longest waiting conversations are fetched unasked, which fills the tab bar.
FETCHED_AHEAD = 12


class TicketLeft(NamedTuple):
    """A ticket was solved, reassigned or deleted, or a mail was answered or filed away."""

    key: tuple[str, str]


class LinkStatus(NamedTuple):
    """Sent after the first listing of a connection's tickets, and whenever `problem` changes."""

    connection: str
    problem: str  # "" while the helpdesk answers


class Unfetched(NamedTuple):
    """All of a connection's waiting conversations that nobody has asked to `read` yet."""

    connection: str
    previews: dict[str, TicketPreview]


InboxEvent = Ticket | TicketLeft | LinkStatus | Unfetched


class _Watched:
    def __init__(self, connector: LiveConnector) -> None:
        self.connector = connector
        self.wake = threading.Event()
        # Held while a ticket is read and announced, so that an older state never follows a newer.
        self.lock = threading.RLock()
        self.stamps: dict[str, str] = {}
        self.tickets: dict[str, Ticket] = {}
        self.unfetched: dict[str, TicketPreview] = {}
        self.problem: str | None = None


class Inbox:
    """Listeners are called from background threads, with each ticket that is new or changed."""

    def __init__(self, connectors: Iterable[LiveConnector]) -> None:
        self.listeners: list[Callable[[InboxEvent], object]] = []
        self.connectors = {connector.name: connector for connector in connectors}
        self._watched = {name: _Watched(each) for name, each in self.connectors.items()}
        self._closed = False

    def start(self) -> None:
        for name, watched in self._watched.items():
            threading.Thread(target=self._watch, args=[name], name="inbox", daemon=True).start()
            watched.connector.watch(watched.wake.set)

    def close(self) -> None:
        self._closed = True
        self.listeners.clear()
        for watched in self._watched.values():
            watched.wake.set()
            watched.connector.close()

    def read(self, connection: str, ticket_id: str, *, again: bool = False) -> Ticket | None:
        """Fetch a conversation now, and announce it if it has changed or is wanted `again`."""
        watched = self._watched[connection]
        with watched.lock:
            ticket = watched.connector.ticket(ticket_id)
            if ticket and (again or ticket != watched.tickets.get(ticket_id)):
                watched.tickets[ticket_id] = ticket
                self._emit(ticket)
            return ticket

    def wake(self, connection: str) -> None:
        """Start the next round now."""
        self._watched[connection].wake.set()

    def poll(self, connection: str) -> Exception | None:
        """One round: list the open conversations, and fetch those that changed."""
        watched, error = self._watched[connection], None
        try:
            self._follow(connection, watched.connector.open_tickets())
        except Exception as caught:
            error = caught
        problem = str(error or "")
        if error and not isinstance(error, HelpdeskError):  # its message may quote a customer
            problem = f"{connection} gave an answer that cannot be read ({type(error).__name__})."
        if problem != watched.problem:
            watched.problem = problem
            self._emit(LinkStatus(connection, problem))
        return error

    def _follow(self, connection: str, listed: dict[str, str]) -> None:
        watched, unreadable = self._watched[connection], []
        later: dict[str, TicketPreview] = {}
        if isinstance(watched.connector, MailConnector):
            later = dict(islice(watched.connector.previews.items(), FETCHED_AHEAD, None))
        for ticket_id, stamp in listed.items():
            is_wanted = ticket_id not in later or ticket_id in watched.tickets
            if is_wanted and watched.stamps.get(ticket_id) != stamp:
                try:
                    self.read(connection, ticket_id)
                    watched.stamps[ticket_id] = stamp
                except (Forbidden, *MALFORMED):  # one odd conversation must not hide the others
                    unreadable.append(ticket_id)
        with watched.lock:
            for ticket_id in watched.tickets.keys() - listed.keys():
                del watched.tickets[ticket_id]
                self._emit(TicketLeft((connection, ticket_id)))
            later = {each: later[each] for each in later if each not in watched.tickets}
            if later != watched.unfetched:
                watched.unfetched = later
                self._emit(Unfetched(connection, later))
        watched.stamps = {each: stamp for each, stamp in watched.stamps.items() if each in listed}
        if unreadable:
            raise HelpdeskError(f"Conversation {unreadable[0]} cannot be read: open it there.")

    def _watch(self, connection: str) -> None:
        watched, pause = self._watched[connection], 0.0
        while not self._closed:
            watched.wake.clear()
            error = self.poll(connection)
            if isinstance(error, Forbidden):
                pause = _REFUSED_PAUSE
            elif isinstance(error, Unreachable):
                pause = min(2 * pause or 1, _LONGEST_PAUSE)
            else:
                pause = 0
            watched.wake.wait(pause or watched.connector.poll_seconds)

    def _emit(self, event: InboxEvent) -> None:
        for listener in list(self.listeners):
            listener(event)
