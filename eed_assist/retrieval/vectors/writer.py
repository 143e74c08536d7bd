"""Embedding an index's masked examples, a batch at a time, so that it can stop and go on."""

import sqlite3
from collections.abc import Iterable
from contextlib import closing, suppress
from itertools import groupby
from pathlib import Path

import numpy as np

from eed_assist.chat import MAX_REPLY_CHARS, digest
from eed_assist.progress import Report, silent
from eed_assist.retrieval.index import Index
from eed_assist.retrieval.vectors import embeddings
from eed_assist.retrieval.vectors.embeddings import embeddings_file, meta, open_embeddings
from eed_assist.retrieval.vectors.encoder import Encoder
from eed_assist.retrieval.vectors.examples import UNALIGNED, PastExchange, aligned
from eed_assist.retrieval.vectors.graph import BINARY_FROM, VectorGraph, graph_file
from eed_assist.retrieval.vectors.tone import TONE_TEXTS

BATCH = 128
EXACT = 10_000  # vectors that are searched one by one, before they join the graph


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
            copy_known(tables, embeddings_file(known, encoder))
        (total,) = tables.execute("SELECT count(*) FROM pending").fetchone()
        for done in range(0, total, BATCH):
            report("Embedding", done, total)
            if not path.exists():  # a rebuild has replaced the index
                return
            embed_batch(tables, encoder, threads)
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
            _align_sections(tables, index)
            tables.execute("REPLACE INTO meta VALUES ('seq', ?)", [index.metadata.seq])


def want(tables: sqlite3.Connection, text: str, day: str, among: str = "vectors") -> int:
    """List a text for embedding, unless the table `among` has its vector. Returns its digest."""
    tables.execute(
        "INSERT OR IGNORE INTO pending SELECT :digest, :day, :text "
        f"WHERE NOT EXISTS (SELECT 1 FROM {among} WHERE digest = :digest)",
        {"digest": (key := digest(text)), "day": day, "text": text},
    )
    return key


def embed_batch(tables: sqlite3.Connection, encoder: Encoder, threads: int | None = None) -> None:
    """Embed the newest of the texts that are waiting."""
    newest = "SELECT digest, text FROM pending ORDER BY day DESC LIMIT ?"
    batch = tables.execute(newest, [BATCH]).fetchall()
    found = encoder.embed([text for _, text in batch], threads)
    rows = [
        (key, embeddings.packed(text, one)) for (key, text), one in zip(batch, found, strict=True)
    ]
    with tables:
        tables.executemany("INSERT INTO embedded VALUES (?, ?)", rows)


def carry_over(
    index: Index, encoder: Encoder, old: Path, texts: Iterable[str], report: Report
) -> None:
    """Give a rebuilt index the old one's vectors for the texts that it still holds."""
    if embeddings_file(old, encoder).exists():
        with closing(open_embeddings(path := embeddings_file(index.folder, encoder))) as tables:
            with tables:
                list_pending(tables, index, texts)
            copy_known(tables, embeddings_file(old, encoder))
            _grow_graph(tables, path, encoder.dimensions, EXACT, report)


def list_pending(
    tables: sqlite3.Connection, index: Index, texts: Iterable[str], report: Report = silent
) -> None:
    """List the uses of each chat that is new or has changed, and the texts that lack a vector."""
    now, listed = index.checksums(), dict(tables.execute("SELECT key, checksum FROM chats"))
    stale = [[key] for key, checksum in listed.items() if now.get(key) != checksum]
    tables.executemany("DELETE FROM uses WHERE chat = ?", stale)
    tables.executemany("DELETE FROM chats WHERE key = ?", stale)
    add, stock = "INSERT OR IGNORE INTO uses VALUES (?, ?, ?, ?, ?, ?, ?, ?)", index.stock
    for key, checksum in now.items():
        if listed.get(key) == checksum or not (chat := index.chat(key)):
            continue
        report("Embedding", 0, None)  # which also lets it be stopped
        day, turns = (chat.time or "")[:10], chat.turns
        for position, turn in enumerate(turns):
            if turn.role != "agent" or not 0 < len(turn.text) <= MAX_REPLY_CHARS:
                continue
            exchange, accepted = PastExchange.at(turns, position, stock), turn.outcome == "accepted"
            follows = turns[position - 1].role == "agent"
            for text, reply, section in exchange.examples(accepted) if exchange.asked else ():
                row = want(tables, text, day), day, key, position, reply, follows, section, accepted
                tables.execute(add, row)
        tables.execute("INSERT INTO chats VALUES (?, ?)", [key, checksum])
    for text in (*texts, *TONE_TEXTS):
        want(tables, text, "", "embedded")


def _align_sections(tables: sqlite3.Connection, index: Index) -> None:
    """Now that they have vectors, work out which paragraph each section of a message called for."""
    query = "SELECT chat, position, section FROM uses WHERE reply = ? ORDER BY 1, 2, 3"
    rows = tables.execute(query, [UNALIGNED]).fetchall()
    for (key, position), group in groupby(rows, lambda row: row[:2]):
        chat, numbers = index.chat(key), [row[2] for row in group]
        if not chat or position >= len(chat.turns):  # it has changed meanwhile
            continue
        exchange = PastExchange.at(chat.turns, position, index.stock)
        texts = [*map(exchange.section_text, numbers), *exchange.answers]
        vectors = [vector for text in texts if (vector := embeddings.stored_vector(tables, text))]
        if len(vectors) == len(texts):
            asked, answers = np.split(embeddings.meanings(vectors), [len(numbers)])
            replies = aligned(asked @ answers.T, exchange.answers)
            for section, reply in zip(numbers, replies, strict=True):
                place = "WHERE chat = ? AND position = ? AND section = ?"
                change = (
                    f"UPDATE uses SET reply = {reply}" if reply is not None else "DELETE FROM uses"
                )
                tables.execute(f"{change} {place}", [key, position, section])


def copy_known(tables: sqlite3.Connection, source: Path) -> None:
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
