"""A pack's vectors, which spare each agent's laptop the embedding of the whole history.

A row of `vectors.bin` is the digest of a text, in 8 bytes, and then that text's stored vector.
`examples.jsonl` says what each text of a chat is an example of; see retrieval/vectors/examples.py.
"""

import sqlite3
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import closing, suppress
from itertools import chain, groupby
from pathlib import Path
from typing import Annotated

import msgspec

from eed_assist.chat import Chat, digest
from eed_assist.files import current_folder, sqlite_uri
from eed_assist.packs import packfile
from eed_assist.packs.packfile import Pack, PackedVectors, PackWriter
from eed_assist.retrieval.articles import index as article_index
from eed_assist.retrieval.index import Index
from eed_assist.retrieval.vectors.embeddings import SPELLING, embeddings_file, open_embeddings
from eed_assist.retrieval.vectors.encoder import Encoder
from eed_assist.retrieval.vectors.tone import TONE_TEXTS
from eed_assist.retrieval.vectors.writer import copy_known, list_pending
from eed_assist.settings import Home
from eed_assist.store.staging import LISTED, listed

_DIGEST_BYTES = 8
_Number = Annotated[int, msgspec.Meta(ge=-2, le=2**63 - 1)]  # examples.py has marks below zero


class _PackedExample(msgspec.Struct, array_like=True, gc=False):
    digest: _Number
    position: _Number
    reply: _Number
    follows: _Number
    section: _Number
    accepted: _Number


class _ChatExamples(msgspec.Struct, array_like=True):
    key: _Number
    examples: list[_PackedExample]


def add_vectors(
    writer: PackWriter, home: Home, index: Index, encoder: Encoder, saved: Iterable[str]
) -> PackedVectors:
    """Add those of the index's chats, of the articles, and of the `saved` texts, and no others."""
    with closing(open_embeddings(embeddings_file(index.folder, encoder))) as tables, tables:
        # The file also holds the vectors of chats that have changed, until the next rebuild.
        list_pending(tables, index, ())
        used = tables.execute(
            "SELECT digest, vector FROM embedded "
            f"WHERE digest IN (SELECT digest FROM uses) OR digest IN {LISTED}",
            [listed(map(digest, (*saved, *TONE_TEXTS)))],
        )
        rows = chain(used, _of_articles(home, encoder))
        writer.add(packfile.VECTORS, (key.to_bytes(_DIGEST_BYTES) + one for key, one in rows))
        columns = ", ".join(_PackedExample.__struct_fields__)
        uses = tables.execute(f"SELECT chat, {columns} FROM uses ORDER BY chat, position")
        by_chat = groupby(uses, lambda row: row[0])
        writer.add_lines(packfile.EXAMPLES, ((key, [r[1:] for r in one]) for key, one in by_chat))
    return PackedVectors(encoder.identity, encoder.dimensions + SPELLING, _layout(index))


def _of_articles(home: Home, encoder: Encoder) -> Iterator[tuple[int, bytes]]:
    """That index is written anew at each change, so it holds no earlier article's."""
    if folder := current_folder(home.articles):
        uri = f"{sqlite_uri(folder.absolute() / article_index.VECTORS)}?immutable=1"
        with suppress(sqlite3.Error), closing(sqlite3.connect(uri, uri=True)) as tables:
            if (encoder.identity,) in tables.execute("SELECT value FROM meta"):
                yield from tables.execute("SELECT digest, vector FROM embedded")


def _layout(index: Index) -> int:
    """Indexes with the same number find the same examples in a chat."""
    return digest(str((index.metadata.format, sorted(index.stock))))


def check_vectors(pack: Pack) -> None:
    """Any bytes are a vector, so only their number can be wrong."""
    vectors, has_file = pack.contents.vectors, packfile.VECTORS in pack.contents.files
    if has_file != bool(vectors) or (
        vectors and pack.size(packfile.VECTORS) % (_DIGEST_BYTES + vectors.size)
    ):
        raise ValueError("its vectors are not as it lists them")
    deque(pack.lines(packfile.EXAMPLES, _ChatExamples), maxlen=0)


def install_vectors(
    pack: Pack, index: Index, encoder: Encoder, saved: Iterable[str], scratch: Path
) -> None:
    """Give an index the vectors of the texts that it holds, if they suit its encoder.

    All of them are left in `scratch`, as an index folder has them, for the articles.
    """
    vectors = pack.contents.vectors
    size = encoder.dimensions + SPELLING
    if not vectors or (vectors.encoder, vectors.size) != (encoder.identity, size):
        return
    rows = pack.pieces(packfile.VECTORS, _DIGEST_BYTES + size)
    with closing(open_embeddings(source := embeddings_file(scratch, encoder))) as known, known:
        known.executemany(
            "INSERT OR IGNORE INTO lookups VALUES (?, ?)",
            ((int.from_bytes(r[:_DIGEST_BYTES], signed=True), r[_DIGEST_BYTES:]) for r in rows),
        )
        digests = {key for (key,) in known.execute("SELECT digest FROM lookups")}
    with closing(open_embeddings(embeddings_file(index.folder, encoder))) as tables:
        tables.execute("ATTACH ? AS pack", [str(source)])
        with tables:
            if vectors.layout == _layout(index):
                _add_examples(tables, pack, index, digests)
        tables.execute("DETACH pack")
        with tables:
            list_pending(tables, index, saved)
        copy_known(tables, source)


def _add_examples(tables: sqlite3.Connection, pack: Pack, index: Index, digests: set[int]) -> None:
    """A chat that is left out here has its examples worked out, as any other does."""
    checksums = index.checksums()
    for line in pack.lines(packfile.EXAMPLES, _ChatExamples):
        key, examples, chat = line.key, line.examples, index.chat(line.key)
        if not (chat and chat.id == f"{key:016x}" and _fit(examples, chat, digests)):
            continue
        if tables.execute(
            "INSERT OR IGNORE INTO chats VALUES (?, ?)", [key, checksums[key]]
        ).rowcount:
            day = (chat.time or "")[:10]
            tables.executemany(
                "INSERT OR IGNORE INTO uses (day, chat, digest, position, reply, follows, section, "
                "accepted) VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
                ((day, key, *msgspec.structs.astuple(example)) for example in examples),
            )
    tables.execute(
        "INSERT OR IGNORE INTO main.vectors SELECT NULL, digest, vector FROM pack.lookups "
        "WHERE digest IN (SELECT digest FROM main.uses)"
    )


def _fit(examples: Iterable[_PackedExample], chat: Chat, digests: set[int]) -> bool:
    replies = {place for place, turn in enumerate(chat.turns) if place and turn.role == "agent"}
    return all(
        one.position in replies and one.digest in digests and {one.follows, one.accepted} <= {0, 1}
        for one in examples
    )
