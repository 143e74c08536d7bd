"""Deciding whether a reply may leave, and whether one has arrived."""

import re
from collections.abc import Sequence

from eed_assist.chat import digest
from eed_assist.connectors.tickets import Ticket, TicketEntry
from eed_assist.errors import UserError
from eed_assist.store.outbox import Outgoing

# How long a helpdesk may take to show a reply that it has accepted.
_LAG_SECONDS = 120
_WORD = re.compile(r"[^\W_]+")


def words_digest(text: str) -> int:
    """A hash of a text's words, which stays the same when a helpdesk changes its markup."""
    return digest(*(_WORD.findall(text.casefold()) or text.split()))


def arrival(reply: Outgoing, ticket: Ticket) -> TicketEntry | None:
    """The reply's own entry in the conversation."""
    for entry in ticket.entries:
        if entry.id == reply.message_id or reply.id in entry.id:  # a mail is named after its reply
            return entry
    if reply.message_id:
        return None
    for entry in ticket.entries:
        if entry.mine and entry.id not in reply.seen and (entry.kind == "note") == reply.note:
            lines = (entry.whole or entry.text).split("\n")
            # The helpdesk may have added a signature.
            starts = ("\n".join(lines[: n + 1]) for n in range(len(lines)))
            if reply.wording in map(words_digest, starts):
                return entry
    return None


def reason_to_stop(reply: Outgoing, ticket: Ticket, others: Sequence[Outgoing], now: float) -> str:
    """Why the agent must look again first. `others` are this home's replies to the ticket."""
    known = set(reply.seen)
    for other in others:
        if other.state in ("sending", "unknown"):
            return "An earlier reply may or may not have arrived: check that one first."
        if other.state != "sent":
            continue
        entry = arrival(other, ticket)
        if entry and entry.id in reply.seen:
            continue
        if other.window == reply.window and other.wording != reply.wording:
            known.update([entry.id] if entry else [])  # the first of two replies in a row
        elif entry or now - other.time < _LAG_SECONDS:
            same = other.wording == reply.wording
            return "This has been sent already." if same else "Another window has answered."
    for entry in reversed(ticket.entries):
        if entry.id not in known and entry.kind != "bot":
            who = "The customer" if entry.kind == "customer" else "A colleague"
            return f"{entry.author or who} has written meanwhile."
    if not reply.note and reply.recipients != ticket.recipients:
        return "The recipients have changed meanwhile."
    return ""


def cause(error: Exception) -> str:
    """What the agent is told of an error. Other errors' messages may quote a customer."""
    return str(error) if isinstance(error, OSError | UserError) else f"{type(error).__name__}."
