"""One line on the customer's record: which it is, how old, and what is wrong."""

from textual.content import Content

from eed_assist.desk.controller import DeskController
from eed_assist.desk.events import Event, Signal
from eed_assist.tui import words
from eed_assist.tui.widgets.bars import NoticeBar


class RecordBar(NoticeBar):
    def __init__(self, controller: DeskController, key: str) -> None:
        super().__init__(id="record")
        self._records, self._key = controller.records, key
        controller.listeners.append(self._follow)

    def _follow(self, event: Event) -> None:
        if event is not Signal.RECORDS:
            return
        if not (choice := self._records.choice) or not (choice.fields or choice.warning):
            return self.show(Content())
        line = words.plain(choice.warning or choice.summary)
        if choice.records or choice.fields:
            verb = "Choose" if choice.records and not choice.chosen else "Record"
            line = Content.assemble(words.button(verb, self._key, "records"), " ", line)
        self.show(line, "warning" if choice.warning or choice.check else "")
