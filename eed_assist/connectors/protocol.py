"""What a connector does, and the ways in which it can fail."""

from collections.abc import Callable
from typing import Protocol, runtime_checkable

from eed_assist.connectors.tickets import Ticket
from eed_assist.errors import UserError
from eed_assist.store.outbox import Outgoing


class HelpdeskError(UserError):
    """The request had no effect. The message never holds a secret."""


class Unreachable(HelpdeskError):
    """The same, for a cause that may pass by itself."""


class Overtaken(HelpdeskError):
    """The helpdesk refused a reply, because the conversation has changed since it was read."""


class Unanswered(HelpdeskError):
    """The request left, and it is not known whether it took effect."""


@runtime_checkable
class LiveConnector(Protocol):
    """The agent's side of a helpdesk. It is called from several threads."""

    name: str  # of the connection
    poll_seconds: float

    def open_tickets(self) -> dict[str, str]:
        """The ids of the agent's open conversations, each with a stamp that moves on a change."""

    def ticket(self, ticket_id: str) -> Ticket | None:
        """The conversation as it stands now; None if it is gone."""

    def send(self, ticket: Ticket, reply: Outgoing) -> str:
        """Try once, and return the new entry's id, or "" if the helpdesk names none."""

    def watch(self, changed: Callable[[], object]) -> None:
        """Where the helpdesk can push, call `changed` at each change from now on."""

    def close(self) -> None: ...
