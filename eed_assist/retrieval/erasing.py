"""Taking erased chats out of an index without masking the whole history again.

They first leave the current folder, with what only they taught. That leaves their bytes behind as
free space and deleted documents, so what is still in use is then copied into a new folder.
"""

import shutil
import sqlite3
from array import array
from collections import defaultdict
from collections.abc import Callable, Collection, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

from eed_assist.chat import Record
from eed_assist.errors import IndexFileError
from eed_assist.privacy.customers import CHATS_PER_WITNESS
from eed_assist.privacy.learning.sources import FEWEST_SOURCES, without_entries
from eed_assist.privacy.lexicon import Lexicon
from eed_assist.privacy.masker import Masker
from eed_assist.retrieval import schema
from eed_assist.retrieval.index import Index
from eed_assist.retrieval.lexical.segments import copy_without_deleted
from eed_assist.retrieval.vectors.embeddings import embeddings_file
from eed_assist.retrieval.vectors.encoder import Encoder
from eed_assist.retrieval.vectors.erasing import copy_used_vectors
from eed_assist.retrieval.writer import Writer, write_ngrams
from eed_assist.store.staging import LISTED, listed

# A customer with up to so many chats has them dealt out to witnesses again. One with more is
# enough witnesses for any rule, however they are dealt.
REGROUPED = 10 * CHATS_PER_WITNESS


def remove_chats(
    index: Index,
    keys: Collection[int],
    seq: int,
    look_up: Callable[[int], Record | None],
    completed: Callable[[Lexicon], Lexicon],
) -> None:
    """Remove chats and the entries of the lexicon that rest on them. Doing it twice is harmless.

    The few other chats that hold such an entry are masked again. `completed` puts back the
    entries that were not learned here.
    """
    with closing(schema.open_tables(index.folder)) as tables:
        before = _keys(tables)
        thinned = _thinned_sources(tables, before.difference(keys))
        again = _same_customers(tables, keys)
    dropped = defaultdict(set)
    for field, entry, chats in thinned.values():
        if len(chats) < FEWEST_SOURCES[field]:
            dropped[field].add(entry)
            again.update(chats)
    lexicon = completed(without_entries(index.lexicon, dropped))
    metadata = index.metadata
    masker = Masker(lexicon, metadata.hide, metadata.keep)
    with closing(Writer(index.folder, masker, metadata)) as writer:
        execute = writer.tables.execute
        execute("REPLACE INTO meta VALUES ('lexicon', ?)", [lexicon.dumps()])
        for row, (field, entry, chats) in thinned.items():
            if entry in dropped[field]:
                execute("DELETE FROM sources WHERE rowid = ?", [row])
            else:
                execute("UPDATE sources SET chats = ? WHERE rowid = ?", [chats, row])
        for key in again.union(keys):
            writer.remove(key)
        for record in filter(None, map(look_up, sorted(again.difference(keys)))):
            writer.add(record)
        writer.commit(seq=seq, erased=metadata.erased + len(before.intersection(keys)))


def copy_what_is_left(index: Index, folder: Path, encoder: Encoder, texts: Sequence[str]) -> None:
    """Fill a new folder. The vectors of `texts` are kept besides those of the questions."""
    old = index.folder
    for fitted in old.glob(schema.ADJUSTMENT.format("*")):
        shutil.copy(fitted, folder)
    # SQLite and Tantivy work outside the interpreter's lock.
    with closing(schema.open_tables(old)) as tables, ThreadPoolExecutor(1) as pool:
        words = pool.submit(_copy_words, old, folder)
        if (vectors := embeddings_file(old, encoder)).exists():
            copy_used_vectors(_keys(tables), vectors, embeddings_file(folder, encoder), texts)
        words.result()


def _copy_words(old: Path, folder: Path) -> None:
    documents = {name: copy_without_deleted(old / name, folder / name) for name in schema.SCHEMAS}
    with closing(schema.open_tables(old)) as tables:
        tables.execute("VACUUM INTO ?", [str(folder / schema.TABLES_FILE)])
    with closing(schema.open_tables(folder)) as tables:
        tables.execute("PRAGMA journal_mode = WAL")
        # An update that was killed can leave replies in Tantivy of which the tables know nothing.
        if tables.execute("SELECT count(*) FROM replies").fetchone()[0] != documents["replies"]:
            raise IndexFileError("the index holds replies of unknown chats")
        write_ngrams(tables, folder)


def _keys(tables: sqlite3.Connection) -> set[int]:
    return {key for (key,) in tables.execute("SELECT chat FROM witnesses")}


def _thinned_sources(
    tables: sqlite3.Connection, left: set[int]
) -> dict[int, tuple[str, str, Sequence[int]]]:
    """By row, the entries that have lost a source, each with the sources that it has left."""
    return {
        row: (field, entry, array("q", filter(left.__contains__, chats)))
        for row, field, entry, stored in tables.execute("SELECT rowid, * FROM sources")
        if not left.issuperset(chats := array("q", stored))
    }


def _same_customers(tables: sqlite3.Connection, keys: Collection[int]) -> set[int]:
    """The chats that were joined to those chats, and so must be counted anew without them."""
    query = f"""
    SELECT other.chat FROM witnesses AS gone JOIN witnesses AS other USING (in_pack, witness)
    WHERE gone.chat IN {LISTED}
    UNION SELECT chat FROM identifiers WHERE identifier IN (
        SELECT identifier FROM identifiers
        WHERE identifier IN (SELECT identifier FROM identifiers WHERE chat IN {LISTED})
        GROUP BY identifier HAVING count(*) <= ?
    )
    """
    return {key for (key,) in tables.execute(query, [*[listed(keys)] * 2, REGROUPED + len(keys)])}
