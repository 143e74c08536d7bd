"""Masking chats and writing them into an index folder."""

import sqlite3
from array import array
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from contextlib import closing
from itertools import islice
from pathlib import Path

import msgspec
import numpy as np
import tantivy

from eed_assist.chat import MAX_REPLY_CHARS, Chat, Pair, Record, Turn, digest, pairs
from eed_assist.errors import index_file_errors
from eed_assist.language.identification import english_share, in_use, language_of
from eed_assist.language.letters import stock_sentences
from eed_assist.language.questions import as_searched, ends
from eed_assist.language.terms import MAX_CHARS, fields, terms
from eed_assist.privacy.customers import Customer, pack_customer
from eed_assist.privacy.fields.in_view import with_records_as_slots
from eed_assist.privacy.lexicon import Lexicon
from eed_assist.privacy.masker import VERSION, Masker
from eed_assist.retrieval import schema
from eed_assist.retrieval.index import Index
from eed_assist.retrieval.lexical import char_ngrams
from eed_assist.retrieval.lexical.ngrams import NgramTable
from eed_assist.retrieval.lexical.style import style_features
from eed_assist.retrieval.lexical.style_weight import style_strength
from eed_assist.retrieval.schema import IndexMetadata, Tuning
from eed_assist.retrieval.wording_counts import WordingCounts
from eed_assist.store.history import decode_turns
from eed_assist.text import printable

# The heap sets the size of a segment. Fewer are searched sooner, but erasing rewrites a whole one.
HEAP_BYTES = {"contexts": 64_000_000, "replies": 24_000_000, "styles": 24_000_000}
SAMPLED = 2000  # chats or letters, from which rare n-grams and stock sentences are learned
NGRAM_REPLIES = 60_000  # bounds the memory and time of completion, whatever the history


def build(
    folder: Path,
    records: Iterable[Record],
    lexicon: Lexicon,
    metadata: IndexMetadata | None = None,
    sources: Iterable[tuple[str, str, Iterable[int]]] = (),
    tuning: Tuning | None = None,
) -> None:
    """Write a whole index into a new folder. `sources` has the rows of that table."""
    metadata = metadata or IndexMetadata(schema.FORMAT, VERSION)
    for name, make_schema in schema.SCHEMAS.items():
        (folder / name).mkdir(mode=0o700, parents=True)
        with index_file_errors():
            tantivy.Index(make_schema(), str(folder / name))
    with closing(schema.open_tables(folder, "rwc")) as tables:
        tables.executescript(schema.TABLES)
        tables.execute("INSERT INTO meta VALUES ('lexicon', ?)", [lexicon.dumps()])
        rows = ((field, entry, array("q", sorted(keys))) for field, entry, keys in sources)
        tables.executemany("INSERT INTO sources VALUES (?, ?, ?)", rows)
        tables.commit()
    with closing(Writer(folder, Masker(lexicon, metadata.hide, metadata.keep), metadata)) as writer:
        for record in records:
            writer.add(record, tuning.language if tuning and is_masked(record) else "")
        languages, english = in_use(writer.languages), english_share(writer.languages)
        writer.commit(
            learned_from=writer.chats, learned_at=metadata.seq, languages=languages, english=english
        )
        write_ngrams(writer.tables, folder)
        with closing(Index(folder)) as index:
            stock = stock_sentences(reply.text for reply, *_ in index.latest_letters(SAMPLED))
            style_weight = tuning.style_weight if tuning else style_strength(index)
            tuned = msgspec.structs.replace(index.metadata, style_weight=style_weight, stock=stock)
        schema.write_metadata(writer.tables, tuned)
        writer.tables.execute("PRAGMA journal_mode = WAL")  # readers never wait for an update


def write_ngrams(tables: sqlite3.Connection, folder: Path) -> None:
    """Write which word follows which in replies, and how rare each character n-gram is."""
    sample = tables.execute("SELECT turns FROM chats ORDER BY key LIMIT ?", [SAMPLED]).fetchall()
    texts = (turn.text[:MAX_CHARS] for (turns,) in sample for turn in decode_turns(turns))
    (folder / "ngrams").mkdir(mode=0o700)
    np.save(
        folder / "ngrams" / "idf.npy", char_ngrams.inverse_frequencies(islice(texts, 2 * SAMPLED))
    )
    commonest = tables.execute(
        "SELECT text, uses FROM replies ORDER BY uses DESC, time DESC, id LIMIT ?", [NGRAM_REPLIES]
    )
    NgramTable.of(commonest).save(folder / "ngrams")


def update(
    folder: Path,
    masker: Masker,
    metadata: IndexMetadata,
    keys: Iterable[int],
    look_up: Callable[[int], Record | None],
) -> None:
    """Replace or remove some chats. Doing it twice is harmless, so a killed update is redone."""
    with closing(Writer(folder, masker, metadata)) as writer:
        for key in keys:
            writer.remove(key)
            if record := look_up(key):
                writer.add(record)
        writer.commit()


class Writer:
    def __init__(self, folder: Path, masker: Masker, metadata: IndexMetadata) -> None:
        self.masker, self.metadata, self.chats = masker, metadata, metadata.chats
        self.updating = metadata.learned_from > 0
        self.languages: Counter[str] = Counter()
        self.tables = schema.open_tables(folder)
        self.tables.execute("PRAGMA cache_size = -30000")
        self.wording = WordingCounts(self.tables)
        # One thread each, so that equal histories give equal indexes.
        with index_file_errors():
            self.contexts, self.replies, self.styles = (
                tantivy.Index.open(str(folder / name)).writer(HEAP_BYTES[name], 1)
                for name in schema.SCHEMAS
            )

    def add(self, record: Record, language: str = "") -> None:
        """`language` is the chat's, if that is known."""
        turns, customer = self._masked(record)
        turns = list(map(_shortened, turns))
        self.chats += 1
        uses = _uses(record.key, turns)
        replies = array("q", (use[0] for use in uses))
        self.tables.execute(
            "INSERT INTO chats VALUES (?, ?, ?, ?)",
            [record.key, record.chat.id, replies, msgspec.json.encode(turns)],
        )
        self.wording.add(record.key, turns, customer)
        phrases = {"style": " ".join(style_features(turns)), "chat": record.key}
        _add_document(self.styles, phrases)
        self.tables.executemany("INSERT INTO uses VALUES (?, ?, ?, ?)", uses)
        for reply, _, _, position in uses:
            context = turns[max(0, position - 64) : position]  # further back changes no field
            document = {name: " ".join(words) for name, words in fields(context).items()}
            numbers = {"chat": record.key, "reply": reply, "position": position}
            own = {"own": record.origin == "live"}
            _add_document(self.contexts, document | numbers | own)
        one_language = self.updating and len(self.metadata.languages) < 2
        language = "" if one_language else language or language_of(turns)
        self.languages[language] += 1
        latest = {reply: (turns[position].text, time) for reply, time, _, position in uses}
        for reply, times in Counter(use[0] for use in uses).items():
            self._count_reply(reply, times, *latest[reply], language)

    def _masked(self, record: Record) -> tuple[Sequence[Turn], Customer]:
        turns = [_clean(turn) for turn in as_searched(record.chat).turns]
        if is_masked(record):
            customer = pack_customer(record.chat.turns)
            return [turn.anonymous(turn.text) for turn in turns], customer
        chat = self.masker.read(with_records_as_slots(turns, self.metadata.fields)[0])
        # In a pack, different customers' chats may read alike once they are masked.
        in_pack = record.origin == "pack"
        customer = Customer(pack_witness=record.key) if in_pack else Customer(chat.identifiers)
        return self.masker.without_personal_words(chat.turns), customer

    def _count_reply(self, reply: int, times: int, text: str, time: str, language: str) -> None:
        (chats,) = self.tables.execute(
            "INSERT INTO replies VALUES (?, ?, ?, 1, ?, ?) ON CONFLICT DO UPDATE SET "
            "uses = uses + excluded.uses, chats = chats + 1, time = max(time, excluded.time), "
            "language = iif(excluded.language IN (language, ''), language, '') "
            "RETURNING chats",
            [reply, text, times, time, language],
        ).fetchone()
        if chats == 1:
            if self.updating:
                self.replies.delete_documents_by_term("reply", reply)
            document = {"text": " ".join(terms(text)), "reply": reply}
            _add_document(self.replies, document)

    def remove(self, key: int) -> None:
        self.contexts.delete_documents_by_term("chat", key)
        self.styles.delete_documents_by_term("chat", key)
        gone = self.tables.execute("DELETE FROM chats WHERE key = ? RETURNING turns", [key])
        for (turns,) in gone.fetchall():
            self.chats -= 1
            self.wording.remove(key, decode_turns(turns))
            uses = _uses(key, decode_turns(turns))
            self.tables.executemany(
                "DELETE FROM uses WHERE (reply, time, chat, position) = (?, ?, ?, ?)", uses
            )
            for reply, times in Counter(use[0] for use in uses).items():
                self.tables.execute(
                    "UPDATE replies SET uses = uses - ?, chats = chats - 1, time = coalesce("
                    "(SELECT max(time) FROM uses WHERE reply = id), '') WHERE id = ?",
                    [times, reply],
                )
                unused = "DELETE FROM replies WHERE id = ? AND chats = 0"
                if self.tables.execute(unused, [reply]).rowcount:
                    self.replies.delete_documents_by_term("reply", reply)

    def commit(self, **changes: object) -> None:
        """The tables go last: their `seq` says that the rest is done."""
        for writer in self.contexts, self.replies, self.styles:
            with index_file_errors():
                writer.commit()
                writer.wait_merging_threads()
        self.wording.flush()
        metadata = msgspec.structs.replace(self.metadata, chats=self.chats, **changes)
        schema.write_metadata(self.tables, metadata)

    def close(self) -> None:
        self.tables.close()
        # This frees Tantivy's locks, and drops what was not committed.
        del self.contexts, self.replies, self.styles


@index_file_errors()
def _add_document(writer: tantivy.IndexWriter, document: object) -> None:
    writer.add_json(msgspec.json.encode(document).decode())


def is_masked(record: Record) -> bool:
    """A pack's chats were masked by the lead, by today's rules if their customers are numbered."""
    return record.origin == "pack" and pack_customer(record.chat.turns).pack_witness is not None


def reply_id(text: str) -> int:
    return digest(text)


def _clean(turn: Turn) -> Turn:
    text = printable(turn.text).strip()
    return turn if text == turn.text else msgspec.structs.replace(turn, text=text)


def _shortened(turn: Turn) -> Turn:
    """Only the ends of a huge message are ever read. It stays too long to be taken for a reply."""
    text = ends(turn.text, MAX_REPLY_CHARS + 1)
    return turn if text is turn.text else msgspec.structs.replace(turn, text=text)


def _uses(key: int, turns: Sequence[Turn]) -> list[tuple[int, str, int, int]]:
    """Rows of the `uses` table. Days are fine enough to tell recent from old."""
    day = (Chat("", tuple(turns)).time or "")[:10]
    replies: Iterable[Pair] = (pair for pair in pairs(turns) if pair.reply.text)
    return [(reply_id(pair.reply.text), day, key, pair.position) for pair in replies]
