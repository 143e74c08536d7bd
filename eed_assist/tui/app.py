"""The terminal app."""

import asyncio
import os
import signal
import sys
import traceback
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import Any

from rich.console import Console
from textual import events
from textual.app import App, SystemCommand
from textual.screen import Screen

from eed_assist.connectors.protocol import LiveConnector
from eed_assist.connectors.registry import live_connectors
from eed_assist.desk.controller import DeskController
from eed_assist.desk.events import Event, Signal
from eed_assist.desk.state.chats import cleaned
from eed_assist.desk.subcommands import Subcommand
from eed_assist.desk.workers.assistant_worker import AssistantLoader, load_assistant
from eed_assist.errors import UserError
from eed_assist.settings import Home
from eed_assist.tui.actions import Actions
from eed_assist.tui.keyboard import Keyboard
from eed_assist.tui.screens.desk import DeskScreen
from eed_assist.tui.themes import DARK, LIGHT

CHECK_SECONDS = 2.0  # The app looks this often for what other programs have changed.
WATCH_SECONDS = 0.7  # A watched clipboard is read this often.


class DeskApp(App[Subcommand]):
    """`samples` are customers' messages to try, and mark the app as the demo.

    `tidy_up` is called when a closed terminal ends the process, so that `run` never returns.
    """

    TITLE = "eed-assist"
    CSS_PATH = "desk.tcss"

    def __init__(
        self,
        home: Home,
        *,
        samples: Sequence[str] = (),
        load: AssistantLoader = load_assistant,
        connectors: Sequence[LiveConnector] | None = None,
        show_start: bool = False,
        tidy_up: Callable[[], object] = lambda: None,
    ) -> None:
        super().__init__()
        self.controller = DeskController(
            home, load, self.call_later, live_connectors(home) if connectors is None else connectors
        )
        self.controller.inbox.takes_front = not samples  # the demo begins with its own words
        self.desk = DeskScreen(self.controller, samples)
        self.actions = Actions(self.desk)
        self._keyboard = Keyboard(self.desk, self.actions)
        self._show_start, self._tidy_up = show_start, tidy_up
        # Textual's crash report has local variables and the error's message, which quote chats.
        self.error_console, self.crash_report = Console(quiet=True), ""
        self._typed_ahead: list[events.Event] | None = []  # None once the desk can take input
        self.animation_level = "none"
        self.register_theme(DARK)
        self.register_theme(LIGHT)
        chosen = self.controller.settings.theme
        self.theme = chosen if chosen in self.available_themes else DARK.name

    def get_default_screen(self) -> Screen[Any]:
        return self.desk

    def on_mount(self) -> None:
        remember = self.controller.change_settings
        self.watch(self, "theme", lambda theme: remember(theme=theme), init=False)
        if not self.is_headless and sys.platform != "win32":
            loop = asyncio.get_running_loop()
            loop.add_signal_handler(signal.SIGTERM, self.exit)
            loop.add_signal_handler(signal.SIGHUP, self._hang_up)

    def _hang_up(self) -> None:
        """The terminal was closed. Textual's own exit would wait for ever to write to it."""
        try:
            self.controller.shutdown()
            self._tidy_up()
        finally:
            os._exit(1)

    def _offer_setup(self, event: Event) -> None:
        if event is Signal.LOADED and (status := self.controller.status):
            unused = all(chat.blank for chat in self.controller.desk.chats)
            new_here = unused and not (
                status.chats or status.articles or self.controller.inbox.connected
            )
            if new_here or (self._show_start and not status.model):
                self.actions.start_when_free()

    async def on_desk_screen_ready(self) -> None:
        """What can wait until the first frame is on the screen."""
        controller, settings = self.controller, self.controller.settings
        controller.listeners.append(self._offer_setup)
        controller.start()
        self.desk.set_interval(CHECK_SECONDS, controller.check)
        self.desk.set_interval(WATCH_SECONDS, controller.pastes.poll_clipboard)
        if not (settings.welcomed or settings.agent_name or self.desk.samples):
            self.actions.run("profile")
        held, self._typed_ahead = self._typed_ahead or [], None
        for event in held:
            await self.on_event(event)

    async def on_event(self, event: events.Event) -> None:
        if not isinstance(event, events.Key | events.Paste) or event.is_forwarded:
            await super().on_event(event)
        elif self._typed_ahead is not None:
            self._typed_ahead.append(event)
        elif self.screen is not self.desk:
            if isinstance(event, events.Paste):
                try:
                    event.text = cleaned(event.text)
                except UserError as error:
                    self.notify(str(error), severity="warning", markup=False)
                    return
            await super().on_event(event)
        else:
            self.app_focus = True
            if isinstance(event, events.Key):
                await self._keyboard.press(event)
            else:
                self.actions.run("pasted", event.text)

    def on_key(self, event: events.Key) -> None:
        """A key meant for a dialog that has closed meanwhile must not edit the composer unseen."""
        if self.screen is self.desk:
            event.prevent_default()

    def on_app_blur(self) -> None:
        self._keyboard.interrupt()

    def on_click(self, event: events.Click) -> None:
        self._keyboard.interrupt()
        if (action := event.style.meta.get("do")) and event.chain == 1 and self.desk.is_active:
            self.actions.run(action, *event.style.meta["arguments"])

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return action != "command_palette"  # the desk opens it, by its own key

    def get_system_commands(self, screen: Screen[Any]) -> Iterable[SystemCommand]:
        keymap = self.desk.keymap
        for action in keymap.actions.values():
            if action.scope == "desk" and action.in_palette:
                key = keymap.label(action.id)
                title = f"{action.help} ({key})" if key else action.help
                yield SystemCommand(title, "", partial(self.actions.run, action.id))
        yield SystemCommand("Choose from more themes", "", self.action_change_theme)

    def _handle_exception(self, error: Exception) -> None:
        """Note where it broke. Textual has no public hook that is given the error."""
        cause = getattr(error, "error", error)  # a worker wraps its error
        places = "".join(traceback.format_tb(cause.__traceback__))
        report = (
            f"{places}{type(cause).__name__}\n"
            "eed-assist stopped on an error of its own. Start it again: your chats are kept."
        )
        self.crash_report = str(cause) if isinstance(cause, UserError) else report
        super()._handle_exception(error)
