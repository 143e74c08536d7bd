"""Stage 2, retrieve: each retriever weighs the past replies that might come next."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from eed_assist.overlap import Started
from eed_assist.retrieval.index import Hits
from eed_assist.retrieval.pair_search import Matches, Ranking
from eed_assist.suggest import weights
from eed_assist.suggest.context import SuggestionContext

RECALLED = 200
NO_REPLIES: Ranking = np.zeros(0, np.int64), np.zeros(0)


class Lookups(NamedTuple):
    """What the retrievers share."""

    matches: Matches
    model_scores: NDArray[np.float32] | None  # of every reply that the model has an embedding for


def look_up(context: SuggestionContext) -> Lookups:
    turns, model, search = context.masked.turns, context.generator, context.search
    search.prefetch(turns)
    recall = model.recall if model else None
    recalling = Started(lambda: recall.scores(model.encode(turns))) if model and recall else None
    # A model recalls the replies of the chats in this agent's style by itself.
    by_words = search.by_words(turns, None, widen=not recalling)
    scores = recalling.result() if recalling else None
    context.paragraphs().read_ahead(turns)
    return Lookups(search.with_meaning(turns, by_words), scores)


def own_replies(context: SuggestionContext, found: Lookups) -> Ranking:
    """What this agent wrote in a context like this. Several such replies split their share."""
    closeness = _own_closeness(found.matches.hits)
    shares = weights.OWN_SHARE * closeness / max(1, closeness.sum())
    # The weights by meaning can sum to far more than 1, and would otherwise drown these.
    scale = 1 + found.matches.by_meaning()[1].sum()
    return np.array(found.matches.hits.replies, np.int64), scale * shares


def recalled_replies(context: SuggestionContext, found: Lookups) -> Ranking:
    """The replies that the model scores highest, above all from chats in this agent's style."""
    model, styles = context.generator, found.matches.styles
    if not model or not model.recall or found.model_scores is None:
        return NO_REPLIES
    replies = context.catalog.index.replies_of(list(styles)) if styles else {}
    used = np.frombuffer(b"".join(replies.values()), np.int64)
    counts = np.array([len(row) // used.itemsize for row in replies.values()], np.int64)
    uses = used, np.repeat([styles[key] for key in replies], counts)
    ids, probabilities = model.recall.likeliest(found.model_scores, RECALLED, uses)
    # Where the history's words mislead, so does a model that learned from them alone.
    relevance = found.matches.by_words[1].sum() if found.matches.hits.scores else 1
    return ids, weights.RECALL_SHARE * model.influence * relevance * probabilities


def replies_by_words(context: SuggestionContext, found: Lookups) -> Ranking:
    """The replies to contexts with the same words, reweighed by style and by the model."""
    model, (ids, scores) = context.generator, found.matches.by_words
    if not model or not model.recall or found.model_scores is None:
        return ids, scores
    pairs = model.manifest.pairs
    strength = model.influence * weights.RERANK * pairs / (pairs + weights.RERANK_PAIRS)
    share = (1 - weights.RECALL_SHARE * model.influence) * scores.sum()
    scores = scores * np.exp(strength * model.recall.centred(found.model_scores, ids))
    return ids, share * scores / (scores.sum() or 1)


def replies_by_meaning(context: SuggestionContext, found: Lookups) -> Ranking:
    """The past and saved replies to questions that mean the same."""
    return found.matches.by_meaning()


RETRIEVERS: tuple[Callable[[SuggestionContext, Lookups], Ranking], ...] = (
    own_replies,
    recalled_replies,
    replies_by_words,
    replies_by_meaning,
)


def own_ids(hits: Hits) -> set[int]:
    """The replies that this agent wrote in a context like this."""
    rows = np.flatnonzero(_own_closeness(hits) > weights.OWN_FLOOR)
    return {hits.replies[row] for row in rows}


def _own_closeness(hits: Hits) -> NDArray[np.float64]:
    return hits.closeness() ** weights.OWN_SHARPNESS * hits.own
