"""The kinds of helpdesk, and opening a home's connections to them."""

from pkgutil import resolve_name
from typing import TYPE_CHECKING, NamedTuple

from eed_assist.connectors.protocol import Connector, LiveConnector
from eed_assist.errors import UserError
from eed_assist.settings import Home
from eed_assist.store.connections import Connection, connections

if TYPE_CHECKING:
    from eed_assist.connectors.credentials import Vault


class HelpdeskKind(NamedTuple):
    title: str
    connector: str  # imported when needed, so that an app without connections loads no client
    secret: str
    where: str  # a sentence on where the user finds the secret


KINDS = {
    "mailbox": HelpdeskKind(
        "the mailbox",
        "mailbox.connector:Mailbox",
        "Password",
        "Give the mailbox's password. Gmail takes only an app password, made at "
        "https://myaccount.google.com/apppasswords. Microsoft 365 takes --client-id instead.",
    ),
    "chatwoot": HelpdeskKind(
        "Chatwoot",
        "vendors.chatwoot:Chatwoot",
        "Access token",
        "In Chatwoot, click your picture, then Profile settings: the access token is at the foot.",
    ),
    "zendesk": HelpdeskKind(
        "Zendesk",
        "vendors.zendesk:Zendesk",
        "API token",
        "An admin finds API tokens in Admin Center, under Apps and integrations. They stop "
        "working on 30 April 2027: use --client-id instead.",
    ),
    "intercom": HelpdeskKind(
        "Intercom",
        "vendors.intercom:Intercom",
        "Access token",
        "In Intercom's Developer Hub, make an app for your workspace: its token is under "
        "Authentication.",
    ),
    "freshdesk": HelpdeskKind(
        "Freshdesk",
        "vendors.freshdesk:Freshdesk",
        "API key",
        "In Freshdesk, click your picture, then Profile settings, then View API key.",
    ),
    "helpscout": HelpdeskKind(
        "Help Scout",
        "vendors.helpscout:HelpScout",
        "App secret",
        "In Help Scout, open Your Profile, then My Apps, and make an app, with its id and secret.",
    ),
}


def kind_of(name: str) -> HelpdeskKind:
    if name not in KINDS:
        raise UserError(f"There is no connector for {name!r}: choose one of {', '.join(KINDS)}.")
    return KINDS[name]


def open_connector(home: Home, connection: Connection, vault: "Vault | None" = None) -> Connector:
    """Nothing is contacted, and no secret read, until it is used."""
    from eed_assist.connectors.credentials import Vault

    make = resolve_name(f"{__package__}.{kind_of(connection.kind).connector}")
    return make(connection, vault or Vault(home, connection.name))


def live_connectors(home: Home) -> list[LiveConnector]:
    """Those of a home's connections that have an inbox."""
    opened = (open_connector(home, connection) for connection in connections(home))
    return [each for each in opened if isinstance(each, LiveConnector)]
