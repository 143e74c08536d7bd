"""Small windows over the desk."""

import asyncio
from collections.abc import Sequence
from contextlib import suppress
from typing import ClassVar, TypeVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal, Vertical
from textual.screen import ModalScreen
from textual.widgets import Button, Input, Label, OptionList, Static, TextArea

from eed_assist.chat import Chat, Turn
from eed_assist.desk.state.marks import mark_pattern, remaining
from eed_assist.privacy.secrets.certain import scrub
from eed_assist.settings import Settings
from eed_assist.store.rules import Rule
from eed_assist.tui import words
from eed_assist.tui.widgets.conversation import ConversationPanel
from eed_assist.tui.widgets.editor import Editor

T = TypeVar("T")
FIELD_SECONDS = 10  # how long Enter waits at most for the keys before it


class Dialog(ModalScreen[T]):
    """A titled box that Esc closes. With a `verb`, it has a button that Enter presses."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("escape", "cancel", "Close"),
        Binding("enter", "enter", "Confirm", priority=True),
    ]
    heading = ""
    verb = ""
    leave = "Cancel"

    def compose(self) -> ComposeResult:
        with Vertical(classes="dialog") as box:
            box.border_title = words.plain(self.heading)
            yield from self.body()
            if self.verb:
                with Horizontal(classes="buttons"):
                    yield Button(f"Enter  {self.verb}", "primary", id="confirm", compact=True)
                    yield Button(f"Esc  {self.leave}", id="cancel", compact=True)
            else:
                box.border_subtitle = "[@click=screen.cancel]Esc closes[/]"

    def body(self) -> ComposeResult:
        raise NotImplementedError

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return action != "enter" or bool(self.verb and not isinstance(self.focused, Button))

    async def action_enter(self) -> None:
        """Enter has priority, so it waits here until the field has taken the keys before it."""
        taken = asyncio.Event()
        if self.focused and self.focused.call_later(taken.set):
            with suppress(TimeoutError):  # a field that has failed must not hold up the app
                await asyncio.wait_for(taken.wait(), FIELD_SECONDS)
        self.action_confirm()

    def action_confirm(self) -> None:
        raise NotImplementedError

    def action_cancel(self) -> None:
        self.finish(None)

    def finish(self, result: T | None) -> None:
        if self.is_active:  # a second key may come before the window has gone
            self.dismiss(result)

    def on_button_pressed(self, event: Button.Pressed) -> None:
        if event.button.id == "confirm":
            self.action_confirm()
        elif event.button.id == "cancel":
            self.action_cancel()


class _DialogEditor(Editor):
    BINDINGS: ClassVar[list[BindingType]] = [Binding("ctrl+j,shift+enter", "new_line", "New line")]

    def on_mount(self) -> None:
        self.highlight_cursor_line = False
        self.move_cursor(self.document.end)

    def action_new_line(self) -> None:
        self.insert("\n")


class Confirm(Dialog[bool]):
    def __init__(self, question: str, text: str, verb: str) -> None:
        super().__init__()
        self.heading, self._text, self.verb = question, text, verb

    def body(self) -> ComposeResult:
        yield Static(words.with_slots(self._text, "italic"), classes="quote")

    def action_confirm(self) -> None:
        self.finish(True)


class EditText(Dialog[str]):
    verb = "Keep"

    def __init__(self, heading: str, text: str) -> None:
        super().__init__()
        self.heading, self._text = heading, text

    def body(self) -> ComposeResult:
        yield _DialogEditor(self._text)

    def action_confirm(self) -> None:
        self.finish(self.query_one(TextArea).text.strip())


class SaveReply(Dialog[Rule]):
    verb = "Save"
    selected = ""  # words of the reply that typing replaces at once

    def __init__(
        self,
        template: str,
        title: str = "",
        *,
        editing: bool = False,
        unshared: tuple[str, ...] = (),
    ) -> None:
        super().__init__()
        self._unshared = remaining(template, unshared)
        self._template, self._title, self._editing = template, title, editing
        self.heading = "Edit the saved reply" if editing else "Save this reply"

    def on_mount(self) -> None:
        editor = self.query_one(Editor)
        if self._editing:
            editor.focus()
        if self.selected:
            start = editor.text.index(self.selected)
            editor.select_span(start, start + len(self.selected))

    def body(self) -> ComposeResult:
        yield Input(self._title, "A title (optional); it replaces a reply with the same title")
        editor = _DialogEditor(self._template)
        editor.gaps = mark_pattern(self._unshared)
        yield editor
        if self._unshared:
            warning = "Marked words may be one customer's. Once saved, they go to anyone unmarked."
            yield Static(words.plain(warning, "$warning"))
        slots = "Slots such as {name} and {order_id} are filled from each chat."
        yield Static(words.plain(slots, words.MUTED))

    def action_confirm(self) -> None:
        typed = self.query_one(TextArea).text, self.query_one(Input).value
        text, title = (turn.text.strip() for turn in scrub([Turn("agent", t) for t in typed]))
        self.finish(Rule("saved", text, title=title) if text else None)


class Profile(Dialog[tuple[str, str]]):
    verb, leave = "Go on", "Skip"

    def __init__(self, settings: Settings) -> None:
        super().__init__()
        self._settings = settings
        self.heading = "About you" if settings.welcomed else "Welcome to eed-assist"

    def body(self) -> ComposeResult:
        yield Label("Your name, as customers see it")
        yield Input(self._settings.agent_name, "For example: Sam", id="name", max_length=60)
        yield Label("How you end a chat")
        yield Input(self._settings.sign_off, "For example: Have a good day!", id="sign-off")

    def action_confirm(self) -> None:
        name, sign_off = self.query(Input)
        if self.focused is name:
            self.set_focus(sign_off)
        else:
            self.finish((name.value.strip(), sign_off.value.strip()))


class Pick(Dialog[int]):
    def __init__(self, heading: str, choices: Sequence[str]) -> None:
        super().__init__()
        self.heading, self._choices = heading, choices

    def body(self) -> ComposeResult:
        yield OptionList(*map(words.plain, self._choices), id="choices")

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        self.finish(event.option_index)


class PastChat(Dialog[None]):
    def __init__(self, chat: Chat, position: int) -> None:
        super().__init__(classes="-large")
        self._chat, self._position = chat, position
        self.heading = f"Past chat {chat.id[:24]}, with private details masked"

    def body(self) -> ComposeResult:
        yield ConversationPanel("past", agent="Agent")

    def on_mount(self) -> None:
        conversation = self.query_one(ConversationPanel)
        conversation.show(self._chat.turns)
        conversation.highlighted = self._position


class CopyByHand(ModalScreen[None]):
    """The reply alone, with no border for the terminal's own selection to pick up."""

    BINDINGS: ClassVar[list[BindingType]] = [Binding("escape,enter", "dismiss", "Close")]
    ALLOW_SELECT = False

    def __init__(self, text: str) -> None:
        super().__init__()
        self._text = text

    def compose(self) -> ComposeResult:
        how = (
            "Your terminal was asked to copy this reply, and cannot confirm it. If it will not "
            "paste, hold Shift (Option or Fn on a Mac), select it with the mouse, and copy it. "
            "On Linux, installing xclip or wl-clipboard cures this. Esc goes back.\n"
        )
        yield Static(words.plain(how, words.MUTED))
        yield Static(self._text, markup=False)
