"""The `eval` command."""

from pathlib import Path
from typing import Annotated, Any

import typer

from eed_assist.cli.output import console, progress, remark
from eed_assist.errors import UserError

commands = typer.Typer()
PAPER = "The paper's metrics"


def _file(words: str) -> Any:
    return typer.Option(help=words, metavar="FILE", rich_help_panel=PAPER)


@commands.command("eval")
def evaluate(
    html: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Also write a report with plots and examples."),
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Write the findings as JSON.")] = False,
    chats: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Test on this file's chats, which were never imported."),
    ] = None,
    replies: Annotated[int, typer.Option(min=1, help="Test at most this many replies.")] = 1000,
    typed: Annotated[int, typer.Option(min=0, help="Type out this many of them.")] = 100,
    model: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="Compare only this model with the current one."),
    ] = None,
    paper: Annotated[
        bool,
        typer.Option(
            "--paper", help="Add distinct-1/2/3. Any file below implies it.", rich_help_panel=PAPER
        ),
    ] = False,
    activities: Annotated[Path | None, _file("A word list, for activity P/R/F1.")] = None,
    entities: Annotated[Path | None, _file("A word list, for entity P/R/F1.")] = None,
    tenses: Annotated[Path | None, _file("Lines such as `past: was, did`, for tense.")] = None,
    cmds: Annotated[Path | None, _file("A list of commands, for command accuracy.")] = None,
    vectors: Annotated[Path | None, _file("Word vectors, for average, greedy and extrema.")] = None,
) -> None:
    """Measure the suggestions on your own held-out chats."""
    import msgspec

    from eed_assist.cli.encoders import offer_encoder
    from eed_assist.evaluation import page, run, terminal
    from eed_assist.evaluation.paper import PaperMetrics
    from eed_assist.evaluation.references import VectorsFile, WordList
    from eed_assist.files import write_atomically
    from eed_assist.settings import Home

    if html and (html.suffix.lower() not in (".html", ".htm") or html.is_dir()):
        raise UserError(f"{html} is not the name of an HTML file: give one such as report.html.")
    if html and not html.parent.is_dir():
        raise UserError(
            f"There is no folder {html.parent}: make it, or write the report elsewhere."
        )
    asked = PaperMetrics(
        activities=WordList(activities) if activities else None,
        entities=WordList(entities) if entities else None,
        tenses=WordList(tenses) if tenses else None,
        commands=WordList(cmds) if cmds else None,
        vectors=VectorsFile(vectors) if vectors else None,
    )
    if Home.locate().database.exists():
        offer_encoder(Home.locate(), remind=True)
    with progress() as report:
        findings = run.evaluate(
            Home.locate(),
            replies=replies,
            typed=typed,
            file=chats,
            models=model or (),
            paper=asked if paper or asked != PaperMetrics() else None,
            report=report,
        )
    for note in findings.notes:
        remark(note)
    if as_json:
        encoded = msgspec.json.encode(findings).decode()
        console().print_json(encoded, highlight=False, ensure_ascii=True)
    else:
        screen = console()
        screen.print(terminal.view(findings, screen.width), soft_wrap=False)
    if html:
        write_atomically(html, page.render(findings).encode())
        remark(f"Wrote {html}.")
