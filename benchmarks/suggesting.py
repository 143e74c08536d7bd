"""Time whole suggestions beside a peer's, and completions beside whole suggestions.

    python benchmarks/suggesting.py HELD_OUT.jsonl -- PEER COMMAND

It uses the current home. The peer answers the same JSON lines as `eed-assist suggest --jsonl`.
Requests come from many chats in turn, so that nothing is served from a cache.
"""

import argparse
import subprocess
import sys
import time
from pathlib import Path

import msgspec
from timing import p95, row, sample_pairs

REPLIES, TYPED = 1500, 150


def replay(command: list[str], requests: list[dict]) -> list[float]:
    """The seconds that each request took, after a first one that waits for start-up."""
    times = []
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as server:
        for request in ({"turns": [{"role": "customer", "text": "Hi"}]}, *requests):
            line, start = msgspec.json.encode(request) + b"\n", time.perf_counter()
            server.stdin.write(line)
            server.stdin.flush()
            if "error" in msgspec.json.decode(server.stdout.readline()):
                sys.exit(f"{command[0]} refused a request.")
            times.append(time.perf_counter() - start)
    return times[1:]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("chats", type=Path)
    parser.add_argument("peer", nargs="+")
    options = parser.parse_args()
    cases = sample_pairs(options.chats, REPLIES)
    whole = [{"turns": pair.context} for pair in cases]
    typing = [
        {"turns": pair.context, "draft": None if typed < 0 else pair.reply.text[:typed]}
        for pair in cases[:TYPED]
        for typed in range(-1, len(pair.reply.text))
    ]
    command = [sys.executable, "-m", "eed_assist", "suggest", "--jsonl"]
    peer, ours = p95(replay(options.peer, whole)), p95(replay(command, whole))
    keys = zip(replay(command, typing), typing, strict=True)
    completion = p95([seconds for seconds, request in keys if request["draft"] is not None])
    row("whole suggestion, p95", ours, "the peer", peer)
    row("completion, p95", completion, "whole suggestion", ours)


if __name__ == "__main__":
    main()
