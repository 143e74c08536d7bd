"""Choosing exemplars: the past exchanges that the model reads and the agent is shown."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import islice

from eed_assist.chat import Chat, Turn
from eed_assist.suggest.context import SuggestionContext
from eed_assist.suggest.fusion import RankedReplies

Use = tuple[int, int]  # a chat's key, and a reply's position in it


@dataclass(frozen=True)
class PastPair:
    key: int
    chat: Chat
    position: int
    reply_id: int
    reply: str  # as today's rules word it

    @property
    def context(self) -> Sequence[Turn]:
        return self.chat.turns[: self.position]


def likeliest_pairs(
    context: SuggestionContext, ranked: RankedReplies, count: int
) -> list[PastPair]:
    """A use of each of the likeliest replies."""
    ids = [ruled.reply.id for ruled in ranked.replies[: 2 * count]]
    return _pairs(context, ((reply, best_use(context, ranked, reply)) for reply in ids), count)


def paper_pairs(context: SuggestionContext, ranked: RankedReplies, count: int) -> list[PastPair]:
    """The best hits of the paper's own query."""
    hits = context.catalog.index.similar(context.masked.turns, 10 * count, "paper")
    return _pairs(context, ((r, hits.use_of(r)) for r in dict.fromkeys(hits.replies)), count)


def nearest_pairs(
    context: SuggestionContext, ranked: RankedReplies, first: Sequence[int], count: int
) -> tuple[list[PastPair], list[float]]:
    """Without a model: the `first` replies and the best other hits, weighted by retrieval score."""
    hits, kept = ranked.hits, {ruled.reply.id for ruled in ranked.replies}
    scores = dict(zip(reversed(hits.replies), reversed(hits.scores), strict=True))
    ids = [r for r in dict.fromkeys([*first, *hits.replies]) if r in scores and r in kept]
    pairs = _pairs(context, ((reply, hits.use_of(reply)) for reply in ids[:count]), count)
    total = sum(scores[pair.reply_id] for pair in pairs)
    return pairs, [scores[pair.reply_id] / total for pair in pairs]


def best_use(context: SuggestionContext, ranked: RankedReplies, reply: int) -> Use | None:
    """The use of a reply that is nearest to the current chat, or else its latest."""
    return ranked.hits.use_of(reply) or context.catalog.index.last_use(reply)


def _pairs(
    context: SuggestionContext, uses: Iterable[tuple[int, Use | None]], count: int
) -> list[PastPair]:
    found = (_pair(context, reply, *use) for reply, use in uses if use)
    return list(islice(filter(None, found), count))


def _pair(context: SuggestionContext, reply: int, key: int, position: int) -> PastPair | None:
    ruled = context.catalog.replies([reply])
    if reply in context.without or not ruled or not ruled[0].shown:
        return None
    chat = context.catalog.index.chat(key)
    if not chat or position >= len(chat.turns):  # it changed under a search that was under way
        return None
    return PastPair(key, chat, position, reply, ruled[0].shown)
