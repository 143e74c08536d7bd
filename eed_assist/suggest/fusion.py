"""Stage 3, fuse: one ranking of past replies from those of all the retrievers."""

from collections.abc import Iterable, Set
from dataclasses import dataclass

from eed_assist.retrieval.index import Hits
from eed_assist.retrieval.language import vote
from eed_assist.retrieval.pair_search import Matches, Ranking, fuse
from eed_assist.suggest.catalog import ReplyCatalog, RuledReply
from eed_assist.suggest.context import SuggestionContext
from eed_assist.suggest.retrievers import own_ids

RANKED = 160  # likeliest past replies that serve as evidence; completion reads up to twice as many
LANGUAGE_VOTERS = 30


@dataclass(frozen=True)
class RankedReplies:
    replies: list[RuledReply]  # likeliest first
    probabilities: dict[int, float]  # of these and of the next likeliest, by reply id
    matches: Matches
    own: Set[int]  # ids of the replies that this agent wrote in a context like this
    language: str  # "" unless the history mixes languages


def rank(
    context: SuggestionContext, rankings: Iterable[Ranking], matches: Matches
) -> RankedReplies:
    """The fused replies that are in the chat's language and that nobody has ruled out."""
    fused = fuse(rankings, 2 * RANKED)
    probabilities = {reply: p for reply, p in fused.items() if reply not in context.without}
    language = _language(context.catalog, matches.hits)
    replies = context.catalog.in_language(list(probabilities)[:RANKED], language)
    return RankedReplies(replies, probabilities, matches, own_ids(matches.hits), language)


def _language(catalog: ReplyCatalog, hits: Hits) -> str:
    if len(languages := catalog.index.metadata.languages) < 2:
        return ""
    nearest = hits.replies[:LANGUAGE_VOTERS]
    spoken = {ruled.reply.id: ruled.reply.language for ruled in catalog.replies(nearest)}
    votes = zip(map(spoken.get, nearest), (hits.closeness() ** 2).tolist(), strict=False)
    return vote((language or "", weight) for language, weight in votes if language in languages)
