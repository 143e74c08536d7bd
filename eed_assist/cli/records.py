"""The `records` commands."""

from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from eed_assist.cli.output import progress, remark, say
from eed_assist.errors import UserError
from eed_assist.settings import Home
from eed_assist.text import plural

if TYPE_CHECKING:
    from eed_assist.records.following import TableSummary
    from eed_assist.store.records import RecordSource

commands = typer.Typer()
records = typer.Typer()
commands.add_typer(records, name="records")

_NONE_YET = "There are no records yet: add a table with `eed-assist records add PATH`."


@records.callback(invoke_without_command=True)
def records_(context: typer.Context) -> None:
    """List, add or remove tables of orders, bookings or accounts."""
    if context.invoked_subcommand is None:
        list_()


@records.command("list")
def list_() -> None:
    """List the tables and live systems. A file that has changed is read first."""
    from eed_assist.records.choosing import age
    from eed_assist.records.following import refresh_tables

    with progress() as report:
        refresh_tables(home := Home.locate(), report)
    for source in (sources := _sources(home)):
        held = f"{plural(source.count, 'record')}, {age(source.exported)}"
        say(f"{source.shown_name}  {'live' if source.is_live else held}")
        if source.error:
            say(f"  The last good table is kept, since reading it again failed: {source.error}")
    if not sources:
        remark(_NONE_YET)


@records.command()
def add(
    path: Annotated[
        str,
        typer.Argument(
            metavar="PATH",
            help="A CSV or Excel export, or an address with {email} or {id} that returns JSON.",
        ),
    ],
    id_column: Annotated[str, typer.Option(metavar="NAME", help="The order's number.")] = "",
    address_column: Annotated[
        str, typer.Option(metavar="NAME", help="The customer's e-mail address.")
    ] = "",
    name_column: Annotated[str, typer.Option(metavar="NAME", help="The customer's name.")] = "",
    item_column: Annotated[str, typer.Option(metavar="NAME", help="What was ordered.")] = "",
    date_order: Annotated[
        Literal["dmy", "mdy", "ymd"] | None, typer.Option(help="How to read 03/04/25.")
    ] = None,
    encoding: Annotated[str, typer.Option(metavar="NAME", help="Such as cp1252.")] = "",
    secret: Annotated[
        bool,
        typer.Option("--secret", help="The address needs a token: ask, or read EED_ASSIST_SECRET."),
    ] = False,
    header: Annotated[
        str, typer.Option(metavar="NAME", help="The header for the token, if not Authorization.")
    ] = "",
) -> None:
    """Add a table, which is read again whenever its file changes, or a live system."""
    from eed_assist.cli.connecting import ask_for_secret
    from eed_assist.ingest import finish_ingest
    from eed_assist.records.following import add_table
    from eed_assist.records.live import add_live_source

    home = Home.locate()
    if "://" in path:
        where = "The token is kept in the system's keyring."
        token = ask_for_secret("EED_ASSIST_SECRET", "Token", where) if secret or header else ""
        source = add_live_source(home, path, token, header)
        return say(f"{source.shown_name} will be asked for each chat's record.")
    options = {"id": id_column, "address": address_column, "name": name_column, "item": item_column}
    options |= {"date_order": date_order or "", "encoding": encoding}
    with progress() as report:
        summary = add_table(home, Path(path), {k: v for k, v in options.items() if v}, report)
        finish_ingest(home, report)
    _summarise(summary)


@records.command()
def remove(
    name: Annotated[
        str,
        typer.Argument(
            metavar="PATH", help="Its path, file name or address, if there are several."
        ),
    ] = "",
) -> None:
    """Remove a table or a live system. The file itself stays."""
    from eed_assist.ingest import finish_ingest
    from eed_assist.records.following import remove_source
    from eed_assist.records.live import vault

    if not (sources := _sources(home := Home.locate())):
        raise UserError(_NONE_YET)
    names = {name, str(Path(name).absolute())}
    found = [s for s in sources if not name or names & {s.name, s.shown_name, Path(s.name).name}]
    if len(found) != 1:
        known = ", ".join(source.shown_name for source in sources)
        raise UserError(f"Name one of these: {known}.")
    remove_source(home, found[0].name)
    if found[0].is_live:
        vault(home, found[0]).remove()
    with progress() as report:
        finish_ingest(home, report)
    say(f"Removed {found[0].shown_name}.")


def _sources(home: Home) -> "list[RecordSource]":
    from eed_assist.store.database import connect
    from eed_assist.store.records import record_sources

    with closing(connect(home)) as db:
        return record_sources(db)


def _summarise(summary: "TableSummary") -> None:
    from eed_assist.privacy.slots import field_slot
    from eed_assist.records.columns import KINDS

    source, context = summary.source, summary.table.context
    say(f"Read {plural(source.count, 'record')} from {source.name}.")
    states = [key for key, shares in source.states.items() if any(shares)]
    for kind in KINDS:
        say(f"  {kind:<8} {source.headings.get(kind, '(none found)')}")
    say(f"  {'state':<8} {', '.join(states) or '(none found)'}")
    say(f"  {'fields':<8} {' '.join(map(field_slot, source.columns))}")
    remarks = [f"Left out {problem}." for problem in context.skipped]
    if more := context.left_out.total() - len(context.skipped):
        remarks.append(f"Left out {more:,} more rows like those.")
    if summary.erased:
        erased = plural(summary.erased, "record")
        remarks.append(f"Left out {erased} that `forget` or retention keeps out.")
    if secret := ", ".join(filter(None, summary.table.unstored)):
        remarks.append(f"These columns may hold secrets, and were not stored: {secret}.")
    if order := context.timestamps.assumed:
        remarks.append(f"Dates were read as {order}: if that is wrong, add --date-order.")
    if "address" not in source.headings:
        remarks.append('With no e-mail addresses, each reply from a record will say "check first".')
    remarks.append("If a column is wrong, add the file again with --id-column NAME or the like.")
    for line in remarks:
        remark(line)
