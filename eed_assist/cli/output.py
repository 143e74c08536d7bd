"""How commands talk: results to standard output, progress and remarks to standard error."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

import msgspec

from eed_assist.text import printable

if TYPE_CHECKING:
    from rich.console import Console

    from eed_assist.progress import Report


def console(*, stderr: bool = False) -> "Console":
    """A console on which text stays text. Pass users' words through `printable` first."""
    from rich.console import Console

    return Console(stderr=stderr, markup=False, emoji=False, highlight=False, soft_wrap=True)


def say(line: str) -> None:
    print(printable(line), flush=True)


def remark(message: str) -> None:
    # A progress bar takes this stream over, and prints the message above itself.
    print(printable(message), file=sys.stderr)


def print_json(value: object) -> None:
    encoded = msgspec.json.encode(value).decode()
    console().print_json(encoded, highlight=False, ensure_ascii=True)


@contextmanager
def progress() -> Iterator["Report"]:
    """A progress bar, shown only on a terminal."""
    from rich.progress import BarColumn, Progress, TextColumn, TimeRemainingColumn

    screen = console(stderr=True)
    columns = TextColumn("{task.description}", markup=False), BarColumn(), TimeRemainingColumn()
    with Progress(*columns, console=screen, transient=True, disable=not screen.is_terminal) as bar:
        task = bar.add_task("", total=None)
        yield lambda label, done, total: bar.update(
            task, description=label, completed=done, total=total
        )
