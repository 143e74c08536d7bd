"""The review's list, which draws a long one a page at a time."""

from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from typing import Generic, TypeVar

from textual.content import Content

from eed_assist.tui.widgets.panel import Panel

T = TypeVar("T")
PAGE = 100


class Listing(Panel, Generic[T]):
    def __init__(self, row: Callable[[T, int], Content]) -> None:
        super().__init__("rows")
        self._row = row
        self.items: list[T] = []
        self._rest: Iterator[T] = iter(())

    @property
    def marked(self) -> T | None:
        return self.items[self.highlighted or 0] if self.items else None

    def show(self, items: Iterable[T], place: int = 0) -> None:
        self._rest = iter(items)
        self.items = list(islice(self._rest, place + PAGE))
        self.highlighted = None
        self.redraw()
        if self.items:
            self.highlighted = min(place, len(self.items) - 1)

    def rows(self, width: int) -> list[Content]:
        return [self._row(item, width) for item in self.items]

    def step(self, by: int) -> None:
        if self.items:
            self.highlighted = max(0, min((self.highlighted or 0) + by, len(self.items) - 1))

    def action_cursor_down(self) -> None:
        self.step(1)

    def action_cursor_up(self) -> None:
        self.step(-1)

    def on_resize(self) -> None:
        self.call_next(self.scroll_to_highlight)  # a note below has taken a row

    def watch_scroll_y(self, old_value: float, new_value: float) -> None:
        super().watch_scroll_y(old_value, new_value)
        self.call_next(self._draw_more)

    def _draw_more(self) -> None:
        near_end = self.scroll_y + 2 * self.size.height >= len(self.items)
        if near_end and (more := list(islice(self._rest, PAGE))):
            self.items += more
            self.redraw()
