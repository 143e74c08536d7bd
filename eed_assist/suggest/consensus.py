"""Choosing the few replies that are close to as much of the likely replies as can be."""

from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import NDArray

from eed_assist.text import USABLE, similarities

# Credit for being near a likely reply rises between these two similarities. A ramp is steadier
# than a step at USABLE, since the likely replies are only a sample of what an agent might write.
NEAR, SAME = 0.6, 0.75
COMPARED_CHARS = 300


class Consensus:
    """Candidates are judged by the weight of the evidence that lies near them."""

    def __init__(
        self, candidates: Sequence[str], evidence: Sequence[str], weights: NDArray[np.float32]
    ) -> None:
        self._texts = [text[:COMPARED_CHARS] for text in candidates]
        self._alike = similarities(self._texts, [t[:COMPARED_CHARS] for t in evidence], NEAR)
        self._credit = np.clip((self._alike - NEAR) / (SAME - NEAR), 0, 1)
        self._weights = weights

    def support(self, candidate: int) -> float:
        """The weight of the evidence that the candidate covers."""
        return float(self._credit[candidate] @ self._weights)

    def backers(self, candidate: int) -> list[int]:
        """The evidence for which the candidate would have been usable."""
        return np.flatnonzero(self._alike[candidate] >= USABLE).tolist()

    def choose(
        self,
        count: int,
        favour: NDArray[np.float32],
        passes: Callable[[int], bool],
        needed: NDArray[np.bool_] | None = None,
    ) -> list[int]:
        """Greedily take the candidates that cover the most weight not yet covered.

        `favour` scales each one's merit. One of the `needed` is among them, if any passes.
        """
        chosen = self._greedy([], count, favour, passes)
        if needed is None or not needed.any() or needed[chosen].any():
            return chosen
        # Give up the place that costs least, and fill it with the best of the needed.
        options = [chosen]
        for place in range(len(chosen), -1, -1):
            rest = (chosen[:place] + chosen[place + 1 :])[: count - 1]
            option = self._greedy(rest, len(rest) + 1, favour * needed, passes)
            if len(option) > len(rest):
                options.append(option)
        if len(options) == 1:  # each needed one repeats a chosen one, so start from it
            first = self._greedy([], 1, favour * needed, passes)
            options.append(self._greedy(first, count, favour, passes))
        best = max(
            options[1:], key=lambda rows: self._credit[rows].max(0, initial=0) @ self._weights
        )
        return sorted(best, key=lambda row: -self.support(row) * favour[row])

    def choose_after(
        self, first: int, count: int, favour: NDArray[np.float32], passes: Callable[[int], bool]
    ) -> list[int]:
        """The same, with a given candidate in the lead if it passes."""
        leads = first < len(self._texts) and passes(first)
        return self._greedy([first] if leads else [], count, favour, passes)

    def _greedy(
        self,
        start: list[int],
        count: int,
        favour: NDArray[np.float32],
        passes: Callable[[int], bool],
    ) -> list[int]:
        chosen = list(start)
        while len(chosen) < count:
            uncovered = self._weights * (1 - self._credit[chosen].max(0, initial=0))
            merit = (self._credit @ uncovered + 1e-9) * favour
            ranked = (row for row in np.argsort(-merit, kind="stable").tolist() if merit[row] > 0)
            best = next((row for row in ranked if self._differs(row, chosen) and passes(row)), None)
            if best is None:
                break
            chosen.append(best)
        return chosen

    def _differs(self, row: int, chosen: list[int]) -> bool:
        others = [self._texts[other] for other in chosen]
        return not others or not similarities([self._texts[row]], others, USABLE).any()
