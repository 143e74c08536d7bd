"""A whole help article, to read and to take a paragraph from."""

from collections.abc import Sequence
from typing import ClassVar

from msgspec.structs import replace
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.content import Content
from textual.widgets import OptionList, Static

from eed_assist.article import Passage
from eed_assist.tui import words
from eed_assist.tui.screens.dialogs import Dialog


class ArticleReader(Dialog[Passage]):
    """A dialog whose result is what to insert: a paragraph, or the article's link."""

    BINDINGS: ClassVar[list[BindingType]] = [Binding("l", "link", "Insert the link")]

    def __init__(self, article: Sequence[Passage], found: Passage) -> None:
        super().__init__(classes="-large")
        self._found, self.heading = found, found.title or "Article"
        self._paragraphs = [
            replace(passage, text=text)
            for passage in article or [found]
            for text in passage.text.split("\n\n")
            if text.strip()
        ]

    def body(self) -> ComposeResult:
        rows, before = [], ""
        for each in self._paragraphs:
            heading = [words.plain(each.heading, "bold $secondary")] * (each.heading != before)
            rows.append(words.lines([*filter(None, heading), words.plain(each.text), Content()]))
            before = each.heading
        yield OptionList(*rows, id="found")
        if self._found.internal:
            yield Static(
                words.plain("INTERNAL: for you to read, and not to send.", "bold $warning")
            )
        else:
            keys = [("↑↓", "Choose"), ("Enter", "Insert the paragraph")]
            keys += [("l", "Insert the link")] if self._found.url else []
            yield Static(words.hint_row(keys))

    def on_mount(self) -> None:
        found, options = self._found, self.query_one(OptionList)
        within = (
            n
            for n, each in enumerate(self._paragraphs)
            if each.heading == found.heading and each.text in found.text
        )
        options.highlighted = next(within, 0)
        self.call_after_refresh(options.scroll_to_highlight, top=True)

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        if not self._found.internal:
            self.finish(self._paragraphs[event.option_index])

    def action_link(self) -> None:
        if self._found.url and not self._found.internal:
            self.finish(replace(self._found, text=self._found.url))
