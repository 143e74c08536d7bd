"""Who wrote each mail of a thread, and which mails the customer never saw."""

import re
from collections.abc import Sequence

from eed_assist.importers.reading import NOTE, Message
from eed_assist.importers.roles import Agents

NO_REPLY = re.compile(r"(?:no|do[._-]?not)[._-]?reply", re.IGNORECASE)


def credit_relayed(mails: Sequence[Message], agents: Agents) -> None:
    """Contact forms and groups send under their own address, and name the writer in Reply-To."""
    addressed = None
    for mail in mails:
        if not mail.reply_to:
            continue
        name, address = mail.reply_to
        if addressed is None:
            addressed = {recipient for other in mails for recipient in other.to or ()}
        if agents.include(None, address) or address in (mail.to or ()):
            continue
        if agents.include(mail.author, mail.handle):
            relayed = all(to == mail.handle or agents.include(None, to) for to in mail.to or ())
        else:
            answered_there = address in addressed and mail.handle not in addressed
            relayed = answered_there or bool(NO_REPLY.search(mail.handle or ""))
        if relayed:
            mail.author, mail.handle = name or None, address


def mark_internal(mails: Sequence[Message], agents: Agents) -> None:
    """A mail that the customer neither wrote nor received is an internal note."""
    customer: set[str | None] = set()  # the addresses of whoever wrote in
    name = None
    for mail in mails:
        if not mail.to or mail.role not in ("customer", "agent"):
            continue
        if mail.role == "customer" and (not customer or (name and mail.author == name)):
            name = mail.author
            customer.update([mail.handle, *(mail.reply_to or ())[1:]])
        if customer:
            internal = mail.handle not in customer and customer.isdisjoint(mail.to)
        else:
            internal = all(agents.include(None, address) for address in mail.to)
        if internal:
            mail.role = NOTE
