"""Choosing exemplars: the past exchanges that the model reads and the agent is shown."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import islice

from eed_assist.chat import Chat, Turn
from eed_assist.retrieval.pair_search import WeightedUse
from eed_assist.suggest.context import SuggestionContext
from eed_assist.suggest.fusion import RankedReplies

CONSIDERED = 20  # of the likeliest replies, since rules and the chat's language leave some out


@dataclass(frozen=True)
class PastPair:
    key: int
    chat: Chat
    position: int
    reply_id: int
    reply: str  # as today's rules word it
    weight: float  # as retrieved; those of one chat's exemplars sum to 1

    @property
    def context(self) -> Sequence[Turn]:
        return self.chat.turns[: self.position]


def likeliest_pairs(
    context: SuggestionContext, ranked: RankedReplies, count: int, first: Sequence[int] = ()
) -> list[PastPair]:
    """The likeliest by words and meaning, as in training, with any of the `first` among them."""
    uses = ranked.matches.exemplars(CONSIDERED, first)
    shown = context.catalog.in_language([use.reply for use in uses], ranked.language)
    kept = {ruled.reply.id for ruled in shown if ruled.reply.text not in ranked.outdated}
    return _pairs(context, (use for use in uses if use.reply in kept), count)


def paper_pairs(context: SuggestionContext, ranked: RankedReplies, count: int) -> list[PastPair]:
    return _pairs(context, context.search.paper_exemplars(context.masked.turns, 10 * count), count)


def best_use(
    context: SuggestionContext, ranked: RankedReplies, reply: int
) -> tuple[int, int] | None:
    """The use of a reply that is nearest to the current chat, or else its latest."""
    return ranked.matches.use_of(reply) or context.catalog.index.last_use(reply)


def _pairs(context: SuggestionContext, uses: Iterable[WeightedUse], count: int) -> list[PastPair]:
    pairs = list(islice(filter(None, (_pair(context, use) for use in uses)), count))
    total = sum(pair.weight for pair in pairs)
    return [replace(pair, weight=pair.weight / total) for pair in pairs]


def _pair(context: SuggestionContext, use: WeightedUse) -> PastPair | None:
    ruled = context.catalog.replies([use.reply])
    if use.reply in context.without or not ruled or not ruled[0].shown:
        return None
    chat = context.catalog.chat_of(use)
    if not chat or use.position >= len(chat.turns):  # it changed after the search began
        return None
    return PastPair(use.chat, chat, use.position, use.reply, ruled[0].shown, use.weight)
