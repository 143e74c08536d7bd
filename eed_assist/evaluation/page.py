"""The findings as one HTML file that loads nothing else."""

import math
from collections.abc import Iterable

import jinja2

from eed_assist.evaluation import tables
from eed_assist.evaluation.results import BM25, MEANINGS, SHIPPED, Evaluation, Figure
from eed_assist.privacy.slots import SLOT


def render(findings: Evaluation) -> str:
    pages = jinja2.Environment(
        loader=jinja2.PackageLoader("eed_assist.evaluation"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    pages.globals.update(tables=tables, ticks=_ticks, split_slots=SLOT.split, SHIPPED=SHIPPED)
    pages.globals["stated"] = Figure
    figures = {row.system: row.figures for row in findings.rows}
    return pages.get_template("report.html").render(
        findings=findings, shipped=figures[SHIPPED], search=figures[BM25], meanings=MEANINGS
    )


def _ticks(figures: Iterable[Figure]) -> list[float]:
    """Round marks for an axis that holds zero and every figure with its interval."""
    ends = [end for f in figures for end in (f.value, f.low, f.high) if end is not None]
    low, high = min([0, *ends]), max([0.01, *ends])
    step = next(s for s in (0.01, 0.02, 0.05, 0.1, 0.2, 0.5) if (high - low) / s <= 5)
    return [n * step for n in range(math.floor(low / step), math.ceil(high / step) + 1)]
