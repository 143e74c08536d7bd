"""Retake the pictures in docs/images from the demo: python exports/take_pictures.py"""

import asyncio
import re
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path
from unittest.mock import patch

from textual.pilot import Pilot

from eed_assist.demo.sample import MESSAGES, demo_home
from eed_assist.desk.clipboard import Clipboard
from eed_assist.tui.actions.replying import BOUNCE_SECONDS
from eed_assist.tui.app import DeskApp
from eed_assist.tui.themes import LIGHT

IMAGES = Path(__file__).parents[1] / "docs" / "images"
GREETING = "Customer: Hello, is anyone there?\nAgent: Hello, this is Robin. How can I help?"
DRAFT = "Sorry it do"
CHATS = 7


class Stage:
    def __init__(self, app: DeskApp, pilot: Pilot) -> None:
        self.app, self.desk, self.pilot = app, app.desk, pilot

    async def rest(self) -> None:
        await self.pilot.pause(BOUNCE_SECONDS)
        while not self.desk.settled:
            await self.pilot.pause(0.1)
        await self.pilot.pause(0.1)

    async def paste(self, text: str) -> None:
        self.desk.paste(text)
        await self.rest()

    async def press(self, *keys: str) -> None:
        await self.pilot.press(*keys)
        await self.rest()

    async def reply(self) -> None:
        """Accept the first suggestion that has no slot to fill."""
        offered = self.desk.suggestions.answer.suggestions
        number = next(n for n, each in enumerate(offered, 1) if "{" not in each.text)
        await self.press(f"f{number}")
        if self.desk.composer.text:  # it was marked "check first"
            await self.press("enter")

    def take(self, name: str) -> None:
        picture = self.app.export_screenshot(simplify=True)
        # Viewing the docs should fetch no font, and some viewers drop leading spaces unless told.
        picture = re.sub(r"@font-face \{.*?\}", "", picture, flags=re.DOTALL)
        picture = picture.replace("<svg ", '<svg xml:space="preserve" ', 1)
        (IMAGES / f"{name}.svg").write_text(picture, encoding="utf-8")


@asynccontextmanager
async def staged(width: int, height: int) -> AsyncIterator[Stage]:
    with demo_home() as home, patch.object(Clipboard, "copy", return_value=True):
        app = DeskApp(home, samples=MESSAGES)
        async with app.run_test(size=(width, height)) as pilot:
            stage = Stage(app, pilot)
            await stage.rest()
            yield stage


async def work_through(stage: Stage, count: int) -> None:
    """Give the statistics something to count: some replies accepted, some edited, some typed."""
    for number, message in enumerate(MESSAGES[:count]):
        await stage.paste(message)
        await stage.reply()
        if number % 2:
            await stage.press(*"One moment.", "enter")
        else:
            await stage.press("f5", "end", *" Thanks!", "enter")
        await stage.press("ctrl+d")


async def main() -> None:
    async with staged(124, 34) as stage:
        for message in MESSAGES[1:3]:
            await stage.paste(message)
            await stage.reply()
            await stage.press("ctrl+n")
        await stage.paste(GREETING)
        await stage.paste(MESSAGES[0])
        stage.take("desk")
    async with staged(64, 26) as stage:
        stage.app.theme = LIGHT.name
        await stage.paste(MESSAGES[1])
        await stage.press(*DRAFT)
        stage.take("writing")
    async with staged(80, 24) as stage:
        await work_through(stage, CHATS)
        stage.desk.run("stats")
        await stage.press("home")
        stage.take("stats")


if __name__ == "__main__":
    asyncio.run(main())
