"""The memory of the app's controller as an agent answers and closes chats among the demo's.

    python benchmarks/desk_memory.py [--chats 120] [--many-heaps]

`--many-heaps` leaves glibc's allocator as it is by default.
"""

import argparse
import asyncio
import os
import subprocess
import sys
import tempfile
from itertools import cycle, islice

import psutil

from eed_assist.demo.sample import CHATS_FILE, chats
from eed_assist.desk.controller import DeskController
from eed_assist.desk.memory import share_one_heap
from eed_assist.desk.workers.assistant_worker import load_assistant
from eed_assist.settings import Home


async def work(home: Home, count: int) -> None:
    controller = DeskController(
        home, load_assistant, asyncio.get_running_loop().call_soon_threadsafe
    )
    controller.start()
    workers = controller.writer.worker, controller.assistant.upkeep, controller.assistant.worker
    for number, chat in enumerate(islice(cycle(chats()), count), 1):
        controller.pastes.add(f"{chat.turns[0].text} ({number})")
        controller.chat.write(f"Noted, number {number}.")
        controller.chat.reply("Sam", ())
        controller.close_chat()
        for worker in workers:
            worker.wait(60)
        await asyncio.sleep(0)
        if number % max(count // 4, 1) == 0:
            print(f"after {number} chats: {psutil.Process().memory_info().rss / 1e6:.0f} MB")
    controller.shutdown()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--chats", type=int, default=120)
    parser.add_argument("--many-heaps", action="store_true")
    options = parser.parse_args()
    if not options.many_heaps:
        share_one_heap()
    with tempfile.TemporaryDirectory() as folder:
        # In another process, so that the import's own memory is not counted.
        command = [sys.executable, "-m", "eed_assist", "import", CHATS_FILE]
        environment = {**os.environ, "EED_ASSIST_HOME": folder}
        subprocess.run(command, env=environment, check=True, capture_output=True, input=b"")
        asyncio.run(work(Home.locate(folder), options.chats))


if __name__ == "__main__":
    main()
