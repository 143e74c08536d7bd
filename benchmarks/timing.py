"""What the benchmarks share: cases, clocks, and a line of results."""

import gzip
import os
import random
import statistics
import time
from collections.abc import Callable
from pathlib import Path

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # as the command sets it

import msgspec

from eed_assist.chat import Chat, Pair, pairs


def read_chats(path: Path) -> list[Chat]:
    with gzip.open(path) if path.suffix == ".gz" else path.open("rb") as lines:
        return [msgspec.json.decode(line, type=Chat) for line in lines]


def sample_pairs(path: Path, count: int) -> list[Pair]:
    found = [pair for chat in read_chats(path) for pair in pairs(chat.turns)]
    return random.Random(0).sample(found, min(count, len(found)))


def timed(work: Callable[..., object], *arguments: object) -> float:
    start = time.perf_counter()
    work(*arguments)
    return time.perf_counter() - start


def p95(times: list[float]) -> float:
    return statistics.quantiles(times, n=20)[-1]


def row(what: str, ours: float, baseline: str, theirs: float) -> None:
    def shown(seconds: float) -> str:
        return f"{seconds:.2f} s" if seconds >= 1 else f"{seconds * 1000:.2f} ms"

    ratio = f"{theirs / ours:.2f}x faster" if theirs >= ours else f"{ours / theirs:.2f}x slower"
    print(f"{what}: {shown(ours)}; {baseline}: {shown(theirs)}; {ratio}", flush=True)
