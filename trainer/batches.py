"""Which chats each step trains on. The order depends on the seed and the step alone."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field

import numpy as np
import torch
from numpy.typing import NDArray

from trainer.corpus import Corpus
from trainer.devices import DeviceContext
from trainer.exemplars import ExemplarCache
from trainer.models.base import Model, Tensors

_GOLDEN = (5**0.5 - 1) / 2  # the fractional parts of its multiples spread evenly from 0 to 1


@dataclass
class Batches:
    model: Model
    corpus: Corpus
    exemplars: ExemplarCache
    pieces: NDArray  # a row for each chat, or part of a long one: its first turn and its end
    turns: int  # in one step, over all processes
    hardware: DeviceContext
    seed: int = 0
    decoded_share: float = 1.0  # of the pieces, whose replies the decoder learns from
    _order: tuple[int, NDArray] | None = field(default=None, init=False)

    def __len__(self) -> int:
        """Steps in one pass."""
        steps = round(int((self.pieces[:, 1] - self.pieces[:, 0]).sum()) / self.turns)
        return max(1, min(steps, len(self.pieces) // self.hardware.processes))

    def at(self, step: int) -> Tensors:
        epoch, part = divmod(step, len(self))
        if not self._order or self._order[0] != epoch:
            self._order = epoch, np.random.default_rng([self.seed, epoch]).permutation(self.pieces)
        first, end = (len(self.pieces) * n // len(self) for n in (part, part + 1))
        mine = self._order[1][first:end][self.hardware.rank :: self.hardware.processes]
        # The same pieces are decoded in every epoch, so their exemplars are searched for only once.
        draws = mine[:, 0] * _GOLDEN % 1
        decoded = int((draws < self.decoded_share).sum())
        arrays = self.model.batch(self.corpus, self.exemplars, mine[draws.argsort()], decoded)
        tensors = {name: torch.from_numpy(array) for name, array in arrays.items()}
        if not self.hardware.gpu:
            return tensors
        return {
            n: t.pin_memory().to(self.hardware.device, non_blocking=True)
            for n, t in tensors.items()
        }

    def starting(self, step: int) -> Iterator[Tensors]:
        """Batches without end. On a GPU, the next is made while the device works on this one."""
        if not self.hardware.gpu:
            while True:
                yield self.at(step)
                step += 1
        with ThreadPoolExecutor(1) as worker:
            coming = worker.submit(self.at, step)
            while True:
                step += 1
                ready, coming = coming, worker.submit(self.at, step)
                yield ready.result()
