"""The training loop: Adam, a budget of time or steps, early stopping and checkpoints."""

import copy
import math
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

import torch
from torch import Tensor, nn
from torch.optim.lr_scheduler import LambdaLR
from torch.optim.swa_utils import AveragedModel, get_ema_multi_avg_fn

from trainer.batches import Batches
from trainer.models.base import Model, Tensors

WARM_UP = 0.03  # the share of a run over which the learning rate rises
VALIDATIONS = 20  # in a whole run
PATIENCE = 5  # a run stops after so many validations without a new best loss
AVERAGED_STEPS = 200  # the model that is kept is a running average of about this many steps


@dataclass
class Budget:
    """A run ends after so many steps or seconds, whichever come first."""

    steps: int
    seconds: float = math.inf
    checks: int = VALIDATIONS  # the most validations that there is time for


@dataclass
class TrainState:
    """How far a run has come."""

    step: int = 0
    done: float = 0.0  # share of the budget
    best_loss: float = math.inf
    stale: int = 0  # validations since the best one
    validation_batches: int = 0  # how many of them are used, in a run by time
    # Each validation's step, training loss and validation loss.
    curve: list[tuple[int, float, float]] = field(default_factory=list)


def lr_factor(done: float) -> float:
    """The learning rate as a share of its peak, after the share `done` of a run.

    It rises during the warm-up, holds for a third of the run, and then falls almost to 0.
    """
    return max(0, min(done / WARM_UP + 0.05, 1, 1.5 * (1.02 - done)))


def _moving_average(means: Sequence[Tensor], latest: Sequence[Tensor], count: Tensor | int) -> None:
    get_ema_multi_avg_fn(1 - 1 / min(AVERAGED_STEPS, 1 + int(count) / 10))(means, latest, count)


class Trainer:
    def __init__(self, model: Model, batches: Batches, validation: Sequence[Tensors]) -> None:
        self.model, self.batches, self.validation = model, batches, validation
        self.hardware, self.progress = batches.hardware, TrainState()
        self.best = copy.deepcopy(model).eval().requires_grad_(False)
        self.average = AveragedModel(self.best, multi_avg_fn=_moving_average)
        self.optimizer = torch.optim.AdamW(model.parameter_groups(), fused=True)
        self.schedule = LambdaLR(self.optimizer, lambda _: lr_factor(self.progress.done))
        self.scaler = self.hardware.loss_scaler()
        self.runner: nn.Module = model
        if self.hardware.processes > 1:
            self.runner = nn.parallel.DistributedDataParallel(model)

    def _parts(self) -> dict[str, Any]:
        return {
            name: getattr(self, name)
            for name in ("model", "average", "best", "optimizer", "scaler")
        }

    def state_dict(self) -> dict[str, Any]:
        parts = {name: part.state_dict() for name, part in self._parts().items()}
        return parts | {"progress": vars(self.progress)}

    def load_state_dict(self, state: dict[str, Any]) -> None:
        for name, part in self._parts().items():
            if state[name]:  # a run that began on a CPU has no loss scale
                part.load_state_dict(state[name])
        self.progress = TrainState(**state["progress"])

    def fit(
        self,
        budget: Budget,
        *,
        interrupted: Callable[[], bool] = lambda: False,
        stepped: Callable[[TrainState], None] = lambda progress: None,
        validated: Callable[[TrainState], None] = lambda progress: None,
    ) -> Model:
        """Train until the budget is spent or validation stops improving; return the best model."""
        progress, start, resumed = self.progress, time.monotonic(), self.progress.done
        checks = min(VALIDATIONS, budget.checks, max(1, budget.steps // 10))
        losses: list[Tensor] = []
        for batch in self.batches.starting(progress.step):
            if progress.done >= 1 or progress.stale >= PATIENCE:
                break
            losses.append(self._step(batch))
            timed = resumed + (1 - resumed) * (time.monotonic() - start) / budget.seconds
            done, stop = self.hardware.broadcast(
                (max(progress.step / budget.steps, timed), interrupted())
            )
            due = int(done * checks) > int(progress.done * checks)
            progress.done = done
            self.schedule.step()
            stepped(progress)
            if due or stop:
                self._validate(float(torch.stack(losses).mean()))
                losses.clear()
                validated(progress)
            if stop:
                break
        return self.best

    def _step(self, batch: Tensors) -> Tensor:
        progress, model = self.progress, self.model.train()
        # Seeding each step lets a resumed run draw the dropout that an unbroken one would.
        torch.manual_seed(
            (self.batches.seed * 1_000_003 + progress.step) * 1009 + self.hardware.rank
        )
        epoch_steps = len(self.batches)
        model.regularise(
            progress.done, progress.step / epoch_steps, epoch_steps * self.batches.turns
        )
        with self.hardware.precision():
            loss = self.runner(batch)
        self.optimizer.zero_grad()
        self.scaler.scale(loss.total).backward()
        self.scaler.unscale_(self.optimizer)
        nn.utils.clip_grad_norm_(model.parameters(), 1.0, foreach=True)
        self.scaler.step(self.optimizer)
        self.scaler.update()
        progress.step += 1
        self.average.update_parameters(model)
        return loss.monitored

    def _validate(self, training_loss: float) -> None:
        progress = self.progress
        loss = self.hardware.broadcast(self.validation_loss() if self.hardware.is_main else 0.0)
        progress.curve.append((progress.step, training_loss, loss))
        progress.stale += 1
        if loss < progress.best_loss:
            progress.best_loss, progress.stale = loss, 0
            self.best.load_state_dict(self.average.module.state_dict())

    @torch.no_grad()
    def validation_loss(self) -> float:
        with self.hardware.precision():
            return float(
                torch.stack([self.average(batch).monitored for batch in self.validation]).mean()
            )
