"""The articles' passages, to be looked up by their words and by their meaning."""

import re
import sqlite3
import zlib
from collections.abc import Mapping, Sequence, Set
from pathlib import Path
from typing import cast

import msgspec
import numpy as np
import tantivy
from numpy.typing import NDArray

from eed_assist.article import Passage
from eed_assist.chat import digest
from eed_assist.files import sqlite_uri
from eed_assist.language.terms import terms
from eed_assist.retrieval.lexical import char_ngrams
from eed_assist.retrieval.lexical.query import QueryBuilder, typed_query
from eed_assist.retrieval.vectors.encoder import Encoder, Vectors
from eed_assist.text import UNSPACED

FORMAT = 3
METADATA, PASSAGES, ARRAYS, WORDS = "metadata.json", "passages.db", "arrays.npz", "words"
POSTINGS = 20_000  # the budget of a query's terms
SHORTLIST = 200  # of the nearest by their sketches, which the whole vectors then order
_UNSPACED = re.compile(f"[{UNSPACED}]")


class ArticleMetadata(msgspec.Struct, frozen=True):
    format: int
    version: str  # of the stored articles that it was built from
    encoder: str  # its identity, or "" if the passages are not embedded
    articles: int
    passages: int
    checksums: dict[str, int]  # of its other files
    english: float  # the share of the passages that are in it


def words_schema() -> tantivy.Schema:
    builder = tantivy.SchemaBuilder()
    builder.add_text_field("text", tokenizer_name="whitespace", index_option="freq")
    builder.add_integer_field("row", fast=True)
    return builder.build()


def label(passage: Passage) -> str:
    """What a passage is about, by its title and headings."""
    return " > ".join(filter(None, (passage.title, passage.heading)))


def labelled(passage: Passage) -> str:
    """All its words. The label's count twice."""
    return f"{label(passage)}\n" * 2 + passage.text


def spread(text: str) -> str:
    """Spaces round each character of an unspaced script, whose words are too short for n-grams."""
    return text if text.isascii() else _UNSPACED.sub(r" \g<0> ", text)


class ArticleIndex:
    """One version, which never changes. A passage is known by its row."""

    def __init__(self, folder: Path, encoder: Encoder | None = None) -> None:
        """Raises OSError or ValueError if any file is not as it was written."""
        self.folder = folder
        self.metadata = msgspec.json.decode((folder / METADATA).read_bytes(), type=ArticleMetadata)
        if self.metadata.format != FORMAT:
            raise ValueError("it has another release's format")
        for name, checksum in self.metadata.checksums.items():
            if zlib.crc32((folder / name).read_bytes()) != checksum:
                raise ValueError(f"{name} does not match its checksum")
        # The encoder that made its vectors, if that is at hand.
        self.encoder = encoder if encoder and encoder.identity == self.metadata.encoder else None
        with np.load(folder / ARRAYS) as arrays:
            self.idf, self._lengths = arrays["idf"], arrays["lengths"]
            self.vectors, self.hubness = arrays["vectors"], arrays["hubness"]
            self._axes, self._sentences = arrays["axes"], arrays["sentences"]
        self._sketches = self.vectors @ self._axes
        words = tantivy.Index.open(str(folder / WORDS))
        words.config_reader("manual")
        self._queries, self._schema = QueryBuilder(words), words.schema
        self._searcher = self._queries.searcher
        uri = f"{sqlite_uri(folder.absolute() / PASSAGES)}?immutable=1"
        self._tables = sqlite3.connect(uri, uri=True, check_same_thread=False)

    def close(self) -> None:
        self._tables.close()

    def passages(self, rows: Sequence[int]) -> list[Passage]:
        query = "SELECT passage FROM json_each(?) JOIN passages ON row = value ORDER BY key"
        return self._select(query, msgspec.json.encode(list(rows)).decode())

    def article(self, article_id: str) -> list[Passage]:
        return self._select("SELECT passage FROM passages WHERE id = ? ORDER BY row", article_id)

    def _select(self, query: str, value: str) -> list[Passage]:
        rows = self._tables.execute(query, [value])
        return [msgspec.json.decode(data, type=Passage) for (data,) in rows]

    def publishes(self, sentence_key: str) -> bool:
        """Whether an article that is not internal holds the sentence."""
        wanted = digest(sentence_key)
        place = self._sentences.searchsorted(wanted)
        return bool(place < len(self._sentences) and self._sentences[place] == wanted)

    def nearest(self, vector: Vectors, limit: int) -> list[int]:
        rows = _best(self._sketches @ (vector @ self._axes), SHORTLIST)
        return rows[_best(self.vectors[rows] @ vector, limit)].tolist()

    def matching(self, weighted: Mapping[float, Set[str]], limit: int) -> dict[int, float]:
        """The best rows with their BM25 scores, for sets of terms by their weights."""
        groups = [("text", words, weight) for weight, words in weighted.items()]
        return self._search(self._queries.selective(groups, POSTINGS), limit)

    def containing(self, typed: str, limit: int) -> dict[int, float]:
        """The same for words that may be misspelt or unfinished."""
        return self._search(typed_query(self._schema, terms(typed)[:16]), limit)

    def _search(self, query: tantivy.Query, limit: int) -> dict[int, float]:
        hits = self._searcher.search(query, limit, count=False).hits
        rows = cast(list[int], self._searcher.fast_field_values("row", [hit[1] for hit in hits]))
        return {row: score for row, (score, _) in zip(rows, hits, strict=True)}

    def ngram_vector(self, text: str) -> char_ngrams.SparseVector:
        return char_ngrams.vectorise(spread(text), self.idf)

    def ngram_cosines(
        self, texts: Sequence[str], rows: Sequence[int], passages: Sequence[Passage]
    ) -> NDArray[np.float32]:
        """Of each text with each of these rows' passages."""
        queries = list(map(self.ngram_vector, texts))
        products = char_ngrams.overlaps(
            queries, [spread(labelled(one)) for one in passages], self.idf
        )
        return products / self._lengths[list(rows)]


def _best(scores: NDArray[np.float32], count: int) -> NDArray[np.intp]:
    return np.argpartition(-scores, min(count, len(scores)) - 1)[:count]
