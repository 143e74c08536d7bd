"""The past replies that an agent might write next, and how likely each is."""

from collections.abc import Sequence, Set
from contextlib import suppress
from dataclasses import dataclass
from datetime import date

import numpy as np

from eed_assist.chat import Turn
from eed_assist.generation.bank import Weighted
from eed_assist.generation.generator import Generator
from eed_assist.retrieval.index import NEIGHBOURS, Hits, Index, Reply
from eed_assist.retrieval.language import vote
from eed_assist.suggest.rulebook import Rulebook
from eed_assist.text import folded

RECALLED = 200
POOLED = 160  # likeliest past replies that judge the suggestions
RECALLED_SHARE = 0.5  # of the weight goes to what the model recalls, when there is one
# The model's say over the neighbours grows with its training pairs: with few, it is mostly noise.
VETTING, VETTING_PAIRS = 0.7, 60_000
OWN_SHARE = 0.3  # of the weight goes to the agent's own reply to the very same context
CACHED_REPLIES = 30_000


@dataclass(slots=True)
class Entry:
    """A past reply with today's rules applied."""

    reply: Reply
    shown: str | None  # None if it is blocked
    offered: str | None  # None if it may not be sent either
    folded: str
    freshness: float  # 1% less for each year since its last use: enough to settle a tie


@dataclass
class Pool:
    entries: list[Entry]  # likeliest first
    ranking: dict[int, float]  # the weights of these and of the next likeliest, by reply id
    hits: Hits
    own: Set[int]  # ids of the replies that this agent wrote in a context like this
    language: str  # "" unless the history mixes languages

    def hit(self, reply: int) -> int | None:
        """The place in `hits` of a reply's best use."""
        return self.hits.replies.index(reply) if reply in self.hits.replies else None


class Library:
    """The index as the rules leave it."""

    def __init__(self, index: Index, rules: Rulebook) -> None:
        self.index, self.rules = index, rules
        self._entries: dict[int, Entry | None] = {}
        self._today = date.today()

    def entries(self, ids: Sequence[int]) -> list[Entry]:
        """Those of the replies that the history still holds, in the same order."""
        if len(self._entries) > CACHED_REPLIES:
            self._entries.clear()
        if missing := [reply for reply in ids if reply not in self._entries]:
            self._entries.update(dict.fromkeys(missing))
            self._entries.update((r.id, self.entry(r)) for r in self.index.replies(missing))
        return [entry for reply in ids if (entry := self._entries[reply])]

    def entry(self, reply: Reply) -> Entry:
        shown: str | None = reply.text
        offered, days = shown, 0
        if self.rules.restricts:
            shown = self.rules.show(reply.text)
            offered = self.rules.offer(reply.text) if self.rules.approved_only else shown
        if reply.time:
            with suppress(ValueError):
                days = (self._today - date.fromisoformat(reply.time)).days
        return Entry(reply, shown, offered, folded(offered or ""), 0.99 ** (days / 365))

    def pool(self, context: Sequence[Turn], generator: Generator | None, without: Set[int]) -> Pool:
        """Join the neighbours of a masked context with the replies that the model recalls."""
        strength, bank = self.index.metadata.style_weight, generator.bank if generator else None
        alike = self.index.similar_style(context) if strength else {}
        voices = {key: strength * score for key, score in alike.items()}
        hits = self.index.similar(context, NEIGHBOURS, also=() if bank else list(voices))

        ids, closeness = np.array(hits.replies, np.int64), hits.closeness()
        say = closeness * [1 + voices.get(key, 0) for key in hits.chats]
        # The agent's own words speak loudest, and share their say once there are many.
        mine = closeness**3 * hits.own
        own = set(ids[mine > 0.1].tolist())
        parts = [(ids, OWN_SHARE * mine / max(1, mine.sum()))]
        if generator and bank:
            fits = bank.fits(generator.encode(context))
            pairs = generator.manifest.pairs
            say *= np.exp(VETTING * pairs / (pairs + VETTING_PAIRS) * bank.fits_of(fits, ids))
            recalled, chances = bank.likeliest(fits, RECALLED, self._uses_in(voices))
            parts.append((recalled, RECALLED_SHARE * chances))
        parts.append((ids, (1 - RECALLED_SHARE if bank else 1) * say / (say.sum() or 1)))

        ids, weights = map(np.concatenate, zip(*parts, strict=True))
        ids, places = np.unique(ids, return_inverse=True)
        weights = np.bincount(places, weights)
        best = np.argsort(-weights, kind="stable")[: 2 * POOLED]
        ranked = zip(ids[best].tolist(), (weights[best] / weights.sum()).tolist(), strict=True)
        ranking = {reply: weight for reply, weight in ranked if reply not in without}
        language = self._language(hits)
        return Pool(self.leading(ranking, POOLED, language), ranking, hits, own, language)

    def leading(self, ranking: dict[int, float], count: int, language: str) -> list[Entry]:
        """Those of a ranking's first replies that may be shown in a chat."""
        others = set(self.index.metadata.languages) - {language} if language else ()
        first = self.entries(list(ranking)[:count])
        return [entry for entry in first if entry.shown and entry.reply.language not in others]

    def _uses_in(self, chats: dict[int, float]) -> Weighted:
        """The replies of some weighted chats, each with its chat's weight."""
        replies = self.index.replies_of(list(chats)) if chats else {}
        ids = np.frombuffer(b"".join(replies.values()), np.int64)
        counts = np.array([len(row) // ids.itemsize for row in replies.values()], np.int64)
        return ids, np.repeat([chats[key] for key in replies], counts)

    def _language(self, hits: Hits) -> str:
        if len(languages := self.index.metadata.languages) < 2:
            return ""
        nearest = hits.replies[:30]
        spoken = {entry.reply.id: entry.reply.language for entry in self.entries(nearest)}
        votes = zip(map(spoken.get, nearest), (hits.closeness() ** 2).tolist(), strict=False)
        return vote((language or "", say) for language, say in votes if language in languages)
