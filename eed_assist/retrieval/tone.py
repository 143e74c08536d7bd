"""Telling a grave message, and the tone of a reply, by the examples in tone.toml."""

import tomllib
from collections.abc import Callable, Mapping, Sequence
from importlib.resources import files

import numpy as np

from eed_assist.retrieval.embeddings import meanings
from eed_assist.retrieval.meaning import RIDGE, meaning_kernel

_EXAMPLES = tomllib.loads(files(__package__).joinpath("tone.toml").read_text("utf-8"))
MESSAGES: dict[str, list[str]] = _EXAMPLES["messages"]
REPLIES: dict[str, list[str]] = _EXAMPLES["replies"]
TONE_TEXTS = [text for texts in (*MESSAGES.values(), *REPLIES.values()) for text in texts]


class ToneClassifier:
    """Kernel ridge regression from examples to their classes, with whichever encoder is in use."""

    def __init__(
        self, examples: Mapping[str, Sequence[str]], vector: Callable[[str], bytes]
    ) -> None:
        self._classes, self._vector = list(examples), vector
        self._examples = meanings([vector(text) for texts in examples.values() for text in texts])
        labels = np.repeat(np.eye(len(examples)), [len(texts) for texts in examples.values()], 0)
        kernel = meaning_kernel(self._examples @ self._examples.T)
        self._weights = np.linalg.solve(kernel + RIDGE * np.eye(len(labels)), labels)

    def scores(self, text: str) -> dict[str, float]:
        """About the probability of each class."""
        similarity = meaning_kernel(self._examples @ meanings([self._vector(text)])[0])
        return dict(zip(self._classes, (similarity @ self._weights).tolist(), strict=True))
