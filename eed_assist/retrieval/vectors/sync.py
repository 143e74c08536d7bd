"""Keeping the vectors of a home's current index level with that index."""

import sqlite3
from contextlib import closing, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from eed_assist.errors import UserError
from eed_assist.files import current_folder
from eed_assist.progress import Report, silent
from eed_assist.retrieval.index import DAMAGE, Index
from eed_assist.retrieval.vectors.embeddings import embeddings_file, meta, open_embeddings
from eed_assist.retrieval.vectors.encoder import Encoder, english_in_articles, home_encoder
from eed_assist.retrieval.vectors.spelling_encoder import suited_encoder
from eed_assist.retrieval.vectors.writer import carry_over, update_vectors
from eed_assist.settings import Home
from eed_assist.store.database import connect
from eed_assist.store.rules import all_rules


def embed_history(home: Home, report: Report = silent, threads: int | None = None) -> None:
    """Embed what is new. If another process is at it, that one is left to finish."""
    with suppress(Timeout), FileLock(home.folder(home.indexes) / "vectors.lock", timeout=0):
        if not (folder := current_folder(home.indexes)):
            return
        try:
            with closing(Index(folder)) as index:
                _embed(index, index_encoder(home, index), saved_texts(home), report, threads)
        except DAMAGE:
            if folder == current_folder(home.indexes):  # else a rebuild took it away meanwhile
                raise


def is_embedded(home: Home) -> bool:
    """Whether `embed_history` has run to its end for the current index."""
    if not (folder := current_folder(home.indexes)):
        return False
    with suppress(*DAMAGE), closing(Index(folder)) as index:
        path = embeddings_file(folder, index_encoder(home, index))
        with closing(open_embeddings(path)) as tables:
            return meta(tables, "seq", -1) >= 0
    return False


def keep_vectors(home: Home, rebuilt: Path, report: Report) -> None:
    """Before a rebuilt index replaces the current one, copy the vectors that still apply."""
    if old := current_folder(home.indexes):
        with closing(Index(rebuilt)) as index:
            carry_over(index, index_encoder(home, index), old, saved_texts(home), report)


def index_encoder(home: Home, index: Index) -> Encoder:
    """The encoder whose vectors are searched for this history."""
    english = index.metadata.english if index.metadata.chats else english_in_articles(home)
    return suited_encoder(usable_encoder(home), english)


def usable_encoder(home: Home) -> Encoder | None:
    """A damaged encoder must not stop an import or an erasure. The assistant reports it."""
    with suppress(UserError):
        if (encoder := home_encoder(home)) and encoder.dimensions:
            return encoder
    return None


def discard_vectors(folder: Path, encoder: Encoder) -> None:
    for path in folder.glob(f"{embeddings_file(folder, encoder).stem}.*"):
        path.unlink(missing_ok=True)


def _embed(
    index: Index, encoder: Encoder, texts: list[str], report: Report, threads: int | None
) -> None:
    try:
        update_vectors(index, encoder, texts=texts, report=report, threads=threads)
    except sqlite3.OperationalError:  # such as a full disk, which is no damage
        raise
    except (sqlite3.DatabaseError, ValueError, FileNotFoundError):
        discard_vectors(index.folder, encoder)
        update_vectors(index, encoder, texts=texts, report=report, threads=threads)


def saved_texts(home: Home) -> list[str]:
    """They are embedded with the history, so that no suggestion has to wait for them."""
    with closing(connect(home)) as db:
        saved = [rule for rule in all_rules(db) if rule.kind == "saved"]
    return [text for rule in saved for text in (rule.text, rule.title) if text]
