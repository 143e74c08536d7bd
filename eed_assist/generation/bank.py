"""The past replies that a model has a vector for, and how well each fits a chat."""

import io
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from eed_assist.generation.bundle import Bundle
from eed_assist.generation.tokenizer import Ids
from eed_assist.runtime import OnnxSession

Weighted = tuple[Ids, NDArray[np.floating]]  # reply ids, and a number for each
Fits = NDArray[np.float32]  # for each reply, the log of how much likelier a chat makes it


class Bank:
    def __init__(self, bundle: Bundle) -> None:
        arrays = np.load(io.BytesIO(bundle.read("replies.npz")))
        self._ids, self._priors = arrays["ids"], arrays["priors"]
        self._graph = OnnxSession(bundle.read("recall.onnx"))

    def fits(self, encoded: Mapping[str, Any]) -> Fits:
        return self._graph(encoded)["fits"][0]

    def fits_of(self, fits: Fits, ids: Ids) -> Fits:
        """Some replies' fits, above their mean. One that is newer than the model gets 0."""
        rows, known = self._rows(ids)
        return np.where(known, fits[rows] - fits[rows] @ known / max(known.sum(), 1), 0)

    def likeliest(self, fits: Fits, limit: int, more_uses: Weighted) -> Weighted:
        """The best replies, with their chances. These grow with uses, to which `more_uses` adds."""
        scores = fits + self._priors
        rows, known = self._rows(more_uses[0])
        rows, places = np.unique(rows, return_inverse=True)
        more = np.bincount(places, more_uses[1] * known)
        scores[rows] += np.log1p(more / np.exp(self._priors[rows]))
        # The best of `limit` stretches bound the best of all, so few are left to sort.
        limit = min(limit, len(scores))
        floor = scores[: len(scores) // limit * limit].reshape(limit, -1).max(1).min()
        above = np.flatnonzero(scores >= floor)
        best = above[np.argpartition(scores[above], -limit)[-limit:]]
        chances = np.exp(scores[best] - scores[best].max())
        return self._ids[best], chances / chances.sum()

    def _rows(self, ids: Ids) -> tuple[Ids, NDArray[np.bool_]]:
        rows = self._ids.searchsorted(ids).clip(max=len(self._ids) - 1)
        return rows, self._ids[rows] == ids
