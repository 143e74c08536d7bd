"""Embedding an index's masked questions, a batch at a time, so that it can stop and go on."""

import sqlite3
from collections.abc import Iterable
from contextlib import closing, suppress
from pathlib import Path

from eed_assist.chat import digest, pairs
from eed_assist.language.questions import SEARCHED_TURNS, question
from eed_assist.language.terms import terms
from eed_assist.progress import Report, silent
from eed_assist.retrieval.index import Index, Reply
from eed_assist.retrieval.tone import TONE_TEXTS
from eed_assist.retrieval.vectors import embeddings
from eed_assist.retrieval.vectors.embeddings import NO_CHAT, embeddings_file, meta, open_embeddings
from eed_assist.retrieval.vectors.encoder import Encoder
from eed_assist.retrieval.vectors.graph import BINARY_FROM, VectorGraph, graph_file

BATCH = 128
EXACT = 10_000  # vectors that are searched one by one, before they join the graph
# A reply with this many terms, in this many chats, is an example of what it answers.
EXAMPLE_TERMS, EXAMPLE_CHATS = 8, 2


def update_vectors(
    index: Index,
    encoder: Encoder,
    *,
    texts: Iterable[str] = (),
    known: Path | None = None,
    report: Report = silent,
    threads: int | None = None,
) -> None:
    """Bring the vectors level with the index. Other `texts` are embedded to be looked up later.

    Vectors that the index folder `known` has for the same texts are copied.
    """
    path = embeddings_file(index.folder, encoder)
    with closing(open_embeddings(path)) as tables:
        with tables:
            list_pending(tables, index, texts, report)
        if known:
            _copy_known(tables, embeddings_file(known, encoder))
        (total,) = tables.execute("SELECT count(*) FROM pending").fetchone()
        newest = "SELECT digest, text FROM pending ORDER BY day DESC LIMIT ?"
        for done in range(0, total, BATCH):
            report("Embedding", done, total)
            if not path.exists():  # a rebuild has replaced the index
                return
            batch = tables.execute(newest, [BATCH]).fetchall()
            found = encoder.embed([text for _, text in batch], threads)
            rows = [(d, embeddings.packed(t, v)) for (d, t), v in zip(batch, found, strict=True)]
            with tables:
                tables.executemany("INSERT INTO embedded VALUES (?, ?)", rows)
            # As it goes, since a running app holds all the unlinked vectors in memory.
            _grow_graph(
                tables,
                path,
                encoder.dimensions,
                2 * EXACT,
                lambda *_, done=done: report("Embedding", done, total),
            )
        _grow_graph(tables, path, encoder.dimensions, 0 if total > EXACT else EXACT, report)
        with tables:
            tables.execute("REPLACE INTO meta VALUES ('seq', ?)", [index.metadata.seq])


def carry_over(
    index: Index, encoder: Encoder, old: Path, texts: Iterable[str], report: Report
) -> None:
    """Give a rebuilt index the old one's vectors for the texts that it still holds."""
    if embeddings_file(old, encoder).exists():
        with closing(open_embeddings(path := embeddings_file(index.folder, encoder))) as tables:
            with tables:
                list_pending(tables, index, texts)
            _copy_known(tables, embeddings_file(old, encoder))
            _grow_graph(tables, path, encoder.dimensions, EXACT, report)


def is_example(reply: Reply) -> bool:
    return reply.chats >= EXAMPLE_CHATS and len(terms(reply.text)) >= EXAMPLE_TERMS


def list_pending(
    tables: sqlite3.Connection, index: Index, texts: Iterable[str], report: Report = silent
) -> None:
    """List the uses of each chat that is new or has changed, and the texts that lack a vector."""

    def want(text: str, day: str, among: str = "vectors") -> int:
        tables.execute(
            "INSERT OR IGNORE INTO pending SELECT :digest, :day, :text "
            f"WHERE NOT EXISTS (SELECT 1 FROM {among} WHERE digest = :digest)",
            {"digest": (key := digest(text)), "day": day, "text": text},
        )
        return key

    now, listed = index.checksums(), dict(tables.execute("SELECT key, checksum FROM chats"))
    stale = [[key] for key, checksum in listed.items() if now.get(key) != checksum]
    tables.executemany("DELETE FROM uses WHERE chat = ?", stale)
    tables.executemany("DELETE FROM chats WHERE key = ?", stale)
    add, replies = "INSERT OR IGNORE INTO uses VALUES (?, ?, ?, ?, ?, ?)", set()
    for key, checksum in now.items():
        if listed.get(key) == checksum or not (chat := index.chat(key)):
            continue
        report("Embedding", 0, None)  # which also lets it be stopped
        day = (chat.time or "")[:10]
        turns = chat.turns
        for position in (pair.position for pair in pairs(turns)):
            asked = question(turns[max(0, position - SEARCHED_TURNS) : position])
            if asked and turns[position].text:
                replies.add(reply := digest(turns[position].text))
                follows = turns[position - 1].role == "agent"
                tables.execute(add, [want(asked, day), day, key, position, reply, follows])
        tables.execute("INSERT INTO chats VALUES (?, ?)", [key, checksum])
    for one in filter(is_example, index.replies(sorted(replies))):
        tables.execute(add, [want(one.text, one.time), "", NO_CHAT, 0, one.id, False])
    for text in (*texts, *TONE_TEXTS):
        want(text, "", "embedded")


def _copy_known(tables: sqlite3.Connection, source: Path) -> None:
    with suppress(sqlite3.DatabaseError):  # what cannot be read is embedded again
        if source.exists():
            tables.execute("ATTACH ? AS known", [str(source)])
            with tables:
                for table in "vectors", "lookups":
                    tables.execute(
                        "INSERT INTO main.embedded SELECT digest, vector "
                        f"FROM main.pending JOIN known.{table} USING (digest)"
                    )
            tables.execute("DETACH known")


def _grow_graph(
    tables: sqlite3.Connection, path: Path, dimensions: int, unlinked: int, report: Report
) -> None:
    """Link the newer vectors, if there are more than `unlinked`."""
    held = meta(tables, "graph")
    (last,) = tables.execute("SELECT coalesce(max(id), 0) FROM vectors").fetchone()
    if last - held <= unlinked:
        return
    binary = last + tables.execute("SELECT count(*) FROM pending").fetchone()[0] >= BINARY_FROM
    graph = VectorGraph.read(tables, path, held, writable=True) if held else None
    if graph is None or (binary and not graph.binary):
        graph = VectorGraph.new(tables, dimensions, binary=binary)
    first = held if len(graph) else 0
    rows = tables.execute("SELECT id, vector FROM vectors WHERE id > ?", [first])
    while batch := rows.fetchmany(8 * BATCH):
        ids, vectors = zip(*batch, strict=True)
        report("Linking the vectors", ids[0] - first, last - first)
        graph.add(ids, vectors)
    graph.write(path, last)
    graph_file(path, held).unlink(missing_ok=True)
