"""How one assistant did on each reply, in enough detail to tell small gains from chance."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from eed_assist.evaluation.cases import EvalCase
from eed_assist.language.likeness import similarities
from eed_assist.suggest.results import Suggestion
from eed_assist.text import folded

# Credit rises between these similarities to the real reply. A ramp varies less than a step does.
NO_CREDIT, FULL_CREDIT = 0.5, 0.8
ANSWER_WEIGHT = 2  # agents need help with answers more than with courtesies
ENOUGH_REPLIES, ENOUGH_CHATS = 100, 10
MOST_CONFIDENCE = 0.98  # so that a few certain answers do not decide a mean of log odds
# Answers also compete with each other, so on banking questions a change of 1 in the intercept moved
# their mean log odds by only this much.
INTERCEPT_EFFECT = 0.5


class ReplyScore(NamedTuple):
    chat: int
    credit: float  # of the first suggestion and of the best, weighted
    usable: list[bool]
    confidence: float = 0.0  # of the first suggestion, where the real reply holds an answer

    @classmethod
    def of(cls, case: EvalCase, suggestions: Sequence[Suggestion]) -> Self:
        texts = [suggestion.text for suggestion in suggestions]
        alike = similarities([folded(case.reply)], [folded(text) for text in texts])[0]
        credits = np.interp(alike, (NO_CREDIT, FULL_CREDIT), (0, 1))
        credit = (credits[:1].sum() + credits.max(initial=0)) / 2
        weight = ANSWER_WEIGHT if case.holds_answer else 1
        confidence = suggestions[0].confidence if suggestions and case.holds_answer else 0
        return cls(case.key, weight * float(credit), case.usable(texts), confidence)


@dataclass(frozen=True)
class Comparison:
    gain: float  # in mean credit
    error: float  # its standard error, with each chat as one sample
    enough: bool  # whether there were enough replies to tell anything

    @property
    def no_worse(self) -> bool:
        return self.enough and self.gain >= 0

    @property
    def better(self) -> bool:
        return self.enough and self.gain > self.error


def compare(new: Sequence[ReplyScore], old: Sequence[ReplyScore]) -> Comparison:
    """Of two assistants on the same replies."""
    if not new:
        return Comparison(0, 0, False)
    gains = np.array([one.credit - other.credit for one, other in zip(new, old, strict=True)])
    chats, rows = np.unique([one.chat for one in new], return_inverse=True)
    error = np.linalg.norm(np.bincount(rows, gains - gains.mean())) / len(gains)
    enough = len(gains) >= ENOUGH_REPLIES and len(chats) >= ENOUGH_CHATS
    return Comparison(float(gains.mean()), float(error), enough)


def overconfidence(new: Sequence[ReplyScore], old: Sequence[ReplyScore]) -> float:
    """The change of the ranker's intercept that explains how much surer the new answers are."""
    both = np.array(
        [(one.confidence, other.confidence) for one, other in zip(new, old, strict=True)]
    )
    both = both[both.all(1)].clip(1 - MOST_CONFIDENCE, MOST_CONFIDENCE)
    now, before = np.log(both / (1 - both)).mean(0) if len(both) else (0, 0)
    return max(float(now - before), 0) / INTERCEPT_EFFECT


def usable_share(outcomes: Sequence[ReplyScore]) -> float | None:
    """usable@3"""
    return sum(any(one.usable) for one in outcomes) / len(outcomes) if outcomes else None
