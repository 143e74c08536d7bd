"""The `import` and `export` commands."""

import sys
from contextlib import closing
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from eed_assist.cli.output import console, progress, remark
from eed_assist.errors import UserError
from eed_assist.settings import Home
from eed_assist.text import printable

commands = typer.Typer()

_MOST_LISTED = 30


def _column(holds: str) -> Any:
    return typer.Option(
        metavar="NAME", help=f"The column with {holds}.", rich_help_panel="Columns of a table"
    )


@commands.command("import")
def import_(
    paths: Annotated[
        list[Path],
        typer.Argument(metavar="PATH", help="Files, folders, zip or gzip; - is standard input."),
    ],
    agent: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NAME",
            help="An agent's name, address or @domain, where the file gives no roles. Repeatable.",
        ),
    ] = None,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Show the summary and store nothing.")
    ] = False,
    skip_broken: Annotated[
        bool, typer.Option("--skip-broken", help="Leave out broken records, not their whole file.")
    ] = False,
    saved: Annotated[
        bool, typer.Option("--saved", help="The table holds canned replies, not chats.")
    ] = False,
    date_order: Annotated[
        Literal["dmy", "mdy", "ymd"] | None,
        typer.Option(help="How to read a date such as 03/04/25."),
    ] = None,
    encoding: Annotated[
        str | None, typer.Option(metavar="NAME", help="The files' encoding, such as cp1250.")
    ] = None,
    id_column: Annotated[str | None, _column("the chat's id")] = None,
    text_column: Annotated[str | None, _column("the message")] = None,
    role_column: Annotated[str | None, _column("words such as customer and agent")] = None,
    author_column: Annotated[str | None, _column("the speaker's name")] = None,
    time_column: Annotated[str | None, _column("the message's time")] = None,
    private_column: Annotated[str | None, _column("a yes for internal notes")] = None,
    public_column: Annotated[str | None, _column("a yes for what the customer saw")] = None,
    ignore_column: Annotated[list[str] | None, _column("nothing of use. Repeatable")] = None,
    question_column: Annotated[str | None, _column("the customer's question")] = None,
    answer_column: Annotated[str | None, _column("the agent's answer")] = None,
) -> None:
    """Store chats from a helpdesk's export, a table, mail or transcripts."""
    from eed_assist.cli.encoders import offer_encoder
    from eed_assist.importers.job import FileImport
    from eed_assist.importers.reading import ImportOptions
    from eed_assist.importers.summary import summary
    from eed_assist.ingest import ingest

    named = {
        "id": id_column,
        "text": text_column,
        "role": role_column,
        "author": author_column,
        "time": time_column,
        "private": private_column,
        "public": public_column,
        "question": question_column,
        "answer": answer_column,
    }
    columns = {meaning: name for meaning, name in named.items() if name}
    options = ImportOptions(
        tuple(agent or ()),
        columns,
        saved,
        skip_broken,
        encoding,
        date_order,
        tuple(ignore_column or ()),
    )
    home = Home.locate()
    with closing(FileImport(options)) as job:
        with progress() as report:
            job.read(paths, report)
        if (speakers := job.speakers()) and sys.stdin.isatty() and sys.stderr.isatty():
            job.name_agents(_ask_for_agents([printable(name) for name in speakers]))
        findings = job.findings
        if has_input := job.has_input():
            with progress() as report:
                chats, replies = job.chats(report), job.saved_replies()
                stored = ingest(home, chats, replies, dry_run=dry_run, report=report)
            console().print(summary(findings, stored, dry_run=dry_run))
    if has_input and not dry_run:
        offer_encoder(home, remind=True)
    if findings.refused:
        raise UserError(printable("\n".join(findings.refused)))


def _ask_for_agents(speakers: list[str]) -> list[str]:
    listed = {str(number): name for number, name in enumerate(speakers[:_MOST_LISTED], 1)}
    remark("The file does not say who the agents are. These speak most:")
    for number, name in listed.items():
        remark(f"{number:>4}  {name}")
    answer = typer.prompt("Agents (numbers or names, with commas between)", err=True)
    choices = answer.replace(",", " ").split()
    if not all(choice in listed for choice in choices):
        choices = [choice.strip() for choice in answer.split(",")]
    return [listed.get(choice, choice) for choice in choices]


@commands.command()
def export() -> None:
    """Write every imported and live chat to standard output, in the chat format."""
    from eed_assist.store.database import connect
    from eed_assist.store.export import chat_line, own_chats

    with closing(connect(Home.locate())) as db:
        sys.stdout.buffer.writelines(map(chat_line, own_chats(db)))
    sys.stdout.flush()
