"""What the training loop and the exporter ask of a model."""

from abc import ABC, abstractmethod
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from torch import Tensor, nn

from eed_assist.retrieval.lexical.query import QueryName
from trainer.corpus import Corpus
from trainer.exemplars import ExemplarCache
from trainer.graphs import Tensors
from trainer.models.presets import Preset

# Word vectors learn this many times faster than the layers. A word is in few batches, so its vector
# would otherwise stay close to its random start.
WORD_LR_SCALE = 15


class Loss(NamedTuple):
    total: Tensor  # what training lowers
    monitored: Tensor  # what early stopping watches


class Model(nn.Module, ABC):
    """Serving runs `read_context`, then `read_exemplars`, then `step` for each token.

    Each becomes one ONNX graph, whose inputs are named after the method's parameters.
    """

    query: QueryName
    state: tuple[str, ...]  # names of the tensors that each decoder step replaces
    memory: tuple[str, ...] = ()  # names of those that it only reads

    def __init__(self, preset: Preset) -> None:
        super().__init__()
        self.preset = preset

    @abstractmethod
    def parameter_groups(self) -> list[dict[str, Any]]:
        """For Adam, each with its peak learning rate."""

    def regularise(self, done: float, epochs: float, turns: int) -> None:
        """Set the regularisation of the next step.

        The share `done` of the run is over, and has made `epochs` passes over `turns` turns.
        """

    @abstractmethod
    def batch(
        self, corpus: Corpus, exemplars: ExemplarCache, pieces: NDArray, decoded: int
    ) -> dict[str, NDArray]:
        """The arguments of `forward` for some pieces of chats.

        A model that has another loss than its decoder's decodes only the first `decoded` pieces.
        """

    @abstractmethod
    def read_context(self, context: Tensor) -> Tensors: ...

    @abstractmethod
    def read_exemplars(self, feed: Tensors) -> Tensors: ...

    @abstractmethod
    def step(self, token: Tensor, feed: Tensors) -> tuple[Tensor, Tensors]:
        """The probabilities of each next token [beams, vocabulary], and the new state."""


def replies_in(corpus: Corpus, pieces: NDArray) -> NDArray:
    """The turn numbers of the replies to learn. A piece's first turn is only ever context."""
    turns = np.concatenate([np.arange(first + 1, end) for first, end in pieces])
    return turns[corpus.is_reply[turns]]
