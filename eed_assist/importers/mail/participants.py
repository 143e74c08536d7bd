"""Who wrote each mail of a thread, and which mails the customer never saw."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import Any

from eed_assist.importers.mail.quotes import own_passages
from eed_assist.importers.mail.thread import Thread
from eed_assist.importers.reading import NOTE, Message
from eed_assist.importers.roles import Agents
from eed_assist.importers.vocabulary import any_of, word_lists
from eed_assist.text import email_addresses

_ADDRESS_FIELD = re.compile(r"\s*(?:[^:：@]{1,30}[:：]\s*)?[^\s@]+@\S+\s*")
_WORDS = word_lists("mail")
_NO_REPLY = "|".join(words.replace(" ", "[._-]?") for words in _WORDS["no_reply"])
_UNATTENDED = re.compile(
    rf"noreply|(?<![a-z])(?:{_NO_REPLY})|^{any_of(_WORDS['web_servers'])}@", re.IGNORECASE
)


def is_unattended(address: str | None) -> bool:
    """Whether a program sends from this address, so that nobody would read a reply."""
    return bool(_UNATTENDED.search(address or ""))


def outside_writer(mail: Message, agents: Agents) -> str | None:
    """The address of the person outside the team for whom a mail speaks; None for the team's own.

    That is its Reply-To, unless this names the team or a list that the mail went to.
    """
    named = mail.reply_to[1] if mail.reply_to else None
    if agents.include(None, named) or named in (mail.to or ()):
        named = None
    if mail.role == "agent" or agents.include(mail.author, mail.handle):
        return named if stays_in_team(mail, agents) else None
    return named or mail.handle


def stays_in_team(mail: Message, agents: Agents) -> bool:
    return all(to == mail.handle or agents.include(None, to) for to in mail.to or ())


def credit_relayed(mails: Sequence[Message], agents: Agents) -> None:
    """Give a mail that a contact form or a list passed on to the person who wrote it.

    These send under their own address, and name the writer in Reply-To.
    """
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
            relayed = stays_in_team(mail, agents)
        else:
            answered_there = address in addressed and mail.handle not in addressed
            relayed = answered_there or is_unattended(mail.handle)
        if relayed:
            mail.author, mail.handle = name or None, address


def _form_text(mails: Sequence[Message], agents: Agents) -> str:
    """The part of a thread's first mail that would name its writer, if a form has sent it."""
    first = mails[0]
    if first.handle in (first.to or ()) or is_unattended(first.handle):
        return first.text
    if not agents.include(first.author, first.handle) or any(
        mail.handle == first.handle for mail in mails[1:]
    ):
        return ""
    # The sender is the team's own site. Only lines such as "E-mail: ADDRESS" count, since a
    # colleague would name the customer in a sentence or in a forwarded mail.
    return address_fields(first.text)


def address_fields(text: str) -> str:
    """The lines of a mail's own words that give an address as a form does: "E-mail: ADDRESS"."""
    lines = (line for passage in own_passages(text, Thread(), "") for line in passage)
    return "\n".join(filter(_ADDRESS_FIELD.fullmatch, lines))


def mark_internal(mails: Sequence[Message], agents: Agents) -> None:
    """Turn the mails that the customer never saw into internal notes.

    Their writer must be staff, or a third party whom staff brought in. Anyone else is the customer
    at another address, or someone whom the customer copied in.
    """
    customer: set[str | None] = set()  # the addresses of whoever wrote in
    names: set[str | None] = set()
    copied: set[str] = set()  # These are the people whom the customer copied in.
    brought_in: set[str] = set()  # These are the people whom staff wrote to.
    passed_on: set[str | None] = set()  # the ids of notes that went outside the team
    for mail in mails if any(mail.to for mail in mails) else ():
        to, has_address = mail.to or (), "@" in (mail.handle or "")
        if mail.role == "agent":
            if not customer:
                internal = all(agents.include(None, address) for address in to)
            else:
                internal = customer.isdisjoint(to)
                brought_in.update(to)
        elif mail.role == "customer":
            answers_note = mail.refers_to is not None and mail.refers_to[1] in passed_on
            known = mail.handle in customer or mail.handle in copied or mail.author in names
            third_party = not known and (mail.handle in brought_in or answers_note)
            internal = third_party and customer.isdisjoint(to)
            if third_party:
                brought_in.update(to)
            elif has_address or not customer or mail.author in names:
                own = [mail.handle, *(mail.reply_to or ())[1:]]
                customer.update(own if has_address else _likeliest(mails, mail.author))
                names.update(filter(None, [mail.author]))
                copied.update(set(to) - brought_in)  # a reply to all repeats staff's copies
        else:
            continue
        if internal and to:
            mail.role = NOTE
            if not stays_in_team(mail, agents):
                passed_on.add(mail.id)


def _likeliest(mails: Sequence[Message], name: str | None) -> list[str]:
    """Guess the customer's address where the export lacks it.

    Of the addresses that agents wrote to, it is one that holds the customer's name, or else the
    most used.
    """
    used = Counter(to for mail in reversed(mails) if mail.role == "agent" for to in mail.to or ())
    parts = re.findall(r"\w{3,}", (name or "").casefold())
    named = [to for to in used if any(part in to.partition("@")[0] for part in parts)]
    return named or [to for to, _ in used.most_common(1)]


def addresses(field: Any) -> tuple[str, ...]:
    """The addresses in a header, or in a helpdesk's list of recipients."""
    text = " ".join(map(str, field)) if isinstance(field, list) else str(field or "")
    return email_addresses(text)
