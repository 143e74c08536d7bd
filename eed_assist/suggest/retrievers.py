"""Stage 2, retrieve: each retriever weighs the past replies that might come next."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from eed_assist.retrieval.index import NEIGHBOURS, Hits
from eed_assist.suggest import weights
from eed_assist.suggest.context import SuggestionContext

RECALLED = 200
Ranking = tuple[NDArray[np.int64], NDArray[np.floating]]  # reply ids, which may repeat, and weights
NOTHING: Ranking = np.zeros(0, np.int64), np.zeros(0)


class Neighbours(NamedTuple):
    """The look-ups that the retrievers share."""

    hits: Hits  # past pairs with a similar context
    styles: dict[
        int, float
    ]  # by key, the extra weight of chats whose agent writes as this one does
    model_scores: NDArray[np.float32] | None  # of every reply that the model has an embedding for


def find_neighbours(context: SuggestionContext) -> Neighbours:
    index, turns, model = context.catalog.index, context.masked.turns, context.generator
    strength = index.metadata.style_weight
    alike = index.similar_style(turns) if strength else {}
    styles = {key: strength * score for key, score in alike.items()}
    scores = model.recall.scores(model.encode(turns)) if model and model.recall else None
    # A model recalls those chats' replies by itself.
    hits = index.similar(turns, NEIGHBOURS, also=list(styles) if scores is None else ())
    return Neighbours(hits, styles, scores)


def own_replies(context: SuggestionContext, neighbours: Neighbours) -> Ranking:
    """What this agent wrote in a context like this. Several such replies split their share."""
    closeness = _own_closeness(neighbours.hits)
    shares = weights.OWN_SHARE * closeness / max(1, closeness.sum())
    return np.array(neighbours.hits.replies, np.int64), shares


def recalled_replies(context: SuggestionContext, neighbours: Neighbours) -> Ranking:
    """The replies that the model scores highest, above all from chats in this agent's style."""
    model, styles = context.generator, neighbours.styles
    if not model or not model.recall or neighbours.model_scores is None:
        return NOTHING
    replies = context.catalog.index.replies_of(list(styles)) if styles else {}
    used = np.frombuffer(b"".join(replies.values()), np.int64)
    counts = np.array([len(row) // used.itemsize for row in replies.values()], np.int64)
    uses = used, np.repeat([styles[key] for key in replies], counts)
    ids, probabilities = model.recall.likeliest(neighbours.model_scores, RECALLED, uses)
    return ids, weights.RECALL_SHARE * probabilities


def neighbours_replies(context: SuggestionContext, neighbours: Neighbours) -> Ranking:
    """The replies to contexts with the same words, reweighed by style and by the model."""
    model, hits, share = context.generator, neighbours.hits, 1.0
    ids = np.array(hits.replies, np.int64)
    scores = hits.closeness() * [1 + neighbours.styles.get(key, 0) for key in hits.chats]
    if model and model.recall and neighbours.model_scores is not None:
        pairs = model.manifest.pairs
        strength = weights.RERANK * pairs / (pairs + weights.RERANK_PAIRS)
        scores *= np.exp(strength * model.recall.centred(neighbours.model_scores, ids))
        share -= weights.RECALL_SHARE
    return ids, share * scores / (scores.sum() or 1)


RETRIEVERS: tuple[Callable[[SuggestionContext, Neighbours], Ranking], ...] = (
    own_replies,
    recalled_replies,
    neighbours_replies,
)


def own_ids(hits: Hits) -> set[int]:
    """The replies that this agent wrote in a context like this."""
    rows = np.flatnonzero(_own_closeness(hits) > weights.OWN_FLOOR)
    return {hits.replies[row] for row in rows}


def _own_closeness(hits: Hits) -> NDArray[np.float64]:
    return hits.closeness() ** weights.OWN_SHARPNESS * hits.own
