"""Finding a saved or past reply by its content."""

from collections.abc import Sequence
from functools import partial
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.content import Content
from textual.widgets import Input, OptionList, Static

from eed_assist.desk.controller import DeskController
from eed_assist.suggest.results import SearchResult
from eed_assist.tui import words
from eed_assist.tui.screens.dialogs import Dialog


class Search(Dialog[tuple[SearchResult, int]]):
    """It ends with the reply chosen, and the keys that choosing took."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("up", "move(-1)", "Up"),
        Binding("down", "move(1)", "Down"),
        Binding("ctrl+d", "remove", "Delete", priority=True),
    ]
    heading = "Search saved replies and history"

    def __init__(self, controller: DeskController) -> None:
        super().__init__(classes="-large")
        self._controller = controller
        self._input = Input(placeholder="Words from the reply; typos are fine", max_length=200)
        self._list = OptionList(id="found")
        self._list.can_focus = False
        self._found: list[SearchResult] = []
        self._shown_for: str | None = None
        self._keys = 2  # to open it and to choose
        self._entered: str | None = None  # the query at an Enter that came before its results

    def body(self) -> ComposeResult:
        yield self._input
        yield self._list
        keys = ("↑↓", "Choose"), ("Enter", "Use"), ("Ctrl+D", "Delete a saved reply")
        yield Static(Content("  ").join(words.hint(*each) for each in keys))

    def on_mount(self) -> None:
        self._controller.search("", partial(self.show, ""))

    def on_input_changed(self, event: Input.Changed) -> None:
        self._keys += bool(event.value)
        self._controller.search(event.value, partial(self.show, event.value))

    def show(self, query: str, found: Sequence[SearchResult]) -> None:
        if self.is_running and query == self._input.value:
            self._found, self._shown_for = list(found), query
            nothing = "No reply has those words." if query else "Type to search past replies."
            self._list.set_options(
                map(_row, found) if found else [words.plain(nothing, words.MUTED)]
            )
            self._list.highlighted = 0 if found else None
            if query == self._entered:
                self.on_option_list_option_selected()

    def action_move(self, by: int) -> None:
        if self._found:
            self._keys += 1
            self._list.highlighted = ((self._list.highlighted or 0) + by) % len(self._found)

    def action_remove(self) -> None:
        found = self._marked()
        if found and found.source == "saved" and found.template:
            self._controller.delete_reply(found)
            self.show(self._input.value, [each for each in self._found if each is not found])

    def on_input_submitted(self) -> None:
        self._entered = self._input.value
        self.on_option_list_option_selected()

    def on_option_list_option_selected(self) -> None:
        if found := self._marked():
            self.finish((found, self._keys))

    def _marked(self) -> SearchResult | None:
        current = self._found and self._shown_for == self._input.value
        return self._found[self._list.highlighted or 0] if current else None


def _row(found: SearchResult) -> Content:
    if found.source == "saved":
        tag = words.plain(f"★ {found.title or 'saved'}  ", "bold $secondary")
        return tag + words.with_slots(found.text)
    uses = f"  ×{found.uses:,}" if found.uses > 1 else ""
    return words.with_slots(found.text) + words.plain(uses, words.MUTED)
