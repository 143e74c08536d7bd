"""Copying an index's vectors without those that no chat or saved reply uses any longer."""

import sqlite3
from collections.abc import Iterable, Set
from contextlib import closing
from pathlib import Path

from eed_assist.chat import digest
from eed_assist.retrieval.vectors import embeddings
from eed_assist.retrieval.vectors.embeddings import meta
from eed_assist.retrieval.vectors.graph import VectorGraph
from eed_assist.retrieval.vectors.tone import TONE_TEXTS
from eed_assist.store.staging import LISTED, listed


def copy_used_vectors(keys: Set[int], source: Path, target: Path, texts: Iterable[str]) -> None:
    """`keys` are the index's chats, and `texts` what else was embedded to be looked up.

    The source is only read, in one transaction, so another process may go on embedding into it.
    """
    with closing(sqlite3.connect(target)) as tables:
        tables.executescript(f"PRAGMA journal_mode = OFF; {embeddings.TABLES}")
        tables.execute("ATTACH ? AS old", [str(source)])
        with tables:
            tables.execute("INSERT INTO main.meta SELECT * FROM old.meta")
            # Read at once, since a larger graph soon takes its file's place.
            linked = meta(tables, "graph")
            graph = VectorGraph.read(tables, source, linked, writable=True) if linked else None
            _copy_uses(tables, keys)
            tables.execute(
                f"INSERT INTO main.lookups SELECT * FROM old.lookups WHERE digest IN {LISTED}",
                [listed(map(digest, (*texts, *TONE_TEXTS)))],
            )
            unused = _copy_vectors(tables, linked)
            # New ids must follow those of the graph without a gap.
            (last,) = tables.execute("SELECT coalesce(max(id), 0) FROM main.vectors").fetchone()
            tables.execute(
                "INSERT INTO main.vectors SELECT NULL, digest, vector FROM old.vectors "
                f"WHERE id > ? AND id NOT IN {LISTED} ORDER BY id",
                [linked, listed(unused)],
            )
            tables.execute("DELETE FROM main.meta")
        tables.execute("DETACH old")
        tables.executescript(embeddings.INDEXES)
        if graph and last:
            if gone := [one for one in unused if one <= linked]:
                graph.erase(gone)
            graph.write(target, last)
        tables.execute("PRAGMA journal_mode = WAL")


def _copy_uses(tables: sqlite3.Connection, keys: Set[int]) -> None:
    gone = listed(key for (key,) in tables.execute("SELECT key FROM old.chats") if key not in keys)
    tables.execute(
        f"INSERT INTO main.chats SELECT * FROM old.chats WHERE key NOT IN {LISTED}", [gone]
    )
    tables.execute(
        f"INSERT INTO main.uses SELECT * FROM old.uses NOT INDEXED WHERE chat NOT IN {LISTED}",
        [gone],
    )


def _copy_vectors(tables: sqlite3.Connection, linked: int) -> list[int]:
    """Copy those that are in the graph or still to be made. Returns the ids of all unused ones."""
    used = "EXISTS (SELECT 1 FROM main.uses WHERE digest = one.digest)"
    tables.execute(f"INSERT INTO main.pending SELECT * FROM old.pending AS one WHERE {used}")
    rows = tables.execute(f"SELECT id FROM old.vectors AS one WHERE NOT {used}")
    unused = [one for (one,) in rows]
    tables.execute(
        f"INSERT INTO main.vectors SELECT * FROM old.vectors WHERE id <= ? AND id NOT IN {LISTED}",
        [linked, listed(unused)],
    )
    return unused
