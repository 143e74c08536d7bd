"""Building the article index, and keeping it in step with the store."""

import secrets
import shutil
import sqlite3
import zipfile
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
from eed_assist.errors import UserError
from eed_assist.files import current_folder, make_current
from eed_assist.language.identification import english_share, language_of
from eed_assist.language.terms import terms
from eed_assist.privacy.masker import VERSION
from eed_assist.privacy.wording import sentence_keys
from eed_assist.progress import Report, counted, silent
from eed_assist.retrieval.articles import index as layout
from eed_assist.retrieval.articles.index import ArticleIndex, ArticleMetadata, label, labelled
from eed_assist.retrieval.articles.passages import passages
from eed_assist.retrieval.lexical import char_ngrams
from eed_assist.retrieval.vectors.encoder import Encoder, Vectors, home_encoder, pretrained_encoder
from eed_assist.settings import Home
from eed_assist.store.articles import articles_version, current_articles
from eed_assist.store.database import connect, get_meta

LABEL_SHARE = 0.42  # of a passage's vector comes from its title and headings
HUB_NEIGHBOURS, HUB_PROBES = 3, 2000
SKETCH_DIMENSIONS = 96
LANGUAGE_SAMPLE, MOSTLY = 100, 0.5  # passages, and the share of them that must be in English
CHUNK = 64  # texts embedded between two reports
QUICK_PASSAGES = 300  # so few are embedded even while someone waits for a suggestion
EMBEDDED = "embedded.npz"  # each text's own vector, for the next version to reuse


def refresh_articles(
    home: Home, *, full: bool = False, wait: bool = True, report: Report = silent
) -> None:
    """Bring the article index up to date, and remove its older versions.

    With `wait` off it leaves the work to whoever holds the lock, and much embedding for later.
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
            elif not index or _is_stale(index, version, _encoder(home), wait):
                folder = home.folder(home.articles / f"v-{secrets.token_hex(6)}")
                known = _embedded_before(current_folder(home.articles))
                _write(folder, version, current_articles(db), _encoder(home), known, wait, report)
                make_current(folder)
            for folder in set(home.articles.glob("v-*")) - {current_folder(home.articles)}:
                shutil.rmtree(folder, ignore_errors=True)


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
    if index and not _is_stale(index, version, _encoder(home), False):
        return index
    refresh_articles(home, wait=False, report=report)
    if index and index.folder == current_folder(home.articles):
        return index
    if index and index is not held:
        index.close()
    return _current(home)


def _encoder(home: Home) -> Encoder | None:
    with suppress(UserError):  # words still serve, and `doctor` names the damage
        # An adapted one is another after each training, which would mean embedding again.
        encoder = pretrained_encoder(home) or home_encoder(home)
        return encoder if encoder and encoder.dimensions else None
    return None


def _if_suited(encoder: Encoder | None, english: float) -> Encoder | None:
    """To an English encoder, all texts in another language mean much the same."""
    return encoder if encoder and (encoder.name != "english" or english >= MOSTLY) else None


def _english_share(parts: Sequence[Passage]) -> float:
    sample = parts[:: len(parts) // LANGUAGE_SAMPLE + 1]
    return english_share(Counter(language_of([Turn("agent", part.text)]) for part in sample))


def _is_stale(index: ArticleIndex, version: str, encoder: Encoder | None, patient: bool) -> bool:
    encoder = _if_suited(encoder, index.metadata.english)
    unembedded = bool(encoder and encoder.identity != index.metadata.encoder)
    worth_it = patient or index.metadata.passages <= QUICK_PASSAGES
    return index.metadata.version != version or (unembedded and worth_it)


def _current(home: Home) -> ArticleIndex | None:
    folder = current_folder(home.articles)
    with suppress(OSError, ValueError, msgspec.DecodeError):
        return ArticleIndex(folder, _encoder(home)) if folder else None
    return None


def _embedded_before(folder: Path | None) -> dict[int, Vectors]:
    if folder:
        damage = OSError, ValueError, EOFError, KeyError, zipfile.BadZipFile
        with suppress(*damage), np.load(folder / EMBEDDED) as arrays:
            return dict(zip(arrays["keys"].tolist(), arrays["vectors"], strict=True))
    return {}


def _write(
    folder: Path,
    version: str,
    articles: Sequence[Article],
    encoder: Encoder | None,
    known: dict[int, Vectors],
    patient: bool,
    report: Report,
) -> None:
    parts = [passage for article in articles for passage in passages(article)]
    _write_text(folder, parts, report)
    encoder = _if_suited(encoder, english := _english_share(parts))
    vectors = np.zeros((len(parts), 0), np.float32)
    hubness, axes = np.zeros(len(parts), np.float32), np.zeros((0, 0), np.float32)
    if encoder:
        # A passage without a title stands for itself.
        texts = [label(part) or part.text for part in parts] + [part.text for part in parts]
        keys = [digest(encoder.identity, text) for text in texts]
        new = {key: text for key, text in zip(keys, texts, strict=True) if key not in known}
        if patient or len(new) <= 2 * QUICK_PASSAGES:
            known = known | _embed(encoder, new, report)
            labels, bodies = np.split(np.array([known[key] for key in keys], np.float32), 2)
            vectors = LABEL_SHARE * labels + (1 - LABEL_SHARE) * bodies
            vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
            hubness = _hubness(parts, labels, vectors)
            axes = np.linalg.eigh(vectors.T @ vectors)[1][:, -SKETCH_DIMENSIONS:]
        kept = {key: known[key] for key in keys if key in known}
        np.savez(
            folder / EMBEDDED, keys=np.array(list(kept), np.int64), vectors=list(kept.values())
        )
    wholes = [layout.spread(labelled(part)) for part in parts]
    idf = char_ngrams.inverse_frequencies(wholes)
    lengths = np.array([char_ngrams.length(text, idf) for text in wholes], np.float32)
    public = (key for part in parts if not part.internal for key in sentence_keys(part.text))
    np.savez(
        folder / layout.ARRAYS,
        sentences=np.unique(np.fromiter(map(digest, public), np.int64)),
        idf=idf,
        lengths=lengths,
        vectors=vectors,
        hubness=hubness,
        axes=axes,
    )
    checksums = {
        path.relative_to(folder).as_posix(): zlib.crc32(path.read_bytes())
        for path in folder.rglob("[!.]*")
        if path.is_file() and path.name != EMBEDDED
    }
    identity = encoder.identity if encoder and vectors.size else ""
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


def _embed(encoder: Encoder, texts: dict[int, str], report: Report) -> dict[int, Vectors]:
    keys, vectors = list(texts), dict[int, Vectors]()
    for start in range(0, len(keys), CHUNK):
        report("Embedding articles", start, len(keys))
        chunk = keys[start : start + CHUNK]
        found = encoder.embed([texts[key] for key in chunk]).astype(np.float16)
        vectors.update(zip(chunk, found, strict=True))
    return vectors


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
