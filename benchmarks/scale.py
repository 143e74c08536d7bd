"""Suggesting, erasing, retrieval, reindexing and launch with a long history.

    python benchmarks/scale.py LARGE_HOME SMALL_HOME HELD_OUT.jsonl [--only NAME]...

Fill the homes from benchmarks/history.py, and give both the same model. The large one's stored
vectors may be the stand-ins of benchmarks/stand_in_vectors.py. The dense look-up gets a matrix of
its real shape, filled with random numbers. Both sides embed each request with the real encoder.

`forget` erases 3 chats, and `reindex` adds 100 and rebuilds, so give it a copy. With
`--release CHECKOUT HOME`, an earlier release erases the same chats from a home that it imported.
"""

import argparse
import random
import statistics
import sys
import time
from contextlib import closing
from itertools import islice
from pathlib import Path

from timing import COMMAND, Usage, finish, p95, read_chats, row, run, sample_pairs, start, timed

# isort: split
import msgspec
import numpy as np
from history import grown

from eed_assist.chat import pairs
from eed_assist.importers.run import import_chats
from eed_assist.language.terms import fields
from eed_assist.privacy.masker import Masker
from eed_assist.retrieval.index import NEIGHBOURS
from eed_assist.retrieval.lexical.query import WEIGHTS
from eed_assist.retrieval.sync import open_index, refresh
from eed_assist.retrieval.vectors.encoder import home_encoder
from eed_assist.retrieval.vectors.sync import is_embedded
from eed_assist.settings import Home
from eed_assist.store.database import connect

REQUESTS, LOOKED_UP, ERASED = 1000, 200, 3


def suggest(options: argparse.Namespace) -> None:
    large = options.large
    if not is_embedded(large) or not (encoder := home_encoder(large)):
        sys.exit("The large home has no vectors yet.")
    contexts = [pair.context for pair in sample_pairs(options.held_out, REQUESTS + 1)]
    began, server = time.perf_counter(), start([*COMMAND, "suggest", "--jsonl"], large.path)

    def ours(context):
        server.stdin.write(msgspec.json.encode({"turns": context}) + b"\n")
        server.stdin.flush()
        if "error" in msgspec.json.decode(server.stdout.readline()):
            sys.exit("A request was refused.")

    times = [timed(ours, context) for context in contexts][1:]  # the first waits for start-up
    used = finish(server, began)
    with closing(open_index(large)) as index:
        matrix = np.random.default_rng(0).random((index.pairs, 2 * encoder.dimensions), np.float32)

    def look_up(context):
        last = [encoder.embed_one(f"{turn.role}: {turn.text}") for turn in context[-2:]]
        scores = -(matrix @ np.concatenate([0.8 * last[0], last[-1]]))
        nearest = np.argpartition(scores, 30)[:30]
        return nearest[np.argsort(scores[nearest])]

    theirs = p95([timed(look_up, context) for context in contexts[1 : LOOKED_UP + 1]])
    row(f"whole suggestion at {len(matrix):,} pairs, p95", p95(times), "the dense look-up", theirs)
    print(
        f"resident at the peak: {used.megabytes:.0f} MB; its matrix: {matrix.nbytes / 1e6:.0f} MB"
    )


def forget(options: argparse.Namespace) -> None:
    with closing(connect(options.large)) as db:
        ids = random.Random(0).sample(sorted(db.execute("SELECT id FROM chats")), ERASED)

    def erase(chat: str, home: Path, **environment: str) -> Usage:
        # -P keeps the current folder's package from hiding the one on the path.
        command = [sys.executable, "-P", *COMMAND[1:], "forget", "--chat", chat, "--yes"]
        return run(command, home, **environment)

    for (chat,) in ids:
        print(f"forget of one chat: {(ours := erase(chat, options.large.path))}", flush=True)
        if options.release:
            checkout, home = options.release
            theirs = erase(chat, Path(home), PYTHONPATH=checkout)
            row("forget of one chat", ours.wall, "the earlier release", theirs.wall)


def retrieval(options: argparse.Namespace) -> None:
    import bm25s

    large, held_out = options.large, options.held_out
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


def reindex(options: argparse.Namespace) -> None:
    large, held_out = options.large, options.held_out
    full = timed(lambda: refresh(large, full=True))
    import_chats(large, islice(grown(read_chats(held_out), 10**6, time.time_ns()), 100))
    row("reindex after 100 chats", timed(refresh, large), "a full rebuild", full)


def launch(options: argparse.Namespace) -> None:
    def seconds(home: Home) -> float:
        return run([*COMMAND, "suggest", "Can you help me?"], home.path).wall

    rounds = [(seconds(options.large), seconds(options.small)) for _ in range(9)]
    ours, theirs = map(statistics.median, zip(*rounds, strict=True))
    row("launch to first suggestion", ours, "the small home", theirs)


def main() -> None:
    # A child's peak memory starts at its parent's, so those that report it come first.
    parts = {part.__name__: part for part in (forget, launch, suggest, reindex, retrieval)}
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    for name in "large", "small":
        parser.add_argument(name, type=lambda path: Home.locate(Path(path)))
    parser.add_argument("held_out", type=Path)
    parser.add_argument("--only", choices=parts, action="append")
    parser.add_argument("--release", nargs=2, metavar=("CHECKOUT", "HOME"))
    options = parser.parse_args()
    for name, part in parts.items():
        if name in (options.only or parts):
            part(options)


if __name__ == "__main__":
    main()
