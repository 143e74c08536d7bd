"""Time from a key to its echo, beside a bare Textual TextArea; and the cost of an idle app.

    python benchmarks/typing_echo.py CHATS.jsonl[.gz] [--home FOLDER] [--replies 5000]

Both programs run in a pseudo-terminal of 160x45 (Linux or macOS) and take turns at the same
sentences, with pauses around 135 ms. The app has the chats loaded and one of 200 turns open.
`--home` copies a home that holds them already, with its model. `--replies` then sends that many
replies, and shows the app's memory along the way. Run `eed-assist models download` first, or
the app stops to offer that.
"""

import argparse
import fcntl
import os
import pty
import random
import select
import shutil
import statistics
import struct
import subprocess
import sys
import tempfile
import termios
import time
from collections.abc import Iterator
from contextlib import closing
from itertools import cycle, islice
from pathlib import Path

import psutil
from timing import read_chats

from eed_assist.chat import Turn
from eed_assist.importers.run import import_chats
from eed_assist.retrieval.sync import refresh
from eed_assist.settings import Home, Settings
from eed_assist.store import live
from eed_assist.store.database import connect

APP = "from eed_assist.cli.main import run; run()"
BARE = """
from textual.app import App
from textual.widgets import TextArea
class Bare(App):
    def compose(self):
        yield TextArea("ready")
Bare().run()
"""
CLEAR_LINE, CUT_LINE, ENTER, CLOSE_CHAT = "\x15", "\x0b", "\r", "\x04"
ANSWERED = "F1 Accept", "Nothing to suggest", "Nothing similar"
SENTENCES, IDLE_SECONDS = 5, 15


class Terminal:
    def __init__(self, program: str, home: Home) -> None:
        self.end, other = pty.openpty()
        fcntl.ioctl(other, termios.TIOCSWINSZ, struct.pack("4H", 45, 160, 0, 0))
        # As over SSH, so that the benchmark leaves the system clipboard alone.
        env = {**os.environ, "EED_ASSIST_HOME": str(home.path), "SSH_TTY": "pty", "TMUX": ""}
        command = [sys.executable, "-c", program]
        self.child = subprocess.Popen(command, stdin=other, stdout=other, stderr=other, env=env)
        self.process = psutil.Process(self.child.pid)
        os.close(other)

    def send(self, text: str) -> None:
        os.write(self.end, text.encode())

    def wait_for(self, *texts: str) -> None:
        """Until any of them is drawn."""
        seen = b""
        while not any(text.encode() in seen for text in texts):
            if not select.select([self.end], [], [], 60)[0]:
                raise TimeoutError(f"{texts[0]!r} was never drawn")
            seen += os.read(self.end, 1 << 16)

    def drain(self, seconds: float) -> None:
        until = time.monotonic() + seconds
        while (left := until - time.monotonic()) > 0:
            if select.select([self.end], [], [], left)[0]:
                os.read(self.end, 1 << 16)

    def echoes(self, sentence: str, pauses: list[float]) -> Iterator[float]:
        for typed, pause in enumerate(pauses, 1):
            started = time.perf_counter()
            self.send(sentence[typed - 1])
            self.wait_for(sentence[:typed] + "\x1b")  # the cursor's style follows what was typed
            yield (time.perf_counter() - started) * 1000
            self.drain(pause)
        self.send(CLEAR_LINE)
        self.drain(0.4)

    def close(self) -> None:
        self.child.kill()
        self.child.wait()
        os.close(self.end)


def prepare(home: Home, chats: Path, ready: Path | None, turns: list[Turn]) -> None:
    if ready:
        shutil.copytree(ready, home.path, dirs_exist_ok=True)
    else:
        import_chats(home, read_chats(chats))
        refresh(home)
    home.save_settings(Settings(agent_name="Sam"))
    with closing(connect(home)) as db:
        live.save(db, live.LiveChatState("benchmark", tuple(turns), live.Draft()), stored=False)


def measure_typing(app: Terminal, bare: Terminal, turns: list[Turn]) -> None:
    replies = [t.text[:40] for t in turns if t.role == "agent" and t.text.isascii()]
    sentences = [text for text in replies if len(text) == 40 and text[0].isalpha()][:SENTENCES]
    rng = random.Random(0)
    times: dict[str, list[float]] = {"bare TextArea": [], "eed-assist": []}
    for sentence in sentences:
        pauses = [rng.lognormvariate(-2, 0.5) for _ in sentence]
        for terminal, taken in zip((bare, app), times.values(), strict=True):
            taken += terminal.echoes(sentence, pauses)
    print(f"{'key to echo, ms':<16}{'median':>8}{'p95':>8}{'keys':>6}")
    figures = [(statistics.median(t), statistics.quantiles(t, n=20)[-1]) for t in times.values()]
    for (name, taken), (median, p95) in zip(times.items(), figures, strict=True):
        print(f"{name:<16}{median:8.1f}{p95:8.1f}{len(taken):6}")
    print(f"{'ratio':<16}" + "".join(f"{b / a:8.2f}" for a, b in zip(*figures, strict=True)))


def measure_idling(app: Terminal) -> None:
    app.drain(2)
    app.process.cpu_percent()
    app.drain(IDLE_SECONDS)
    print(f"idle: {app.process.cpu_percent():.1f}% of a core over {IDLE_SECONDS} s")


def measure_memory(app: Terminal, turns: list[Turn], replies: int) -> None:
    messages = cycle(turn.text for turn in turns if turn.role == "customer")
    for sent in range(1, replies + 1):
        app.send(f"\x1b[200~{next(messages)} ({sent})\x1b[201~")
        app.wait_for(*ANSWERED)
        app.send(f"Noted, number {sent}.{ENTER}")
        app.wait_for("won't paste")
        if sent % 20 == 0:
            app.send(CLOSE_CHAT)
            app.wait_for("Ready for a chat")
        if sent % max(replies // 5, 1) == 0:
            print(f"after {sent:,} replies: {app.process.memory_info().rss / 1e6:.0f} MB")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("chats", type=Path)
    parser.add_argument("--home", type=Path)
    parser.add_argument("--replies", type=int, default=0)
    options = parser.parse_args()
    turns = list(islice((turn for chat in read_chats(options.chats) for turn in chat.turns), 200))
    with tempfile.TemporaryDirectory() as folder:
        home = Home.locate(folder)
        prepare(home, options.chats, options.home, turns)
        with closing(Terminal(APP, home)) as app:
            app.wait_for(*ANSWERED)
            with closing(Terminal(BARE, home)) as bare:
                bare.wait_for("eady")
                bare.send(CUT_LINE)
                bare.drain(1)
                app.drain(1)
                measure_typing(app, bare, turns)
            measure_idling(app)
            measure_memory(app, turns, options.replies)


if __name__ == "__main__":
    main()
