"""What a connector does, and the ways in which it can fail."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple, Protocol, runtime_checkable

from eed_assist.chat import Turn
from eed_assist.connectors.tickets import Attachment, SetAside, Ticket, TicketPreview
from eed_assist.errors import UserError
from eed_assist.importers.reading import Conversation, ParseContext
from eed_assist.store.connections import Connection
from eed_assist.store.outbox import Outgoing

Pause = Callable[[float, str], object]  # waits some seconds, for a reason that can be shown


class HelpdeskError(UserError):
    """The request had no effect. The message never holds a secret."""


class Unreachable(HelpdeskError):
    """The request had no effect, for a cause that may pass by itself."""


class Forbidden(HelpdeskError):
    """The credential is wrong, or does not allow this."""


class NotFound(HelpdeskError):
    """The helpdesk has no such thing."""


class Overtaken(HelpdeskError):
    """The helpdesk refused a reply, because the conversation has changed since it was read."""


class Unanswered(HelpdeskError):
    """The request left, and it is not known whether it took effect."""


class Listed(NamedTuple):
    """A conversation that may have changed."""

    id: str
    stamp: str  # moves on a change
    record: Any = None  # what the listing told of it, to save a request
    deleted: bool = False  # the helpdesk says so
    former_ids: tuple[str, ...] = ()  # under which an earlier sync may have listed it


class Connector(Protocol):
    """The lead's side of a helpdesk. Nothing here changes anything on the server."""

    connection: Connection
    source: str  # its file reader's name, so that a chat from an export is known again
    cursor: str  # how far `changes` has come: set it before, and keep it once all is stored
    pause: Pause | None  # if set, a busy or absent helpdesk is waited for
    # False for a mailbox: `changes` lists all that is there, and mail that went is merely absent.
    announces_deletions: bool
    remarks: list[str]  # about the last `changes`, for the summary

    def identify(self) -> Connection:
        """Check the credential, and return the connection with who the user is."""

    def changes(self) -> Iterator[Listed]:
        """At least every conversation that changed since `cursor`."""

    def conversation(self, listed: Listed, context: ParseContext) -> Conversation | None:
        """All of it, read as its export would be.

        It is None if the helpdesk says that it was deleted, and raises `NotFound` if it is absent.
        """

    def is_absent(self, message: Turn) -> bool:
        """Whether a stored message that its conversation lacks is in no other conversation."""

    def canned_replies(self) -> Iterator[tuple[str, str]]:
        """Each title and text, with the helpdesk's placeholders."""

    def articles(self) -> Iterator[dict[str, Any]]:
        """The articles, as the records of an articles file. One with `draft` set is withdrawn."""

    def close(self) -> None: ...


@runtime_checkable
class LiveConnector(Protocol):
    """The agent's side of a helpdesk. It is called from several threads."""

    name: str  # of the connection
    poll_seconds: float
    where_to_look: str  # advice for when it is not known whether a reply arrived
    set_aside: Sequence[SetAside]  # what the last `open_tickets` left out

    def open_tickets(self) -> dict[str, str]:
        """The ids of the agent's open conversations, each with a stamp that moves on a change."""

    def ticket(self, ticket_id: str) -> Ticket | None:
        """The conversation as it stands now; None if it is gone."""

    def send(self, ticket: Ticket, reply: Outgoing) -> str:
        """Try once, and return the new entry's id, or "" if the helpdesk names none."""

    def file_reply(self, reply: Outgoing) -> None:
        """Do what its `folder` asks of a mailbox. It is called again until it does not raise."""

    def watch(self, changed: Callable[[], object]) -> None:
        """Where the helpdesk can push, call `changed` at each change from now on."""

    def close(self) -> None: ...


@runtime_checkable
class MailConnector(LiveConnector, Protocol):
    """What a mailbox adds, since it has no web page on which the agent could do the rest."""

    # Of the last `open_tickets`, longest waiting first, so that not all of them need be fetched.
    previews: Mapping[str, TicketPreview]

    def attachments(self, ticket_id: str) -> list[Attachment]:
        """Download a conversation's files, those of its newest mail first."""

    def earlier(self, ticket_id: str, most: int) -> list[Ticket]:
        """The same customer's other conversations among the recent mail, newest first."""
