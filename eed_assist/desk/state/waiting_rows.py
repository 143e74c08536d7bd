"""One line of the inbox list, and the order of those who wait."""

from typing import NamedTuple

from eed_assist.chat import unix_time
from eed_assist.connectors.tickets import TicketPreview
from eed_assist.desk.state.chats import LiveChat
from eed_assist.desk.state.ticket_chat import TicketChat
from eed_assist.store.ticket_links import chat_id, ticket_key


class WaitingRow(NamedTuple):
    id: str  # of its chat
    sender: str
    subject: str
    urgency: tuple[bool, bool, float]  # the lowest comes first
    chat: LiveChat | None = None  # None until a mailbox's conversation has been fetched

    @classmethod
    def of_chat(cls, chat: LiveChat) -> "WaitingRow":
        address = chat.ticket.address if isinstance(chat, TicketChat) and chat.ticket else ""
        return cls(chat.id, chat.name or address, chat.opening, urgency(chat), chat)

    @classmethod
    def of_preview(cls, key: tuple[str, str], preview: TicketPreview) -> "WaitingRow":
        since = unix_time(preview.waiting_since)
        return cls(chat_id(key), preview.customer, preview.subject, (True, False, since))

    @property
    def key(self) -> tuple[str, str]:
        """Its connection, and its id there."""
        return ticket_key(self.id)

    @property
    def since(self) -> float:
        """A Unix time, or 0 if it is not known."""
        return self.urgency[-1]


def is_troubled(chat: LiveChat) -> bool:
    return isinstance(chat, TicketChat) and chat.troubled


def urgency(chat: LiveChat) -> tuple[bool, bool, float]:
    """Replies that went wrong come first, then whoever has waited longest."""
    since = chat.waiting_since
    return not is_troubled(chat), since is None, unix_time(since)
