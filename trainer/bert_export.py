"""Exporting a sentence encoder to int8 ONNX."""

import copy
import tempfile
from pathlib import Path

import numpy as np
import torch

from eed_assist.errors import UserError
from eed_assist.runtime import OnnxSession
from trainer.bert import Bert
from trainer.graphs import quantise, write_graph

SAME_MEANING = 0.95  # the least cosine between a vector in int8 and in PyTorch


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
        quantise(path, path)
        graph = path.read_bytes()
    served = OnnxSession(graph)({"input_ids": ids.numpy()})["last_hidden_state"][0].mean(0)
    cosine = model.embed(ids.tolist())[0].numpy() @ served / np.linalg.norm(served)
    if not cosine >= SAME_MEANING:
        raise UserError(
            f"The exported sentence encoder differs from PyTorch's (cosine {cosine:.3f}), so it "
            "was not kept: upgrade torch, onnx and ONNX Runtime, then try again."
        )
    return graph
