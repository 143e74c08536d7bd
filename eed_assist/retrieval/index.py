"""Reading an index folder."""

import sqlite3
import zlib
from collections.abc import Iterator, Sequence
from datetime import date
from functools import cached_property
from itertools import compress
from pathlib import Path
from typing import NamedTuple, cast

import msgspec
import numpy as np
import tantivy
from numpy.typing import NDArray

from eed_assist.chat import Chat, Turn
from eed_assist.errors import IndexFileError, index_file_errors
from eed_assist.language.letters import LONG_CHARS
from eed_assist.language.terms import terms
from eed_assist.privacy.customers import numbered
from eed_assist.privacy.lexicon import Lexicon
from eed_assist.privacy.masker import VERSION
from eed_assist.retrieval import schema
from eed_assist.retrieval.integrity import verify
from eed_assist.retrieval.lexical.ngrams import NgramTable
from eed_assist.retrieval.lexical.query import QueryBuilder, QueryName, typed_query
from eed_assist.retrieval.lexical.style import style_features
from eed_assist.store.history import decode_turns

# What opening a cut-off, missing or outdated index raises. IndexFileError is an OSError.
DAMAGE = (OSError, EOFError, msgspec.DecodeError, sqlite3.DatabaseError)
NEIGHBOURS, STYLE_MATCHES = 200, 40
SHARPNESS = 3


class Reply(msgspec.Struct, frozen=True):
    """One wording of a reply, masked, over all its uses."""

    id: int
    text: str
    uses: int
    chats: int
    time: str  # the day of its last use, or ""
    language: str  # "" if unknown, or if it is said in several


class Hits(NamedTuple):
    """Past pairs, best first, as parallel lists."""

    scores: list[float]
    replies: list[int]
    chats: list[int]
    positions: list[int]
    own: list[bool]  # written by this agent, in the app

    def use_of(self, reply: int) -> tuple[int, int] | None:
        """The chat key and position of a reply's best hit."""
        if reply not in self.replies:
            return None
        row = self.replies.index(reply)
        return self.chats[row], self.positions[row]

    def without(self, chat: int) -> "Hits":
        kept = [key != chat for key in self.chats]
        return Hits(*(list(compress(column, kept)) for column in cast(tuple[list, ...], self)))

    def closeness(self) -> NDArray[np.float64]:
        """Each pair's weight, from 1 for the best down."""
        return (np.array(self.scores) / max(self.scores[:1], default=1)) ** SHARPNESS


class Index:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._tables = schema.open_tables(folder)
        self._tables.execute("PRAGMA cache_size = -16000")
        self.metadata = self._read_metadata()
        if (self.metadata.format, self.metadata.masker) != (schema.FORMAT, VERSION):
            raise IndexFileError("the index was made by another version")
        self._contexts, self._replies, self._styles = (_open(folder / n) for n in schema.SCHEMAS)
        self._take_snapshot()
        self.ngrams = NgramTable.load(folder / "ngrams")
        self.idf: NDArray[np.float32] = np.load(
            folder / "ngrams" / "idf.npy"
        )  # of character n-grams

    def _read_metadata(self) -> schema.IndexMetadata:
        return msgspec.json.decode(
            schema.read_meta(self._tables, "metadata"), type=schema.IndexMetadata
        )

    @cached_property
    def lexicon(self) -> Lexicon:
        return Lexicon.loads(schema.read_meta(self._tables, "lexicon"))

    @cached_property
    def stock(self) -> frozenset[int]:
        return frozenset(self.metadata.stock)

    def reload(self) -> bool:
        """Take in what was added since it was opened, and say whether there was anything."""
        metadata = self._read_metadata()
        if metadata == self.metadata:
            return False
        for index in self._contexts, self._replies, self._styles:
            with index_file_errors():
                index.reload()
        self.metadata = metadata
        self._take_snapshot()
        return True

    def _take_snapshot(self) -> None:
        self._by_context, self._by_style = QueryBuilder(self._contexts), QueryBuilder(self._styles)

    def freeze(self) -> None:
        """Keep seeing the history as it is now, whatever is indexed later."""
        self._tables.execute("BEGIN")
        self.reload()

    def close(self) -> None:
        self._tables.close()

    def release(self) -> None:
        """Close it and unmap Tantivy's files, which Windows cannot otherwise remove."""
        self.close()
        del self._contexts, self._replies, self._styles, self._by_context, self._by_style

    def similar(
        self,
        context: Sequence[Turn],
        limit: int,
        query: QueryName = "fields",
        also: Sequence[int] = (),
    ) -> Hits:
        """The past pairs whose contexts are most like this masked one.

        The best pairs of the chats in `also` follow, even if they score below the `limit` best.
        """
        searcher, question = self._by_context.searcher, self._by_context.context(context, query)
        hits = searcher.search(question, limit, count=False).hits
        if also and len(hits) == limit:
            more = searcher.search(self._by_context.within(question, also), limit // 4, count=False)
            floor = hits[-1][0] * 0.9999
            hits += [hit for hit in more.hits if hit[0] < floor]
        places = [place for _, place in hits]
        columns = (
            cast(list, searcher.fast_field_values(name, places))
            for name in ("reply", "chat", "position", "own")
        )
        return Hits([score for score, _ in hits], *columns)

    def similar_style(self, turns: Sequence[Turn], without: int | None = None) -> dict[int, float]:
        """Past chats whose agent writes as this one does, by how far each stands out (0 to 1)."""
        searcher, query = self._by_style.searcher, self._by_style.style(style_features(turns))
        hits = searcher.search(query, STYLE_MATCHES, count=False).hits
        keys = cast(list[int], searcher.fast_field_values("chat", [place for _, place in hits]))
        scores = {key: hit[0] for key, hit in zip(keys, hits, strict=True) if key != without}
        # Where many chats match about as well, as among macros, none stands out.
        floor = hits[-1][0] if len(hits) == STYLE_MATCHES else 0
        best = max(scores.values(), default=1)
        return {key: (score - floor) / best for key, score in scores.items() if score > floor}

    def replies_of(self, keys: Sequence[int]) -> dict[int, bytes]:
        """The ids of each chat's replies, as 64-bit integers."""
        rows = self._tables.execute(
            "SELECT chats.key, replies FROM json_each(?) AS wanted JOIN chats ON chats.key = value",
            [msgspec.json.encode(keys).decode()],
        )
        return dict(rows)

    @property
    def pairs(self) -> int:
        return self._by_context.searcher.num_docs

    def document_frequency(self, term: str) -> float:
        """The share of past contexts whose last message holds the term."""
        return self._by_context.count("last", term) / max(self.pairs, 1)

    def knows(self, term: str) -> bool:
        """Whether any past message or reply holds the term."""
        return bool(self._by_context.count("last", term) or self.customers_told(term))

    def chats_asking(self, term: str) -> int:
        """The number of chats, up to two, in which a reply follows a message with the term."""
        if (pairs := self._by_context.count("last", term)) <= 1 or pairs > NEIGHBOURS:
            return min(pairs, 2)
        searcher = self._by_context.searcher
        query = tantivy.Query.term_query(self._contexts.schema, "last", term, "freq")
        places = [place for _, place in searcher.search(query, pairs, count=False).hits]
        return min(len(set(searcher.fast_field_values("chat", places))), 2)

    def containing(self, text: str, limit: int) -> list[Reply]:
        """Replies by their own words, typos forgiven, best first."""
        searcher = self._replies.searcher()
        query = typed_query(self._replies.schema, terms(text)[:16])
        places = [place for _, place in searcher.search(query, limit, count=False).hits]
        ids = cast(list[int], searcher.fast_field_values("reply", places))
        found = {reply.id: reply for reply in self.replies(ids)}
        return [found[reply] for reply in ids if reply in found]

    def replies(self, ids: Sequence[int]) -> list[Reply]:
        """Those of the replies that the history still holds, in no set order."""
        rows = self._tables.execute(
            "SELECT replies.* FROM json_each(?) AS ids JOIN replies ON replies.id = ids.value",
            [msgspec.json.encode(ids).decode()],
        )
        return [Reply(*row) for row in rows]

    def commonest(self, limit: int = -1) -> Iterator[Reply]:
        query = "SELECT * FROM replies ORDER BY uses DESC, time DESC, id LIMIT ?"
        return (Reply(*row) for row in self._tables.execute(query, [limit]))

    def latest_letters(self, limit: int) -> list[tuple[Reply, int, int]]:
        """The latest uses of replies that may have a greeting, each with its chat and position."""
        rows = self._tables.execute(
            "SELECT replies.*, chat, position FROM replies CROSS JOIN uses ON reply = id "
            "WHERE length(text) >= ? OR instr(text, char(10)) "
            "ORDER BY uses.time DESC, chat, position LIMIT ?",
            [LONG_CHARS, limit],
        )
        return [(Reply(*row), chat, position) for *row, chat, position in rows]

    def customers_told(self, wording: str) -> int:
        """In how many customers' chats an agent wrote a word, a pair of words or a sentence."""
        query = "SELECT coalesce(max(customers), 0) FROM wording WHERE text = ?"
        return self._tables.execute(query, [wording]).fetchone()[0]

    def last_use(self, reply: int) -> tuple[int, int] | None:
        """The chat key and position at which a reply was last used."""
        return next(iter(self.last_uses(reply, 1)), None)

    def last_uses(self, reply: int, limit: int) -> list[tuple[int, int]]:
        query = "SELECT chat, position FROM uses WHERE reply = ? ORDER BY time DESC LIMIT ?"
        return self._tables.execute(query, [reply, limit]).fetchall()

    def chat(self, key: int) -> Chat | None:
        row = self._tables.execute("SELECT id, turns FROM chats WHERE key = ?", [key]).fetchone()
        return row and Chat(row[0], decode_turns(row[1]))

    def latest_chats(self, limit: int, since: date | None, until: date | None) -> list[int]:
        """Their keys, newest first, by the day on which each ended. Both days are included."""
        rows = self._tables.execute(
            "SELECT chat FROM (SELECT chat, max(time) AS day FROM uses GROUP BY chat UNION ALL "
            "SELECT key, coalesce(date(json_extract(CAST(turns AS TEXT), '$[#-1].time')), '') "
            "FROM chats WHERE length(replies) = 0) "
            "WHERE day BETWEEN ? AND ? ORDER BY day DESC, chat LIMIT ?",
            [str(since or ""), str(until or date.max), limit],
        )
        return [key for (key,) in rows]

    def checksums(self) -> dict[int, int]:
        """By key, a number that changes when the masked chat does."""
        rows = self._tables.execute("SELECT key, turns FROM chats")
        return {key: zlib.crc32(turns) for key, turns in rows}

    def chats(self) -> Iterator[tuple[int, Chat]]:
        """Every masked chat with its key, in key order."""
        for key, chat_id, turns in self._tables.execute(
            "SELECT key, id, turns FROM chats ORDER BY key"
        ):
            yield key, Chat(chat_id, decode_turns(turns))

    def numbered_chats(self) -> Iterator[tuple[int, Chat]]:
        """The same, each with a number that it shares with the chats that count once with it."""
        numbers = self._tables.execute(
            "SELECT min(chat) OVER (PARTITION BY in_pack, witness), in_pack "
            "FROM witnesses ORDER BY chat"
        )
        for (key, chat), number in zip(self.chats(), numbers, strict=True):
            yield key, Chat(chat.id, numbered(chat.turns, *number))


@index_file_errors()
def _open(folder: Path) -> tantivy.Index:
    verify(folder)
    index = tantivy.Index.open(str(folder))
    index.config_reader("manual")  # the default polls the folder from a thread of its own
    return index
