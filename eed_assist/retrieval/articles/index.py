"""The articles' passages, to be looked up by their words and by their meaning."""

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
from eed_assist.retrieval.articles.passages import standalone_paragraphs
from eed_assist.retrieval.lexical.query import QueryBuilder, typed_query
from eed_assist.retrieval.vectors import embeddings
from eed_assist.retrieval.vectors.encoder import Encoder, Vectors
from eed_assist.retrieval.vectors.spelling_encoder import SPELLING

FORMAT = 5
METADATA, PASSAGES, ARRAYS, WORDS = "metadata.json", "passages.db", "arrays.npz", "words"
VECTORS = "vectors.db"
POSTINGS = 20_000  # the budget of a query's terms
BY_WORDS, BY_MEANING = 6, 10  # passages from each way of looking, which the ranker then judges
PARAGRAPH_CHARS = 80  # a shorter paragraph is offered only with the rest of its passage
EARLIER = 0.45  # the weight of the turns before a question, beside 1 for the question
ON_SUBJECT = 0.15, 0.4  # the least cosine with a question, by spelling and by meaning
SHORTLIST = 200  # of the nearest by their sketches, which the whole vectors then order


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


def offered_parts(passage: Passage) -> list[str]:
    """Its text, and each of several paragraphs that is an answer by itself."""
    found = standalone_paragraphs(passage.text)
    return [passage.text, *(one for one in found if len(found) > 1 and len(one) >= PARAGRAPH_CHARS)]


def labelled(passage: Passage) -> str:
    """All its words. The label's count twice."""
    return f"{label(passage)}\n" * 2 + passage.text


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
        known = {one.identity: one for one in (encoder, SPELLING) if one}
        self.encoder = known.get(self.metadata.encoder)
        with np.load(folder / ARRAYS) as arrays:
            self.idf, self.languages = arrays["idf"], arrays["languages"]
            self.vectors, self.hubness = arrays["vectors"], arrays["hubness"]
            self._axes, self._sentences = arrays["axes"], arrays["sentences"]
        self.written_in: set[str] = set(self.languages.tolist()) - {""}
        self._sketches = self.vectors @ self._axes
        words = tantivy.Index.open(str(folder / WORDS))
        words.config_reader("manual")
        self._queries, self._schema = QueryBuilder(words), words.schema
        self._searcher = self._queries.searcher
        uri = f"{sqlite_uri(folder.absolute() / PASSAGES)}?immutable=1"
        self._tables = sqlite3.connect(uri, uri=True, check_same_thread=False)
        uri = f"{sqlite_uri(folder.absolute() / VECTORS)}?immutable=1"
        self._embedded = sqlite3.connect(uri, uri=True, check_same_thread=False)

    def close(self) -> None:
        self._tables.close()
        self._embedded.close()

    def stored(self, text: str, encoder: Encoder) -> bytes | None:
        """The vector of a passage's text or label, if this encoder has made it."""
        same = self.metadata.encoder == encoder.identity
        return embeddings.stored_vector(self._embedded, text) if same else None

    def passages(self, rows: Sequence[int]) -> list[Passage]:
        query = "SELECT passage FROM json_each(?) JOIN passages ON row = value ORDER BY key"
        return self._select(query, msgspec.json.encode(list(rows)).decode())

    def article(self, article_id: str) -> list[Passage]:
        return self._select("SELECT passage FROM passages WHERE id = ? ORDER BY row", article_id)

    def _select(self, query: str, value: str) -> list[Passage]:
        rows = self._tables.execute(query, [value])
        return [msgspec.json.decode(data, type=Passage) for (data,) in rows]

    def knows(self, term: str) -> bool:
        return bool(self._queries.count("text", term))

    def publishes(self, sentence_key: str) -> bool:
        """Whether an article that is not internal holds the sentence."""
        wanted = digest(sentence_key)
        place = self._sentences.searchsorted(wanted)
        return bool(place < len(self._sentences) and self._sentences[place] == wanted)

    def nearest(self, vector: Vectors, limit: int) -> list[int]:
        rows = _best(self._sketches @ (vector @ self._axes), SHORTLIST)
        return rows[_best(self.vectors[rows] @ vector, limit)].tolist()

    def shortlist(self, question: str, earlier: str = "") -> dict[int, Passage]:
        """By row, the passages that may answer a question, given the turns before it."""
        weighted = {1: set(terms(question)), EARLIER: set(terms(earlier))}
        rows = list(self.matching(weighted, BY_WORDS))
        if encoder := self.encoder:
            rows += self.nearest(asked := encoder.embed_one(question), BY_MEANING)
            if earlier:
                rows += self.nearest(asked + EARLIER * encoder.embed_one(earlier), BY_MEANING)
        rows = list(dict.fromkeys(rows))
        return dict(zip(rows, self.passages(rows), strict=True))

    def closest(self, question: str) -> str:
        """The id of the article that is nearest to a question, or "" if none is on its subject."""
        if not self.encoder or not question:
            return ""
        rows = self.nearest(asked := self.encoder.embed_one(question), 1)
        least = ON_SUBJECT[self.encoder is not SPELLING]
        return self.passages(rows)[0].id if self.vectors[rows[0]] @ asked >= least else ""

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


def _best(scores: NDArray[np.float32], count: int) -> NDArray[np.intp]:
    return np.argpartition(-scores, min(count, len(scores)) - 1)[:count]
