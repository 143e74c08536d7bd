"""What is fitted to one team's chats: the weight of meaning, and the confidence of a suggestion."""

from collections.abc import Sequence

import msgspec
import numpy as np
from numpy.typing import ArrayLike, NDArray

PRIOR = 1.15, -0.1  # the slope and intercept over five public corpora
UNMATCHED = 0.5
PRIOR_STRENGTH = 4.0
# Where all first suggestions are well supported the fit comes out flat, and would flatter the rest.
LEAST_SLOPE = 0.7


class Tuning(msgspec.Struct, frozen=True):
    meaning: tuple[float, ...] = (10, 10, 3, 3)  # its weight at each `Stage`, beside 1 for words
    slope: float = PRIOR[0]
    intercept: float = PRIOR[1]
    usable: float = 0.0  # the share of first suggestions that were
    unmatched: float = UNMATCHED  # a message with no past question at this cosine is on its own

    def probability(self, support: float) -> float:
        """That a suggestion is usable, from the share of the likely replies that it covers."""
        return float(_sigmoid(self.slope * _logit(support) + self.intercept))

    def calibrated(self, supports: Sequence[float], usable: Sequence[bool]) -> "Tuning":
        """Platt scaling on first suggestions. The fewer they are, the nearer it stays to PRIOR."""
        inputs = np.stack([_logit(supports), np.ones(len(supports))], 1)
        slope, intercept = _fitted(inputs, usable, PRIOR)
        if slope < LEAST_SLOPE:
            slope = LEAST_SLOPE
            (intercept,) = _fitted(inputs[:, 1:], usable, PRIOR[1:], slope * inputs[:, 0])
        rate = sum(usable) / max(len(usable), 1)
        return Tuning(self.meaning, slope, intercept, rate, self.unmatched)


def _fitted(
    inputs: NDArray, usable: Sequence[bool], prior: Sequence[float], offset: NDArray | float = 0
) -> list[float]:
    fitted = np.array(prior)
    # This bound on the curvature makes each step safe, where Newton's own may overshoot.
    curvature = inputs.T @ inputs / 4 + PRIOR_STRENGTH * np.eye(len(prior))
    for _ in range(100):
        errors = _sigmoid(inputs @ fitted + offset) - np.array(usable)
        fitted -= np.linalg.solve(curvature, inputs.T @ errors + PRIOR_STRENGTH * (fitted - prior))
    return fitted.tolist()


def _logit(share: ArrayLike) -> NDArray[np.float64]:
    bounded = np.clip(np.asarray(share, np.float64), 1e-4, 0.99)
    return np.log(bounded / (1 - bounded))


def _sigmoid(logit: NDArray[np.float64]) -> NDArray[np.float64]:
    return 1 / (1 + np.exp(-logit))
