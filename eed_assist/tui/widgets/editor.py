"""A text box that highlights slots and marked words, and takes a joined emoji as one character."""

import regex
from rich.text import Text
from textual.geometry import Offset
from textual.widgets import TextArea
from textual.widgets.text_area import Location

from eed_assist.privacy.slots import SLOT

_GRAPHEME = regex.compile(r"\X")
_EMOJI = regex.compile(
    r"[\p{Extended_Pictographic}\p{Regional_Indicator}\N{COMBINING ENCLOSING KEYCAP}]"
)


class Editor(TextArea):
    COMPONENT_CLASSES = TextArea.COMPONENT_CLASSES | {"editor--gap"}
    gaps = SLOT  # what is highlighted

    def get_line(self, line_index: int) -> Text:
        line = super().get_line(line_index)
        for match in self.gaps.finditer(line.plain):
            line.stylize(self.get_component_rich_style("editor--gap"), *match.span())
        return line

    def select_span(self, start: int, end: int) -> None:
        self.move_cursor(self._location(start))
        self.move_cursor(self._location(end), select=True)

    def _location(self, index: int) -> Location:
        before = self.text[:index]
        return before.count("\n"), index - before.rfind("\n") - 1

    def get_cursor_left_location(self) -> Location:
        row, column = super().get_cursor_left_location()
        return row, self._emoji_at(row, column, (column, column))[0]

    def get_cursor_right_location(self) -> Location:
        row, column = super().get_cursor_right_location()
        return row, self._emoji_at(row, column - 1, (column, column))[1]

    def scroll_cursor_visible(self, center: bool = False, animate: bool = False) -> Offset:
        """If an undo takes away the scroll bar, TextArea calls this before it moves the cursor."""
        if self.cursor_location[0] >= self.document.line_count:
            return Offset()
        return super().scroll_cursor_visible(center, animate)

    def action_cut(self) -> None:
        """TextArea would cut the whole line when nothing is selected."""
        if not self.selection.is_empty:
            super().action_cut()

    def _emoji_at(self, row: int, column: int, default: tuple[int, int]) -> tuple[int, int]:
        """The span of the joined emoji at a column, or else `default`.

        Other joined characters are left alone, since in Thai or Hindi people expect Backspace to
        take one mark at a time.
        """
        for grapheme in _GRAPHEME.finditer(self.document[row]):
            if grapheme.start() <= column < grapheme.end() and _EMOJI.search(grapheme[0]):
                return grapheme.span()
        return default
