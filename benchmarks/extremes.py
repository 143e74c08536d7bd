"""Time suggestions in chats with huge messages, and with thousands of saved replies.

    python benchmarks/extremes.py HELD_OUT.jsonl [--saved-home FOLDER]

It uses the current home, and a copy of it that gets the saved replies: give --saved-home to keep
that for another run. Each huge message is a new one, so that nothing is served from a cache.
"""

import argparse
import csv
import os
import random
import shutil
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from suggesting import replay
from timing import p95, row, sample_pairs, timed

from eed_assist import Assistant
from eed_assist.chat import MAX_MESSAGE_CHARS, Pair, Turn
from eed_assist.settings import Home

COMMAND = [sys.executable, "-m", "eed_assist"]
REQUESTS, TYPED, LONG_CHATS, LONG_MESSAGES, SAVED = 500, 60, 100, 10, 5000
chance = random.Random(0)


def _words(first: int, letters: int) -> str:
    return "".join(chr(first + chance.randrange(letters)) for _ in range(chance.randint(2, 9)))


def pieces(prose: list[str]) -> dict[str, Callable[[], str]]:
    """What each kind of huge message is made of."""
    return {
        "prose": lambda: chance.choice(prose) + chance.choice("  \n"),
        "logs": lambda: (
            f"2026-03-{chance.randint(10, 28)} 10:{chance.randint(10, 59)} ERROR worker "
            f"request={chance.getrandbits(48):x} from 10.0.0.{chance.randrange(255)} timed out\n"
        ),
        "no spaces": lambda: f"{chance.getrandbits(256):x}",
        "Cyrillic": lambda: _words(0x430, 32) + chance.choice([" ", " ", " ", ". "]),
        "Chinese": lambda: _words(0x4E00, 3000) + chance.choice("，。"),
    }


def with_huge_messages(cases: list[Pair], piece: Callable[[], str]) -> list[dict]:
    """Each chat after ten such messages, the customer's and the agent's in turn."""
    stock = "".join(piece() for _ in range(MAX_MESSAGE_CHARS // 2))

    def message(place: int) -> Turn:
        start = chance.randrange(len(stock) - MAX_MESSAGE_CHARS)
        return Turn("agent" if place % 2 else "customer", stock[start : start + MAX_MESSAGE_CHARS])

    return [{"turns": [*map(message, range(LONG_MESSAGES)), *pair.context]} for pair in cases]


def add_saved(home: Path, prose: list[str]) -> None:
    shutil.copytree(Home.locate().path, home)
    long = [text for text in prose if len(text.split()) >= 8]
    with (path := home / "saved.csv").open("w", newline="", encoding="utf-8") as file:
        table = csv.writer(file)
        table.writerow(["title", "text"])
        for number in range(SAVED):
            text = " ".join(chance.sample(long, 2))
            table.writerow([f"{' '.join(chance.sample(text.split(), 4))} {number}", text])
    environment = os.environ | {"EED_ASSIST_HOME": str(home)}
    subprocess.run([*COMMAND, "import", "--saved", path], env=environment, check=True)


def measure(home: Path, cases: list[Pair]) -> dict[str, list[float]]:
    """In a process of its own, so that neither home finds the other's work cached."""
    with Assistant(home) as assistant:
        times = {"suggestion": [timed(assistant.suggest, pair.context) for pair in cases]}
        times["search"] = [
            timed(assistant.search, " ".join(pair.reply.text.split()[1:4]), pair.context)
            for pair in cases
        ]
        times["completion"] = []
        for pair in cases[:TYPED]:
            assistant.suggest(pair.context)
            drafts = (pair.reply.text[:typed] for typed in range(len(pair.reply.text)))
            times["completion"] += [timed(assistant.complete, pair.context, one) for one in drafts]
    return times


def compare(what: str, ours: list[float], usual: list[float]) -> None:
    for name, summary in ("median", statistics.median), ("p95", p95):
        row(f"{what}, {name}", summary(ours), "the usual", summary(usual))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("chats", type=Path)
    parser.add_argument("--saved-home", type=Path)
    options = parser.parse_args()
    prose = [pair.reply.text for pair in sample_pairs(options.chats, 20 * SAVED)]
    cases, server = sample_pairs(options.chats, REQUESTS), [*COMMAND, "suggest", "--jsonl"]
    usual = replay(server, [{"turns": pair.context} for pair in cases[:LONG_CHATS]])
    for kind, piece in pieces(prose).items():
        requests = with_huge_messages(cases[:LONG_CHATS], piece)
        compare(f"after ten huge messages ({kind})", replay(server, requests), usual)
    with tempfile.TemporaryDirectory() as scratch:
        if not (home := options.saved_home or Path(scratch, "home")).exists():
            add_saved(home, prose)
        with ProcessPoolExecutor(1, max_tasks_per_child=1) as pool:
            without, many = pool.map(measure, [Home.locate().path, home], [cases] * 2)
    for what, times in many.items():
        compare(f"{what} with {SAVED:,} saved replies", times, without[what])


if __name__ == "__main__":
    main()
