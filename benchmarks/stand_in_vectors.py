"""Give a long history stand-ins for its vectors, which would take hours to embed.

    python benchmarks/stand_in_vectors.py million.jsonl

It imports the chats into the current home, which is then good for timing only. A sample of the
questions is really embedded, and a linear map from their spelling to their meaning is fitted. Each
stand-in is what the map gives for its text, plus what the map missed of one real vector. So the
stand-ins have the size and the spread of real vectors, and lie near the real vectors of like texts.
"""

import sys
from contextlib import closing
from pathlib import Path

import numpy as np
from timing import read_chats

from eed_assist.importers.run import import_chats
from eed_assist.retrieval.sync import open_index, refresh_words
from eed_assist.retrieval.vectors import embeddings
from eed_assist.retrieval.vectors.encoder import home_encoder
from eed_assist.retrieval.vectors.sync import embed_history
from eed_assist.retrieval.vectors.writer import list_pending
from eed_assist.settings import Home
from eed_assist.suggest.ranking.adjustment import adjust_to_team

SAMPLE, BATCH = 5000, 20_000
WITH_USES = "SELECT digest, text FROM pending WHERE digest IN (SELECT digest FROM uses) LIMIT ?"


def fill(home: Home) -> None:
    if not (encoder := home_encoder(home)):
        sys.exit("Run `eed-assist models download` first.")
    with closing(open_index(home)) as index:
        tables = embeddings.open_embeddings(embeddings.embeddings_file(index.folder, encoder))
        tables.execute("PRAGMA cache_size = -500000")
        with tables:
            list_pending(tables, index, ())
    texts = [text for _, text in tables.execute(WITH_USES, [SAMPLE])]  # in the order of hashes
    real = encoder.embed(texts)
    spelt = embeddings.spellings([embeddings.packed_spelling(text) for text in texts])
    weights = np.linalg.lstsq(spelt, real)[0]
    missed, draw = real - spelt @ weights, np.random.default_rng(0)
    with closing(tables), tables:
        while batch := tables.execute(WITH_USES, [BATCH]).fetchall():
            tails = [embeddings.packed_spelling(text) for _, text in batch]
            made = embeddings.spellings(tails) @ weights + draw.choice(missed, len(batch))
            heads = np.rint(made * 127 / np.abs(made).max(1, keepdims=True)).astype(np.int8)
            vectors = (head.tobytes() + tail for head, tail in zip(heads, tails, strict=True))
            rows = zip((key for key, _ in batch), vectors, strict=True)
            tables.executemany("INSERT INTO embedded VALUES (?, ?)", rows)
    embed_history(home)
    adjust_to_team(home)


if __name__ == "__main__":
    import_chats(Home.locate(), read_chats(Path(sys.argv[1])))
    refresh_words(Home.locate())
    fill(Home.locate())
