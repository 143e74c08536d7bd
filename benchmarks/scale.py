"""Retrieval, reindexing and launch with a long history.

    python benchmarks/scale.py LARGE_HOME SMALL_HOME HELD_OUT.jsonl [--only NAME]

Fill the homes from benchmarks/history.py, and give both the same model. `reindex` adds 100 chats.
"""

import argparse
import os
import statistics
import subprocess
import sys
import time
from contextlib import closing
from itertools import islice
from pathlib import Path

import numpy as np
from history import grown
from timing import p95, read_chats, row, sample_pairs, timed

from eed_assist.chat import pairs
from eed_assist.importers.run import import_chats
from eed_assist.privacy.masker import Masker
from eed_assist.retrieval.index import NEIGHBOURS
from eed_assist.retrieval.query import WEIGHTS
from eed_assist.retrieval.sync import open_index, refresh
from eed_assist.retrieval.terms import fields
from eed_assist.settings import Home


def retrieval(large: Home, small: Home, held_out: Path) -> None:
    import bm25s

    with closing(open_index(large)) as index:
        peers = {}
        for name in WEIGHTS["fields"]:
            contexts = (pair.context for _, chat in index.chats() for pair in pairs(chat.turns))
            peers[name] = bm25s.BM25()
            documents = [list(fields(context)[name]) for context in contexts]
            peers[name].index(documents, show_progress=False)

        def peer(context):
            scores = sum(
                WEIGHTS["fields"][name] * peers[name].get_scores(list(set(words)) or [""])
                for name, words in fields(context).items()
            )
            best = np.argpartition(-scores, NEIGHBOURS)[:NEIGHBOURS]
            return best[np.argsort(-scores[best])]

        masker = Masker(index.lexicon)
        cases = [masker.mask(pair.context) for pair in sample_pairs(held_out, 1000)]
        ours = p95([timed(index.similar, case, NEIGHBOURS) for case in cases])
        theirs = p95([timed(peer, case) for case in cases])
        row(f"retrieval at {index.pairs:,} pairs, p95", ours, "bm25s", theirs)


def reindex(large: Home, small: Home, held_out: Path) -> None:
    full = timed(lambda: refresh(large, full=True))
    import_chats(large, islice(grown(read_chats(held_out), 10**6, time.time_ns()), 100))
    row("reindex after 100 chats", timed(refresh, large), "a full rebuild", full)


def launch(large: Home, small: Home, held_out: Path) -> None:
    def seconds(home: Home) -> float:
        command = [sys.executable, "-m", "eed_assist", "suggest", "Can you help me?"]
        environment = os.environ | {"EED_ASSIST_HOME": str(home.path)}
        return timed(lambda: subprocess.check_output(command, env=environment))

    rounds = [(seconds(large), seconds(small)) for _ in range(9)]
    ours, theirs = map(statistics.median, zip(*rounds, strict=True))
    row("launch to first suggestion", ours, "the small home", theirs)


def main() -> None:
    parts = {part.__name__: part for part in (launch, reindex, retrieval)}
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    for name in "large", "small", "held_out":
        parser.add_argument(name, type=Path)
    parser.add_argument("--only", choices=parts)
    options = parser.parse_args()
    for name in [options.only] if options.only else parts:
        parts[name](Home.locate(options.large), Home.locate(options.small), options.held_out)


if __name__ == "__main__":
    main()
