"""Weighing the past replies that might come next, by words, meaning and the model's recall."""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np

from eed_assist.generation.reply_embeddings import Scores
from eed_assist.language.message import Stage
from eed_assist.language.words import holds_answer
from eed_assist.retrieval.pair_search import MEANING_WEIGHTS, Matches, Ranking, fuse
from eed_assist.suggest.catalog import RuledReply
from eed_assist.suggest.context import SuggestionContext
from eed_assist.suggest.guards.recency import successors
from eed_assist.suggest.sources.chat_language import chat_language

LIKELIEST = 160  # past replies that are compared with each candidate
RECALLED = 200
# These three were chosen on shop support and bookings. They hold at a model's usual influence.
RECALL_SHARE = 0.5  # of the weight by words goes to what the model recalls
RERANK = 0.7  # how far the model's scores reorder the hits by words, at most,
RERANK_PAIRS = 60_000  # and the training pairs at which they get half of that


@dataclass(frozen=True)
class PastReplies:
    """All of these are keyed by the id of a reply's body, or of one of its paragraphs."""

    replies: dict[int, RuledReply]  # likeliest first
    shares: dict[int, float]  # of the weight of all that were found
    own: dict[int, float]  # from 0 to 1, how like this chat the one is in which the agent wrote it
    uses: dict[int, tuple[int, int]]  # the chat key and position of the best hit by words
    language: str  # the chat's, or "" if all is in one language
    outdated: frozenset[str]  # likely replies that a newer wording has replaced,
    successors: dict[int, int]  # and the id of that wording for each


def past_replies(
    context: SuggestionContext, matches: Matches, scores: Scores | None
) -> PastReplies:
    """`scores` are the model's, for every reply that it has an embedding of."""
    catalog, hits = context.catalog, matches.hits
    rankings = [_by_meaning(context, matches), *_with_model(context, matches, scores)]
    fused = fuse(rankings, LIKELIEST)
    found = catalog.bodies(fused, matches.meaning)
    if record := context.masked.record:  # a reply that needs another record cannot come next
        found = {r: one for r, one in found.items() if not record.lacks_field(one.reply.text)}
    closeness, language = hits.closeness().tolist(), chat_language(context, hits)
    spoken = set(catalog.index.metadata.languages)
    others = spoken - {language} if language in spoken else ()

    replies: dict[int, RuledReply] = {}
    shares: dict[int, float] = defaultdict(float)
    for reply, ruled in found.items():
        body = ruled.reply.id
        if ruled.shown and ruled.reply.language not in others and body not in context.without:
            replies[body] = ruled
            shares[body] += fused[reply]
    newer = successors(catalog.vectors.days_used, list(replies.values()))
    outdated = frozenset(replies.pop(old).reply.text for old in newer)
    for old, new in newer.items():
        shares[new] += shares.pop(old)

    own: dict[int, float] = {}
    uses: dict[int, tuple[int, int]] = {}
    for row, reply in enumerate(hits.replies):
        if reply in found:
            uses.setdefault(body := found[reply].reply.id, (hits.chats[row], hits.positions[row]))
            if hits.own[row]:
                own.setdefault(body, closeness[row])
    ordered = dict(sorted(replies.items(), key=lambda item: -shares[item[0]]))
    return PastReplies(ordered, shares, own, uses, language, outdated, newer)


def _by_meaning(context: SuggestionContext, matches: Matches) -> Ranking:
    """An opening question's meaning tells which answer is wanted, but not which courtesy.

    So a reply that holds no answer gets only the weight that it would get later in a chat.
    """
    ids, weights = matches.by_meaning
    if matches.stage != Stage.OPENING:
        return ids, weights
    found = context.catalog.bodies(ids[weights > 0].tolist(), matches.meaning)
    routine = [reply for reply, ruled in found.items() if not holds_answer(ruled.reply.text)]
    later = MEANING_WEIGHTS[Stage.QUESTION] / MEANING_WEIGHTS[Stage.OPENING]
    return ids, np.where(np.isin(ids, routine), later * weights, weights)


def _with_model(
    context: SuggestionContext, matches: Matches, scores: Scores | None
) -> list[Ranking]:
    """The hits by words as the model reorders them, and the replies that it scores highest."""
    model, (ids, weights), styles = context.generator, matches.by_words, matches.styles
    if not model or not model.recall or scores is None:
        return [matches.by_words]
    pairs, share = model.manifest.pairs, RECALL_SHARE * model.influence
    strength = model.influence * RERANK * pairs / (pairs + RERANK_PAIRS)
    weights = weights * np.exp(strength * model.recall.centred(scores, ids))
    # The replies of chats in this agent's style count as if they had been used more often.
    replies = context.catalog.index.replies_of(list(styles)) if styles else {}
    used = np.frombuffer(b"".join(replies.values()), np.int64)
    counts = np.array([len(row) // used.itemsize for row in replies.values()], np.int64)
    more_uses = used, np.repeat([styles[key] for key in replies], counts)
    recalled, probabilities = model.recall.likeliest(scores, RECALLED, more_uses)
    return [(ids, (1 - share) * weights / (weights.sum() or 1)), (recalled, share * probabilities)]
