"""`stats`, inside the app."""

import asyncio

from textual import work
from textual.app import ComposeResult
from textual.containers import VerticalScroll
from textual.widgets import Static

from eed_assist.desk.stats import gather
from eed_assist.settings import Home
from eed_assist.tui.plots import Colours, StatsView
from eed_assist.tui.screens.dialogs import Dialog


class StatsScreen(Dialog[None]):
    heading = "Statistics"

    def __init__(self, home: Home) -> None:
        super().__init__(classes="-large")
        self._home = home

    def body(self) -> ComposeResult:
        with VerticalScroll():
            yield Static("Counting…")

    @work
    async def on_mount(self) -> None:
        stats = await asyncio.to_thread(gather, self._home)
        theme = self.app.current_theme
        colours = Colours() if theme.ansi else Colours(theme.success or "green", theme.primary)
        self.query_one(Static).update(StatsView(stats, colours))
