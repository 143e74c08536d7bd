"""Commands that link a helpdesk and pull from it."""

import os
import sys
from typing import Annotated

import typer

from eed_assist.cli.output import console, progress, remark
from eed_assist.errors import UserError
from eed_assist.settings import Home
from eed_assist.text import printable

commands = typer.Typer()

_NONE_YET = "No helpdesk is connected: run `eed-assist connect KIND URL`."


@commands.command()
def connect(
    kind: Annotated[
        str | None,
        typer.Argument(help="mailbox, chatwoot, zendesk, intercom, freshdesk or helpscout."),
    ] = None,
    url: Annotated[
        str | None, typer.Argument(help="Its address, as https://HOST or imaps://HOST.")
    ] = None,
    user: Annotated[
        str, typer.Option(metavar="ADDRESS", help="The mailbox's address, or yours as an agent.")
    ] = "",
    smtp: Annotated[
        str, typer.Option(metavar="URL", help="Where a mailbox sends, as smtps://HOST[:PORT].")
    ] = "",
    login: Annotated[
        str, typer.Option(metavar="NAME", help="A mailbox's login, if that is not its address.")
    ] = "",
    smtp_login: Annotated[
        str, typer.Option(metavar="NAME", help="The login for sending, if that is another.")
    ] = "",
    folder: Annotated[
        list[str] | None,
        typer.Option(metavar="ROLE=NAME", help="The sent, drafts, archive, junk or trash folder."),
    ] = None,
    agent: Annotated[
        list[str] | None,
        typer.Option(metavar="ADDRESS", help="An alias, a member of staff, or a whole @domain."),
    ] = None,
    display_name: Annotated[
        str, typer.Option(metavar="NAME", help="The name from which a mailbox's replies come.")
    ] = "",
    signature: Annotated[
        str, typer.Option(metavar="TEXT", help="What stands below them; \\n starts a new line.")
    ] = "",
    account: Annotated[
        str, typer.Option(metavar="ID", help="The Chatwoot account, if you have several.")
    ] = "",
    client_id: Annotated[
        str, typer.Option(metavar="ID", help="The OAuth client: Zendesk, Microsoft or Help Scout.")
    ] = "",
    authority: Annotated[
        str, typer.Option(metavar="URL", help="Microsoft's OAuth address for a single tenant.")
    ] = "",
    docs: Annotated[
        str, typer.Option(metavar="URL", help="Help Scout's Docs API, for its articles.")
    ] = "",
) -> None:
    """Link a helpdesk or a mailbox. With no arguments, list the links."""
    from eed_assist.connectors import linking
    from eed_assist.connectors.credentials import Credential
    from eed_assist.connectors.registry import kind_of
    from eed_assist.store.connections import Connection

    home = Home.locate()
    if kind is None:
        return _list(home)
    about = kind_of(kind.lower())
    if url is None:
        raise UserError(f"Give the address too: `eed-assist connect {kind} URL`.")
    given = linking.prepared(
        Connection(
            kind.lower(),
            url,
            user=user.strip(),
            login=login.strip(),
            smtp_login=smtp_login.strip(),
            folders={
                role.lower(): name for role, _, name in (f.partition("=") for f in folder or ())
            },
            account=account,
            smtp=smtp,
            agents=tuple(agent or ()),
            display_name=printable(display_name).strip(),
            signature=printable(signature).replace("\\n", "\n").strip(),
            client_id=client_id,
            authority=authority,
            docs=docs,
        )
    )
    secret = docs_key = ""
    if not linking.signs_in_by_browser(given):
        secret = ask_for_secret("EED_ASSIST_SECRET", about.secret, about.where)
    if docs:
        where = "The Docs API key is under Your Profile, then Authentication, then API Keys."
        docs_key = ask_for_secret("EED_ASSIST_DOCS_KEY", "Docs API key", where)
    credential = Credential(secret, docs_key=docs_key)
    found, vault, folders = linking.link(home, given, credential, _show_page)
    console().print(f"Connected to {found.name} as {linking.identity(found)}.")
    for role, names in folders.items():
        console().print(f"  {role}: {printable(', '.join(names)) or 'none found'}")
    if folders:
        remark("If a folder is wrong or missing, connect again with --folder ROLE=NAME.")
    if found.smtp and not found.signature:
        remark("To sign replies as your team, add --display-name NAME and --signature TEXT.")
    if vault.file.exists():
        remark(f"No keyring took the secret, so it is in {vault.file}, which only you can read.")
    if limit := linking.limitation(home, found):
        remark(limit)
    remark("`eed-assist sync` pulls the history. An agent who has a pack needs only `eed-assist`.")


@commands.command()
def disconnect(
    name: Annotated[str, typer.Argument(help="Its name or kind, as `connect` lists them.")],
) -> None:
    """Remove a link and its secret. The chats that it brought stay."""
    from eed_assist.connectors.linking import unlink

    console().print(f"Disconnected from {unlink(Home.locate(), name).name}.")


@commands.command()
def sync(
    full: Annotated[
        bool,
        typer.Option("--full", help="Read everything again, to find all deletions and redactions."),
    ] = False,
    remove_absent: Annotated[
        bool,
        typer.Option("--remove-absent", help="Delete all that the helpdesk no longer has."),
    ] = False,
) -> None:
    """Pull what changed from every linked helpdesk, and bring the index up to date."""
    from eed_assist.cli.encoders import offer_encoder
    from eed_assist.connectors import sync as syncing
    from eed_assist.importers.summary import summary
    from eed_assist.packs.following import catch_up, following
    from eed_assist.packs.sending import share
    from eed_assist.store.connections import connections

    home = Home.locate()
    if installed := catch_up(home, set()):
        console().print("Installed your team lead's new pack.")
    elif installed is False:
        remark("Your team lead's new pack was not installed: run `eed-assist doctor`.")
    share(home)  # before the desk's chats give way to the helpdesk's versions
    if not (links := connections(home)):
        if following(home):
            return
        raise UserError(_NONE_YET)
    with progress() as report:
        results = syncing.sync(home, links, full=full, remove_absent=remove_absent, report=report)
    for result in results:
        text = summary(result.findings, result.stored, dry_run=False).removeprefix("Format: ")
        deleted = [f"Chats deleted in the helpdesk, and now here: {result.deleted:,}"]
        console().print("\n".join([text, *deleted * bool(result.deleted), *result.lines]))
    if problems := [each for result in results for each in result.findings.refused]:
        raise UserError(
            "\n".join([*problems, "The next sync goes on from where this one stopped."])
        )
    offer_encoder(home, remind=True)


def _list(home: Home) -> None:
    from eed_assist.connectors.linking import identity
    from eed_assist.store.connections import connections

    for each in (links := connections(home)):
        console().print(f"{each.name}  {each.url}  {identity(each)}")
    if not links:
        remark(_NONE_YET)


def ask_for_secret(variable: str, label: str, where: str) -> str:
    if value := os.environ.get(variable, "").strip():
        return value
    if not sys.stdin.isatty():
        raise UserError(f"{where} Run this in a terminal to be asked for it, or set {variable}.")
    remark(where)
    return typer.prompt(label, hide_input=True, err=True).strip()


def _show_page(url: str, code: str) -> None:
    import webbrowser

    remark(f"To sign in, open {url}" + f" and type {code}" * bool(code))
    if sys.stdin.isatty() and not code:
        webbrowser.open(url)
