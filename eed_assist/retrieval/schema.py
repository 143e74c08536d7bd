"""What an index folder holds. It is all derived from the store, so a new layout means a rebuild."""

import sqlite3
from pathlib import Path
from typing import Annotated

import msgspec
import tantivy

from eed_assist.files import sqlite_uri
from eed_assist.privacy.fields.states import FieldUsage

FORMAT = 7
TABLES_FILE = "masked.db"
ADJUSTMENT = "ranker-{}.json"  # for each encoder, what the ranker has learned from this history
FIELDS = ("last", "previous", "context")

TABLES = """
CREATE TABLE meta (name TEXT PRIMARY KEY, value NOT NULL);
CREATE TABLE chats (
    key INTEGER PRIMARY KEY, id TEXT NOT NULL, replies BLOB NOT NULL, turns BLOB NOT NULL
);
CREATE TABLE replies (
    id INTEGER PRIMARY KEY, text TEXT NOT NULL,
    uses INTEGER NOT NULL, chats INTEGER NOT NULL, time TEXT NOT NULL, language TEXT NOT NULL
);
CREATE TABLE uses (
    reply INTEGER, time TEXT, chat INTEGER, position INTEGER,
    PRIMARY KEY (reply, time, chat, position)
) WITHOUT ROWID;
-- How many customers were told each word, pair of words and sentence; see privacy/wording.py.
-- The pack's customers are counted apart from this home's, since they may be the same people.
-- `in_pack` is the number of packs that their chats have come through.
CREATE TABLE wording (
    text TEXT, in_pack INTEGER, customers INTEGER NOT NULL, PRIMARY KEY (text, in_pack)
) WITHOUT ROWID;
-- Which chats count as one customer, and why; see privacy/customers.py.
CREATE TABLE witnesses (
    chat INTEGER PRIMARY KEY, in_pack INTEGER NOT NULL, witness INTEGER NOT NULL
);
CREATE INDEX witnesses_witness ON witnesses (in_pack, witness);
CREATE TABLE identifiers (
    chat INTEGER, identifier INTEGER, PRIMARY KEY (chat, identifier)
) WITHOUT ROWID;
CREATE INDEX identifiers_identifier ON identifiers (identifier);
-- The keys of the chats that each entry of the lexicon was learned from, as 64-bit integers.
CREATE TABLE sources (field TEXT NOT NULL, entry TEXT NOT NULL, chats BLOB NOT NULL);
"""


class IndexMetadata(msgspec.Struct, frozen=True):
    """How an index was made, and how far it has followed the store."""

    format: int
    masker: int
    hide: tuple[str, ...] = ()
    keep: tuple[str, ...] = ()
    store: str = ""  # tells its database from another one put in its place
    seq: int = 0  # the last entry of the store's queue that it holds
    learned_from: int = 0  # chats at the last full build
    learned_at: int | None = None  # `seq` at that build
    chats: int = 0
    erased: int = 0  # chats since that build
    style_weight: int = 0  # how many times more a chat in the agent's very style counts
    languages: tuple[str, ...] = ()
    english: float = 1.0  # its share of the chats whose language could be told
    stock: tuple[int, ...] = ()  # keys of the sentences that open and close any letter
    fields: FieldUsage = msgspec.field(default_factory=FieldUsage)


class Tuning(msgspec.Struct, frozen=True):
    """What the lead's index measured on a pack's chats, so that no agent's has to do it again."""

    style_weight: Annotated[int, msgspec.Meta(ge=0, le=1000)]
    language: Annotated[str, msgspec.Meta(pattern=r"\A[a-z]{0,3}\Z")]  # "" if there are several


def contexts_schema() -> tantivy.Schema:
    builder = tantivy.SchemaBuilder()
    for name in FIELDS:
        builder.add_text_field(name, tokenizer_name="whitespace", index_option="freq")
    builder.add_integer_field("chat", indexed=True, fast=True)
    builder.add_integer_field("reply", fast=True)
    builder.add_integer_field("position", fast=True)
    builder.add_boolean_field("own", fast=True)
    return builder.build()


def replies_schema() -> tantivy.Schema:
    builder = tantivy.SchemaBuilder()
    builder.add_text_field("text", tokenizer_name="whitespace", index_option="freq")
    builder.add_integer_field("reply", indexed=True, fast=True)
    return builder.build()


def styles_schema() -> tantivy.Schema:
    builder = tantivy.SchemaBuilder()
    builder.add_text_field("style", tokenizer_name="whitespace", index_option="freq")
    builder.add_integer_field("chat", indexed=True, fast=True)
    return builder.build()


SCHEMAS = {"contexts": contexts_schema, "replies": replies_schema, "styles": styles_schema}


def open_tables(folder: Path, mode: str = "rw") -> sqlite3.Connection:
    uri = f"{sqlite_uri(folder.absolute() / TABLES_FILE)}?mode={mode}"
    return sqlite3.connect(uri, uri=True, timeout=60, check_same_thread=False)


def write_metadata(tables: sqlite3.Connection, metadata: IndexMetadata) -> None:
    with tables:
        tables.execute("REPLACE INTO meta VALUES ('metadata', ?)", [msgspec.json.encode(metadata)])


def read_meta(tables: sqlite3.Connection, name: str) -> bytes:
    row = tables.execute("SELECT value FROM meta WHERE name = ?", [name]).fetchone()
    if row is None:
        raise sqlite3.DatabaseError(f"the index lacks its {name}")
    return row[0]
