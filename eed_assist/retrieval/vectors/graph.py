"""The HNSW graph in which the older vectors of a long history are searched."""

import sqlite3
import zlib
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from eed_assist.errors import IndexFileError
from eed_assist.files import write_atomically
from eed_assist.retrieval.vectors import embeddings
from eed_assist.retrieval.vectors.embeddings import meta
from eed_assist.retrieval.vectors.encoder import Vectors
from eed_assist.runtime import onnxruntime

# A larger graph holds only the sign of each dimension, in a third of the memory. It then finds so
# many times the neighbours that are wanted, and their stored vectors decide.
BINARY_FROM, OVERSAMPLING = 200_000, 4
EXPANSION_ADD, EXPANSION_SEARCH = 64, 128


class VectorGraph:
    """Its keys are the ids in the `vectors` table."""

    def __init__(self, tables: sqlite3.Connection, graph: Any) -> None:
        self._tables, self._graph = tables, graph
        self.binary = graph.dtype.name == "B1"
        graph.expansion_add, graph.expansion_search = EXPANSION_ADD, EXPANSION_SEARCH

    @classmethod
    def new(cls, tables: sqlite3.Connection, dimensions: int, *, binary: bool) -> "VectorGraph":
        metric, dtype, links = ("hamming", "b1", 12) if binary else ("cos", "i8", 16)
        return cls(
            tables, _usearch()(ndim=dimensions, metric=metric, dtype=dtype, connectivity=links)
        )

    @classmethod
    def read(
        cls, tables: sqlite3.Connection, embeddings_path: Path, last: int, *, writable: bool = False
    ) -> "VectorGraph":
        """The graph of the vectors up to the id `last`. A `writable` one takes more memory."""
        data = graph_file(embeddings_path, last).read_bytes()
        if zlib.crc32(data) != meta(tables, f"checksum {last}"):  # USearch would crash on it
            raise IndexFileError("the vectors' graph does not match its checksum")
        return cls(tables, _usearch().restore(data, enable_key_lookups=writable))

    def write(self, embeddings_path: Path, last: int) -> None:
        data = self._graph.save()
        write_atomically(graph_file(embeddings_path, last), data)
        with self._tables as tables:
            facts = ("graph", last), (f"checksum {last}", zlib.crc32(data))
            tables.executemany("REPLACE INTO meta VALUES (?, ?)", facts)

    def __len__(self) -> int:
        return len(self._graph)

    def add(self, ids: Sequence[int], vectors: Sequence[bytes]) -> None:
        # One thread, so that equal histories give equal graphs.
        self._graph.add(np.array(ids), self._coded(embeddings.meanings(vectors)), threads=1)

    def erase(self, ids: Sequence[int]) -> None:
        """Remove vectors, with their bytes and the links that tell where they lay.

        USearch only marks a node as free. So every free node is first filled with a copy of a
        vector that stays, which overwrites it and links it anew.
        """
        graph = self._graph
        graph.remove(np.array(ids, np.uint64), threads=1)
        kept, free = np.asarray(graph.keys), graph.stats.nodes - len(graph)
        fillers = kept.max() + np.arange(1, free + 1, dtype=np.uint64)
        copies = self._stored(np.random.default_rng(0).choice(kept, free))
        graph.add(fillers, self._coded(copies), threads=1)
        graph.remove(fillers, compact=True, threads=1)

    def search(self, query: Vectors, limit: int) -> tuple[NDArray[np.int64], Vectors]:
        """The ids of at least `limit` near vectors, if there are so many, and their cosines."""
        found = self._graph.search(self._coded(query), limit * (OVERSAMPLING if self.binary else 1))
        ids = found.keys.astype(np.int64)
        return ids, self._stored(ids) @ query if self.binary else 1 - found.distances

    def _coded(self, meanings: Vectors) -> np.ndarray:
        return np.packbits(meanings > 0, axis=-1) if self.binary else meanings

    def _stored(self, ids: np.ndarray) -> Vectors:
        query = (
            "SELECT vector FROM json_each(?) AS ids CROSS JOIN vectors ON vectors.id = ids.value"
        )
        rows = self._tables.execute(query, [str(ids.tolist())])
        return embeddings.meanings([vector for (vector,) in rows])


def graph_file(embeddings_path: Path, last: int) -> Path:
    return embeddings_path.with_suffix(f".{last}.usearch")


def _usearch() -> Any:
    onnxruntime()  # loading it after USearch crashes the process
    from usearch.index import Index  # only a long history needs it

    return Index
