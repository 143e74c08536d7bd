"""The findings in a terminal."""

import re
from collections.abc import Iterator

import rich.table
from rich.console import Group, RenderableType
from rich.text import Text

from eed_assist.evaluation import tables
from eed_assist.evaluation.results import SHIPPED, Evaluation
from eed_assist.text import printable

NAME_WIDTH, FIGURES_WIDTH = 20, 56
GAPS = 5  # the report has more


def view(findings: Evaluation, width: int) -> Group:
    return Group(*_parts(findings, max(NAME_WIDTH, width - FIGURES_WIDTH)))


def _parts(findings: Evaluation, room: int) -> Iterator[RenderableType]:
    yield Text(printable(tables.scope(findings)))
    cues = tables.calibration_table(findings)
    for table in (*tables.main_tables(findings), cues, *tables.paper_tables(findings)):
        if table.rows:
            yield Text()
            yield _drawn(table, room)
    yield Text(
        "\nA suggestion is usable when at most 30% of its characters need an edit to give the "
        "agent's real reply. Ranges are 95% confidence intervals.\n",
        style="dim",
    )
    if findings.gaps:
        yield Text("Common questions that no article or shared reply answers", style="bold cyan")
        for gap in findings.gaps[:GAPS]:
            question = " ".join(printable(gap.questions[0]).split())
            yield Text(f"{gap.chats:>4} chats  {question}", no_wrap=True, overflow="ellipsis")
        yield Text()
    yield Text(findings.verdict, style="bold")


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
