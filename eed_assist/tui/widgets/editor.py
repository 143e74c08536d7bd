"""A text box in which a flag or a joined emoji is one character."""

import regex
from textual.widgets import TextArea
from textual.widgets.text_area import Location

_GRAPHEME = regex.compile(r"\X")
_EMOJI = regex.compile(
    r"[\p{Extended_Pictographic}\p{Regional_Indicator}\N{COMBINING ENCLOSING KEYCAP}]"
)


class Editor(TextArea):
    def get_cursor_left_location(self) -> Location:
        row, column = super().get_cursor_left_location()
        return row, self._emoji_at(row, column, (column, column))[0]

    def get_cursor_right_location(self) -> Location:
        row, column = super().get_cursor_right_location()
        return row, self._emoji_at(row, column - 1, (column, column))[1]

    def action_cut(self) -> None:
        """TextArea would cut the whole line when nothing is selected."""
        if not self.selection.is_empty:
            super().action_cut()

    def _emoji_at(self, row: int, column: int, default: tuple[int, int]) -> tuple[int, int]:
        """Only emoji: in Thai or Hindi, people expect Backspace to take one mark at a time."""
        for grapheme in _GRAPHEME.finditer(self.document[row]):
            if grapheme.start() <= column < grapheme.end() and _EMOJI.search(grapheme[0]):
                return grapheme.span()
        return default
