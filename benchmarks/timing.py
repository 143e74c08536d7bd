"""What the benchmarks share: cases, clocks, and a line of results."""

import gzip
import os
import random
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # as the command sets it

import msgspec

from eed_assist.chat import Chat, Pair, pairs

COMMAND = sys.executable, "-m", "eed_assist"


class Usage(NamedTuple):
    wall: float
    cpu: float
    megabytes: float  # resident, at the peak

    def __str__(self) -> str:
        return f"{self.wall:.1f} s, {self.cpu:.1f} s of CPU, {self.megabytes:.0f} MB"


def start(command: Sequence[object], home: Path, **environment: str) -> subprocess.Popen:
    environment = os.environ | environment | {"EED_ASSIST_HOME": str(home)}
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    return subprocess.Popen(list(map(str, command)), env=environment, **pipes)


def finish(child: subprocess.Popen, began: float) -> Usage:
    """Wait for a child and say what it used. It needs a Unix."""
    child.stdin.close()
    child.stdout.read()
    _, child.returncode, used = os.wait4(child.pid, 0)
    if child.returncode:
        sys.exit(f"{child.args} failed.")
    peak = used.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e6
    return Usage(time.perf_counter() - began, used.ru_utime + used.ru_stime, peak)


def run(command: Sequence[object], home: Path, **environment: str) -> Usage:
    began = time.perf_counter()
    return finish(start(command, home, **environment), began)


def read_chats(path: Path) -> list[Chat]:
    with gzip.open(path) if path.suffix == ".gz" else path.open("rb") as lines:
        return [msgspec.json.decode(line, type=Chat) for line in lines]


def sample_pairs(path: Path, count: int) -> list[Pair]:
    found = [pair for chat in read_chats(path) for pair in pairs(chat.turns)]
    return random.Random(0).sample(found, min(count, len(found)))


def timed(work: Callable[..., object], *arguments: object) -> float:
    began = time.perf_counter()
    work(*arguments)
    return time.perf_counter() - began


def p95(times: list[float]) -> float:
    return statistics.quantiles(times, n=20)[-1]


def row(what: str, ours: float, baseline: str, theirs: float) -> None:
    def shown(seconds: float) -> str:
        return f"{seconds:.2f} s" if seconds >= 1 else f"{seconds * 1000:.2f} ms"

    ratio = f"{theirs / ours:.2f}x faster" if theirs >= ours else f"{ours / theirs:.2f}x slower"
    print(f"{what}: {shown(ours)}; {baseline}: {shown(theirs)}; {ratio}", flush=True)
