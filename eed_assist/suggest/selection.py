"""Stage 6, select: the few candidates that cover the most of what the agent might write."""

import re
from collections.abc import Callable, Iterable, Sequence
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from eed_assist.chat import Turn
from eed_assist.retrieval.coverage import LONG_CHARS, credit, likeness
from eed_assist.retrieval.terms import MAX_CHARS, terms
from eed_assist.suggest import weights
from eed_assist.suggest.candidates import CANDIDATES, Candidate
from eed_assist.suggest.wording import wording_key
from eed_assist.text import USABLE, folded

SUGGESTIONS = 3
RECENT_TURNS, DRAFT_TERMS = 40, 30


class Selected(NamedTuple):
    candidate: Candidate
    support: float  # the share of the predictions' weight that it covers
    backers: list[Candidate]  # the predictions for which it would be usable


def select(
    candidates: Sequence[Candidate],
    predictions: Sequence[Candidate],
    turns: Sequence[Turn],
    guard: Callable[[Candidate], bool],
    first_leads: bool = False,
) -> list[Selected]:
    texts = [one.folded for one in predictions]
    mass = np.array([one.weight for one in predictions], np.float32)
    said = [folded(t.text[:MAX_CHARS]) for t in turns[-RECENT_TURNS:] if t.role == "agent"]
    mass[(likeness(said, texts) >= USABLE).any(0)] *= weights.REPEATED
    consensus = Consensus([one.folded for one in candidates], texts, mass / (mass.sum() or 1))
    boost = np.array([one.boost for one in candidates], np.float32)
    passes = cache(lambda row: guard(candidates[row]))
    if first_leads:
        rows = consensus.greedy([0] if candidates and passes(0) else [], SUGGESTIONS, boost, passes)
    else:
        needed = np.array([one.kind.generated for one in candidates], bool)
        rows = consensus.choose(SUGGESTIONS, boost, passes, needed)
    return [
        Selected(
            candidates[row],
            consensus.support(row),
            [predictions[n] for n in consensus.backers(row)],
        )
        for row in rows
    ]


def worth_showing(selected: Sequence[Selected]) -> list[Selected]:
    """Beside a clear answer, a far less likely reply only costs the time to read it."""
    least = weights.WORTH_SHOWING * max((one.support for one in selected), default=0)
    return [one for one in selected if one.support >= least]


def written_first(selected: Sequence[Selected]) -> list[Selected]:
    """A decoded reply leads only well ahead, or in words that a person used.

    A garbled splice of two likely replies covers both, and would otherwise come before either.
    """

    def written(one: Selected) -> bool:
        same = (other for other in one.backers if other.folded == one.candidate.folded)
        return any(not other.kind.generated for other in (one.candidate, *same))

    least = weights.WRITTEN_LEADS * selected[0].support if selected else 0
    leader = next((one for one in selected if written(one) and one.support >= least), None)
    return sorted(selected, key=lambda one: one is not leader)


def matching_draft(candidates: Iterable[Candidate], draft: str) -> list[Candidate]:
    """The heaviest of those that start as the draft does, or else hold its words."""
    words = [re.compile(rf"(?<![a-z]){re.escape(word)}") for word in terms(draft)[:DRAFT_TERMS]]
    typed, kept = folded(draft), []
    for candidate in candidates:
        candidate.weight += weights.DRAFT_FLOOR
        if not candidate.folded.startswith(typed):
            held = sum(bool(word.search(candidate.folded)) for word in words)
            if not words or held < weights.DRAFT_WORDS * len(words):
                continue
            candidate.weight *= weights.INSIDE_WEIGHT
            candidate.boost *= weights.INSIDE_BOOST
        kept.append(candidate)
    return sorted(kept, key=lambda candidate: -candidate.weight)[:CANDIDATES]


class Consensus:
    """Candidates are judged by the weight of the predictions that lie near them."""

    def __init__(
        self, candidates: Sequence[str], predictions: Sequence[str], mass: NDArray[np.float32]
    ) -> None:
        self._texts = candidates
        self._alike = likeness(candidates, predictions)
        self._credit = credit(candidates, self._alike)
        self._weights = mass

    def support(self, candidate: int) -> float:
        """The weight of the predictions that the candidate covers."""
        return float(self._credit[candidate] @ self._weights)

    def backers(self, candidate: int) -> list[int]:
        """The predictions for which the candidate would have been usable."""
        return np.flatnonzero(self._alike[candidate] >= USABLE).tolist()

    def choose(
        self,
        count: int,
        boost: NDArray[np.float32],
        passes: Callable[[int], bool],
        needed: NDArray[np.bool_] | None = None,
    ) -> list[int]:
        """Greedily take the candidates that cover the most weight not yet covered.

        `boost` scales each one's score. One of the `needed` is among them, if it costs little.
        """
        chosen = self.greedy([], count, boost, passes)
        if needed is None or not needed.any() or needed[chosen].any():
            return chosen
        # Give up the place that costs least, and fill it with the best of the needed.
        options = [chosen]
        for place in range(len(chosen), -1, -1):
            rest = (chosen[:place] + chosen[place + 1 :])[: count - 1]
            option = self.greedy(rest, len(rest) + 1, boost * needed, passes)
            if len(option) > len(rest):
                options.append(option)
        if len(options) == 1:  # each needed one repeats a chosen one, so start from it
            first = self.greedy([], 1, boost * needed, passes)
            options.append(self.greedy(first, count, boost, passes))
        best = max(options[1:], key=self._covered)
        if self._covered(best) < self._covered(chosen) - weights.DECODED_PLACE:
            return chosen
        return sorted(best, key=lambda row: -self.support(row) * boost[row])

    def _covered(self, rows: list[int]) -> float:
        return float(self._credit[rows].max(0, initial=0) @ self._weights)

    def greedy(
        self,
        start: list[int],
        count: int,
        boost: NDArray[np.float32],
        passes: Callable[[int], bool],
    ) -> list[int]:
        chosen = list(start)
        while len(chosen) < count:
            uncovered = self._weights * (1 - self._credit[chosen].max(0, initial=0))
            score = (self._credit @ uncovered + 1e-9) * boost
            ranked = (row for row in np.argsort(-score, kind="stable").tolist() if score[row] > 0)
            best = next((row for row in ranked if self._differs(row, chosen) and passes(row)), None)
            if best is None:
                break
            chosen.append(best)
        return chosen

    def _differs(self, row: int, chosen: list[int]) -> bool:
        text, others = self._texts[row], [self._texts[other] for other in chosen]
        if not others or not (likeness([text], others) >= USABLE).any():
            return True
        # One word can turn a long reply round, so a wording that is likely itself is another reply.
        own = (self._alike[row] == 1) @ self._weights
        return (
            len(text) > LONG_CHARS
            and own > weights.OWN_WEIGHT * self.support(row)
            and wording_key(text) not in map(wording_key, others)
        )
