"""A chat's messages, with who said each in a gutter."""

from collections.abc import Sequence
from functools import lru_cache

from textual.content import Content

from eed_assist.chat import Turn
from eed_assist.tui import words
from eed_assist.tui.widgets.panel import Panel

_GUTTER = 9


@lru_cache(maxsize=600)
def _row(text: str, label: str, mine: bool, gap: bool, width: int) -> Content:
    colour = "$primary" if mine else "$accent"
    name = words.one_line(words.plain(label, f"bold {colour}"), _GUTTER - 1)
    bar = Content.styled(" │ " if mine else " ┃ ", colour)
    body = words.with_slots(text, "italic").stylize_before("$foreground 80%" if mine else "")
    first = name.pad_left(_GUTTER - name.cell_length) + bar
    rows = words.hanging(first, bar.pad_left(_GUTTER), body, width)
    return words.lines([Content(), *rows] if gap else rows)


class ConversationPanel(Panel):
    def __init__(self, id: str, key: str = "", agent: str = "You") -> None:
        super().__init__(id, key)
        self._turns: Sequence[Turn] = ()
        self._labels = {"agent": agent, "customer": "Customer"}

    def show(self, turns: Sequence[Turn], customer: str | None = None) -> None:
        self._turns, self._labels["customer"] = turns, (customer or "Customer").split()[0]
        self.redraw()
        self._follow()

    def rows(self, width: int) -> list[Content]:
        roomy = self.roomy
        rows, before = [], None
        for turn in self._turns:
            label = "" if turn.role == before else self._labels[turn.role]
            gap = bool(roomy and label and before)
            rows.append(_row(turn.text, label, turn.role == "agent", gap, width))
            before = turn.role
        return rows

    def on_resize(self) -> None:
        self.call_next(self._follow)

    def on_blur(self) -> None:
        if self.screen.focused is not self:  # and not merely behind a dialog
            self.highlighted = None
            self._follow()

    def _follow(self) -> None:
        if self.highlighted is None:
            self.scroll_end(animate=False)
        else:
            self.scroll_to_highlight()
