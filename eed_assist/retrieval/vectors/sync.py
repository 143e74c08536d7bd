"""Keeping the vectors and the tuning of a home's current index level with that index."""

import sqlite3
from contextlib import closing, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from eed_assist.errors import UserError
from eed_assist.files import current_folder
from eed_assist.progress import Report, silent
from eed_assist.retrieval.index import DAMAGE, Index
from eed_assist.retrieval.pair_search import saved_examples
from eed_assist.retrieval.paragraphs.learning import carry_over_sentences, update_paragraphs
from eed_assist.retrieval.tone import common_sentences
from eed_assist.retrieval.tuning import store_tuning, stored_tuning
from eed_assist.retrieval.vectors.embeddings import embeddings_file
from eed_assist.retrieval.vectors.encoder import Encoder, home_encoder
from eed_assist.retrieval.vectors.writer import carry_over, update_vectors
from eed_assist.settings import Home
from eed_assist.store.database import connect
from eed_assist.store.rules import all_rules


def embed_history(home: Home, report: Report = silent, threads: int | None = None) -> None:
    """Embed what is new, and tune. If another process is at it, that one is left to finish."""
    with suppress(Timeout), FileLock(home.folder(home.indexes) / "vectors.lock", timeout=0):
        if not (folder := current_folder(home.indexes)):
            return
        encoder = usable_encoder(home)
        try:
            with closing(Index(folder)) as index:
                if encoder:
                    # After a build, the few new sentences are not worth reading all replies for.
                    texts = _saved_texts(home) if is_embedded(home) else lookup_texts(home, index)
                    _embed(index, encoder, texts, report, threads)
                update_paragraphs(index, encoder, report, threads)
                store_tuning(index, encoder)
        except DAMAGE:
            if folder == current_folder(home.indexes):  # else a rebuild took it away meanwhile
                raise


def is_embedded(home: Home) -> bool:
    """Whether `embed_history` has run to its end for the current index."""
    folder = current_folder(home.indexes)
    return bool(folder and stored_tuning(folder, usable_encoder(home)))


def keep_vectors(home: Home, rebuilt: Path, report: Report) -> None:
    """Before a rebuilt index replaces the current one, copy the vectors that still apply."""
    if (old := current_folder(home.indexes)) and (encoder := usable_encoder(home)):
        with closing(Index(rebuilt)) as index:
            carry_over(index, encoder, old, lookup_texts(home, index), report)
            carry_over_sentences(index, encoder, old)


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


def lookup_texts(home: Home, index: Index) -> list[str]:
    """What is embedded besides the questions, so that no suggestion has to wait for it."""
    return _saved_texts(home) + common_sentences(index)


def _saved_texts(home: Home) -> list[str]:
    with closing(connect(home)) as db:
        saved = [rule for rule in all_rules(db) if rule.kind == "saved"]
    return [text for rule in saved for text in saved_examples(rule.text, rule.title)]
