"""The findings as rows and columns, shared by the terminal and the HTML report."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from eed_assist.evaluation.results import GROUPS, Evaluation, Figure
from eed_assist.text import plural

PAPER_GROUPS = {
    "Activities": ("activity_p", "activity_r", "activity_f1"),
    "Entities": ("entity_p", "entity_r", "entity_f1"),
    "Tense and commands": ("tense", "cmd"),
    "Word vectors": ("emb_average", "emb_greedy", "emb_extrema"),
    "Different n-grams": ("distinct-1", "distinct-2", "distinct-3"),
}


class Cell(NamedTuple):
    value: str
    interval: str = ""


class FigureTable(NamedTuple):
    title: str
    columns: Sequence[str]
    rows: list[tuple[str, list[Cell]]]


def scope(findings: Evaluation) -> str:
    return (
        f"Tested on {plural(findings.replies, 'reply', 'replies')} "
        f"({findings.answers:,} with an answer, {findings.typed:,} typed out) "
        f"from {plural(findings.chats, 'held-out chat')}, with "
        f"{plural(findings.history_chats, 'chat')} as history"
        + f" in each of {findings.rounds} rounds" * (findings.rounds > 1)
        + (f" and model {findings.model} in use." if findings.model else ".")
    )


def main_tables(findings: Evaluation) -> list[FigureTable]:
    return list(_tables(GROUPS, [(row.system, row.figures) for row in findings.rows]))


def paper_tables(findings: Evaluation) -> list[FigureTable]:
    return list(_tables(PAPER_GROUPS, [(row.system, row.paper) for row in findings.rows]))


def calibration_table(findings: Evaluation) -> FigureTable:
    rows: list[tuple[str, list[Cell]]] = [
        (
            one.cue,
            list(map(cell, (Figure(one.shown), Figure(one.confidence), one.usable, one.right))),
        )
        for one in findings.calibration
    ]
    return FigureTable("Cues", ("shown", "confidence", "usable", "right"), rows)


def cell(figure: Figure | int | None) -> Cell:
    if figure is None:
        return Cell("–")
    if isinstance(figure, int):
        return Cell(f"{figure:,}")
    if figure.low is None or figure.high is None:
        return Cell(_share(figure.value, 3))
    return Cell(_share(figure.value, 3), f"{_share(figure.low, 2)}–{_share(figure.high, 2)}")


def _share(value: float, places: int) -> str:
    return f"{value:z.{places}f}".replace("0.", ".")


def _tables(
    groups: Mapping[str, Sequence[str]], rows: Sequence[tuple[str, Mapping[str, Figure | int]]]
) -> Iterator[FigureTable]:
    for title, names in groups.items():
        columns = [name for name in names if any(name in figures for _, figures in rows)]
        cells = [
            (system, [cell(figures.get(column)) for column in columns])
            for system, figures in rows
            if any(column in figures for column in columns)
        ]
        if cells:
            yield FigureTable(title, columns, cells)
