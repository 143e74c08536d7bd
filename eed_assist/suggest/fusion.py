"""Stage 3, fuse: one ranking of past replies from those of all the retrievers."""

from collections.abc import Iterable, Set
from dataclasses import dataclass

from eed_assist.language.identification import vote
from eed_assist.retrieval.index import Hits
from eed_assist.retrieval.pair_search import Matches, Ranking, fuse
from eed_assist.suggest.catalog import ReplyCatalog, RuledReply
from eed_assist.suggest.context import SuggestionContext
from eed_assist.suggest.guards.recency import successors
from eed_assist.suggest.retrievers import own_ids

RANKED = 160  # likeliest past replies that serve as evidence; completion reads up to twice as many
NEGLIGIBLE = 1e-3  # of the likeliest reply's probability
LANGUAGE_VOTERS = 30


@dataclass(frozen=True)
class RankedReplies:
    replies: list[RuledReply]  # likeliest first
    probabilities: dict[int, float]  # of these and of the next likeliest, by reply id
    matches: Matches
    own: Set[int]  # ids of the replies that this agent wrote in a context like this
    language: str  # "" unless the history mixes languages
    outdated: Set[str]  # likely replies that a newer wording has replaced


def rank(
    context: SuggestionContext, rankings: Iterable[Ranking], matches: Matches
) -> RankedReplies:
    """The fused replies that are in the chat's language and not ruled out or outdated."""
    fused = fuse(rankings, 2 * RANKED)
    probabilities = {reply: p for reply, p in fused.items() if reply not in context.without}
    language = _language(context.catalog, matches.hits)
    replies = context.catalog.in_language(list(probabilities)[:RANKED], language)
    newer = successors(context.catalog.index.chats_since, replies)
    for old, new in newer.items():
        probabilities[new] += probabilities.pop(old)
    outdated = {ruled.reply.text for ruled in replies if ruled.reply.id in newer}
    replies = [ruled for ruled in replies if ruled.reply.id not in newer]
    replies.sort(key=lambda ruled: -probabilities[ruled.reply.id])
    least = NEGLIGIBLE * probabilities[replies[0].reply.id] if replies else 0
    replies = [ruled for ruled in replies if probabilities[ruled.reply.id] >= least]
    return RankedReplies(replies, probabilities, matches, own_ids(matches.hits), language, outdated)


def _language(catalog: ReplyCatalog, hits: Hits) -> str:
    if len(languages := catalog.index.metadata.languages) < 2:
        return ""
    nearest = hits.replies[:LANGUAGE_VOTERS]
    spoken = {ruled.reply.id: ruled.reply.language for ruled in catalog.replies(nearest)}
    votes = zip(map(spoken.get, nearest), (hits.closeness() ** 2).tolist(), strict=False)
    return vote((language or "", weight) for language, weight in votes if language in languages)
