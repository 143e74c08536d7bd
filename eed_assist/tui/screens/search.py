"""Finding a saved reply, an article or a past reply by its content."""

from collections.abc import Sequence
from functools import partial
from typing import ClassVar

from msgspec.structs import replace
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.content import Content
from textual.widgets import Input, OptionList, Static

from eed_assist.article import Passage
from eed_assist.desk.controller import DeskController
from eed_assist.desk.controllers.lookups import FoundReply, SearchItem
from eed_assist.desk.events import Event, Signal
from eed_assist.desk.state.marks import mark_pattern
from eed_assist.store.rules import Rule
from eed_assist.suggest.results import SearchResult
from eed_assist.tui import words
from eed_assist.tui.screens.article import ArticleReader
from eed_assist.tui.screens.dialogs import Confirm, Dialog, SaveReply
from eed_assist.tui.widgets.articles import passage_title

_ROW_CHARS = 260


class Search(Dialog[tuple[SearchItem, int]]):
    """A dialog whose result is what was chosen, and the number of keys that choosing took."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("up", "move(-1)", "Up"),
        Binding("down", "move(1)", "Down"),
        Binding("ctrl+d", "remove", "Delete", priority=True),
        Binding("ctrl+e", "edit", "Edit", priority=True),
        Binding("ctrl+o", "read", "Read"),
        Binding("ctrl+l", "link", "Insert the link"),
    ]
    heading = "Search saved replies, articles and history"

    def __init__(self, controller: DeskController) -> None:
        super().__init__(classes="-large")
        self._controller, self._lookups = controller, controller.lookups
        self._input = Input(
            placeholder="A few words; typos are fine", max_length=200, select_on_focus=False
        )
        self._list, self._hints = OptionList(id="found"), Static()
        self._list.can_focus = False
        self._found: list[SearchItem] = []
        self._shown_for: str | None = None
        self._keys = 1  # to open it
        self._entered: str | None = None  # the query at an Enter that came before its results

    def body(self) -> ComposeResult:
        yield from (self._input, self._list, self._hints)

    def on_mount(self) -> None:
        self._controller.listeners.append(self._follow)
        self._find()

    def on_unmount(self) -> None:
        if self._follow in self._controller.listeners:
            self._controller.listeners.remove(self._follow)

    def _follow(self, event: Event) -> None:
        if event in (Signal.RELOADED, Signal.TURNS, Signal.CHAT):  # what it shows may be outdated
            self._find()

    def on_input_changed(self, event: Input.Changed) -> None:
        self._keys += bool(event.value)
        self._find()

    def _find(self) -> None:
        self._lookups.search(self._input.value, partial(self._show, self._input.value))

    def _show(self, query: str, found: Sequence[SearchItem]) -> None:
        if self.is_running and query == self._input.value:
            marked = (self._list.highlighted or 0) if query == self._shown_for else 0
            self._found, self._shown_for = list(found), query
            nothing = words.plain("Nothing has those words." if query else "Type to search.")
            self._list.set_options(map(_row, found) if found else [nothing.stylize(words.MUTED)])
            self._list.highlighted = min(marked, len(found) - 1) if found else None
            self.on_option_list_option_highlighted()
            if query == self._entered:
                self.on_option_list_option_selected()

    def on_option_list_option_highlighted(self) -> None:
        keys, marked = [("↑↓", "Choose"), ("Enter", "Insert")], self._marked
        if isinstance(marked, Passage) and marked.internal:
            keys[1] = ("Enter", "Read")
        elif isinstance(marked, Passage):
            keys += [("Ctrl+O", "Read"), ("Ctrl+L", "Insert its link")][: 1 + bool(marked.url)]
        elif self._saved:
            keys += [("Ctrl+E", "Edit"), ("Ctrl+D", "Delete")]
        self._hints.update(words.hint_row(keys))

    def action_move(self, by: int) -> None:
        if self._found:
            self._keys += 1
            self._list.highlighted = ((self._list.highlighted or 0) + by) % len(self._found)

    def action_remove(self) -> None:
        def remove(sure: bool | None) -> None:
            if sure and saved:
                self._lookups.saved_rule(saved, self._lookups.delete_reply)

        if (saved := self._saved) and self.is_active:
            self.app.push_screen(
                Confirm("Delete this saved reply?", saved.template, "Delete"), remove
            )

    def action_edit(self) -> None:
        def edit(old: Rule) -> None:
            if self.is_active:
                save = partial(self._lookups.edit_reply, old)
                self.app.push_screen(
                    SaveReply(text, old.title, editing=True), lambda new: new and save(new)
                )

        if saved := self._saved:
            text = saved.template
            self._lookups.saved_rule(saved, edit)

    def action_read(self) -> None:
        def read(article: list[Passage]) -> None:
            if self.is_active and isinstance(marked, Passage):
                self.app.push_screen(ArticleReader(article, marked), self._choose_later)

        if isinstance(marked := self._marked, Passage):
            self._lookups.article(marked, read)

    def action_link(self) -> None:
        if isinstance(marked := self._marked, Passage) and marked.url and not marked.internal:
            self.finish((replace(marked, text=marked.url), self._keys))

    def on_input_submitted(self) -> None:
        self._entered = self._input.value
        self.on_option_list_option_selected()

    def on_option_list_option_selected(self) -> None:
        if marked := self._marked:
            self._entered = None
            if isinstance(marked, Passage) and marked.internal:
                self.action_read()
            else:
                self.finish((marked, self._keys))

    def _choose_later(self, passage: Passage | None) -> None:
        """Close with a passage, but only after the article's window above this one has closed."""
        if passage:
            self.call_later(self.finish, (passage, self._keys + 1))

    @property
    def _marked(self) -> SearchItem | None:
        current = self._found and self._shown_for == self._input.value
        return self._found[self._list.highlighted or 0] if current else None

    @property
    def _saved(self) -> SearchResult | None:
        marked = self._marked
        if isinstance(marked, FoundReply) and marked.saved and marked.result.template:
            return marked.result
        return None


def _row(item: SearchItem) -> Content:
    if isinstance(item, Passage):
        title = words.plain("§ ", "bold $secondary") + passage_title(item)
        return words.one_line(title + "  " + words.plain(" ".join(item.text.split())), _ROW_CHARS)
    result = item.result
    text = words.with_slots(result.text, gaps=mark_pattern(item.unshared))
    text = words.one_line(text, _ROW_CHARS)
    if item.saved:
        return words.plain(f"★ {result.title or 'saved'}  ", "bold $secondary") + text
    return text + words.plain(f"  ×{result.uses:,}" if result.uses > 1 else "", words.MUTED)
