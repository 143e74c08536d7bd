"""The history's replies and their paragraphs, as today's rules leave them."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache, partial

import numpy as np
from msgspec.structs import replace
from numpy.typing import NDArray

from eed_assist.article import Passage
from eed_assist.chat import digest
from eed_assist.language.letters import split_letter
from eed_assist.privacy.wording import SHARED_DETAIL, SharedWording, sentence_keys
from eed_assist.retrieval.articles.index import ArticleIndex
from eed_assist.retrieval.index import Reply
from eed_assist.retrieval.lexical import char_ngrams
from eed_assist.retrieval.pair_search import PairSearch
from eed_assist.retrieval.vectors.examples import PastExchange
from eed_assist.retrieval.vectors.regression import MeaningMatch
from eed_assist.retrieval.vectors.spelling_encoder import SPELLING
from eed_assist.retrieval.vectors.tone import Tones
from eed_assist.sentences import sentence_pieces
from eed_assist.suggest.completion.spelling import SpellChecker
from eed_assist.suggest.guards.figures import CurrentFacts
from eed_assist.suggest.rules.rulebook import Rulebook
from eed_assist.suggest.sources.saved import SavedReplies
from eed_assist.text import folded

CACHED_REPLIES, CACHED_EXCHANGES = 30_000, 2048
REPHRASED_REPLIES = 20_000  # of the commonest


@dataclass(slots=True)
class RuledReply:
    reply: Reply
    shown: str | None  # None if it is blocked
    offered: str | None  # None if it may not be sent either
    folded: str


_saved_replies = lru_cache(maxsize=1)(lambda rules, vectors: SavedReplies(rules.saved, vectors))
_tones = lru_cache(maxsize=1)(Tones)


class ReplyCatalog:
    def __init__(
        self, search: PairSearch, rules: Rulebook, articles: ArticleIndex | None = None
    ) -> None:
        self.search, self.index, self.vectors = search, search.index, search.vectors
        self.rules, self.articles = rules, articles
        self.saved: SavedReplies = _saved_replies(rules, search.vectors)
        self.facts = CurrentFacts(rules, articles)
        self._bodies: dict[int, RuledReply] = {}  # a plain dictionary, as it is read so often
        self.exchange = lru_cache(CACHED_EXCHANGES)(self._exchange)
        self.spelt = lru_cache(CACHED_EXCHANGES)(lambda text: char_ngrams.vectorise(text, self.idf))
        self.letter = lru_cache(CACHED_EXCHANGES)(partial(split_letter, stock=self.index.stock))
        self.answering = lru_cache(CACHED_REPLIES)(self._answering)

    @cached_property
    def wording(self) -> SharedWording:
        trusted = (*self.index.metadata.keep, *self.rules.approved_texts)
        wording = SharedWording(self._customers_told, trusted)
        if not self.rules.phrase_rules.new_phrases:
            return wording
        return SharedWording(self._customers_told, (*trusted, *self._rephrased(wording)))

    def _rephrased(self, wording: SharedWording) -> Iterator[str]:
        """Shared sentences as the rules on phrases leave them. No chat has written those yet."""
        for reply in self.index.commonest(REPHRASED_REPLIES):
            if self.rules.phrase_rules.found(reply.text, "reword_phrase"):
                shared = (one for one in sentence_pieces(reply.text) if not wording.unshared(one))
                yield self.rules.phrase_rules.rephrased("".join(shared))

    def _customers_told(self, wording: str) -> int:
        """A public article's sentence is trusted. Its words alone are not: they may be names."""
        published = self.articles and self.articles.publishes(wording)
        return SHARED_DETAIL if published else self.index.customers_told(wording)

    @cached_property
    def spelling(self) -> SpellChecker:
        return SpellChecker(self.index.ngrams, self.rules.approved_texts)

    @cached_property
    def idf(self) -> NDArray[np.float32]:
        """How rare each character n-gram is, in the history and in the articles."""
        if not self.articles:
            return self.index.idf
        return (self.index.idf + self.articles.idf) / 2 if self.index.pairs else self.articles.idf

    @property
    def tones(self) -> Tones | None:
        """Spelling alone tells nothing of tone."""
        return None if self.vectors.encoder is SPELLING else _tones(self.vectors)

    def bodies(
        self, ids: Collection[int], meaning: Mapping[int, MeaningMatch] = {}
    ) -> dict[int, RuledReply]:
        """Those of the replies and paragraphs that the history holds, without their frames.

        A paragraph has no row of its own, so it is read from the chat of its match by `meaning`.
        """
        if len(cache := self._bodies) > CACHED_REPLIES:
            cache.clear()
        if missing := [reply for reply in ids if reply not in cache]:
            cache |= {reply.id: self.body_of(reply) for reply in self.index.replies(missing)}
        for reply in (reply for reply in missing if reply not in cache and reply in meaning):
            if (use := meaning[reply].use) and (past := self.exchange(use.chat, use.position)):
                for text in (text for text in past.letter.parts if digest(text) == reply):
                    whole = self.index.replies([past.reply])
                    cache[reply] = self._part(text, whole[0].language if whole else "")
        return {reply: cache[reply] for reply in ids if reply in cache}

    def body_of(self, reply: Reply) -> RuledReply:
        whole = self.ruled(reply)
        if (body := self.letter(reply.text).body) == reply.text:
            return whole
        reworded = whole.shown and whole.shown != reply.text
        return self._part(self.letter(whole.shown or "").body if reworded else body, reply.language)

    def _part(self, text: str, language: str) -> RuledReply:
        """A ruling on a whole mail reaches its paragraphs, wherever they stand."""
        told = max(min(map(self.index.customers_told, sentence_keys(text)), default=0), 1)
        ruled = self.ruled(Reply(digest(text), text, told, told, "", language))
        if any(map(self.rules.withdraws, self.letter(text).paragraphs)):
            ruled.shown = ruled.offered = None
        elif ruled.shown and not ruled.offered and self.rules.approves_part(ruled.shown):
            ruled.offered = ruled.shown
        return ruled

    def ruled(self, reply: Reply) -> RuledReply:
        shown: str | None = reply.text
        offered = shown
        if self.rules.restricts:
            shown = self.rules.for_display(reply.text)
            offered = self.rules.for_sending(reply.text) if self.rules.approved_only else shown
        return RuledReply(reply, shown, offered, folded(shown or ""))

    def _exchange(self, key: int, position: int) -> PastExchange | None:
        """None if the chat has changed since the search found it."""
        chat = self.index.chat(key)
        known = chat and position < len(chat.turns)
        return PastExchange.at(chat.turns, position, self.index.stock) if chat and known else None

    def _answering(self, key: int, position: int) -> str:
        """The id of the article nearest to the question before a past reply, or ""."""
        past = self.exchange(key, position)
        return self.articles.closest(past.asked) if self.articles and past else ""

    def ruled_passages(self, passages: Sequence[Passage]) -> tuple[Passage, ...]:
        redact = self.rules.redact
        return tuple(
            replace(
                one, title=redact(one.title), heading=redact(one.heading), text=redact(one.text)
            )
            for one in passages
        )
