"""ONNX Runtime sessions: silent, without telemetry, and on CUDA only where that really loads."""

import ctypes
import io
import os
import sys
from collections.abc import Mapping, Sequence
from contextlib import redirect_stdout
from functools import cache
from types import ModuleType
from typing import Any

import numpy as np

CPU, CUDA = "CPUExecutionProvider", "CUDAExecutionProvider"


@cache
def onnxruntime() -> ModuleType:
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # the API's own switch comes too late
    import onnxruntime

    onnxruntime.set_default_logger_severity(4)
    return onnxruntime


@cache
def cuda_driver() -> bool:
    """The GPU wheel lists CUDA on every machine, and trying it without a driver wastes time."""
    if CUDA not in onnxruntime().get_available_providers():
        return False
    try:
        ctypes.CDLL("nvcuda.dll" if sys.platform == "win32" else "libcuda.so.1")
    except OSError:
        return False
    with redirect_stdout(io.StringIO()):
        onnxruntime().preload_dlls()
    return True


class OnnxSession:
    def __init__(self, model: bytes, *, gpu: bool = False) -> None:
        options = onnxruntime().SessionOptions()
        options.intra_op_num_threads = 1  # a step is too small to share between threads
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        options.enable_mem_pattern = False  # it would keep a plan for every shape
        providers = [CUDA, CPU] if gpu and cuda_driver() else [CPU]
        with redirect_stdout(io.StringIO()):  # a failed provider is announced there
            self._session = onnxruntime().InferenceSession(model, options, providers=providers)
        self.provider: str = self._session.get_providers()[0]
        self.inputs = [tensor.name for tensor in self._session.get_inputs()]
        self.outputs = [tensor.name for tensor in self._session.get_outputs()]
        self.bound = self.provider == CUDA  # whether state stays on the device, through IOBinding

    def __call__(self, feed: Mapping[str, Any]) -> dict[str, Any]:
        """All outputs by name. The feed may hold more than the graph reads."""
        values = self._session.run(self.outputs, {name: feed[name] for name in self.inputs})
        return dict(zip(self.outputs, values, strict=True))

    def to_device(self, array: np.ndarray) -> Any:
        """A tensor in the form that `step` reads without a copy."""
        if not self.bound:
            return array
        return onnxruntime().OrtValue.ortvalue_from_numpy(array, self._device, 0)

    def step(self, feed: dict[str, Any], fetch: list[str], keep: list[str]) -> Sequence[Any]:
        """The `fetch` outputs as arrays, then the `keep` outputs, left where they were made."""
        if not self.bound:
            return self._session.run(fetch + keep, feed)
        binding = self._session.io_binding()
        for name, value in feed.items():
            bind = (
                binding.bind_cpu_input
                if isinstance(value, np.ndarray)
                else binding.bind_ortvalue_input
            )
            bind(name, value)
        for name in fetch + keep:
            binding.bind_output(name, self._device if name in keep else "cpu")
        self._session.run_with_iobinding(binding)
        values = binding.get_outputs()
        return [value.numpy() for value in values[: len(fetch)]] + values[len(fetch) :]

    @property
    def _device(self) -> str:
        return "cuda" if self.provider == CUDA else "cpu"
