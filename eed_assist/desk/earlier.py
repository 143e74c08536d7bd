"""A customer's earlier conversations, from the mailbox and from the stored history."""

from contextlib import closing

from eed_assist.chat import Chat, unix_time
from eed_assist.connectors.protocol import LiveConnector, MailConnector
from eed_assist.connectors.tickets import Ticket
from eed_assist.settings import Home
from eed_assist.store.database import connect
from eed_assist.store.history import with_customer

MOST = 10  # So many conversations are shown, since an agent reads no more before answering.


def earlier_conversations(home: Home, connector: LiveConnector, ticket: Ticket) -> list[Chat]:
    """Newest first, and each once. It may be slow, so call it on a background thread."""
    recent = connector.earlier(ticket.id, MOST) if isinstance(connector, MailConnector) else []
    chats = [Chat(each.id, each.turns, subject=each.subject) for each in recent]
    with closing(connect(home)) as db:
        chats += with_customer(db, ticket.address, 2 * MOST)
    found, seen = [], _messages(Chat(ticket.id, ticket.turns))
    for chat in chats:
        if (messages := _messages(chat)) and seen.isdisjoint(messages):
            found.append(chat)
            seen |= messages
    return sorted(found, key=lambda chat: unix_time(chat.time), reverse=True)[:MOST]


def _messages(chat: Chat) -> set[tuple[str, float]]:
    """What a conversation's copies share. Some programs give every mail the same id."""
    said = (turn for turn in chat.turns if turn.role == "customer")
    return {(turn.id or turn.text, unix_time(turn.time)) for turn in said}
