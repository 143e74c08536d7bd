"""The controller works with no screen."""

import asyncio
import subprocess
import sys

from eed_assist.desk.controller import DeskController
from eed_assist.desk.controllers.replying import ReplyController
from eed_assist.desk.events import Signal
from tests.tui.support import ANSWER, LEAK, StandIn


class Outbox(list):
    def deliver(self, chat, text, report):
        self.append((chat.id, text))
        report("confirmed")


async def test_a_reply_goes_from_a_paste_to_any_channel_by_commands_and_events(home):
    controller = DeskController(home, StandIn, asyncio.get_running_loop().call_soon_threadsafe)
    events, outbox = asyncio.Queue(), Outbox()
    controller.listeners.append(events.put_nowait)
    controller.replies = ReplyController(
        controller, controller.suggestions, outbox, controller.inbox
    )

    async def until(signal, condition):
        while not (await asyncio.wait_for(events.get(), 60) is signal and condition()):
            pass

    try:
        controller.pastes.paste(LEAK)
        await until(Signal.SUGGESTIONS, lambda: controller.suggestions.answer == ANSWER)
        controller.replies.accept(0)
        await until(Signal.STATUS, lambda: controller.delivery.state == "confirmed")
    finally:
        controller.shutdown()
    assert outbox == [(controller.chat.id, ANSWER.suggestions[0].text)]


def test_the_controller_loads_no_widgets():
    program = "import sys, eed_assist.desk.controller; sys.exit('textual' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", program]).returncode == 0
