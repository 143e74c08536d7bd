"""The training loop: Adam, a budget of time or steps, early stopping and checkpoints."""

import copy
import math
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

import torch
from torch import nn

from trainer.batches import Batches
from trainer.model import Model, Tensors

WARM_UP = 0.03  # of the run
VALIDATIONS = 20  # in a whole run
PATIENCE = 5  # validations without a new best
AVERAGED_STEPS = 200  # the model that is kept is a running average of about this many steps


@dataclass
class Budget:
    """A number of steps, which repeats exactly, or else seconds, capped by a number of steps."""

    steps: int
    seconds: float = math.inf
    checks: int = VALIDATIONS


@dataclass
class Course:
    """How far a run has come."""

    step: int = 0
    done: float = 0.0  # share of the budget
    best_loss: float = math.inf
    stale: int = 0
    validated: int = 0  # batches, where time does not allow them all
    curve: list[tuple[int, float, float]] = field(
        default_factory=list
    )  # step, training, validation


class Trainer:
    def __init__(self, model: Model, batches: Batches, validation: Sequence[Tensors]) -> None:
        self.model, self.batches, self.validation = model, batches, validation
        self.place, self.course = batches.place, Course()
        self.average, self.best = (
            copy.deepcopy(model).eval().requires_grad_(False) for _ in range(2)
        )
        self.optimizer = torch.optim.AdamW(model.parameter_groups(), fused=True)
        scaled = self.place.gpu and self.place.half == torch.float16
        self.scaler = torch.amp.GradScaler(self.place.device.type, enabled=scaled)
        self.runner: nn.Module = model
        if self.place.processes > 1:
            self.runner = nn.parallel.DistributedDataParallel(model)

    def _parts(self) -> dict[str, Any]:
        return {
            name: getattr(self, name)
            for name in ("model", "average", "best", "optimizer", "scaler")
        }

    def state_dict(self) -> dict[str, Any]:
        parts = {name: part.state_dict() for name, part in self._parts().items()}
        return parts | {"course": vars(self.course)}

    def load_state_dict(self, state: dict[str, Any]) -> None:
        for name, part in self._parts().items():
            part.load_state_dict(state[name])
        self.course = Course(**state["course"])

    def fit(
        self,
        budget: Budget,
        *,
        interrupted: Callable[[], bool] = lambda: False,
        stepped: Callable[[Course], None] = lambda course: None,
        validated: Callable[[Course], None] = lambda course: None,
    ) -> Model:
        """Train until the budget is spent or validation stops improving; return the best model."""
        course, start, resumed = self.course, time.monotonic(), self.course.done
        checks = min(VALIDATIONS, budget.checks, max(1, budget.steps // 10))
        losses: list[torch.Tensor] = []
        for batch in self.batches.starting(course.step):
            if course.done >= 1 or course.stale >= PATIENCE:
                break
            losses.append(self._step(batch, max(course.done, 0.5 / budget.steps)))
            timed = resumed + (1 - resumed) * (time.monotonic() - start) / budget.seconds
            done, stop = self.place.agree((max(course.step / budget.steps, timed), interrupted()))
            due = int(done * checks) > int(course.done * checks)
            course.done = done
            stepped(course)
            if due or stop:
                self._validate(float(torch.stack(losses).mean()))
                losses.clear()
                validated(course)
            if stop:
                break
        return self.best

    def _step(self, batch: Tensors, done: float) -> torch.Tensor:
        course, model = self.course, self.model.train()
        # Seeding each step lets a resumed run draw the dropout that an unbroken one would.
        torch.manual_seed((self.batches.seed * 1_000_003 + course.step) * 1009 + self.place.rank)
        rate = model.preset.learning_rate * min(done / WARM_UP + 0.05, 1, 1.5 * (1.02 - done))
        for group in self.optimizer.param_groups:
            group["lr"] = rate * group["pace"]
        model.regularise(course.step / len(self.batches), len(self.batches) * self.batches.turns)
        with self.place.precision():
            loss = self.runner(batch)
        self.optimizer.zero_grad()
        self.scaler.scale(loss.total).backward()
        self.scaler.unscale_(self.optimizer)
        nn.utils.clip_grad_norm_(model.parameters(), 1.0, foreach=True)
        self.scaler.step(self.optimizer)
        self.scaler.update()
        course.step += 1
        share = 1 / min(AVERAGED_STEPS, 1 + course.step / 10)
        with torch.no_grad():
            for mean, latest in zip(self.average.parameters(), model.parameters(), strict=True):
                mean.lerp_(latest, share)
        return loss.watched

    def _validate(self, training_loss: float) -> None:
        course = self.course
        loss = self.place.agree(self.validation_loss(self.average) if self.place.leads else 0.0)
        course.curve.append((course.step, training_loss, loss))
        course.stale += 1
        if loss < course.best_loss:
            course.best_loss, course.stale = loss, 0
            self.best.load_state_dict(self.average.state_dict())

    @torch.no_grad()
    def validation_loss(self, model: Model) -> float:
        with self.place.precision():
            return float(torch.stack([model(batch).watched for batch in self.validation]).mean())
