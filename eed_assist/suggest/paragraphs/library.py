"""The learned paragraphs and the saved replies, with the lead's rulings applied."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property, lru_cache
from pathlib import Path

from eed_assist.chat import Turn, digest
from eed_assist.language.clauses import MAX_CHARS, clauses
from eed_assist.language.identification import vote
from eed_assist.language.questions import question
from eed_assist.language.words import telling_words
from eed_assist.privacy.slots import SLOT
from eed_assist.retrieval.index import Reply
from eed_assist.retrieval.pair_search import PairSearch, saved_examples
from eed_assist.retrieval.paragraphs import schema
from eed_assist.retrieval.paragraphs.cutting import block_key, paragraphs_of
from eed_assist.retrieval.paragraphs.schema import ParagraphModel
from eed_assist.retrieval.paragraphs.search import ParagraphSearch
from eed_assist.suggest.catalog import ReplyCatalog, RuledReply
from eed_assist.suggest.guards.recency import successors
from eed_assist.suggest.paragraphs.asks import Ask, LearnedAsks
from eed_assist.suggest.paragraphs.skimming import Skimmer

LONG_MAIL_CHARS = 400
COURTESY_CHARS = 40  # a paragraph this short, with a name in it, is a greeting or a signature


class ParagraphLibrary:
    """Rows number the history's recurring blocks, and after them the saved replies."""

    def __init__(self, model: ParagraphModel, catalog: ReplyCatalog, search: PairSearch) -> None:
        self.model, self._catalog, self._search = model, catalog, search
        self.saved = list(catalog.rules.saved)
        self._ruled: dict[int, RuledReply] = {}
        self.asks = lru_cache(maxsize=8)(self._asks)

    @cached_property
    def search(self) -> ParagraphSearch | None:
        if not self.model.questions:
            return None
        titles, vectors = self._catalog.rules.saved, self._search.vectors
        extra = [
            (example, row)
            for row, text in enumerate(self.saved, len(self.model.blocks))
            for example in saved_examples(self.body(text), titles[text])
        ]
        return ParagraphSearch(self.model, vectors.vector if vectors else None, extra)

    @cached_property
    def skimmer(self) -> Skimmer:
        titles = self._catalog.rules.saved
        return Skimmer(self.model, [f"{titles[text]} {text}" for text in self.saved])

    def read_ahead(self, turns: Sequence[Turn]) -> None:
        """Find what a mail asks, while another core embeds the whole of it."""
        message = turns[-1]
        mail = "\n\n" in message.text or len(message.text) > LONG_MAIL_CHARS
        if self._search.vectors and message.role == "customer" and mail:
            self.asks(question(turns, MAX_CHARS))

    def _asks(self, message: str) -> list[Ask] | None:
        """None where no past letters tell."""
        if not self.search:
            return None
        found = clauses(message)
        places = self.skimmer.worth_reading(found)
        if vectors := self._search.vectors:
            for place in places:
                vectors.prefetch(found[place].text)
        return LearnedAsks(found, places, self.search).asks()

    def saved_at(self, row: int) -> str | None:
        place = row - len(self.model.blocks)
        return self.saved[place] if place >= 0 else None

    def ruled(self, row: int) -> RuledReply:
        """A block as if it were a reply of its own."""
        if row not in self._ruled:
            block, rules = self.model.blocks[row], self._catalog.rules
            reply = Reply(
                digest(block.text), block.text, block.chats, block.chats, block.time, block.language
            )
            ruled = self._ruled[row] = self._catalog.ruled(reply)
            if not block.side and rules.withdraws(block.text):
                ruled.shown = ruled.offered = None
            elif ruled.shown and not ruled.offered and rules.approves_part(ruled.shown):
                ruled.offered = ruled.shown
        return self._ruled[row]

    @cached_property
    def outdated(self) -> dict[int, int]:
        """For each row that a newer wording has replaced, that wording's row."""
        families = defaultdict(list)
        for row, block in enumerate(self.model.blocks):
            families[block.family].append(row)
        rows = {digest(block.text): row for row, block in enumerate(self.model.blocks)}

        def chats_since(reply: int, day: str) -> int:
            return sum(used > day for used in self.model.blocks[rows[reply]].days)

        return {
            rows[old]: rows[new]
            for family in families.values()
            if len(family) > 1
            for old, new in successors(chats_since, [self.ruled(row) for row in family]).items()
        }

    @cached_property
    def courtesies(self) -> set[str]:
        """The keys of the blocks that open and close replies, and of their paragraphs."""
        texts = [block.text for block in self.model.blocks if block.side]
        texts += [found[0] for text in texts for found in paragraphs_of(text)]
        return set(map(block_key, texts))

    @cached_property
    def language(self) -> str:
        """That of most letters, and so of the agent's sign-off."""
        return vote((frame.language, frame.uses) for frame in self.model.frames)

    def is_framed(self, reply: str) -> bool:
        key = block_key(reply)
        return any(key.startswith(one) or key.endswith(one) for one in self.courtesies)

    def body(self, reply: str) -> str:
        """A whole reply without its greeting and its closing."""
        kept = [found for found in paragraphs_of(reply) if not self._is_courtesy(found[0])]
        return reply[kept[0].start() : kept[-1].end()].strip() if kept else reply

    def _is_courtesy(self, text: str) -> bool:
        named = len(text) <= COURTESY_CHARS and "name}" in text
        return named or block_key(text) in self.courtesies or not telling_words(SLOT.sub("", text))


class CurrentLibrary:
    """Paragraphs are learned in the background, so it looks for a newer file at each use."""

    def __init__(self, catalog: ReplyCatalog, search: PairSearch) -> None:
        self._catalog, self._search = catalog, search
        self._place = catalog.index.folder, search.vectors.encoder if search.vectors else None
        self._held: tuple[int, ParagraphLibrary] | None = None

    def __call__(self) -> ParagraphLibrary:
        written = _written(schema.model_file(*self._place))
        if not self._held or self._held[0] != written:
            model = schema.load_model(*self._place)
            self._held = written, ParagraphLibrary(model, self._catalog, self._search)
        return self._held[1]


def _written(path: Path) -> int:
    try:
        return path.stat().st_mtime_ns
    except FileNotFoundError:
        return 0
