"""Testing a new model on held-out chats, to decide whether it goes into use."""

import math
import time
from contextlib import suppress
from dataclasses import dataclass

from eed_assist.errors import UserError
from eed_assist.evaluation.bench import Bench
from eed_assist.evaluation.outcomes import compare, usable_share
from eed_assist.generation.bundle import TRUSTED_PAIRS, Bundle, current_bundle
from eed_assist.generation.generator import Generator
from eed_assist.retrieval.vectors.encoder import Encoder, pretrained_encoder
from eed_assist.settings import Home

SMALL_HISTORY_INFLUENCE = 0.5  # of a generator that learned from fewer than TRUSTED_PAIRS replies
TEST_TIME = 0.035  # the share of a run that the test without a model may take
# A test with a model takes this many times as long, and this much more for each million weights.
# They were measured on a CPU with the default preset.
MODEL_SLOWDOWN, SLOWDOWN_A_MILLION = 1.0, 0.2


@dataclass(frozen=True)
class Verdict:
    helps: bool
    influence: float  # of the generator on suggestions
    score: float | None  # usable@3 on all the test replies
    baseline: str | None  # the name of the model that was in use, if any
    # The rest is about the test replies that neither model has seen.
    replies: int
    enough: bool  # whether they suffice to compare the two
    new_score: float | None
    baseline_score: float | None


class Gate:
    """What is in use is tested before training, which also shows how long a test takes."""

    def __init__(self, bench: Bench, seconds: float = math.inf) -> None:
        """A slow machine tests fewer replies, so that most of the `seconds` go to training."""
        self._bench, self._baseline = bench, _model_in_use(bench.home)
        self._pretrained = pretrained_encoder(bench.home)
        start = time.monotonic()
        self._history = self._in_use = bench.outcomes(None, self._pretrained, TEST_TIME * seconds)
        self._test_seconds = time.monotonic() - start
        if self._baseline:
            self._in_use = bench.outcomes_of(bench.assistant(self._baseline))

    def seconds_needed(self, weights: int, adapting: bool) -> float:
        """For judging a model of so many weights. An adapted encoder is tested alone too."""
        return self._test_seconds * (MODEL_SLOWDOWN + SLOWDOWN_A_MILLION * weights / 1e6 + adapting)

    def judge(self, bundle: Bundle, adapted: Encoder | None, as_published: bool = False) -> Verdict:
        """The generator keeps its influence if the assistant does better with it than without."""
        bench, model = self._bench, self._bench.generator(bundle)
        small = bundle.manifest.pairs < TRUSTED_PAIRS and not as_published
        model.influence = SMALL_HISTORY_INFLUENCE if small else 1.0
        influence, outcomes = 0.0, bench.outcomes(None, adapted) if adapted else self._history
        if as_published or compare(outcomes, outcomes).enough:
            with_model = bench.outcomes(model, adapted or self._pretrained)
            if as_published or compare(with_model, outcomes).gain > 0:
                influence, outcomes = model.influence, with_model

        seen = self._baseline.seen() if self._baseline else frozenset()
        new, old = ([o for o in each if o.chat not in seen] for each in (outcomes, self._in_use))
        comparison = compare(new, old)
        changes = bool(influence or adapted or self._baseline)
        return Verdict(
            # With too few replies, only an encoder that cross-validation has approved is trusted.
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
    """The current model, unless it is damaged."""
    with suppress(UserError):
        if bundle := current_bundle(home):
            bundle.verify()
            return Generator(bundle, gpu=False).bundle
    return None
