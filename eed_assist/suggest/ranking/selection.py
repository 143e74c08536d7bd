"""Stage 6, select: the few candidates that cover the most of what the agent might write."""

import re
from collections.abc import Callable, Iterable, Sequence
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from eed_assist.chat import Turn
from eed_assist.language.terms import MAX_CHARS, terms
from eed_assist.language.words import wording_key
from eed_assist.retrieval.coverage import LONG_CHARS, credit, likeness
from eed_assist.suggest import weights
from eed_assist.suggest.candidates import CANDIDATES, DRAFT_TERMS, Candidate
from eed_assist.text import USABLE, folded

SUGGESTIONS = 3
RECENT_TURNS = 40
Matrix = NDArray[np.float32]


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
    *,
    offer: Callable[[Candidate], Candidate | None],
) -> list[Selected]:
    """`offer` gives what may take a candidate's place, and `guard` has the last word on that.

    Both are slow, so they are asked only about a candidate that is about to be taken.
    """
    texts = [one.folded for one in predictions]
    mass = np.array([one.weight for one in predictions], np.float32)
    said = [folded(t.text[:MAX_CHARS]) for t in turns[-RECENT_TURNS:] if t.role == "agent"]
    mass[(likeness(said, texts) >= USABLE).any(0)] *= weights.REPEATED
    consensus = Consensus(candidates, texts, mass / (mass.sum() or 1), offer, guard)
    rows = consensus.led_by_first(SUGGESTIONS) if first_leads else consensus.choose(SUGGESTIONS)
    return [
        Selected(
            consensus.candidates[row],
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
        self,
        candidates: Sequence[Candidate],
        predictions: Sequence[str],
        mass: NDArray[np.float32],
        offer: Callable[[Candidate], Candidate | None],
        guard: Callable[[Candidate], bool],
    ) -> None:
        self.candidates, self._predictions, self._weights = list(candidates), predictions, mass
        self._alike, self._credit = self._compared(candidates)
        self._boost = np.array([one.boost for one in candidates], np.float32)
        self._offer, self._offered = offer, set[int]()
        self._passes = cache(lambda row: guard(self.candidates[row]))

    def _compared(self, candidates: Sequence[Candidate]) -> tuple[Matrix, Matrix]:
        texts = [one.folded for one in candidates]
        alike = likeness(texts, self._predictions)
        return alike, credit(texts, alike)

    def support(self, candidate: int) -> float:
        """The weight of the predictions that the candidate covers."""
        return float(self._credit[candidate] @ self._weights)

    def backers(self, candidate: int) -> list[int]:
        """The predictions for which the candidate would have been usable."""
        return np.flatnonzero(self._alike[candidate] >= USABLE).tolist()

    def choose(self, count: int) -> list[int]:
        """Greedily take the candidates that cover the most weight not yet covered.

        One that was generated is among them, if it costs little.
        """
        chosen = self._greedy([], count)
        needed = np.array([one.kind.generated for one in self.candidates], bool)
        if not needed.any() or needed[chosen].any():
            return chosen
        # Give up the place that costs least, and fill it with the best of the needed.
        options = [chosen]
        for place in range(len(chosen), -1, -1):
            rest = (chosen[:place] + chosen[place + 1 :])[: count - 1]
            option = self._greedy(rest, len(rest) + 1, needed)
            if len(option) > len(rest):
                options.append(option)
        if len(options) == 1:  # each needed one repeats a chosen one, so start from it
            options.append(self._greedy(self._greedy([], 1, needed), count))
        best = max(options[1:], key=self._covered)
        if self._covered(best) < self._covered(chosen) - weights.DECODED_PLACE:
            return chosen
        return sorted(best, key=lambda row: -self.support(row) * self._boost[row])

    def led_by_first(self, count: int) -> list[int]:
        """The first candidate that may be offered leads, unless the guard refuses it."""
        for row in range(len(self.candidates)):
            self._mend(row)
            if self._boost[row]:
                return self._greedy([row] if self._passes(row) else [], count)
        return []

    def _covered(self, rows: list[int]) -> float:
        return float(self._credit[rows].max(0, initial=0) @ self._weights)

    def _greedy(self, start: list[int], count: int, among: NDArray | bool = True) -> list[int]:
        chosen = list(start)
        while len(chosen) < count:
            uncovered = self._weights * (1 - self._credit[chosen].max(0, initial=0))
            score = (self._credit @ uncovered + 1e-9) * self._boost * among
            for row in np.argsort(-score, kind="stable")[: np.count_nonzero(score)].tolist():
                if self._mend(row):
                    break  # its score is another now
                if self._differs(row, chosen) and self._passes(row):
                    chosen.append(row)
                    break
            else:
                break
        return chosen

    def _mend(self, row: int) -> bool:
        """Put what is offered in a candidate's place, and say whether that changed anything."""
        if row in self._offered:
            return False
        self._offered.add(row)
        old = self.candidates[row]
        if not (new := self._offer(old)):
            self._boost[row] = 0
            return True
        self.candidates[row], self._boost[row] = new, new.boost
        if new.folded != old.folded:
            self._alike[row], self._credit[row] = self._compared([new])
        return new is not old

    def _differs(self, row: int, chosen: list[int]) -> bool:
        text, *others = (self.candidates[one].folded for one in (row, *chosen))
        if not others or not (likeness([text], others) >= USABLE).any():
            return True
        # One word can turn a long reply round, so a wording that is likely itself is another reply.
        own = (self._alike[row] == 1) @ self._weights
        return (
            len(text) > LONG_CHARS
            and own > weights.OWN_WEIGHT * self.support(row)
            and wording_key(text) not in map(wording_key, others)
        )
