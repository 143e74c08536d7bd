"""The `eval` and `report` commands."""

from datetime import date, datetime
from pathlib import Path
from typing import Annotated, Any

import typer

from eed_assist.cli.output import console, print_json, progress, remark
from eed_assist.errors import UserError
from eed_assist.settings import Home

commands = typer.Typer()
PAPER = "The paper's metrics"


def _file(words: str) -> Any:
    return typer.Option(help=words, metavar="FILE", rich_help_panel=PAPER)


def _day(words: str) -> Any:
    return typer.Option(help=words, formats=["%Y-%m-%d"], metavar="YYYY-MM-DD")


def _check_page(path: Path) -> None:
    if path.suffix.lower() not in (".html", ".htm") or path.is_dir():
        raise UserError(f"{path} is not the name of an HTML file: give one such as report.html.")
    if not path.parent.is_dir():
        raise UserError(
            f"There is no folder {path.parent}: make it, or write the report elsewhere."
        )


@commands.command("report")
def report_on_team(
    file: Annotated[Path, typer.Argument(help="The page to write.")] = Path("team-report.html"),
    since: Annotated[datetime | None, _day("The first day. Otherwise seven are covered.")] = None,
    until: Annotated[datetime | None, _day("The last day. Otherwise today.")] = None,
) -> None:
    """Write a page on how the team used the suggestions, and what to improve."""
    from eed_assist.evaluation.page import write_page
    from eed_assist.evaluation.team_report import team_report

    _check_page(file)
    last = until.date() if until else date.today()
    first = since.date() if since else date.fromordinal(max(last.toordinal() - 6, 1))
    if first > last:
        raise UserError(f"The period starts on {first}, after it ends on {last}: change --since.")
    with progress() as report:
        found = team_report(Home.locate(), first, last, report)
    write_page(file, "team.html", report=found)
    print(found.headline)
    remark(f"Wrote {file}.")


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
    from eed_assist.cli.encoders import offer_encoder
    from eed_assist.evaluation import page, run, terminal
    from eed_assist.evaluation.paper import PaperMetrics
    from eed_assist.evaluation.references import VectorsFile, WordList

    if html:
        _check_page(html)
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
        print_json(findings)
    else:
        screen = console()
        screen.print(terminal.view(findings, screen.width), soft_wrap=False)
    if html:
        page.write_page(html, "evaluation.html", findings=findings)
        remark(f"Wrote {html}.")
