"""Finding the past questions that are nearest to a text in meaning."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

import msgspec
import numpy as np

from eed_assist.retrieval.vectors import embeddings
from eed_assist.retrieval.vectors.embeddings import NO_CHAT, embeddings_file, meta, open_embeddings
from eed_assist.retrieval.vectors.encoder import Encoder, Vectors
from eed_assist.retrieval.vectors.examples import MESSAGE, OWN_TEXT, ROUTINE_ACCEPT, UNALIGNED
from eed_assist.retrieval.vectors.graph import VectorGraph

USES = 8  # the latest of a question that was asked more often
LOADED_ROWS, CACHED_TEXTS = 4096, 8192


class ReplyUse(msgspec.Struct, array_like=True, gc=False):
    reply: int
    chat: int
    position: int = 0
    follows: bool = False  # it came after another message of the agent's
    section: int = MESSAGE
    accepted: bool = False  # the agent sent a suggestion unedited


class Neighbour(NamedTuple):
    vector: bytes
    uses: Sequence[ReplyUse]


_decode_uses = msgspec.json.Decoder(list[ReplyUse], strict=False).decode
_NEIGHBOURS = f"""
SELECT vectors.id, vector, (
    SELECT json_group_array(json_array(reply, chat, position, follows, section, accepted)) FROM (
        SELECT * FROM uses WHERE digest = vectors.digest AND chat IS NOT ?
        AND reply != {UNALIGNED} AND section != {ROUTINE_ACCEPT}
        ORDER BY day DESC LIMIT {USES}
    )
) FROM json_each(?) AS wanted JOIN vectors ON vectors.id = wanted.value
"""


class VectorIndex:
    """The older vectors of a long history lie in an HNSW graph. The rest are compared exactly."""

    def __init__(self, index_folder: Path, encoder: Encoder) -> None:
        self.elsewhere: Callable[[str], bytes | None] = lambda text: None  # such as the articles
        self.encoder, self._path = encoder, embeddings_file(index_folder, encoder)
        self._tables = open_embeddings(self._path)
        self._tables.execute("PRAGMA cache_size = -16000")
        self.vector = lru_cache(CACHED_TEXTS)(self._vector)
        self.stored = lru_cache(CACHED_TEXTS)(self._stored)
        self._neighbours: dict[int, Neighbour] = {}  # by id, as a mail's sections share many
        self._graph: VectorGraph | None = None
        self._linked = 0  # ids count from 1, and those up to this are in the graph
        self._exact: Vectors = np.zeros((0, 0), np.float32)
        self._version: list[Any] = []
        self.reload()

    def reload(self) -> bool:
        """Take in what was embedded meanwhile, and say whether there was anything."""
        version = self._tables.execute("PRAGMA data_version").fetchall()
        if version == self._version:
            return False
        if (linked := meta(self._tables, "graph")) != self._linked:
            try:
                self._graph = VectorGraph.read(self._tables, self._path, linked)
            except FileNotFoundError:
                if meta(self._tables, "graph") == linked:
                    raise
                return self.reload()  # a larger one has just taken its place
            self._linked, self._exact = linked, self._exact[:0]
        known = self._linked + len(self._exact)
        rows = self._tables.execute("SELECT vector FROM vectors WHERE id > ? ORDER BY id", [known])
        parts = [self._exact] if len(self._exact) else []
        while batch := rows.fetchmany(LOADED_ROWS):
            parts.append(embeddings.meanings([vector for (vector,) in batch]))
        # By columns, a product with one vector takes a third less time.
        self._exact = np.asfortranarray(np.concatenate(parts)) if parts else self._exact
        self.stored.cache_clear()
        self._neighbours = {}
        self._version, self.seq = version, meta(self._tables, "seq", -1)
        return True

    def close(self) -> None:
        self._tables.close()

    def prefetch(self, text: str) -> None:
        if not self.stored(text):
            self.encoder.prefetch(text)

    def _vector(self, text: str) -> bytes:
        return self.stored(text) or embeddings.packed(text, self.encoder.embed_one(text))

    def _stored(self, text: str) -> bytes | None:
        return embeddings.stored_vector(self._tables, text) or self.elsewhere(text)

    def days_used(self, reply: int) -> list[str]:
        """The day of each chat in which a reply or a paragraph was sent, unedited accepts too."""
        query = "SELECT max(day) FROM uses WHERE reply = ? GROUP BY chat"
        return [day for (day,) in self._tables.execute(query, [reply])]

    def nearest(self, vector: bytes, limit: int, without_chat: int | None) -> list[Neighbour]:
        query = embeddings.meanings([vector])[0]
        cosines = self._exact @ query if len(self._exact) else np.zeros(0)
        ids = largest(cosines, limit)
        ids, cosines = ids + self._linked + 1, cosines[ids]
        if self._graph:
            older, closeness = self._graph.search(query, limit)
            cosines = np.concatenate([cosines, closeness])
            ids = np.concatenate([ids, older])[largest(cosines, limit)]
        return self._read(ids.tolist(), without_chat)

    def _read(self, ids: list[int], without_chat: int | None) -> list[Neighbour]:
        """Those of the vectors that are examples of anything, outside one chat."""
        if len(self._neighbours) > CACHED_TEXTS:
            self._neighbours = {}
        known = self._neighbours if without_chat is None else {}
        if missing := [one for one in ids if one not in known]:
            rows = self._tables.execute(_NEIGHBOURS, [without_chat, str(missing)])
            known |= {one: Neighbour(vector, _decode_uses(uses)) for one, vector, uses in rows}
        return [found for found in map(known.get, ids) if found and found.uses]


def trusted_examples(
    vectors: VectorIndex, texts: Iterable[tuple[int, str, str]]
) -> list[Neighbour]:
    """For each id, title and text, the title as a question and the text as its own example."""
    uses: dict[str, list[ReplyUse]] = defaultdict(list)
    for reply, title, text in texts:
        uses[text].append(ReplyUse(reply, NO_CHAT, section=OWN_TEXT))
        if title:
            uses[title].append(ReplyUse(reply, NO_CHAT))
    return [Neighbour(vectors.vector(text), found) for text, found in uses.items()]


def largest(values: np.ndarray, count: int) -> np.ndarray:
    return values.argpartition(-count)[-count:] if len(values) > count else np.arange(len(values))
