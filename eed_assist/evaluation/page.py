"""Writing a page: one HTML file that loads nothing else."""

import math
from collections.abc import Iterable
from pathlib import Path

import jinja2

from eed_assist.evaluation import tables
from eed_assist.evaluation.results import MEANINGS, SHIPPED, Figure
from eed_assist.evaluation.time_saved import duration
from eed_assist.files import copy_permissions, replacing
from eed_assist.privacy.slots import SLOT
from eed_assist.text import plural, printable


def write_page(path: Path, template: str, **values: object) -> None:
    """A new file is readable by its owner only. One that is written again keeps its permissions."""
    pages = jinja2.Environment(
        loader=jinja2.PackageLoader("eed_assist.evaluation"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    pages.globals.update(tables=tables, ticks=_ticks, split_slots=SLOT.split, Figure=Figure)
    pages.globals.update(SHIPPED=SHIPPED, MEANINGS=MEANINGS)
    pages.filters.update(plural=plural, duration=duration)
    with replacing(path) as file:
        file.write(printable(pages.get_template(template).render(values)).encode())
        copy_permissions(path, file)


def _ticks(figures: Iterable[Figure]) -> list[float]:
    """Round marks for an axis that holds zero and every figure with its interval."""
    ends = [end for f in figures for end in (f.value, f.low, f.high) if end is not None]
    low, high = min([0, *ends]), max([0.01, *ends])
    step = next(s for s in (0.01, 0.02, 0.05, 0.1, 0.2, 0.5) if (high - low) / s <= 5)
    return [n * step for n in range(math.floor(low / step), math.ceil(high / step) + 1)]
