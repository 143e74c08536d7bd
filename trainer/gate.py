"""How much influence a new model gets, and whether it takes over from what is in use."""

import math
import time
from contextlib import suppress
from dataclasses import dataclass

from eed_assist.errors import UserError
from eed_assist.evaluation.bench import Bench
from eed_assist.evaluation.outcomes import ReplyScore, compare, usable_share
from eed_assist.generation.bundle import Bundle, current_bundle
from eed_assist.generation.generator import Generator
from eed_assist.retrieval.vectors.encoder import pretrained_encoder
from eed_assist.settings import Home
from trainer.cross_validation import LEAST_INFLUENCE, FoldOutcomes
from trainer.encoder.adaptation import Adaptation

INFLUENCES = 1.0, LEAST_INFLUENCE, 1.5  # in the order in which they are tried, while time remains
RESERVED_TESTS = 2
TEST_TIME = 0.035  # of a run, for one test without a model
MODEL_SLOWDOWN, SLOWDOWN_A_WEIGHT = 1.3, 3e-7  # of a test with a model, against one without


@dataclass(frozen=True)
class Verdict:
    helps: bool
    influence: float
    score: float | None  # usable@3 on all the test replies
    baseline: str | None  # the model that was in use, if any
    # These rest on the replies that neither model has seen.
    replies: int
    enough: bool
    new_score: float | None
    baseline_score: float | None


class Gate:
    """What is in use is tested at once, which also tells how long the new model's tests take."""

    def __init__(self, bench: Bench, seconds: float = math.inf) -> None:
        """A slow machine tests fewer replies, so that most of the `seconds` go to training."""
        self._bench, self._baseline = bench, _model_in_use(bench.home)
        self._pretrained = pretrained_encoder(bench.home)
        start = time.monotonic()
        self._history = self._in_use = bench.outcomes(None, self._pretrained, TEST_TIME * seconds)
        self._test_seconds = time.monotonic() - start
        if self._baseline:
            self._in_use = bench.outcomes_of(bench.assistant(self._baseline))

    def reserve(self, weights: int) -> float:
        """The seconds that judging a model of so many weights takes."""
        passes = RESERVED_TESTS if compare(self._history, self._history).enough else 1
        return passes * self._test_seconds * (MODEL_SLOWDOWN + SLOWDOWN_A_WEIGHT * weights)

    def test_seconds(self, replies: int, weights: int) -> float:
        """What testing so many replies takes, once with a model and once without."""
        each = self._test_seconds / max(len(self._history), 1)
        return replies * each * (1 + MODEL_SLOWDOWN + SLOWDOWN_A_WEIGHT * weights)

    def judge(
        self,
        bundle: Bundle,
        adaptation: Adaptation | None,
        deadline: float,
        as_published: bool = False,
        folds: FoldOutcomes | None = None,
    ) -> Verdict:
        bench, adapted = self._bench, adaptation.encoder if adaptation else None
        encoder, model = adapted or self._pretrained, bench.generator(bundle)

        def with_influence(influence: float) -> list[ReplyScore]:
            model.influence = influence
            return bench.outcomes(model, encoder)

        folds = folds or FoldOutcomes([], [])
        if as_published:
            influence, outcomes = 1.0, with_influence(1)
        elif folds.comparison.enough:  # they have tested more replies than are held out
            influence = LEAST_INFLUENCE if folds.comparison.better else 0.0
            outcomes = with_influence(influence) if influence or adapted else self._history
        else:
            influence, outcomes = 0.0, with_influence(0) if adapted else self._history
            tried: dict[float, list[ReplyScore]] = {}
            start = time.monotonic()
            for one in INFLUENCES if compare(outcomes, outcomes).enough else ():
                tried[one] = with_influence(one)
                if time.monotonic() + (time.monotonic() - start) / len(tried) > deadline:
                    break
            if gains := [one for one in tried if compare(tried[one], outcomes).better]:
                best = tried[max(gains, key=lambda one: compare(tried[one], outcomes).gain)]
                # The least that does about as well: unforeseen messages are safer with retrieval.
                influence = min(one for one in gains if not compare(best, tried[one]).better)
                outcomes = tried[influence]

        seen = self._baseline.seen() if self._baseline else frozenset()
        new, old = ([o for o in each if o.chat not in seen] for each in (outcomes, self._in_use))
        if influence and not self._baseline:
            new, old = new + folds.with_model, old + folds.without
        comparison = compare(new, old)
        changes = bool(influence or adapted or self._baseline)
        return Verdict(
            helps=changes and comparison.no_worse if comparison.enough else bool(adapted),
            influence=influence,
            score=usable_share(outcomes),
            baseline=self._baseline.name if self._baseline else None,
            replies=len(new),
            enough=comparison.enough,
            new_score=usable_share(new),
            baseline_score=usable_share(old),
        )


def _model_in_use(home: Home) -> Bundle | None:
    """A damaged one is not in use."""
    with suppress(UserError):
        if bundle := current_bundle(home):
            bundle.verify()
            return Generator(bundle, gpu=False).bundle
    return None
