"""What the training loop and the exporter ask of a model."""

from abc import ABC, abstractmethod
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from eed_assist.retrieval.query import QueryName
from trainer.corpus import Corpus, Exemplars
from trainer.presets import Preset

Tensors = dict[str, Tensor]


class Loss(NamedTuple):
    total: Tensor  # what training lowers
    watched: Tensor  # what early stopping watches


class Model(nn.Module, ABC):
    """Serving runs `read_context`, then `read_exemplars`, then `step` for each token.

    Each becomes one ONNX graph, whose inputs are named after the method's parameters.
    """

    query: QueryName
    state: tuple[str, ...]
    memory: tuple[str, ...] = ()

    def __init__(self, preset: Preset) -> None:
        super().__init__()
        self.preset = preset

    @abstractmethod
    def batch(
        self, corpus: Corpus, exemplars: Exemplars, pieces: NDArray, decoded: float
    ) -> dict[str, NDArray]:
        """The arguments of `forward` for some pieces of chats.

        A model that learns without its decoder too may decode only the share `decoded` of them.
        """

    @abstractmethod
    def read_context(self, context: Tensor) -> Tensors: ...

    @abstractmethod
    def read_exemplars(self, feed: Tensors) -> Tensors: ...

    @abstractmethod
    def step(self, token: Tensor, feed: Tensors) -> tuple[Tensor, Tensors]:
        """The chances of each next token [beams, vocabulary], and the new state."""


class Dropout(nn.Dropout):
    """Cuts each random number into eight. Drawing one an element took a tenth of a CPU's step."""

    def forward(self, x: Tensor) -> Tensor:
        if not self.training or x.is_cuda:
            return super().forward(x)
        numbers = torch.empty(x.numel() // 8 + 1, dtype=torch.int64).random_(-(2**63), None)
        dropped = round(256 * self.p)
        kept = numbers.view(torch.uint8)[: x.numel()].view(x.shape) >= dropped
        return x * (kept * (256 / (256 - dropped)))


def replies_in(corpus: Corpus, pieces: NDArray) -> NDArray:
    """The turn numbers of the replies to learn. A piece's first turn is only ever context."""
    turns = np.concatenate([np.arange(first + 1, end) for first, end in pieces])
    return turns[corpus.is_reply[turns]]


def lstm_step(lstm: nn.LSTM, x: Tensor, hidden: Tensor, cell: Tensor) -> tuple[Tensor, Tensor]:
    """One step of a one-layer LSTM over [beams, size] tensors."""
    _, (hidden, cell) = lstm(x[None], (hidden[None], cell[None]))
    return hidden[0], cell[0]
