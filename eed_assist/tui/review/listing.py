"""The review's list, which sifts and draws a long one a page at a time."""

from collections.abc import Callable, Sequence
from typing import Generic, TypeVar

from textual.content import Content
from textual.message import Message

from eed_assist.tui.widgets.panel import Panel

T = TypeVar("T")
PAGE = 100
ChangeMaker = Callable[[Callable[[], None], str], None]  # makes a change, and says that it is done


class Listing(Panel, Generic[T]):
    class Sifted(Message):
        """More items were looked at."""

    def __init__(self, row: Callable[[T, int], Content]) -> None:
        super().__init__("rows")
        self._row = row
        self.items: list[T] = []
        self._rest: Sequence[T] = ()
        self._wanted: Callable[[T], bool] = bool

    @property
    def marked(self) -> T | None:
        return self.items[self.highlighted or 0] if self.items else None

    @property
    def sifting(self) -> bool:
        return bool(self._rest)

    def on_mount(self) -> None:
        # Where few items are wanted, filling a page takes seconds. Keys are read between the steps.
        self._steps = self.set_interval(0.02, self._draw_more)

    def show(self, items: Sequence[T], wanted: Callable[[T], bool], place: int = 0) -> None:
        self._rest, self._wanted, self.items = items, wanted, []
        self._sift()
        while self._rest and place and len(self.items) <= place:
            self._sift()
        self._steps.resume()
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
        self._steps.resume()

    def _draw_more(self) -> None:
        if not self._rest or self.scroll_y + 2 * self.size.height < len(self.items):
            return self._steps.pause()
        if self._sift():
            self.redraw()
            self.highlighted = self.highlighted or 0
        self.post_message(self.Sifted())

    def _sift(self) -> bool:
        more, self._rest = list(filter(self._wanted, self._rest[:PAGE])), self._rest[PAGE:]
        self.items += more
        return bool(more)
