"""Who wrote each mail of a thread, and which mails the customer never saw."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import Any

from eed_assist.importers.mail.quotes import own_passages
from eed_assist.importers.mail.thread import Thread
from eed_assist.importers.reading import NOTE, Message
from eed_assist.importers.roles import Agents
from eed_assist.text import printable

_ADDRESS = re.compile(r"(?<![^\s<,;:\"(])[^\s<>,;:\"()@]+@[^\s<>,;:\"()]+")
_ADDRESS_FIELD = re.compile(r"\s*(?:[^:：@]{1,30}[:：]\s*)?[^\s@]+@\S+\s*")
NO_REPLY = re.compile(r"(?:no|do[._-]?not)[._-]?reply", re.IGNORECASE)


def credit_relayed(mails: Sequence[Message], agents: Agents) -> None:
    """Contact forms and groups send under their own address, and name the writer in Reply-To."""
    addressed = {recipient for mail in mails for recipient in mail.to or ()}
    if addressed and not (first := mails[0]).reply_to:
        # A form that sets no Reply-To has the address in its text, and the answer goes there.
        given = addresses(_form_text(mails, agents))
        named = (to for to in given if to in addressed and to not in (first.to or ()))
        first.reply_to = next((("", to) for to in named), None)
    for mail in mails:
        if not mail.reply_to:
            continue
        name, address = mail.reply_to
        if agents.include(None, address) or address in (mail.to or ()):
            continue
        if agents.include(mail.author, mail.handle):
            relayed = all(to == mail.handle or agents.include(None, to) for to in mail.to or ())
        else:
            answered_there = address in addressed and mail.handle not in addressed
            relayed = answered_there or bool(NO_REPLY.search(mail.handle or ""))
        if relayed:
            mail.author, mail.handle = name or None, address


def _form_text(mails: Sequence[Message], agents: Agents) -> str:
    """The part of a thread's first mail that would name its writer, if a form has sent it."""
    first = mails[0]
    if first.handle in (first.to or ()) or NO_REPLY.search(first.handle or ""):
        return first.text
    if not agents.include(first.author, first.handle) or any(
        mail.handle == first.handle for mail in mails[1:]
    ):
        return ""
    # The team's own site. A colleague would name the customer in a sentence or a forwarded mail.
    lines = (line for passage in own_passages(first.text, Thread(), "") for line in passage)
    return "\n".join(filter(_ADDRESS_FIELD.fullmatch, lines))


def mark_internal(mails: Sequence[Message], agents: Agents) -> None:
    """A mail that the customer neither wrote nor received is an internal note."""
    customer: set[str | None] = set()  # the addresses of whoever wrote in
    name = None
    for mail in mails if any(mail.to for mail in mails) else ():
        if mail.role == "customer" and (not customer or (name and mail.author == name)):
            name = mail.author
            known = "@" in (mail.handle or "")
            customer.update(
                [mail.handle, *(mail.reply_to or ())[1:]] if known else _likeliest(mails, name)
            )
        if not mail.to or mail.role not in ("customer", "agent"):
            continue
        if customer:
            internal = mail.handle not in customer and customer.isdisjoint(mail.to)
        else:
            internal = all(agents.include(None, address) for address in mail.to)
        if internal and (mail.role == "agent" or "@" in (mail.handle or "")):
            mail.role = NOTE


def _likeliest(mails: Sequence[Message], name: str | None) -> list[str]:
    """Where the export lacks the customer's address: one with their name, else the most used."""
    used = Counter(to for mail in reversed(mails) if mail.role == "agent" for to in mail.to or ())
    parts = re.findall(r"\w{3,}", (name or "").casefold())
    named = [to for to in used if any(part in to.partition("@")[0] for part in parts)]
    return named or [to for to, _ in used.most_common(1)]


def addresses(field: Any) -> tuple[str, ...]:
    """The addresses in a header, or in a helpdesk's list of recipients."""
    text = " ".join(map(str, field)) if isinstance(field, list) else str(field or "")
    return tuple(_ADDRESS.findall(printable(text).lower()))
