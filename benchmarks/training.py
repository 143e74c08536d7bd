"""Time training to a validation loss, beside a plain padded float32 loop on the same model.

    python benchmarks/training.py [--preset default] [--steps 200]

It uses the current home, and stores no model. Both loops see the same batches at the same
learning rates, so only the cost of a step differs.
"""

import argparse
import time
from contextlib import ExitStack, closing, nullcontext
from unittest.mock import patch

from timing import row

from eed_assist.retrieval.sync import open_index
from eed_assist.settings import Home
from trainer import devices
from trainer.loop import Budget
from trainer.models import attentive, paper
from trainer.models.presets import PRESETS
from trainer.plan import TrainOptions, make_plan, usable_chats
from trainer.session import TrainingSession

# isort: split
import torch
from torch.nn import functional


def padded_encode(self, turns, table):
    """The default model's encoder over every place of the padded turns."""
    present = turns != attentive.PAD
    if self.training:
        dropped = torch.rand(turns.shape) < self.dropout.p / 2
        turns = turns.masked_fill(dropped & (turns > attentive.AGENT), attentive.PAD)
    windows = functional.pad(turns, (1, 1)).unfold(1, 3, 1)
    tokens = self.window(functional.embedding(windows, table).flatten(2)).relu()
    return self.norm((tokens * present[:, :, None]).amax(1)), tokens[present]


def plain() -> ExitStack:
    stack = ExitStack()
    for owner, name, simpler in (
        (devices.DeviceContext, "precision", lambda hardware: nullcontext()),
        (attentive.AttentiveModel, "encode", padded_encode),
        (attentive, "LENGTH_GROUPS", 1),
        (paper.UtteranceEncoder, "forward", paper.UtteranceEncoder._encode),
        (paper, "CHUNK", 10**6),
    ):
        stack.enter_context(patch.object(owner, name, simpler))
    return stack


def curve(run: TrainingSession, steps: int) -> list[tuple[float, float]]:
    """The seconds taken, and the loss reached, at each validation."""
    start, points = time.perf_counter(), []
    run.trainer.fit(
        Budget(steps, checks=5),
        validated=lambda progress: points.append((time.perf_counter() - start, progress.best_loss)),
    )
    return points


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--preset", choices=PRESETS, default="default")
    parser.add_argument("--steps", type=int, default=200)
    options, home, hardware = (
        parser.parse_args(),
        Home.locate(),
        devices.DeviceContext(torch.device("cpu")),
    )
    with closing(open_index(home)) as index:
        preset, chats = PRESETS[options.preset], usable_chats(index)
        plan = make_plan(home, index, TrainOptions(fresh=True), preset, chats, frozenset())
        with plain():
            theirs = curve(TrainingSession(home, index, plan, hardware), options.steps)
        torch.set_flush_denormal(True)
        ours = curve(TrainingSession(home, index, plan, hardware), options.steps)
    loss = max(theirs[-1][1], ours[-1][1])
    ours, theirs = (next(s for s, reached in each if reached <= loss) for each in (ours, theirs))
    row(f"training {preset.name} to a loss of {loss:.3f}", ours, "a plain loop", theirs)


if __name__ == "__main__":
    main()
