"""Exemplars: the past exchanges that the model reads and the agent is shown."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import islice

from eed_assist.chat import Chat, Turn
from eed_assist.generation.generator import Generator
from eed_assist.retrieval.pair_search import Matches, WeightedUse
from eed_assist.retrieval.vectors.examples import MESSAGE
from eed_assist.suggest.catalog import ReplyCatalog, RuledReply
from eed_assist.suggest.context import SuggestionContext
from eed_assist.suggest.sources.history import PastReplies

CONSIDERED = 20  # of the likeliest replies, since rules and the chat's language leave some out


@dataclass(frozen=True)
class PastPair:
    key: int
    chat: Chat
    position: int
    reply_id: int
    reply: str  # the part that answers, as today's rules word it
    whole: str  # with its greeting and closing, as the model has learned to read it
    weight: float  # those of one chat's exemplars sum to 1
    section: int = MESSAGE  # of the past message, which the reply answered

    @property
    def context(self) -> Sequence[Turn]:
        return self.chat.turns[: self.position]


def model_exemplars(
    context: SuggestionContext, model: Generator, matches: Matches, past: PastReplies
) -> list[PastPair]:
    """Those that training would have chosen, but for replies that are ruled out."""
    catalog, count = context.catalog, model.manifest.exemplars
    if not count:
        return []
    paper = model.manifest.query == "paper"
    if paper:
        uses = catalog.search.paper_exemplars(context.masked.turns, 10 * count)
    else:
        uses = matches.exemplars(CONSIDERED)
    found = catalog.bodies([use.reply for use in uses], matches.meaning)
    allowed = [
        (found[use.reply], use)
        for use in uses
        if use.reply in found
        and (body := found[use.reply].reply.id) not in context.without
        and (paper or body in past.replies)
    ]
    return past_pairs(catalog, allowed, count)


def past_pairs(
    catalog: ReplyCatalog, uses: Iterable[tuple[RuledReply, WeightedUse]], count: int
) -> list[PastPair]:
    pairs = list(islice(filter(None, (_pair(catalog, *one) for one in uses)), count))
    total = sum(pair.weight for pair in pairs)
    return [replace(pair, weight=pair.weight / total) for pair in pairs]


def _pair(catalog: ReplyCatalog, ruled: RuledReply, use: WeightedUse) -> PastPair | None:
    chat = catalog.index.chat(use.chat)
    if not ruled.shown or not chat or use.position >= len(chat.turns):  # it may have just changed
        return None
    whole = catalog.rules.for_display(chat.turns[use.position].text) or ruled.shown
    return PastPair(
        use.chat, chat, use.position, ruled.reply.id, ruled.shown, whole, use.weight, use.section
    )
