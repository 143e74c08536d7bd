"""The desk: its widgets, and the actions and threads that work on them."""

from collections.abc import Callable, Sequence
from typing import Any

from textual import events
from textual.app import ComposeResult
from textual.containers import Vertical
from textual.content import Content
from textual.message import Message
from textual.screen import Screen
from textual.widget import Widget
from textual.widgets import Static

from eed_assist.desk.assistant_worker import AssistantLoader, AssistantStatus, AssistantWorker
from eed_assist.desk.chats import LiveChat
from eed_assist.desk.clipboard import Clipboard
from eed_assist.desk.debouncer import Debouncer
from eed_assist.desk.desk import Desk
from eed_assist.desk.worker import CoalescingWorker
from eed_assist.desk.writer import ChatWriter
from eed_assist.errors import UserError
from eed_assist.settings import Home, Settings
from eed_assist.suggest.results import Answer
from eed_assist.tui import words
from eed_assist.tui.actions.chats import Chats
from eed_assist.tui.actions.general import General
from eed_assist.tui.actions.history import History
from eed_assist.tui.actions.pasting import Pasting
from eed_assist.tui.actions.replying import Replying
from eed_assist.tui.advice import Advice
from eed_assist.tui.hints import hints, opening_words
from eed_assist.tui.keyboard import Keyboard
from eed_assist.tui.keys import Keymap, Scope
from eed_assist.tui.widgets.bars import KeyBar, Note, StatusBar, TabBar
from eed_assist.tui.widgets.composer import Composer
from eed_assist.tui.widgets.conversation import Conversation
from eed_assist.tui.widgets.exemplars import Exemplars
from eed_assist.tui.widgets.suggestions import Suggestions

WIDE = 110  # columns from which the exemplars stand beside the chat
CHECK_SECONDS = 2.0
SAVE_SECONDS = 0.4  # the longest that typing stays unsaved


class DeskScreen(Screen[None], inherit_bindings=False):
    AUTO_FOCUS = "#composer"

    class Ready(Message):
        """The desk is drawn, and can take keys."""

    def __init__(
        self,
        home: Home,
        load: AssistantLoader,
        samples: Sequence[str],
        *,
        show_start: bool,
    ) -> None:
        super().__init__()
        self.home, self.samples, self._load = home, samples, load
        self.settings: Settings = home.load_settings()
        self._show_start, self._waiting_for = show_start, "Loading…"
        self.keymap = Keymap(self.settings.keys)
        self.clipboard = Clipboard()
        self.tabs, self.status, self.key_bar = TabBar(), StatusBar(), KeyBar()
        self.note, self.offer, self.trouble = Note(), Note(id="offer"), Note(id="trouble")
        self.opening = Static(opening_words(self.keymap, demo=bool(samples)), id="opening")
        self.conversation = Conversation("conversation", self.keymap.label("conversation"))
        self.exemplars = Exemplars(self.keymap.label("exemplars"))
        self.suggestions, self.composer = Suggestions(self.keymap), Composer()
        self.replying, self.pasting, self.general = Replying(self), Pasting(self), General(self)
        self.keyboard, self.advice, self.debouncer = (
            Keyboard(self),
            Advice(self),
            Debouncer(self.soon),
        )
        self._actions = self.replying, self.pasting, self.general, Chats(self), History(self)

    def compose(self) -> ComposeResult:
        yield self.tabs
        with Vertical(id="body"):
            yield from (self.opening, self.conversation, self.exemplars, self.suggestions)
            yield from (self.trouble, self.offer, self.note, self.composer)
        yield from (self.status, self.key_bar)

    def on_mount(self) -> None:
        failed = self.soon(self._failed)
        self.copier = CoalescingWorker("clipboard", failed)
        self.adviser = AssistantWorker(
            self.home,
            self._load,
            on_status=self.soon(self._standing_changed),
            on_loading=self.soon(self._loading),
            on_error=failed,
        )
        self.writer = ChatWriter(
            self.home,
            on_erased=self.soon(self._erased),
            on_closed=self.adviser.index,
            on_rules=self.adviser.check,
            on_error=failed,
        )
        self.desk = Desk(self.writer)
        self.status.demo = bool(self.samples)
        self.conversation.entitle("Conversation")
        self.show_chat()
        self.call_after_refresh(self._begin)

    def _begin(self) -> None:
        """What can wait until the first frame is on the screen."""
        self.post_message(self.Ready())
        self.adviser.start()
        self.set_interval(CHECK_SECONDS, self.check)
        for chat in self.desk.chats:
            self.advice.find_name(chat)
        if not (self.settings.welcomed or self.settings.agent_name or self.samples):
            self.do("profile")

    def on_unmount(self) -> None:
        self.put_away()

    def put_away(self) -> None:
        """Save the last keys, and end the threads."""
        self.debouncer.cancel()
        if hasattr(self, "desk"):
            for chat in self.desk.chats:
                self.desk.save(chat)
            self.copier.close(2)
            self.writer.close()
            self.adviser.close()

    @property
    def chat(self) -> LiveChat:
        return self.desk.chat

    @property
    def scope(self) -> Scope:
        if self.focused is self.conversation:
            return "conversation"
        return "exemplars" if self.focused is self.exemplars else "composer"

    # Input

    def paste(self, text: str) -> None:
        self.say("")
        self._guarded(self.pasting.pasted, text)
        self.follow_composer()

    def on_click(self, event: events.Click) -> None:
        if (action := event.style.meta.get("do")) and event.chain == 1:
            self.run(action)

    def run(self, action: str) -> None:
        """Run an action that no key started."""
        self.say("")
        self.do(action)
        self.follow_composer()

    def do(self, action: str) -> bool:
        name, _, number = action.rpartition("_")
        name, place = (name, [int(number) - 1]) if number.isdigit() else (action, [])
        handler = next(filter(None, (getattr(each, f"do_{name}", None) for each in self._actions)))
        return self._guarded(handler, *place) is not False

    def _guarded(self, handler: Callable[..., object], *values: object) -> object:
        try:
            return handler(*values)
        except UserError as error:
            self.say(str(error), "warning")
            return None

    def follow_composer(self) -> None:
        if self.composer.text != self.chat.draft.text:
            self.chat.write(self.composer.text)
            self.draft_changed()
        self.key_bar.show(hints(self))

    # Showing

    def go(self, widget: Widget) -> None:
        if self.focused is not widget:
            self.set_focus(widget, scroll_visible=False)

    def on_descendant_focus(self) -> None:
        self._arrange()

    def on_resize(self) -> None:
        self._arrange()

    def _arrange(self) -> None:
        wide, reading = self.size.width >= WIDE, self.scope == "exemplars"
        self.set_class(wide, "-wide").set_class(reading and not wide, "-reading")
        self.set_class(self.conversation.roomy, "-tall")
        self.exemplars.full = wide or reading
        self.exemplars.redraw()
        self.key_bar.show(hints(self))

    def say(self, text: str, kind: str = "") -> None:
        """A note, which stays until the next key."""
        self.note.show(words.plain(text), kind)

    def on_clipboard(self, status: Content) -> None:
        self.status.clipboard = status
        self.status.refresh()

    def turns_changed(self) -> None:
        self.desk.changed()
        self.show_chat()

    def show_chat(self) -> None:
        """Show the chat in front afresh. What was suggested before goes at once."""
        chat = self.chat
        self.replying.forget_sending()
        self.set_class(not chat.turns, "-empty")
        if not chat.turns:
            self.go(self.composer)
        self.composer.reset(chat.draft.text)
        self.show_names()
        self.suggestions.show(Answer(), None, self._waiting_for)
        self.exemplars.show(Answer())
        self.advice.suggest()
        self.advice.find_name(chat)

    def show_names(self) -> None:
        self.tabs.show(self.desk.chats, self.chat)
        self.conversation.show(self.chat.turns, self.chat.name)
        self._show_side()
        self.key_bar.show(hints(self))

    def _show_side(self) -> None:
        switch = self.keymap.label("switch_side")
        self.composer.label(self.chat.draft.role, self.chat.name, switch)

    def draft_changed(self) -> None:
        chat, draft = self.chat, self.chat.draft
        self._show_side()
        self.suggestions.mark(None if draft.text else 0)
        self.desk.typed()
        if chat not in self.debouncer.waiting:
            self.debouncer.start(SAVE_SECONDS, chat, lambda: self.desk.save_draft(chat))
        self.advice.follow_draft()

    # The background

    def soon(self, callback: Callable[..., object]) -> Callable[..., object]:
        """The callback, made safe to call from any thread."""
        app = self.app

        def run(*values: Any) -> None:
            if self.is_running:
                callback(*values)

        return lambda *values: app.call_later(run, *values)

    @property
    def settled(self) -> bool:
        """Nothing is under way in the background."""
        workers = self.writer.worker, self.adviser.upkeep, self.adviser.worker, self.copier
        return not self.debouncer.waiting and all(worker.idle for worker in workers)

    def check(self) -> None:
        self.adviser.check()
        self.writer.check()
        why = self.writer.error
        text = f"Not in the database yet ({why}). Trying again." if why else ""
        if text != self.trouble.text.plain:
            self.trouble.show(words.plain(text), "warning")

    def _loading(self, text: str) -> None:
        self._waiting_for = text
        if self.chat.turns:
            self.suggestions.show(Answer(), None, text)

    def _standing_changed(self, standing: AssistantStatus, changed: bool) -> None:
        first, self.status.standing = self.status.standing is None, standing
        self._waiting_for = ""
        self.status.refresh()
        if changed or first:
            self.advice.suggest()
        new_here = not standing.chats and all(chat.blank for chat in self.desk.chats)
        if first and (new_here or (self._show_start and not standing.model)):
            self.general.start_when_free()

    def _erased(self, key: int) -> None:
        if self.desk.drop(key):
            self.on_clipboard(Content())
            self.show_chat()
            self.say("A chat was erased from the database, so it has left the desk.", "warning")

    def _failed(self, error: Exception) -> None:
        # Other errors' messages may quote a chat.
        known = isinstance(error, UserError | OSError)
        self.say(
            str(error) if known else f"{type(error).__name__}: run eed-assist doctor.", "error"
        )
