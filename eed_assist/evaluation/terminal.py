"""The findings in a terminal."""

import re
from collections.abc import Iterator, Sequence

import rich.table
from rich.console import Group, RenderableType
from rich.text import Text

from eed_assist.evaluation import tables
from eed_assist.evaluation.results import SHIPPED, Evaluation
from eed_assist.text import one_line, printable

NAME_WIDTH, FIGURES_WIDTH = 20, 56
GAPS, GAP_CHARS = 5, 150  # the page has more of both


def view(findings: Evaluation, width: int) -> Group:
    return Group(*_parts(findings, max(NAME_WIDTH, width - FIGURES_WIDTH)))


def _parts(findings: Evaluation, room: int) -> Iterator[RenderableType]:
    yield Text(findings.verdict, style="bold")
    yield Text(" ".join(findings.reasons))
    yield from _listed("What to do next", findings.advice)
    leaks = [f"“{leak.words}” in: {leak.sentence}" for leak in findings.leaks]
    yield from _listed("Leaks", leaks)
    gaps = [f"{gap.chats} chats: {gap.questions[0]}" for gap in findings.gaps[:GAPS]]
    gaps = [one if len(one) <= GAP_CHARS else f"{one[:GAP_CHARS]}…" for one in gaps]
    yield from _listed("Common questions with no article or saved reply", gaps)
    yield Text("\nThe figures", style="bold cyan")
    yield Text(printable(tables.scope(findings)))
    cues = tables.calibration_table(findings)
    for table in (*tables.main_tables(findings), cues, *tables.paper_tables(findings)):
        if table.rows:
            yield Text()
            yield _drawn(table, room)
    yield Text(
        "\nA suggestion is usable when at most 30% of its characters need an edit to give the "
        "agent's real reply. An answer is right when it has that reply's figures and enough of its "
        "words. Ranges are 95% confidence intervals.",
        style="dim",
    )


def _listed(title: str, items: Sequence[str]) -> Iterator[RenderableType]:
    if items:
        yield Text(f"\n{title}", style="bold cyan")
        grid = rich.table.Table.grid(padding=(0, 1))
        for item in items:
            grid.add_row("-", Text(one_line(item), overflow="fold"))
        yield grid


def _drawn(table: tables.FigureTable, room: int) -> rich.table.Table:
    drawn = rich.table.Table(box=None, pad_edge=False, header_style="bold cyan")
    drawn.add_column(table.title, min_width=NAME_WIDTH, overflow="fold")
    for column in table.columns:
        drawn.add_column(column, no_wrap=True)
    for name, cells in table.rows:
        texts = (Text.assemble(c.value, (f" {c.interval}".rstrip(), "dim")) for c in cells)
        # A model's name has no spaces to wrap at.
        lines = re.findall(rf".{{1,{room}}}$|.{{1,{room - 1}}}-|.{{{room}}}", printable(name))
        drawn.add_row(Text("\n".join(lines)), *texts, style="bold" if name == SHIPPED else None)
    return drawn
