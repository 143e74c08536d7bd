"""The terminal app."""

import asyncio
import os
import signal
import sys
import traceback
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import Any

from rich.text import Text
from textual import events
from textual.app import App, SystemCommand
from textual.screen import Screen

from eed_assist.desk.assistant_worker import AssistantLoader, load_assistant
from eed_assist.desk.chats import cleaned
from eed_assist.desk.subcommands import Subcommand
from eed_assist.errors import UserError
from eed_assist.settings import Home
from eed_assist.tui.screens.desk import DeskScreen
from eed_assist.tui.themes import DARK, LIGHT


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
        show_start: bool = False,
        tidy_up: Callable[[], object] = lambda: None,
    ) -> None:
        super().__init__()
        self.desk = DeskScreen(home, load, samples, show_start=show_start)
        self._tidy_up = tidy_up
        self._typed_ahead: list[events.Event] | None = []  # None once the desk can take input
        self.animation_level = "none"
        self.register_theme(DARK)
        self.register_theme(LIGHT)
        chosen = self.desk.settings.theme
        self.theme = chosen if chosen in self.available_themes else DARK.name

    def get_default_screen(self) -> Screen[Any]:
        return self.desk

    def on_mount(self) -> None:
        self.watch(self, "theme", self._remember_theme, init=False)
        if not self.is_headless and sys.platform != "win32":
            loop = asyncio.get_running_loop()
            loop.add_signal_handler(signal.SIGTERM, self.exit)
            loop.add_signal_handler(signal.SIGHUP, self._hang_up)

    def _hang_up(self) -> None:
        """The terminal was closed. Textual's own exit would wait for ever to write to it."""
        try:
            self.desk.put_away()
            self._tidy_up()
        finally:
            os._exit(1)

    def _remember_theme(self, theme: str) -> None:
        self.desk.general.remember(theme=theme)

    async def on_desk_screen_ready(self) -> None:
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
                await self.desk.keyboard.press(event)
            else:
                self.desk.paste(event.text)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return action != "command_palette"  # the desk opens it, by its own key

    def get_system_commands(self, screen: Screen[Any]) -> Iterable[SystemCommand]:
        keymap = self.desk.keymap
        for action in keymap.actions.values():
            if action.scope == "desk" and action.id != "palette" and not action.id[-1].isdigit():
                key = keymap.label(action.id)
                title = f"{action.help} ({key})" if key else action.help
                yield SystemCommand(title, "", partial(self.desk.run, action.id))
        yield SystemCommand("Choose from more themes", "", self.action_change_theme)

    def _handle_exception(self, error: Exception) -> None:
        """Report where it broke. Textual would add locals and the message, which quote chats."""
        cause = getattr(error, "error", error)  # a worker wraps its error
        places = "".join(traceback.format_tb(cause.__traceback__))
        report = (
            f"{places}{type(cause).__name__}\n"
            "eed-assist stopped on an error of its own. Start it again: your chats are kept."
        )
        self.panic(Text(str(cause) if isinstance(cause, UserError) else report))
        super()._handle_exception(error)
        del self._exit_renderables[1:]
