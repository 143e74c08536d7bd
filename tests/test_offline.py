"""Import, training and the app use no network.

An audit hook sees every socket call made through Python. Native libraries pass it by, so on Linux
the process's open sockets are also listed, many times a second.
"""

import asyncio
import os
import socket
import sys
import threading
import time
from contextlib import suppress
from pathlib import Path

import pytest

from eed_assist.settings import Home, Settings
from tests.faults import homes
from tests.faults.forks import Fork, command

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="it forks")
USES = ("connect", "bind", "sendto", "sendmsg", "getaddrinfo", "gethostbyname", "gethostbyaddr")


def watched(job, *arguments):
    """Do a job, and write a line to standard error for each use of the network."""
    events = {f"socket.{name}" for name in USES}

    def hook(event, details):
        if event in events:
            os.write(2, f"NETWORK {event}\n".encode())

    def look():
        while True:
            for path in Path("/proc/self/fd").glob("*"):
                with suppress(OSError):
                    if os.getxattr(path, "system.sockprotoname").startswith((b"TCP", b"UDP")):
                        os.write(2, b"NETWORK open socket\n")
            time.sleep(0.02)

    sys.addaudithook(hook)
    if sys.platform == "linux":
        threading.Thread(target=look, daemon=True).start()
    job(*arguments)


def uses(home, job, *arguments):
    lines = Fork(home, watched, job, *arguments).wait().check().err.splitlines()
    return {line.removeprefix("NETWORK ") for line in lines if line.startswith("NETWORK")}


def use_the_app():
    import pyperclip

    from eed_assist.desk.controllers import replying
    from tests.tui.support import at_desk

    pyperclip.copy, pyperclip.paste = lambda text: None, str  # the real clipboard stays as it is
    replying.BOUNCE_SECONDS = replying.TYPING_SECONDS = 0

    async def reply():
        async with at_desk(Home.locate()) as agent:
            assert agent.controller.status.model
            await agent.paste(homes.QUESTIONS[0])
            await agent.press("enter")
            assert [role for role, _ in agent.said] == ["customer", "agent"]

    asyncio.run(reply())


def call(address):
    with socket.create_connection(address):
        time.sleep(0.3)


def test_import_training_and_the_app_stay_offline(home, tmp_path):
    home.save_settings(Settings(agent_name="Robin", welcomed=True))
    chats = homes.write_chats(tmp_path / "chats.jsonl", homes.chats()[:40])
    assert not uses(home, command, "import", chats)
    assert not uses(home, command, "train", "--preset", "tiny", "--steps", 2, "--use")
    assert not uses(home, use_the_app)


def test_the_watch_sees_a_connection(home):
    with socket.create_server(("127.0.0.1", 0)) as server:
        seen = uses(home, call, server.getsockname())
    assert "socket.connect" in seen
    assert "open socket" in seen or sys.platform != "linux"
