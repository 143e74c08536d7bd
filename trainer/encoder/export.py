"""Exporting a sentence encoder to int8 ONNX."""

import copy
import tempfile
from pathlib import Path

import numpy as np
import torch

from eed_assist.errors import UserError
from eed_assist.runtime import OnnxSession
from trainer.encoder.bert import Bert
from trainer.graphs import quantise, write_graph

# The least cosines with PyTorch's vector. The probe is no real text, so int8 moves it more than any
# message: its bound only catches a broken quantiser.
SAME_IN_FLOAT, SAME_IN_INT8 = 0.999, 0.7


@torch.no_grad()
def export_encoder(model: Bert, scratch: Path | None = None) -> bytes:
    """The graph reads one text at a time, so it needs no mask."""
    model = copy.deepcopy(model).cpu().float().eval()
    ids = torch.arange(20)[None] * (model.words.num_embeddings // 20)
    with tempfile.TemporaryDirectory(dir=scratch) as folder:
        path = Path(folder, "encoder.onnx")
        write_graph(
            model,
            lambda feed: {"last_hidden_state": model(feed["input_ids"])},
            {"input_ids": ids[:, :7]},
            path,
            {"input_ids": [1]},
        )
        _check(path.read_bytes(), model, ids, SAME_IN_FLOAT)
        quantise(path, path)
        _check(graph := path.read_bytes(), model, ids, SAME_IN_INT8)
    return graph


def _check(graph: bytes, model: Bert, ids: torch.Tensor, least: float) -> None:
    served = OnnxSession(graph)({"input_ids": ids.numpy()})["last_hidden_state"][0].mean(0)
    cosine = model.embed(ids.tolist())[0].numpy() @ served / np.linalg.norm(served)
    if not cosine >= least:
        raise UserError(
            f"The exported sentence encoder differs from PyTorch's (cosine {cosine:.3f}), so it "
            "was not kept: upgrade torch, onnx and ONNX Runtime, then try again."
        )
