"""Making, checking and removing connections."""

import re
from collections.abc import Iterator
from contextlib import closing, contextmanager
from urllib.parse import urlsplit

from msgspec.structs import replace

from eed_assist.connectors.addresses import server_address, web_origin
from eed_assist.connectors.credentials import Credential, Vault
from eed_assist.connectors.entries import short_line
from eed_assist.connectors.mailbox.connector import Mailbox
from eed_assist.connectors.mailbox.folders import ROLES
from eed_assist.connectors.mailbox.smtp import ascii_address
from eed_assist.connectors.oauth import REDIRECT_PORT, ShowPage
from eed_assist.connectors.protocol import HelpdeskError, LiveConnector
from eed_assist.connectors.registry import kind_of, open_connector
from eed_assist.errors import UserError
from eed_assist.importers.reading import MALFORMED
from eed_assist.settings import Home
from eed_assist.store.connections import (
    Connection,
    connections,
    remove_connection,
    save_connection,
)
from eed_assist.store.outbox import discard

_MICROSOFT = "https://login.microsoftonline.com/organizations/oauth2/v2.0"
# The options that each kind takes, by their fields.
_TAKES = {
    "mailbox": {
        "user",
        "login",
        "smtp_login",
        "folders",
        "smtp",
        "agents",
        "client_id",
        "authority",
        "display_name",
        "signature",
    },
    "chatwoot": {"user", "account"},
    "zendesk": {"user", "client_id"},
    "intercom": {"user"},
    "freshdesk": {"user"},
    "helpscout": {"user", "client_id", "docs"},
}
# People paste the address from their browser.
_API_HOSTS = (
    (re.compile(r"//app\.((?:eu\.|au\.)?)intercom\.(?:com|io)$"), r"//api.\1intercom.io"),
    (re.compile(r"//secure\.helpscout\.net$"), "//api.helpscout.net"),
)


def prepared(given: Connection) -> Connection:
    """The connection with its addresses checked and tidied. Nothing is contacted."""
    title = kind_of(given.kind).title
    for field in sorted(set().union(*_TAKES.values()) - _TAKES[given.kind]):
        if getattr(given, field):
            option = field.replace("_", "-").replace("agents", "agent").replace("folders", "folder")
            raise UserError(f"--{option} means nothing to {title}: leave it out.")
    if given.kind == "mailbox":
        return _prepared_mailbox(given)
    url = web_origin(given.url)
    for page, api in _API_HOSTS:
        url = page.sub(api, url)
    if given.kind == "zendesk" and not (given.client_id or given.user):
        raise UserError(
            "Give --client-id. An admin makes a public OAuth client in Admin Center, under Apps "
            f"and integrations, with the redirect address http://localhost:{REDIRECT_PORT}/. "
            "For an API token, give --user ADDRESS instead."
        )
    if given.kind == "helpscout" and not given.client_id:
        raise UserError(f"Give the app's id as --client-id. {kind_of(given.kind).where}")
    in_path = given.kind == "chatwoot" and re.search(r"/accounts/(\d+)", given.url)
    account = given.account or (in_path[1] if in_path else "")
    return replace(given, url=url, account=account, docs=given.docs and web_origin(given.docs))


def _prepared_mailbox(given: Connection) -> Connection:
    url = server_address(given.url, ("imaps", "imap+starttls", "imap"))
    smtp = given.smtp and server_address(given.smtp, ("smtps", "smtp+starttls", "smtp")).geturl()
    is_printable = (given.user + given.login + given.smtp_login).isprintable()
    if not (given.user and is_printable) or (smtp and not ascii_address(given.user)):
        raise UserError(
            "Give the mailbox's own address, as in --user support@example.com. "
            "If it signs in under another name, give that as --login."
        )
    if not (set(given.folders) <= set(ROLES) and all(given.folders.values())):
        raise UserError(f"Give --folder as ROLE=NAME, where ROLE is one of {', '.join(ROLES)}.")
    authority = ""
    if given.client_id:
        authority = server_address(given.authority or _MICROSOFT, ("https", "http")).geturl()
    return replace(given, url=f"{url.scheme}://{url.netloc}", smtp=smtp, authority=authority)


def signs_in_by_browser(connection: Connection) -> bool:
    return bool(connection.client_id) and connection.kind != "helpscout"


def link(
    home: Home, given: Connection, credential: Credential, show: ShowPage
) -> tuple[Connection, Vault, dict[str, list[str]]]:
    """Check the credential, and only then keep it and the connection.

    It also gives the folders of a mailbox, by their roles.
    """
    tokens = credential.docs_key + credential.secret * (given.kind != "mailbox")
    if not (tokens.isascii() and tokens.isprintable()) or " " in tokens:
        raise UserError("The secret holds a space or a character that no token has: copy it again.")
    trial = Vault(home, "", credential)
    with closing(open_connector(home, given, trial)) as connector, understood(given):
        if signs_in_by_browser(given):
            connector.sign_in(show)  # type: ignore[attr-defined]
        found = connector.identify()
        folders = connector.folder_roles() if isinstance(connector, Mailbox) else {}
    for role, folder in given.folders.items():
        if folder not in folders[role]:
            raise UserError(f"The mailbox has no folder {folder!r}: give its whole name.")
    place = found.user.lower() if found.kind == "mailbox" else urlsplit(found.url).netloc
    name = f"{found.kind}:{place}" + (f"/{short_line(found.account)}" if found.account else "")
    found = replace(found, name=name)
    vault = Vault(home, name, trial.get())
    vault.keep()
    save_connection(home, found)
    return found, vault, folders


def check(home: Home, connection: Connection) -> Connection:
    with closing(open_connector(home, connection)) as connector, understood(connection):
        return connector.identify()


def unlink(home: Home, name: str) -> Connection:
    """Forget a connection, its secret and its unsent replies. Its chats stay."""
    found = [each for each in connections(home) if name in (each.name, each.kind)]
    if len(found) != 1:
        raise UserError(f"{name!r} does not name one connection: `eed-assist connect` lists them.")
    Vault(home, found[0].name).remove()
    discard(home, lambda reply: reply.connection == found[0].name)
    remove_connection(home, found[0].name)
    return found[0]


def limitation(home: Home, connection: Connection) -> str:
    """What the app cannot do with a connection."""
    if not isinstance(open_connector(home, connection), LiveConnector):
        return "The app has no inbox for this helpdesk: paste each message, and copy the reply."
    if connection.kind == "mailbox" and not connection.smtp:
        return "Without --smtp it cannot send, so the app will copy replies."
    if connection.kind == "intercom" and not connection.agent_id:
        return "For the app's inbox, connect again with --user and your own address."
    return ""


def identity(connection: Connection) -> str:
    name, user = short_line(connection.agent_name), short_line(connection.user)
    who = f"{name} <{user}>" if name and user else name or user
    return f"{who} ({short_line(connection.role)})" if connection.role else who


@contextmanager
def understood(connection: Connection) -> Iterator[None]:
    """Turns an answer of an unexpected shape into a sentence that quotes none of it."""
    try:
        yield
    except MALFORMED as error:
        raise HelpdeskError(
            f"{connection.url} does not answer as {kind_of(connection.kind).title} does "
            f"({type(error).__name__}): check the kind and the address."
        ) from None
