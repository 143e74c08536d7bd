"""Testing the generator on a small history, whose held-out chats cannot show a modest gain.

Such a history trains quickly. So further generators learn without a third of the chats each, and
the assistant is tested on that third with and without them.
"""

import tempfile
import time
from collections.abc import Callable, Iterable
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from eed_assist.chat import digest
from eed_assist.evaluation.holdout import holdout
from eed_assist.evaluation.outcomes import Comparison, ReplyScore, compare
from eed_assist.progress import Report
from eed_assist.retrieval.vectors.encoder import pretrained_encoder
from trainer.devices import DeviceContext
from trainer.loop import Budget
from trainer.session import FEWEST_STEPS, TrainingSession

FOLDS = 3
LEAST_INFLUENCE = 0.5
FEWEST_PAIRS = 600  # from fewer, a generator learns only noise
ENOUGH_TESTED = 500  # held-out replies; so many need no folds
CLEAR = 2  # standard errors, beyond which another fold would hardly change the result


class FoldOutcomes(NamedTuple):
    """On the same replies."""

    with_model: list[ReplyScore]
    without: list[ReplyScore]

    @property
    def comparison(self) -> Comparison:
        return compare(self.with_model, self.without)


def fold_order(key: int) -> int:
    return digest("fold", str(key))


def split_into_folds(keys: Iterable[int]) -> list[set[int]]:
    order = sorted(set(keys), key=fold_order)
    return [set(order[first::FOLDS]) for first in range(FOLDS)]


def cross_validate(
    session: TrainingSession,
    step_seconds: float,
    test_seconds: float,
    deadline: float,
    report: Report,
    interrupted: Callable[[], bool],
) -> FoldOutcomes:
    """As many folds as end by the deadline. `test_seconds` is what exporting and testing take."""
    plan, progress, found = session.plan, session.trainer.progress, FoldOutcomes([], [])
    if session.pairs < FEWEST_PAIRS or plan.preset.as_published or not progress.curve:
        return found
    # A parent has seen the chats, so a fold starts afresh, and has no best step to go by.
    best_step = min(progress.curve, key=lambda point: point[2])[0]
    steps = FEWEST_STEPS // 4 if plan.parent else max(1, best_step * (FOLDS - 1) // FOLDS)
    needed = steps * step_seconds + test_seconds
    for number, held in enumerate(split_into_folds(plan.training)):
        start, so_far = time.monotonic(), found.comparison
        clear = so_far.enough and abs(so_far.gain) > CLEAR * so_far.error
        if clear or start + needed > deadline or interrupted():
            break
        report("Cross-validating", number, FOLDS)
        fold = _fold(session, held, steps, interrupted)
        found.with_model.extend(fold.with_model)
        found.without.extend(fold.without)
        needed = time.monotonic() - start
    return found


def _fold(
    whole: TrainingSession,
    held: set[int],
    steps: int,
    interrupted: Callable[[], bool],
) -> FoldOutcomes:
    home, hardware = whole.home, DeviceContext(whole.hardware.device)
    plan = replace(whole.plan, training=sorted({*whole.plan.training} - held), parent=None, new=[])
    with closing(TrainingSession(home, whole.index, plan, hardware)) as session:
        session.trainer.fit(Budget(steps, checks=3), interrupted=interrupted)
    if interrupted():
        return FoldOutcomes([], [])
    whole.require_chats()
    with (
        tempfile.TemporaryDirectory(dir=whole.folder) as scratch,
        holdout(home, held, replies=ENOUGH_TESTED) as bench,
    ):
        model, encoder = (
            bench.generator(session.export(Path(scratch, "fold"))),
            pretrained_encoder(home),
        )
        model.influence = LEAST_INFLUENCE
        return FoldOutcomes(*(bench.outcomes(one, encoder) for one in (model, None)))
