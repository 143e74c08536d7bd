"""The app without its widgets. It takes commands, and emits events for a screen to draw."""

from collections.abc import Callable

from eed_assist.desk.assistant_worker import AssistantLoader
from eed_assist.desk.channels import ClipboardChannel
from eed_assist.desk.clipboard import Clipboard
from eed_assist.desk.events import Notice, Signal
from eed_assist.desk.lookups import LookupController
from eed_assist.desk.pasting import PasteController
from eed_assist.desk.replying import ReplyController
from eed_assist.desk.session import Session
from eed_assist.desk.spelling import SpellingController
from eed_assist.desk.suggesting import SuggestionController
from eed_assist.desk.worker import CoalescingWorker
from eed_assist.settings import Home


class DeskController(Session):
    def __init__(self, home: Home, load: AssistantLoader, schedule: Callable[..., object]) -> None:
        super().__init__(home, load, schedule)
        clipboard, worker = Clipboard(), CoalescingWorker("clipboard", self.report_error)
        self.copier = ClipboardChannel(clipboard, worker)
        self.suggestions = SuggestionController(self)
        self.replies = ReplyController(self, self.suggestions, self.copier)
        self.lookups = LookupController(self, self.replies)
        self.spelling = SpellingController(self)
        self.pastes = PasteController(self, clipboard, worker)

    def start(self) -> None:
        self.assistant.start()
        for chat in self.desk.chats:
            self.suggestions.find_name(chat)

    def check(self) -> None:
        """Pick up what other programs have changed. Call it every few seconds."""
        self.assistant.check()
        self.writer.check()
        self.emit(Signal.STATUS)

    def shutdown(self) -> None:
        """Save the last keys, and end the threads."""
        self.listeners.clear()
        for chat in self.desk.chats:
            self.desk.save(chat)
        self.copier.worker.close(2)
        self.writer.close()
        self.assistant.close()

    def new_chat(self) -> None:
        self.desk.new_chat()
        self.emit(Signal.FOCUS_COMPOSER, Signal.CHAT)

    def step(self, by: int) -> None:
        self.desk.step(by)
        self.emit(Signal.FOCUS_COMPOSER, Signal.CHAT)

    def close_chat(self) -> None:
        worth_keeping = bool(self.chat.turns)
        self.desk.close()
        self.emit(Signal.FOCUS_COMPOSER, Signal.CHAT)
        if worth_keeping:
            self.emit(Notice("Closed, and added to the history. {undo} reopens it."))

    def undo(self) -> None:
        if what := self.desk.undo():
            self.emit(Signal.CHAT)
        self.emit(
            Notice(f"Undid the {what}." if what else "There is nothing to undo in this chat.")
        )
