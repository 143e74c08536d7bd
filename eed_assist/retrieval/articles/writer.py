"""Building the article index, and keeping it in step with the store."""

import sqlite3
import zlib
from collections import Counter
from collections.abc import Sequence
from contextlib import closing, suppress
from pathlib import Path

import msgspec
import numpy as np
import tantivy
from filelock import FileLock, Timeout
from numpy.typing import NDArray
from sqlite_utils import Database

from eed_assist.article import Article, Passage
from eed_assist.chat import Turn, digest
from eed_assist.files import current_folder, new_version, remove_old_versions, sqlite_uri
from eed_assist.language.identification import english_share, language_of
from eed_assist.language.terms import terms
from eed_assist.privacy.masker import VERSION
from eed_assist.privacy.wording import sentence_keys
from eed_assist.progress import Report, counted, silent
from eed_assist.retrieval.articles import index as layout
from eed_assist.retrieval.articles.index import ArticleIndex, ArticleMetadata, label, labelled
from eed_assist.retrieval.articles.passages import passages
from eed_assist.retrieval.lexical import char_ngrams
from eed_assist.retrieval.vectors import embeddings
from eed_assist.retrieval.vectors.encoder import Encoder, Vectors, english_in_history
from eed_assist.retrieval.vectors.spelling_encoder import SPELLING, suited_encoder
from eed_assist.retrieval.vectors.sync import usable_encoder
from eed_assist.retrieval.vectors.writer import BATCH, copy_known, embed_batch, want
from eed_assist.settings import Home
from eed_assist.store.articles import articles_version, current_articles
from eed_assist.store.database import connect, get_meta

LABEL_SHARE = 0.42  # of a passage's vector comes from its title and headings
HUB_NEIGHBOURS, HUB_PROBES = 3, 2000
SKETCH_DIMENSIONS = 96
QUICK_PASSAGES = 300  # so few are embedded even while someone waits for a suggestion


def refresh_articles(
    home: Home,
    *,
    full: bool = False,
    wait: bool = True,
    known: Path | None = None,
    report: Report = silent,
) -> None:
    """Bring the article index up to date, and remove its older versions.

    With `wait` off it leaves the work to whoever holds the lock, and much embedding for later.
    Vectors in the folder `known` are copied.
    """
    with closing(connect(home)) as db:
        if not articles_version(db) and not home.articles.exists():
            return
        lock = FileLock(home.folder(home.articles) / "lock", timeout=-1 if wait else 0)
        with suppress(Timeout), lock:
            index = None if full else _current(home)
            if index:
                index.close()
            if not (version := store_version(db)):
                (home.articles / "CURRENT").unlink(missing_ok=True)
            elif not index or _is_stale(home, index, version, wait):
                with new_version(home.articles) as folder:
                    _write(home, folder, version, current_articles(db), wait, known, report)
            remove_old_versions(home.articles)


def store_version(db: Database) -> str:
    """The salt tells a database from another one put in its place."""
    version = articles_version(db)
    return version and f"{version}-{VERSION}-{digest('articles', get_meta(db, 'salt'))}"


def open_articles(
    home: Home, db: Database, report: Report = silent, held: ArticleIndex | None = None
) -> ArticleIndex | None:
    """The home's index, current unless another process is at work on it. Damage is repaired.

    An index that the caller has `held` open comes back for as long as it is the current one.
    """
    if not (version := store_version(db)):
        return None
    index = held if held and held.folder == current_folder(home.articles) else _current(home)
    if index and not _is_stale(home, index, version, False):
        return index
    refresh_articles(home, wait=False, report=report)
    if index and index.folder == current_folder(home.articles):
        return index
    if index and index is not held:
        index.close()
    return _current(home)


def _encoder(home: Home, english: float) -> Encoder:
    """The history's encoder, so that a message is embedded once. `english` is for the articles."""
    history = english_in_history(home)
    return suited_encoder(usable_encoder(home), english if history is None else history)


def _is_stale(home: Home, index: ArticleIndex, version: str, patient: bool) -> bool:
    unembedded = _encoder(home, index.metadata.english).identity != index.metadata.encoder
    worth_it = patient or index.metadata.passages <= QUICK_PASSAGES
    return index.metadata.version != version or (unembedded and worth_it)


def _current(home: Home) -> ArticleIndex | None:
    folder = current_folder(home.articles)
    with suppress(OSError, ValueError, msgspec.DecodeError):
        return ArticleIndex(folder, usable_encoder(home)) if folder else None
    return None


def _write(
    home: Home,
    folder: Path,
    version: str,
    articles: Sequence[Article],
    patient: bool,
    known: Path | None,
    report: Report,
) -> None:
    parts = [passage for article in articles for passage in passages(article)]
    _write_text(folder, parts, report)
    by_article = {one.id: one.sections[0].text for one in articles if one.sections}
    language = {key: language_of([Turn("agent", text)]) for key, text in by_article.items()}
    encoder = _encoder(home, english := english_share(Counter(language.values())))
    vectors = np.zeros((len(parts), 0), np.float32)
    hubness, axes = np.zeros(len(parts), np.float32), np.zeros((0, 0), np.float32)
    # A passage without a title stands for itself.
    texts = [label(part) or part.text for part in parts] + [part.text for part in parts]
    paragraphs = [text for part in parts for text in layout.offered_parts(part)[1:]]
    if found := _embedded(home, folder, encoder, texts + paragraphs, patient, known, report):
        labels, bodies = np.split(embeddings.meanings(found[: len(texts)]), 2)
        vectors = LABEL_SHARE * labels + (1 - LABEL_SHARE) * bodies
        vectors /= np.linalg.norm(vectors, axis=1, keepdims=True) + 1e-9
        hubness = _hubness(parts, labels, vectors)
        axes = np.linalg.eigh(vectors.T @ vectors)[1][:, -SKETCH_DIMENSIONS:]
    public = (key for part in parts if not part.internal for key in sentence_keys(part.text))
    np.savez(
        folder / layout.ARRAYS,
        sentences=np.unique(np.fromiter(map(digest, public), np.int64)),
        idf=char_ngrams.inverse_frequencies(map(labelled, parts)),
        languages=np.array([language.get(part.id, "") for part in parts], str),
        vectors=vectors,
        hubness=hubness,
        axes=axes,
    )
    checksums = {
        path.relative_to(folder).as_posix(): zlib.crc32(path.read_bytes())
        for path in folder.rglob("[!.]*")
        if path.is_file()
    }
    identity = encoder.identity if vectors.size else ""
    metadata = ArticleMetadata(
        layout.FORMAT, version, identity, len(articles), len(parts), checksums, english
    )
    (folder / layout.METADATA).write_bytes(msgspec.json.encode(metadata))


def _write_text(folder: Path, parts: Sequence[Passage], report: Report) -> None:
    with closing(sqlite3.connect(folder / layout.PASSAGES)) as tables, tables:
        tables.execute("CREATE TABLE passages (row INTEGER PRIMARY KEY, id TEXT, passage BLOB)")
        tables.execute("CREATE INDEX passages_id ON passages (id)")
        rows = ((row, part.id, msgspec.json.encode(part)) for row, part in enumerate(parts))
        tables.executemany("INSERT INTO passages VALUES (?, ?, ?)", rows)
    (folder / layout.WORDS).mkdir(mode=0o700)
    schema = layout.words_schema()
    writer = tantivy.Index(schema, str(folder / layout.WORDS)).writer(num_threads=1)
    for row, part in enumerate(counted(parts, "Indexing articles", len(parts), report)):
        fields = {"text": " ".join(terms(labelled(part))), "row": row}
        writer.add_document(tantivy.Document.from_dict(fields, schema))
    writer.commit()
    writer.wait_merging_threads()


def _embedded(
    home: Home,
    folder: Path,
    encoder: Encoder,
    texts: list[str],
    patient: bool,
    known: Path | None,
    report: Report,
) -> list[bytes]:
    """Each text's vector, or none if they are too many to wait for. Stored ones are reused."""
    with closing(embeddings.open_embeddings(folder / layout.VECTORS)) as tables:
        with tables:
            for text in texts:
                want(tables, text, "", "embedded")
            tables.execute("INSERT INTO meta VALUES ('encoder', ?)", [encoder.identity])
        if (old := current_folder(home.articles)) and _made_by(old, encoder):
            copy_known(tables, old / layout.VECTORS)
        if known:
            copy_known(tables, embeddings.embeddings_file(known, encoder))
        (missing,) = tables.execute("SELECT count(*) FROM pending").fetchone()
        complete = patient or missing <= 2 * QUICK_PASSAGES or encoder is SPELLING
        for done in range(0, missing if complete else 0, BATCH):
            report("Embedding articles", done, missing)
            embed_batch(tables, encoder)
        found = [embeddings.stored_vector(tables, text) for text in texts if complete]
        tables.execute("PRAGMA journal_mode = DELETE")  # it is never written again
    return list(filter(None, found))


def _made_by(folder: Path, encoder: Encoder) -> bool:
    uri = f"{sqlite_uri(folder.absolute() / layout.VECTORS)}?immutable=1"
    with suppress(sqlite3.Error), closing(sqlite3.connect(uri, uri=True)) as tables:
        return (encoder.identity,) in tables.execute("SELECT value FROM meta")
    return False


def _hubness(parts: Sequence[Passage], labels: Vectors, vectors: Vectors) -> NDArray[np.float32]:
    """How near each passage is to other articles' titles, beside the average passage.

    A general article is near to every question, and would otherwise beat the specific one.
    """
    _, owners = np.unique([digest(part.title or part.id) for part in parts], return_inverse=True)
    probes = np.unique(owners, return_index=True)[1][:HUB_PROBES]
    if len(probes) <= HUB_NEIGHBOURS:
        return np.zeros(len(parts), np.float32)
    nearness = []
    for rows in np.array_split(np.arange(len(parts)), len(parts) // HUB_PROBES + 1):
        cosines = (vectors[rows] @ labels[probes].T) * (owners[rows, None] != owners[probes])
        nearness.append(np.partition(cosines, -HUB_NEIGHBOURS)[:, -HUB_NEIGHBOURS:].mean(1))
    hubness = np.concatenate(nearness)
    return hubness - hubness.mean()
