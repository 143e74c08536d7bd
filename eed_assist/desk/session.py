"""What the parts of the controller share: the open chats, the threads and the listeners."""

from collections.abc import Callable
from typing import TYPE_CHECKING, TypeVar

from msgspec.structs import replace

from eed_assist.desk.channels import Channel, Delivery
from eed_assist.desk.events import DraftReplaced, Event, Notice, Signal
from eed_assist.desk.state.chats import LiveChat
from eed_assist.desk.state.desk import Desk
from eed_assist.desk.state.framing import framed
from eed_assist.desk.workers.assistant_worker import (
    AssistantLoader,
    AssistantStatus,
    AssistantWorker,
)
from eed_assist.desk.workers.debouncer import Debouncer
from eed_assist.desk.workers.writer import ChatWriter
from eed_assist.errors import UserError
from eed_assist.settings import Home

if TYPE_CHECKING:
    from eed_assist.suggest.assistant import Assistant

T = TypeVar("T")

SAVE_SECONDS = 0.4  # the longest that typing stays unsaved


class Session:
    """`schedule(function, *arguments)` runs a function on the UI's thread, from any thread."""

    def __init__(self, home: Home, load: AssistantLoader, schedule: Callable[..., object]) -> None:
        self.home, self._schedule = home, schedule
        self.settings = home.load_settings()
        self.listeners: list[Callable[[Event], object]] = []
        self.status: AssistantStatus | None = None  # None until the assistant has loaded
        self.progress = "Loading…"
        self.delivery: Delivery | None = None  # the last one
        self.debouncer = Debouncer(schedule)
        self.report_error = self.on_ui_thread(self._failed)
        self.assistant = AssistantWorker(
            home,
            load,
            on_status=self.on_ui_thread(self._status_changed),
            on_loading=self.on_ui_thread(self._loading),
            on_error=self.report_error,
        )
        self.writer = ChatWriter(
            home,
            on_erased=self.on_ui_thread(self._erased),
            on_closed=self.assistant.index,
            on_rules=self.assistant.check,
            on_error=self.report_error,
        )
        self.desk = Desk(self.writer)

    @property
    def chat(self) -> LiveChat:
        return self.desk.chat

    def emit(self, *events: Event) -> None:
        for event in events:
            if event in (Signal.CHAT, Signal.TURNS, Signal.NAMES):
                self.desk.number_chats()
            for listener in self.listeners:
                listener(event)

    def on_ui_thread(self, callback: Callable[..., object]) -> Callable[..., object]:
        return lambda *values: self._schedule(lambda: self.listeners and callback(*values))

    def ask(self, name: str, job: Callable[["Assistant"], T], then: Callable[[T], object]) -> None:
        """Ask in the background. The result is dropped if the chat has changed or is hidden."""
        chat, turns = self.chat, self.chat.turns

        def answered(result: T) -> None:
            if self.chat is chat and chat.turns is turns:
                self.attempt(then, result)

        self.assistant.ask(name, job, self.on_ui_thread(answered))

    def attempt(self, command: Callable[..., object], *arguments: object) -> object:
        """Run a command, and tell the agent if it is refused."""
        try:
            return command(*arguments)
        except UserError as error:
            self.emit(Notice(str(error), "warning"))
            return None

    def write(self, text: str) -> None:
        """Follow the composer."""
        if text == framed("", self.chat.frame):
            text = ""
        if text != self.chat.draft.text:
            self.chat.write(text)
            self.draft_changed()

    def draft_changed(self) -> None:
        chat, desk = self.chat, self.desk
        if chat.draft.text and not self.claim():
            return
        desk.typed()
        if chat not in self.debouncer.waiting:
            self.debouncer.start(
                SAVE_SECONDS, chat, lambda: desk.save(chat) if chat in desk.chats else None
            )
        self.emit(Signal.DRAFT)

    def claim(self) -> bool:
        """Whether the agent may write in the chat in front. If not, they are told why."""
        if why := self.desk.claim():
            self.emit(DraftReplaced(self.chat.composer_text), Signal.TURNS, Notice(why, "warning"))
        return not why

    def turns_changed(self) -> None:
        self.desk.changed()
        self.emit(Signal.CHAT)

    def deliver(self, text: str, channel: Channel) -> None:
        chat = self.chat
        self.set_delivery(Delivery(chat, text, "pending"))
        report = self.on_ui_thread(lambda state: self.set_delivery(Delivery(chat, text, state)))
        channel.deliver(chat, text, report)

    def set_delivery(self, delivery: Delivery | None) -> None:
        self.delivery = delivery
        self.emit(Signal.STATUS)

    def change_settings(self, **changes: object) -> None:
        """Change some settings. The file is read again, to keep other programs' changes."""
        self.settings, home = replace(self.settings, **changes), self.home
        self.writer.worker.submit(
            object(), lambda: home.save_settings(replace(home.load_settings(), **changes))
        )

    def _loading(self, text: str) -> None:
        self.progress = text
        self.emit(Signal.SUGGESTIONS)

    def _status_changed(self, status: AssistantStatus, reloaded: bool) -> None:
        first, self.status, self.progress = self.status is None, status, ""
        self.emit(Signal.STATUS)
        if first or reloaded:
            self.emit(Signal.LOADED if first else Signal.RELOADED)

    def _erased(self, key: int) -> None:
        front = self.chat
        if self.desk.drop(key):
            if self.chat is not front and self.chat.mode == "send":
                self.attempt(self.desk.new_chat)  # or the next keys would go to another customer
            self.set_delivery(None)
            why = "A chat was erased from the database, so it has left the desk."
            self.emit(Signal.CHAT, Notice(why, "warning"))

    def _failed(self, error: BaseException) -> None:
        # Other errors' messages may quote a chat.
        known = isinstance(error, UserError | OSError)
        text = str(error) if known else f"{type(error).__name__}: run eed-assist doctor."
        self.emit(Notice(text, "error"))
