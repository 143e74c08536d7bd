"""The customer's records, to read and to take a value from."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import TYPE_CHECKING, ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.content import Content
from textual.widgets import OptionList, Static

from eed_assist.desk.controllers.records import RecordController
from eed_assist.tui import words
from eed_assist.tui.screens.desk import DeskScreen
from eed_assist.tui.screens.dialogs import Dialog

if TYPE_CHECKING:
    from eed_assist.records.choosing import RecordChoice
    from eed_assist.store.records import CustomerRecord

_KEYS = ("↑↓", "Choose"), ("Enter", "Insert the value, or use the record"), ("c", "Copy")


def open_records(screen: DeskScreen) -> None:
    records = screen.controller.records
    if (choice := records.choice) and (choice.records or choice.fields):
        chat = screen.controller.chat
        dialog = RecordDialog(records, choice)
        screen.open(dialog, lambda act: act() if screen.controller.chat is chat else None)
    else:
        records.explain_absence()


class RecordDialog(Dialog[Callable[[], object]]):
    """It lists the values that replies are filled from, and then the customer's other records."""

    BINDINGS: ClassVar[list[BindingType]] = [Binding("c", "copy", "Copy the value")]
    heading = "This customer's records"

    def __init__(self, records: RecordController, choice: "RecordChoice") -> None:
        super().__init__(classes="-large")
        self._records, self._choice = records, choice
        self._rows = list(self._listed())

    def _listed(self) -> Iterator[tuple[Content, "str | CustomerRecord"]]:
        from eed_assist.privacy.fields.values import label
        from eed_assist.records.choosing import summary

        choice = self._choice
        width = max(map(len, choice.fields), default=0)
        for key, value in choice.fields.items():
            yield words.plain(label(key).ljust(width + 2), words.MUTED) + words.plain(value), value
        for record in reversed(choice.records):
            if record != choice.chosen:
                yield words.plain("Use ", "bold $secondary") + words.plain(summary(record)), record

    def body(self) -> ComposeResult:
        from eed_assist.records.choosing import age

        choice = self._choice
        if choice.chosen:
            heading = (
                f"Replies are filled from this record, which is {age(choice.chosen.exported)}."
            )
            yield Static(words.plain(heading, "bold $secondary"))
        if doubt := choice.warning or (choice.check and f"A reply from it {choice.check}."):
            yield Static(words.plain(doubt, "bold $warning"))
        yield OptionList(*(row for row, _ in self._rows), id="found")
        yield Static(words.hint_row(_KEYS))

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        _, one = self._rows[event.option_index]
        if isinstance(one, str):
            self.finish(partial(self._records.insert, one))
        else:
            self.finish(partial(self._records.pick, one))

    def action_copy(self) -> None:
        _, one = self._rows[self.query_one(OptionList).highlighted or 0]
        if isinstance(one, str):
            self.finish(partial(self._records.copy, one))
