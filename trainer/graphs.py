"""Tracing a function of tensors into an ONNX graph, and quantising it."""

import io
import logging
import warnings
from collections import Counter
from collections.abc import Callable, Mapping
from pathlib import Path

import onnx
import torch
from torch import Tensor, nn

from eed_assist.runtime import onnxruntime

Tensors = dict[str, Tensor]


class _Traced(nn.Module):
    """A function from named tensors to named tensors, in the form that the exporter takes."""

    def __init__(
        self, model: nn.Module, run: Callable[[Tensors], Tensors], names: list[str]
    ) -> None:
        super().__init__()
        self.model, self.run, self.names = model, run, names

    def forward(self, *inputs: Tensor) -> tuple[Tensor, ...]:
        return tuple(self.run(dict(zip(self.names, inputs, strict=True))).values())


def write_graph(
    model: nn.Module,
    run: Callable[[Tensors], Tensors],
    feed: Tensors,
    path: Path,
    axes: Mapping[str, list[int]],
) -> Tensors:
    """`axes` says which axes of each input vary. Returns the outputs for the feed."""
    outputs, file = run(feed), io.BytesIO()
    with warnings.catch_warnings(action="ignore"):
        # The newer exporter freezes or refuses an LSTM's length.
        torch.onnx.export(
            _Traced(model, run, list(feed)).eval(),
            tuple(feed.values()),
            file,  # type: ignore[arg-type]
            input_names=list(feed),
            output_names=list(outputs),
            dynamic_axes={name: axes[name] for name in feed if name in axes},
            opset_version=18,
            dynamo=False,
        )
    graph = onnx.load_from_string(file.getvalue())
    for output in graph.graph.output:
        output.type.tensor_type.ClearField("shape")  # it would be the traced one
    for node in graph.graph.node:
        node.doc_string = ""  # source paths
    _unshare_gemm_weights(graph.graph)
    onnx.save(graph, path)
    return outputs


def _unshare_gemm_weights(graph: onnx.GraphProto) -> None:
    """Before ONNX Runtime 1.32, the quantiser transposes them in place, under other readers."""
    readers = Counter(name for node in graph.node for name in node.input)
    weights = {tensor.name: tensor for tensor in graph.initializer}
    for node in graph.node:
        if node.op_type == "Gemm" and (name := node.input[1]) in weights and readers[name] > 1:
            graph.initializer.append(weights[name])
            graph.initializer[-1].name = node.input[1] = f"{name}.{readers[name]}"
            readers[name] -= 1


def quantise(source: Path, target: Path, *, per_channel: bool = True) -> None:
    """Store the weights as int8. A scale for each column is more exact, but slow to work out."""
    onnxruntime()
    from onnxruntime.quantization import quantize_dynamic

    logging.disable(logging.WARNING)
    try:
        quantize_dynamic(
            source,
            target,
            op_types_to_quantize=["MatMul", "LSTM", "Gather"],
            per_channel=per_channel,
            reduce_range=True,
        )
    finally:
        logging.disable(logging.NOTSET)
