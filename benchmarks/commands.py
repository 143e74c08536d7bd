"""Time each command on a tenth of a history and its articles, and on all of them.

    python benchmarks/commands.py CHATS.jsonl ARTICLES.jsonl

A ratio near 10 is linear. Commands run in this process, after a round that loads all that they
need, so start-up does not flatter the ratios. `eval` tests the same number of replies at each size.
"""

import argparse
import json
import os
import tempfile
import time
from collections.abc import Callable
from contextlib import closing, redirect_stderr, redirect_stdout
from pathlib import Path

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

from eed_assist.chat import Turn
from eed_assist.cli.main import app
from eed_assist.review.session import ReviewSession
from eed_assist.review.topic_list import TopicList
from eed_assist.settings import Home
from eed_assist.suggest.assistant import Assistant

QUERIES = ("thank you", "anything else", "acount", "one moment please", "sorry to hear") * 10


def command(*arguments: object) -> None:
    with Path(os.devnull).open("w") as sink, redirect_stdout(sink), redirect_stderr(sink):
        app([str(argument) for argument in arguments], standalone_mode=False)


def suggest() -> None:
    with Assistant() as assistant:
        assistant.suggest([Turn("customer", "Can you help me?")])


def search() -> None:
    with Assistant() as assistant:
        for query in QUERIES:
            assistant.search(query)


def review() -> None:
    with closing(ReviewSession(Home.locate())) as opened:
        TopicList(opened)


def conflicts() -> None:
    with closing(ReviewSession(Home.locate())) as opened:
        list(filter(opened.is_outdated, opened.groups()))


def measure(lines: list[bytes], articles: list[bytes]) -> dict[str, tuple[float, float]]:
    """CPU and wall seconds of each command."""
    seconds = {}
    with tempfile.TemporaryDirectory() as scratch:
        chats, pack = Path(scratch, "chats.jsonl"), Path(scratch, "team.eedpack")
        chats.write_bytes(b"".join(lines))
        (manual := Path(scratch, "articles.jsonl")).write_bytes(b"".join(articles))
        jobs: dict[str, Callable[[], None]] = {
            "import": lambda: command("import", chats),
            "articles add": lambda: command("articles", "add", manual),
            "articles list": lambda: command("articles", "list"),
            "suggest": suggest,
            "doctor": lambda: command("doctor"),
            "export": lambda: command("export"),
            "search": search,
            "review": review,
            "its conflicts": conflicts,
            "rules add": lambda: command("rules", "add", "block-phrase", "no problem", "--yes"),
            "stats": lambda: command("stats"),
            "eval": lambda: command("eval", "--replies", 50, "--typed", 5),
            "pack": lambda: command("pack", pack),
            "report": lambda: command("report", Path(scratch, "report.html")),
            "refresh": lambda: command("refresh", "--no-train"),
            "forget": lambda: command("forget", "--chat", json.loads(lines[0])["id"], "--yes"),
            "forget a text": lambda: command("forget", "--matching", "jo@example.org", "--yes"),
            "hide": lambda: command("hide", r"ZX\d+"),
            "install": lambda: command("install", pack),
        }
        for name, job in jobs.items():
            home = Path(scratch, "agent" if name == "install" else "lead")
            os.environ["EED_ASSIST_HOME"] = str(home)
            cpu, wall = time.process_time(), time.perf_counter()
            job()
            seconds[name] = time.process_time() - cpu, time.perf_counter() - wall
    return seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("chats", type=Path, help="a history in the chat format")
    parser.add_argument("articles", type=Path, help="one with a title and a text on each line")
    options = parser.parse_args()
    lines, articles = (
        path.read_bytes().splitlines(True) for path in (options.chats, options.articles)
    )
    measure(lines[:60], articles[:3])
    tenth, whole = measure(lines[::10], articles[::10]), measure(lines, articles)
    print(f"{len(lines[::10]):,} chats against {len(lines):,}")
    print(f"{'':<14}{'CPU seconds':>24}{'wall seconds':>24}")
    print(f"{'':<14}" + f"{'tenth':>8}{'all':>8}{'ratio':>8}" * 2)
    for name in whole:
        both = zip(tenth[name], whole[name], strict=True)
        print(f"{name:<14}" + "".join(f"{a:>8.3f}{b:>8.3f}{b / a:>8.1f}" for a, b in both))


if __name__ == "__main__":
    main()
