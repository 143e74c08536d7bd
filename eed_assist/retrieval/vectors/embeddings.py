"""A text as one vector: its meaning, then its spelling. And the file that stores such vectors."""

import sqlite3
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from eed_assist.chat import digest
from eed_assist.retrieval.lexical import char_ngrams
from eed_assist.retrieval.vectors.encoder import Encoder, Vectors

SPELLING = 512  # dimensions into which a text's character n-grams are folded

# `digest` is that of a text, and `uses` says what each text is an example of: see examples.py.
TABLES = """
CREATE TABLE IF NOT EXISTS meta (name TEXT PRIMARY KEY, value NOT NULL);
CREATE TABLE IF NOT EXISTS chats (key INTEGER PRIMARY KEY, checksum INTEGER NOT NULL);
CREATE TABLE IF NOT EXISTS uses (
    digest INTEGER, day TEXT, chat INTEGER, position INTEGER, reply INTEGER, follows INTEGER,
    section INTEGER, accepted INTEGER,
    PRIMARY KEY (digest, day, chat, position)
) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS pending (digest INTEGER PRIMARY KEY, day TEXT, text TEXT);
CREATE TABLE IF NOT EXISTS vectors (id INTEGER PRIMARY KEY, digest INTEGER, vector BLOB);
-- A text with no uses, such as a saved reply, is kept apart: it would crowd out real neighbours.
CREATE TABLE IF NOT EXISTS lookups (digest INTEGER PRIMARY KEY, vector BLOB);
CREATE VIEW IF NOT EXISTS embedded AS
    SELECT digest, vector FROM vectors UNION ALL SELECT digest, vector FROM lookups;
CREATE TRIGGER IF NOT EXISTS embedding INSTEAD OF INSERT ON embedded BEGIN
    INSERT OR IGNORE INTO vectors SELECT NULL, new.digest, new.vector
        WHERE EXISTS (SELECT 1 FROM uses WHERE digest = new.digest);
    INSERT OR IGNORE INTO lookups SELECT new.digest, new.vector
        WHERE NOT EXISTS (SELECT 1 FROM uses WHERE digest = new.digest);
    DELETE FROM pending WHERE digest = new.digest;
END;
"""
INDEXES = """
CREATE INDEX IF NOT EXISTS uses_by_chat ON uses (chat, position);
CREATE INDEX IF NOT EXISTS uses_by_reply ON uses (reply);
CREATE INDEX IF NOT EXISTS pending_by_day ON pending (day);
CREATE UNIQUE INDEX IF NOT EXISTS vectors_by_digest ON vectors (digest);
"""
NO_CHAT = -1  # in the use of a saved reply or an article


def embeddings_file(index_folder: Path, encoder: Encoder) -> Path:
    """It lies in the index, so whatever rebuilds or erases the index does the same to it."""
    return index_folder / f"vectors-{encoder.identity}.db"


def open_embeddings(path: Path) -> sqlite3.Connection:
    tables = sqlite3.connect(path, timeout=60, check_same_thread=False)
    try:
        if not tables.execute("SELECT 1 FROM sqlite_master WHERE name = 'lookups'").fetchall():
            tables.execute("PRAGMA journal_mode = WAL")
            tables.executescript(f"BEGIN IMMEDIATE; {TABLES} {INDEXES} COMMIT")
        tables.execute("PRAGMA synchronous = NORMAL")
    except sqlite3.Error:
        tables.close()
        raise
    return tables


def meta(tables: sqlite3.Connection, name: str, default: int = 0) -> int:
    rows = tables.execute("SELECT value FROM meta WHERE name = ?", [name]).fetchall()
    return rows[0][0] if rows else default


def stored_vector(tables: sqlite3.Connection, text: str) -> bytes | None:
    rows = tables.execute("SELECT vector FROM embedded WHERE digest = ?", [digest(text)]).fetchall()
    return rows[0][0] if rows else None


def packed(text: str, meaning: NDArray[np.floating]) -> bytes:
    """A byte for each dimension. Only directions matter, so no scale is kept."""
    return _bytes(meaning) + packed_spelling(text)


def packed_spelling(text: str) -> bytes:
    """All that `spellings` reads of a vector. It needs no encoder."""
    return _bytes(char_ngrams.hashed_vector(text, SPELLING))


def _bytes(part: NDArray[np.floating]) -> bytes:
    return np.rint(part * (127 / (np.abs(part).max() or 1))).astype(np.int8).tobytes()


def meanings(vectors: Sequence[bytes]) -> Vectors:
    return _unit(_rows(vectors)[:, :-SPELLING])


def spellings(vectors: Sequence[bytes]) -> Vectors:
    return _unit(_rows(vectors)[:, -SPELLING:])


def _rows(vectors: Sequence[bytes]) -> NDArray[np.int8]:
    return np.frombuffer(b"".join(vectors), np.int8).reshape(len(vectors), -1)


def _unit(rows: NDArray[np.int8]) -> Vectors:
    floats = rows.astype(np.float32)
    floats /= np.sqrt(np.einsum("ij,ij->i", floats, floats))[:, None] + 1e-9
    return floats
