"""The index's replies as today's rules leave them."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import date
from functools import cached_property, lru_cache

from cachetools import FIFOCache
from msgspec.structs import replace

from eed_assist.article import Passage
from eed_assist.chat import Chat
from eed_assist.privacy.wording import SHARED_DETAIL, SharedWording
from eed_assist.retrieval.articles.index import ArticleIndex
from eed_assist.retrieval.index import Index, Reply
from eed_assist.retrieval.pair_search import WeightedUse
from eed_assist.sentences import sentence_pieces
from eed_assist.suggest import weights
from eed_assist.suggest.completion.spelling import SpellChecker
from eed_assist.suggest.guards.figures import CurrentFacts
from eed_assist.suggest.rules.rulebook import Rulebook
from eed_assist.suggest.sources.saved import SavedReplies
from eed_assist.text import folded

CACHED_REPLIES = 30_000
REPHRASED_REPLIES = 20_000  # of the commonest


@dataclass(slots=True)
class RuledReply:
    reply: Reply
    shown: str | None  # None if it is blocked
    offered: str | None  # None if it may not be sent either
    folded: str
    freshness: float


@lru_cache(maxsize=1)
def _saved_replies(rules: Rulebook) -> SavedReplies:
    return SavedReplies(rules.saved)


class ReplyCatalog:
    def __init__(self, index: Index, rules: Rulebook, articles: ArticleIndex | None = None) -> None:
        self.index, self.rules, self.articles = index, rules, articles
        self.saved = _saved_replies(rules)
        self.facts = CurrentFacts(rules, articles)
        self._cache: dict[int, RuledReply] = {}  # a plain one, as it is read so often
        # By a reply's use, the article that answers the same question; conflicts.py fills it.
        self.answering: FIFOCache[tuple[int, int], str] = FIFOCache(CACHED_REPLIES)
        self._today = date.today()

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

    def replies(self, ids: Sequence[int]) -> list[RuledReply]:
        """Those of the replies that the history still holds, in the same order."""
        if len(cache := self._cache) > CACHED_REPLIES:
            cache.clear()
        if missing := [reply for reply in ids if reply not in cache]:
            cache |= {reply.id: self.ruled(reply) for reply in self.index.replies(missing)}
        return [cache[reply] for reply in ids if reply in cache]

    def in_language(self, ids: Sequence[int], language: str) -> list[RuledReply]:
        """Those of the replies that may be shown in a chat in this language."""
        others = set(self.index.metadata.languages) - {language} if language else ()
        return [r for r in self.replies(ids) if r.shown and r.reply.language not in others]

    def chat_of(self, use: WeightedUse) -> Chat | None:
        return self.index.chat(use.chat)

    def ruled(self, reply: Reply) -> RuledReply:
        shown: str | None = reply.text
        offered, days = shown, 0
        if self.rules.restricts:
            shown = self.rules.for_display(reply.text)
            offered = self.rules.for_sending(reply.text) if self.rules.approved_only else shown
        if reply.time:
            with suppress(ValueError):
                days = (self._today - date.fromisoformat(reply.time)).days
        freshness = weights.YEARLY_DECAY ** (days / 365)
        return RuledReply(reply, shown, offered, folded(offered or ""), freshness)

    def ruled_passages(self, passages: Sequence[Passage]) -> tuple[Passage, ...]:
        redact = self.rules.redact
        return tuple(
            replace(
                one, title=redact(one.title), heading=redact(one.heading), text=redact(one.text)
            )
            for one in passages
        )
