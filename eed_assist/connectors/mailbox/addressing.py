"""To whom a reply goes, from which of the team's addresses, and whether either is in doubt."""

from collections.abc import Collection, Iterable
from typing import NamedTuple

from eed_assist.connectors.mailbox.smtp import ascii_address
from eed_assist.importers.mail.participants import (
    address_fields,
    addresses,
    is_unattended,
    outside_writer,
)
from eed_assist.importers.reading import BOT, Message
from eed_assist.importers.roles import Agents
from eed_assist.store.connections import Connection

_DELIVERED_TO = ("x-original-to", "delivered-to", "envelope-to")  # a server notes an alias in these


class ReplyRoute(NamedTuple):
    to: str  # "" if the mail gives no address that takes a reply
    sender: str
    doubt: str = ""  # what the agent must confirm first


def reply_route(
    mail: Message, headers: dict[str, str], connection: Connection, senders: Collection[str | None]
) -> ReplyRoute:
    """Choose a reply's recipient and sender. `senders` are the From addresses found in Sent."""
    agents, main, recipients = Agents(connection.staff), connection.user, mail.to or ()
    lists, to = addresses(headers.get("list-post")), outside_writer(mail, agents) or ""
    if to in lists or agents.include(None, to) or is_unattended(to) or not ascii_address(to):
        return ReplyRoute("", main)
    delivered = addresses([headers.get(name, "") for name in _DELIVERED_TO])
    aliases = [
        each
        for each in recipients
        if agents.include(None, each) or each in senders or (each in delivered and not lists)
        if ascii_address(each) and each != to
    ]
    sender = aliases[0] if aliases and main.lower() not in recipients else main
    doubt = ""
    if lists and not any(agents.include(None, each) for each in lists):
        doubt = f"This mail came through the list {lists[0]}. The reply is addressed to {to}."
    elif mail.reply_to and mail.reply_to[1] != to and not agents.include(None, mail.reply_to[1]):
        doubt = f"This mail asks for replies to {mail.reply_to[1]}. The reply is addressed to {to}."
    elif named := _named_by_form(mail, to, main):
        doubt = f"{to} may be a contact form. The reply goes there, and not to {named}."
    elif recipients and not aliases:
        doubt = (
            f"This mail was written to {recipients[0]}, but the reply comes from {main}. "
            "If that address is yours, connect again and name it with --agent."
        )
    return ReplyRoute(to, sender, doubt)


def _named_by_form(mail: Message, to: str, main: str) -> str:
    """The address that a mail gives for its writer, if a form without Reply-To may have sent it.

    A mail from the team's own domain is suspect wherever its text has an address.
    """
    if _domain(to) == _domain(main):
        given = addresses(mail.text)
    else:
        given = () if mail.refers_to or mail.reply_to else addresses(address_fields(mail.text))
    return next((each for each in given if each != to and _domain(each) != _domain(main)), "")


def doubt_about_others(mails: Iterable[Message], to: str, agents: Agents) -> str:
    """What the agent must confirm where several people outside the team have written."""
    writers = dict.fromkeys(outside_writer(mail, agents) for mail in mails if mail.role != BOT)
    others = ", ".join(each for each in writers if each and each != to and not is_unattended(each))
    return f"{others} wrote here too, but the reply is addressed to {to}." * bool(others)


def copied_in(
    listed: Iterable[str], headers: dict[str, str], route: ReplyRoute, team: Agents
) -> tuple[str, ...]:
    """Those of a mail's `listed` recipients who are people outside the team, and get no reply."""
    fields = [headers.get(name, "") for name in ("list-post", *_DELIVERED_TO)]
    left_out = {route.to, route.sender, *addresses(fields)}
    return tuple(
        each
        for each in dict.fromkeys(listed)
        if ascii_address(each) and each not in left_out
        if not (team.include(None, each) or is_unattended(each))
    )


def _domain(address: str) -> str:
    return address.rpartition("@")[2].lower()
