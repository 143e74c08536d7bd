"""The time of a suggestion with many help articles, beside the time with none.

    python benchmarks/articles.py CHATS QUESTIONS ARTICLES [--articles 10000] [--home FOLDER]

CHATS are imported, and the chats in QUESTIONS are replayed. The ARTICLES (JSON lines) are shuffled
paragraph by paragraph into as many as are asked for. Embedding 10,000 takes many minutes, so give
--home to keep the two homes for another run.
"""

import argparse
import gzip
import json
import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from itertools import islice
from pathlib import Path

from eed_assist import Assistant, Turn

COMMAND = [sys.executable, "-m", "eed_assist"]
ARTICLE_CHARS = 1200


def records(path):
    with (gzip.open if path.suffix == ".gz" else open)(path, "rt", encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


def write_articles(path, samples, count):
    chance = random.Random(0)
    with path.open("w") as file:
        for number in range(count):
            one = samples[number % len(samples)]
            parts = one["text"].split("\n")
            text = "\n".join(chance.sample(parts, len(parts)))[:ARTICLE_CHARS]
            print(
                json.dumps({"id": number, "title": f"{one['title']} {number}", "text": text}),
                file=file,
            )


def requests(chats):
    for chat in chats:
        turns = [Turn(turn["role"], turn["text"]) for turn in chat["turns"]]
        yield from (turns[:at] for at, turn in enumerate(turns) if at and turn.role == "agent")


def measure(home, asked):
    """In a process of its own, so that neither home finds the other's embeddings cached."""
    with Assistant(home) as assistant:
        walls, cpus = [], []
        for turns in asked:
            wall, cpu = time.perf_counter(), time.process_time()
            assistant.suggest(turns)
            walls.append(1000 * (time.perf_counter() - wall))
            cpus.append(1000 * (time.process_time() - cpu))
    return statistics.median(walls), statistics.quantiles(walls, n=20)[-1], statistics.median(cpus)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    for name in "chats", "questions", "samples":
        parser.add_argument(name, type=Path)
    parser.add_argument("--articles", type=int, default=10_000)
    parser.add_argument("--requests", type=int, default=500)
    parser.add_argument("--home", type=Path)
    options = parser.parse_args()
    asked = list(islice(requests(records(options.questions)), options.requests))
    with tempfile.TemporaryDirectory() as scratch:
        folder, medians = options.home or Path(scratch), []
        write_articles(path := Path(scratch, "a.jsonl"), records(options.samples), options.articles)
        for count in 0, options.articles:
            environment = os.environ | {"EED_ASSIST_HOME": str(home := folder / str(count))}
            for step in [["import", options.chats], ["articles", "add", path]][: 1 + bool(count)]:
                subprocess.run([*COMMAND, *step], env=environment, check=True, capture_output=True)
            with ProcessPoolExecutor(1) as pool:
                median, slow, cpu = pool.submit(measure, home, asked).result()
            medians.append(median)
            print(f"{count:>6,} articles: median {median:.1f}, 95th {slow:.1f}, CPU {cpu:.1f} ms")
        print(f"ratio of the medians: {medians[1] / medians[0]:.2f}")


if __name__ == "__main__":
    main()
