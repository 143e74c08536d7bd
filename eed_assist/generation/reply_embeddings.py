"""The past replies that a model has an embedding of, and their scores for a chat."""

import io
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from eed_assist.generation.bundle import Bundle
from eed_assist.generation.tokenizer import Ids
from eed_assist.runtime import OnnxSession

Weighted = tuple[Ids, NDArray[np.floating]]  # reply ids, and a number for each
Scores = NDArray[np.float32]  # for each reply, the log of how much likelier a chat makes it


class ReplyEmbeddings:
    def __init__(self, bundle: Bundle) -> None:
        arrays = np.load(io.BytesIO(bundle.read("replies.npz")))
        self._ids, self._priors = arrays["ids"], arrays["priors"]
        self._graph = OnnxSession(bundle.read("recall.onnx"))

    def scores(self, encoded: Mapping[str, Any]) -> Scores:
        return self._graph(encoded)["fits"][0]

    def centred(self, scores: Scores, ids: Ids) -> Scores:
        """Some replies' scores, less their mean. One that is newer than the model gets 0."""
        rows, known = self._rows(ids)
        return np.where(known, scores[rows] - scores[rows] @ known / max(known.sum(), 1), 0)

    def likeliest(self, scores: Scores, limit: int, more_uses: Weighted) -> Weighted:
        """The best replies with their probabilities. `more_uses` adds to their priors."""
        scores = scores + self._priors
        rows, known = self._rows(more_uses[0])
        rows, places = np.unique(rows, return_inverse=True)
        more = np.bincount(places, more_uses[1] * known)
        scores[rows] += np.log1p(more / np.exp(self._priors[rows]))
        best = np.argpartition(-scores, min(limit, len(scores)) - 1)[:limit]
        probabilities = np.exp(scores[best] - scores[best].max())
        return self._ids[best], probabilities / probabilities.sum()

    def _rows(self, ids: Ids) -> tuple[Ids, NDArray[np.bool_]]:
        rows = self._ids.searchsorted(ids).clip(max=len(self._ids) - 1)
        return rows, self._ids[rows] == ids
