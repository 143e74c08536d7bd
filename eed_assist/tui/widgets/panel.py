"""A list whose rows are laid out for its width."""

from textual import events
from textual.content import Content
from textual.geometry import Size
from textual.widgets import OptionList

TALL = 34  # rows from which panels have frames, and blank lines between their parts


class Panel(OptionList):
    # People click anywhere to raise the window, and then type. It takes two clicks to come here.
    FOCUS_ON_CLICK = False

    def __init__(self, id: str, key: str = "") -> None:
        """`key` is the one that brings the focus here."""
        super().__init__(id=id, markup=False)
        self.key, self._title = key, ""
        self._drawn: list[Content] = []
        self._drawn_width = self._text_rows = 0

    def rows(self, width: int) -> list[Content]:
        raise NotImplementedError

    @property
    def roomy(self) -> bool:
        return self.app.size.height >= TALL

    @property
    def wanted_rows(self) -> int:
        """The rows that it needs to show everything, counting its frame."""
        return self._text_rows + self.gutter.height

    def set_title(self, title: str) -> None:
        self._title = title
        key = Content.styled(f" {self.key}", "bold $primary") if self.key else Content()
        margin = "" if self.roomy else " "  # a frame leaves its own
        self.border_title = Content.assemble(margin, title, key, margin)

    def redraw(self) -> None:
        # A hidden panel has no width, and comes back at its old size without a resize event.
        self._drawn_width = self.scrollable_content_region.width or self._drawn_width
        rows = self.rows(self._drawn_width or 60)
        kept = len(self._drawn)
        if kept <= len(rows) and all(map(Content.is_same, self._drawn, rows)):
            self.add_options(rows[kept:])
        else:
            highlighted, top = self.highlighted, self.scroll_y
            self.clear_options().add_options(rows)
            self.scroll_y, self.highlighted = top, highlighted
        self._drawn, self._text_rows = rows, sum(row.plain.count("\n") + 1 for row in rows)

    def get_content_height(self, container: Size, viewport: Size, width: int) -> int:
        return self._text_rows

    def on_click(self, event: events.Click) -> None:
        if self.can_focus and event.chain > 1:
            self.screen.set_focus(self, scroll_visible=False)
        elif not self.has_focus:
            event.prevent_default()

    def on_resize(self) -> None:
        self.set_title(self._title)
        if self.scrollable_content_region.width != self._drawn_width:
            self.redraw()


class SourcePanel(Panel):
    """Exemplars or articles: one line each when space is short, else in full."""

    full = False

    def redraw(self) -> None:
        super().redraw()
        if self.has_focus and self.highlighted is None:
            self.action_first()

    def on_resize(self) -> None:
        self.scroll_home(animate=False, immediate=True)
        self.call_next(self.scroll_to_highlight)

    def on_blur(self) -> None:
        if self.screen.focused is not self:  # and not merely behind a dialog
            self.highlighted = None
            self.scroll_home(animate=False)
