"""Linking the two stored forms of a helpdesk's ticket: the imported chat and the desk's copy."""

from collections.abc import Collection, Iterable, Iterator
from datetime import datetime

from sqlite_utils import Database

from eed_assist.chat import Chat, parse_time
from eed_assist.store.identity.fingerprints import LIVE
from eed_assist.store.staging import LISTED, listed, stored_chats

SEPARATOR = "#"  # in a desk chat's id, between connection and ticket; a pasted chat's id has none


def chat_id(key: tuple[str, str]) -> str:
    """The id that a ticket has on the desk. `key` is its connection and its id there."""
    return SEPARATOR.join(key)


def ticket_key(desk_id: str) -> tuple[str, str]:
    """The connection and the ticket's id there. It is the reverse of `chat_id`."""
    connection, _, ticket = desk_id.rpartition(SEPARATOR)
    return connection, ticket


def ticket_ids(db: Database, keys: Collection[int]) -> set[str]:
    """The desk's ids for the tickets that some stored chats are copies of."""
    synced = db.execute(f"SELECT connection, id FROM synced WHERE key IN {LISTED}", [listed(keys)])
    on_desk = db.execute(
        f"SELECT id FROM chats WHERE key IN {LISTED} AND source = ?", [listed(keys), LIVE]
    )
    return {*map(chat_id, synced), *(each for (each,) in on_desk)}


def synced_keys(db: Database, tickets: Collection[str]) -> list[int]:
    """The keys of the chats that `sync` stored for some of the desk's tickets."""
    query = f"SELECT key FROM synced WHERE connection || ? || id IN {LISTED} AND key IS NOT NULL"
    return [key for (key,) in db.execute(query, [SEPARATOR, listed(tickets)])]


def desk_copies(db: Database, keys: Collection[int], unsaved: Iterable[Chat]) -> Iterator[Chat]:
    """The desk's copies of some stored chats, whether in the database or among the `unsaved`.

    An equal id is not enough, since every helpdesk has a ticket 42. Either `sync` has linked the
    two, or they hold a customer's message with the same id and time.
    """
    tickets, chosen = ticket_ids(db, keys), stored_chats(db, f"key IN {LISTED}", [listed(keys)])
    messages = {message for stored in chosen for message in _customer_messages(stored.chat)}
    saved = stored_chats(db, "source = ? AND instr(id, ?)", [LIVE, SEPARATOR])
    for chat in [*(stored.chat for stored in saved), *unsaved]:
        if chat.id in tickets or not messages.isdisjoint(_customer_messages(chat)):
            yield chat


def _customer_messages(chat: Chat) -> Iterator[tuple[str, datetime]]:
    for turn in chat.turns:
        if turn.role == "customer" and turn.id and (time := parse_time(turn.time)):
            yield turn.id, time
