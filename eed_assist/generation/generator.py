"""A loaded model: reading a chat, weighing exemplars, and decoding."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from eed_assist.chat import Turn
from eed_assist.generation.beam import WIDTH, beam_search
from eed_assist.generation.bundle import Bundle, Manifest
from eed_assist.generation.reply_embeddings import ReplyEmbeddings
from eed_assist.generation.tokenizer import AGENT, PAD, Ids, Tokenizer, padded, with_record_turns
from eed_assist.runtime import CUDA, OnnxSession, cuda_driver

GRAPHS = ("context", "exemplars", "step")
GROUPS = 3  # exemplars that the paper's model decodes from, heaviest first
BEAM_SHARPNESS = 4  # the power of its probability per token by which a decoded reply counts
LEARNED_SHARE = 0.5  # the model's share in its exemplars' weights, at an influence of 1
ExemplarText = tuple[Sequence[Turn], str]  # an exemplar's context and reply


class Decoded(NamedTuple):
    text: str
    share: float  # of the likelihood of all that were decoded
    exemplar: int | None  # the one it was decoded from, in a model that reads one at a time


class Generator:
    def __init__(self, bundle: Bundle, *, gpu: bool = True, exact: bool = False) -> None:
        """It takes a `gpu` only if that works. `exact` runs a CPU in float32, not in int8."""
        self.bundle, self.manifest = bundle, bundle.manifest
        self.tokenizer = Tokenizer(bundle.read("tokenizer.json").decode())
        self.recall = ReplyEmbeddings(bundle) if "replies.npz" in self.manifest.files else None
        self.influence = self.manifest.influence_or_guess()
        if not (gpu and cuda_driver() and self._runs_on_gpu()):
            # int8 is several times quicker on a CPU, and CUDA cannot run it.
            small = not exact and "step-int8.onnx" in self.manifest.files
            self._load("-int8" if small else "", gpu=False)

    def _load(self, suffix: str, *, gpu: bool) -> None:
        self._context, self._exemplars, self.step = (
            OnnxSession(self.bundle.read(f"{name}{suffix}.onnx"), gpu=gpu) for name in GRAPHS
        )
        self.provider = self.step.provider
        self._encoded = lru_cache(maxsize=8)(self._encode)

    def _runs_on_gpu(self) -> bool:
        """cuDNN is loaded only when it is first needed, so only a run can tell."""
        try:
            self._load("", gpu=True)
            self.try_out()
        except Exception:  # ONNX Runtime's errors share no other class
            return False
        return self.provider == CUDA

    def try_out(self) -> None:
        context = [Turn("customer", "Hello")]
        self.begin(context, [(context, "Hello")] * self.manifest.exemplars).replies()

    def _encode(self, context: tuple[Turn, ...]) -> dict[str, Any]:
        feed = {"context": self.tokenizer.turns(context, self.manifest.turn_tokens)}
        return feed | self._context(feed)

    def encode(self, context: Sequence[Turn]) -> dict[str, Any]:
        return self._encoded(tuple(_as_read(self.manifest, context, self.manifest.context_turns)))

    def begin(
        self,
        context: Sequence[Turn],
        exemplars: Sequence[ExemplarText],
        retrieved: Sequence[float] = (),
        influence: float | None = None,
    ) -> "DecodingSession":
        """Read a chat and its exemplars.

        The default model mixes its own weights for them with those that they were `retrieved`
        with, as far as its influence goes. The paper's keeps to its own.
        """
        feed = self.encode(context) | exemplar_feed(self.tokenizer, self.manifest, exemplars)
        tensors = self._exemplars(feed)
        if len(retrieved) and "bias" in tensors:
            share = LEARNED_SHARE * (self.influence if influence is None else influence)
            prior = np.array(retrieved) / sum(retrieved)
            tensors["weights"] = share * tensors["weights"] + (1 - share) * prior
            # The decoder's memory starts with the exemplars' tokens, in order.
            bias = np.repeat(np.log(tensors["weights"] + 1e-9), (feed["replies"] != PAD).sum(1))
            tensors["bias"][0, 0, : len(bias)] = bias
        return DecodingSession(self, tensors, len(exemplars))


def _as_read(manifest: Manifest, context: Sequence[Turn], count: int) -> Sequence[Turn]:
    """The last turns, as the model has learned to read them."""
    last = context[-count:]
    return (
        [turn for _, turn in with_record_turns(last)][-count:] if manifest.reads_records else last
    )


def exemplar_feed(
    tokenizer: Tokenizer, manifest: Manifest, exemplars: Sequence[ExemplarText]
) -> dict[str, Ids]:
    if not exemplars:
        return {}
    limit, depth = manifest.turn_tokens, manifest.exemplar_turns
    feed = {"replies": padded([tokenizer.turn("agent", reply, limit) for _, reply in exemplars])}
    if depth:
        rows: list[list[int]] = []
        for context, _ in exemplars:
            turns = [
                tokenizer.turn(turn.role, turn.text, limit)
                for turn in _as_read(manifest, context, depth)
            ]
            rows += turns + [[]] * (depth - len(turns))
        feed["contexts"] = padded(rows).reshape(len(exemplars), depth, -1)
    return feed


class DecodingSession:
    """The decoder, prepared for one chat and its exemplars."""

    def __init__(self, generator: Generator, tensors: dict[str, Any], exemplars: int) -> None:
        self.generator, self._graph = generator, generator.step
        manifest = generator.manifest
        self.weights: list[float] = tensors["weights"].tolist()[:exemplars]
        # The paper's model starts one decoder for each exemplar; the others start one in all.
        rows = len(tensors[manifest.state[0]])
        self.starts = np.argsort(-tensors["weights"], kind="stable")[:GROUPS] if rows > 1 else [0]
        self._from_one = manifest.exemplar_turns > 0 and exemplars > 0
        self._names = manifest.state
        self._next_names = [f"next_{name}" for name in manifest.state]
        self._first = [tensors[name][self.starts] for name in manifest.state]
        self._memory = {name: self._graph.to_device(tensors[name]) for name in manifest.memory}
        self._after: dict[tuple[int, ...], tuple[NDArray[np.float32], Sequence[Any]]] = {}

    def _run(self, tokens: Ids, parents: Ids, state: Sequence[Any], fetch: list[str]) -> Any:
        feed = dict(zip(self._names, state, strict=True), token=tokens, parent=parents)
        return self._graph.step(feed | self._memory, fetch, self._next_names)

    def _step(self, tokens: Ids, parents: Ids, state: Any) -> tuple[Any, Any, Any]:
        scores, best, *state = self._run(tokens, parents, state, ["best_scores", "best_tokens"])
        return scores, best, state

    def replies(self, width: int = WIDTH) -> list[Decoded]:
        """Beam-decoded replies, the best from the heaviest exemplar first."""
        limit = self.generator.manifest.turn_tokens - 1
        groups = beam_search(self._step, self._first, len(self.starts), limit, width)
        found = []
        for start, hypotheses in zip(self.starts, groups, strict=True):
            exemplar = int(start) if self._from_one else None
            weight = self.weights[start] if self._from_one else 1.0
            shares = np.exp([BEAM_SHARPNESS * hypothesis.score for hypothesis in hypotheses])
            for hypothesis, share in zip(hypotheses, shares / shares.sum(), strict=True):
                text = self.generator.tokenizer.decode(hypothesis.tokens).strip()
                found.append(Decoded(text, float(weight * share), exemplar))
        return found

    def probabilities(self, tokens: Sequence[int]) -> NDArray[np.float32]:
        """Of each token that may follow the start of a reply. Earlier steps are cached."""
        if len(self._after) > 500:
            self._after.clear()
        path = (AGENT, *tokens)
        known = len(path)
        while known and path[:known] not in self._after:
            known -= 1
        state = self._after[path[:known]][1] if known else self._first
        for end in range(known + 1, len(path) + 1):
            token, parent = np.array([[path[end - 1]], [0]], np.int64)
            probabilities, *state = self._run(token, parent, state, ["chances"])
            self._after[path[:end]] = probabilities[0], state
        return self._after[path][0]
