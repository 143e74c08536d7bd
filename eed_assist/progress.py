"""How long jobs tell their caller where they are."""

from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

T = TypeVar("T")
Report = Callable[[str, float, float | None], None]  # what is being done, how much, out of what


def silent(label: str, done: float, total: float | None) -> None:
    """Report to nobody."""


def counted(items: Iterable[T], label: str, total: int | None, report: Report) -> Iterator[T]:
    for done, item in enumerate(items):
        if done % 200 == 0:
            report(label, done, total)
        yield item
