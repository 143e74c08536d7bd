"""Retake the pictures in docs/images from the demo: python exports/take_pictures.py"""

import asyncio
import re
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from datetime import UTC, datetime, timedelta
from itertools import cycle, islice
from pathlib import Path
from unittest.mock import patch

from textual.pilot import Pilot

from eed_assist.demo.helpdesk import CUSTOMERS, DemoHelpdesk
from eed_assist.demo.sample import MAILS, MESSAGES, demo_home
from eed_assist.desk.clipboard import Clipboard
from eed_assist.desk.controllers.replying import BOUNCE_SECONDS
from eed_assist.tui.app import DeskApp
from eed_assist.tui.themes import LIGHT

IMAGES = Path(__file__).parents[1] / "docs" / "images"
GREETING = "Customer: Hello, is anyone there?\nAgent: Hello, this is Robin. How can I help?"
ONE_OFF = "Lost its puff"  # the subject of a mail that a one-off answers
TYPED = 14  # characters of a likely reply, so that there is grey text to show
MONDAY = datetime(2026, 11, 2, 10, tzinfo=UTC)
CHATS_A_DAY = 1, 3, 2, 4, 3


class Stage:
    def __init__(self, app: DeskApp, pilot: Pilot) -> None:
        self.app, self.desk, self.pilot = app, app.desk, pilot

    async def rest(self) -> None:
        await self.pilot.pause(BOUNCE_SECONDS)
        controller = self.app.controller
        while controller.debouncer.waiting or not (
            controller.status and controller.writer.worker.idle and controller.assistant.worker.idle
        ):
            await self.pilot.pause(0.1)
        await self.pilot.pause(0.1)

    async def paste(self, text: str) -> None:
        self.app.actions.run("pasted", text)
        await self.rest()

    async def press(self, *keys: str) -> None:
        await self.pilot.press(*keys)
        await self.rest()

    @property
    def offered(self) -> list[str]:
        return [each.text for each in self.desk.suggestions.answer.suggestions]

    async def reply(self, addition: str = "") -> None:
        """Send the first suggestion that has no slot to fill, or type a reply if there is none."""
        number = next((n for n, text in enumerate(self.offered, 1) if "{" not in text), None)
        if number is None:
            await self.press(*"One moment.")
        elif addition:
            await self.press(f"f{number + 4}", *addition)
        else:
            await self.press(f"f{number}")
        if self.app.controller.chat.draft.text:
            await self.press("enter")

    def take(self, name: str) -> None:
        picture = self.app.export_screenshot(simplify=True)
        # Viewing the docs should fetch no font, and some viewers drop leading spaces unless told.
        picture = re.sub(r"@font-face \{.*?\}", "", picture, flags=re.DOTALL)
        picture = picture.replace("<svg ", '<svg xml:space="preserve" ', 1)
        # At this size the usual monospaced fonts fill their cells, so that frames stay closed.
        picture = picture.replace("font-size: 20px", "font-size: 20.26px")
        (IMAGES / f"{name}.svg").write_text(picture, encoding="utf-8")


@asynccontextmanager
async def staged(width: int, height: int, *connectors: DemoHelpdesk) -> AsyncIterator[Stage]:
    with demo_home() as home, patch.object(Clipboard, "copy", return_value=True):
        app = DeskApp(home, samples=MESSAGES, connectors=connectors)
        async with app.run_test(size=(width, height)) as pilot:
            stage = Stage(app, pilot)
            await stage.rest()
            yield stage


async def work_through(stage: Stage) -> None:
    """Give the statistics a week to count: some replies accepted, some edited, some typed."""
    messages = enumerate(cycle(MESSAGES))
    for day, count in enumerate(CHATS_A_DAY):
        for number, message in islice(messages, count):
            start = MONDAY + timedelta(days=day, minutes=number)
            times = (str(start + timedelta(seconds=n)) for n in range(60))
            with patch("eed_assist.desk.state.chats.now", side_effect=times):
                await stage.paste(message)
                await stage.reply()
                if number % 3:
                    await stage.reply(" Thanks!" if number % 3 == 1 else "")
                else:
                    await stage.press(*"Let me see.", "enter")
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
        await stage.press(*stage.offered[0][:TYPED])
        stage.take("writing")
    async with staged(90, 26, DemoHelpdesk()) as stage:
        await stage.press("ctrl+y", "ctrl+y")
        stage.take("inbox")
    async with staged(90, 20, DemoHelpdesk(at_once=len(CUSTOMERS))) as stage:
        await stage.press("ctrl+y", "ctrl+l")
        stage.take("list")
    async with staged(90, 30) as stage:
        await stage.paste(f"Subject: {ONE_OFF}\n\n{MAILS[ONE_OFF]}")
        stage.take("mail")
    async with staged(80, 24) as stage:
        await work_through(stage)
        stage.app.actions.run("stats")
        await stage.rest()
        await stage.app.workers.wait_for_complete()
        await stage.rest()
        stage.take("stats")


if __name__ == "__main__":
    asyncio.run(main())
