"""What a large table of orders costs: adding it, and each suggestion, in CPU time.

    python benchmarks/records.py TEAM [--rows 1000000]

TEAM is a folder of benchmarks/teams with a records.csv, which is padded with invented customers.
"""

import argparse
import csv
import json
import os
import subprocess
import sys
import tempfile
import time
from itertools import cycle, islice
from pathlib import Path

import msgspec

from eed_assist import Assistant, Turn


def command(home: Path, *arguments: object) -> tuple[float, float]:
    """Its CPU seconds and its peak memory in MB. It needs Linux."""
    environment = os.environ | {"EED_ASSIST_HOME": str(home)}
    words = [sys.executable, "-m", "eed_assist", *map(str, arguments)]
    child = subprocess.Popen(words, env=environment, stdout=subprocess.DEVNULL)
    _, status, used = os.wait4(child.pid, 0)
    assert status == 0
    return used.ru_utime + used.ru_stime, used.ru_maxrss / 1024


def pad(source: Path, target: Path, count: int) -> None:
    """The first two columns are the id and the address."""
    header, *rows = csv.reader(source.read_text(encoding="utf-8").splitlines())
    more = enumerate(islice(cycle(rows), count - len(rows)))
    with target.open("w", encoding="utf-8", newline="") as file:
        table = csv.writer(file)
        table.writerows([header, *rows])
        table.writerows([f"X{n:08}", f"{n * 7919:x}@mail.example", *row[2:]] for n, row in more)


def suggestion_seconds(home: Path, chats: list[tuple[Turn, ...]]) -> float:
    with Assistant(home) as assistant:
        assistant.suggest(chats[0], one_offs=True)
        began = time.process_time()
        for turns in chats[1:]:
            assistant.reload()
            assistant.suggest(turns, one_offs=True)
        return (time.process_time() - began) / (len(chats) - 1)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("team", type=Path)
    parser.add_argument("--rows", type=int, default=1_000_000)
    options = parser.parse_args()
    mails = map(json.loads, (options.team / "shift.jsonl").read_bytes().splitlines())
    chats = [msgspec.convert(mail["turns"], tuple[Turn, ...]) for mail in mails]
    with tempfile.TemporaryDirectory() as folder:
        small, large = options.team / "records.csv", Path(folder, "large.csv")
        pad(small, large, options.rows)
        homes = {table: Path(folder, table.stem) for table in (small, large)}
        for table, home in homes.items():
            command(home, "import", options.team / "train.jsonl")
            seconds, megabytes = command(home, "records", "add", table)
            print(f"{table.name}: added in {seconds:.1f} s and {megabytes:.0f} MB")
        suggestion_seconds(homes[small], chats)  # so that both find the process's caches filled
        for table, home in homes.items():
            print(f"{table.name}: {1000 * suggestion_seconds(home, chats):.1f} ms a suggestion")


if __name__ == "__main__":
    main()
