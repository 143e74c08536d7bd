"""Exporting a trained model to ONNX, and checking the result against PyTorch."""

import copy
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np
import torch
from torch import nn

from eed_assist.chat import Turn
from eed_assist.errors import UserError
from eed_assist.generation.beam import WIDTH
from eed_assist.generation.bundle import Bundle, Manifest
from eed_assist.generation.generator import GRAPHS, ExemplarText, Generator, exemplar_feed
from eed_assist.generation.tokenizer import AGENT, Tokenizer, padded
from eed_assist.retrieval.index import Reply
from trainer.graphs import Tensors, quantise, write_graph
from trainer.models.attentive import AttentiveModel
from trainer.models.base import Model

EMBEDDED_REPLIES = 100_000  # bounds the cost of recall; only the search by words finds the rest
# Which axes of each input vary.
_AXES = {
    "context": [0, 1],
    "replies": [0, 1],
    "contexts": [0, 2],
    "keys": [2],
    "values": [1],
    "bias": [2],
    "words": [1],
}


def beam_step(model: Model, feed: Tensors) -> Tensors:
    """One step for all beams. The graph picks each parent's state, so states can stay on a GPU."""
    inherited = {name: feed[name][feed["parent"]] for name in model.state}
    probabilities, state = model.step(feed["token"], feed | inherited)
    best, tokens = probabilities.topk(WIDTH)
    outputs = {"chances": probabilities, "best_scores": best.log(), "best_tokens": tokens}
    return outputs | {f"next_{name}": tensor for name, tensor in state.items()}


@torch.no_grad()
def export(
    model: Model, tokenizer: Tokenizer, manifest: Manifest, replies: Iterable[Reply], folder: Path
) -> None:
    """Write the graphs, the tokenizer and the vectors of the given replies."""
    model = copy.deepcopy(model).cpu().float().eval()
    (folder / "tokenizer.json").write_text(tokenizer.dumps(), encoding="utf-8")
    feed = tensor_feed(tokenizer, manifest, *_sample(manifest, 3, 2))
    feed |= write_graph(
        model, lambda f: model.read_context(f["context"]), feed, folder / "context.onnx", _AXES
    )
    feed |= write_graph(model, model.read_exemplars, feed, folder / "exemplars.onnx", _AXES)
    beams = {"token": torch.tensor([AGENT, 7, 9]), "parent": torch.tensor([0, 0, 0])}
    feed = {name: feed[name] for name in (*model.state, *model.memory)} | beams
    axes = _AXES | {name: [0] for name in (*model.state, *beams)}
    write_graph(model, lambda f: beam_step(model, f), feed, folder / "step.onnx", axes)
    for name in GRAPHS:
        quantise(folder / f"{name}.onnx", folder / f"{name}-int8.onnx")
    if isinstance(model, AttentiveModel):
        _write_reply_embeddings(
            model, tokenizer, sorted(replies, key=lambda reply: reply.id), folder
        )


def _write_reply_embeddings(
    model: AttentiveModel, tokenizer: Tokenizer, replies: Sequence[Reply], folder: Path
) -> None:
    """Write the graph that scores all replies at once. int8 makes that several times faster."""
    rows = [tokenizer.turn("agent", reply.text, model.preset.turn_tokens) for reply in replies]
    chunks = (torch.from_numpy(padded(rows[n : n + 500])) for n in range(0, len(rows), 500))
    vectors = torch.cat([model.reply_vectors(chunk) for chunk in chunks])
    table, path = nn.ParameterList([vectors.T.contiguous()]), folder / "recall.onnx"
    write_graph(table, lambda f: {"fits": f["query"] @ table[0]}, {"query": vectors[:1]}, path, {})
    quantise(path, path, per_channel=False)  # unit vectors can share one scale
    np.savez(
        folder / "replies.npz",
        ids=np.array([reply.id for reply in replies], np.int64),
        priors=np.log([reply.uses for reply in replies], dtype=np.float32),
    )


def _sample(
    manifest: Manifest, turns: int, exemplars: int
) -> tuple[list[Turn], list[ExemplarText]]:
    context = [
        Turn("agent" if n % 2 else "customer", "Is it here yet? " * (1 + (n + turns) % 3))
        for n in range(turns)
    ]
    count = min(exemplars, manifest.exemplars)
    return context, [
        (context[: n + 1], "It is on its way. " * (n % 2 + turns % 2 + 1)) for n in range(count)
    ]


def tensor_feed(
    tokenizer: Tokenizer,
    manifest: Manifest,
    context: Sequence[Turn],
    exemplars: Sequence[ExemplarText],
) -> Tensors:
    recent = tokenizer.turns(context[-manifest.context_turns :], manifest.turn_tokens)
    arrays = {"context": recent} | exemplar_feed(tokenizer, manifest, exemplars)
    return {name: torch.from_numpy(array) for name, array in arrays.items()}


@torch.no_grad()
def check(model: Model, bundle: Bundle) -> None:
    """Compare the bundle, run as it is served, with PyTorch, at sizes that were not traced."""
    model = copy.deepcopy(model).cpu().float().eval()
    manifest = bundle.manifest
    for generator, tolerance in (
        (Generator(bundle, gpu=False, exact=True), 5e-3),
        (Generator(bundle, gpu=False), 0.3),
    ):
        for turns, count in (1, 1), (2, 3), (20, manifest.exemplars):
            context, exemplars = _sample(manifest, turns, count)
            feed = tensor_feed(generator.tokenizer, manifest, context, exemplars)
            feed |= model.read_context(feed["context"])
            feed |= model.read_exemplars(feed)
            decoder = generator.begin(context, exemplars)
            gaps = [np.abs(feed["weights"].numpy()[: len(exemplars)] - decoder.weights).sum()]
            row = int(decoder.starts[0])
            feed |= {name: feed[name][row : row + 1] for name in model.state}
            tokens = [AGENT]
            for _ in range(4):
                probabilities, state = model.step(torch.tensor(tokens[-1:]), feed)
                gaps.append(
                    np.abs(probabilities[0].numpy() - decoder.probabilities(tokens[1:])).sum() / 2
                )
                feed |= state
                tokens.append(int(probabilities.argmax()))
            decoder.replies()  # every number of beams must run too
            if not all(gap <= tolerance for gap in gaps):
                raise UserError(
                    f"The exported model differs from the trained one (by {max(gaps):.3f}), so it "
                    "was not kept: upgrade torch and onnx, then train again."
                )
