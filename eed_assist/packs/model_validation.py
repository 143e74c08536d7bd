"""Checking that a model from elsewhere is data only, and that it runs here."""

import io
import zipfile
from collections.abc import Callable, Iterator
from pathlib import Path

import msgspec
import numpy as np

from eed_assist.generation.bundle import MANIFEST, Bundle
from eed_assist.generation.generator import Generator
from eed_assist.packs.packfile import MAX_MODEL_FILE

# Every way from a model to a tensor, by the field numbers of onnx.proto.
_INSIDE = {
    "model": {7: "graph", 20: "training", 25: "function"},
    "training": {1: "graph", 2: "graph"},
    "function": {7: "node", 11: "attribute"},
    "graph": {1: "node", 5: "tensor", 15: "sparse"},
    "node": {5: "attribute"},
    "attribute": {5: "tensor", 6: "graph", 10: "tensor", 11: "graph", 22: "sparse", 23: "sparse"},
    "sparse": {1: "tensor", 2: "tensor"},
    "tensor": {},
}
_EXTERNAL_DATA, _OPERATOR = ("tensor", 13), ("node", 4)
_NUMBER, _BYTES, _FIXED_SIZES = 0, 2, {1: 8, 5: 4}  # protobuf's wire types


def validate_model(folder: Path) -> None:
    """A ValueError says what is wrong with the folder's bundle."""
    bundle = Bundle.open(folder)
    if {path.name for path in folder.iterdir()} != {MANIFEST, *bundle.manifest.files}:
        raise ValueError("its model's files are not those that the model lists")
    for name in bundle.manifest.files:
        _CHECKS[Path(name).suffix](bundle.read(name))
    try_out(bundle)


def try_out(bundle: Bundle) -> Generator:
    """Load a model and have it write. A ValueError says that it cannot."""
    try:
        generator = Generator(bundle)
        generator.try_out()
    except Exception as error:  # ONNX Runtime's and the tokenizer's errors share no other class
        raise ValueError(f"its model does not run here: {str(error)[:200]}") from error
    return generator


def check_graph(data: bytes) -> None:
    """An ONNX file may name other files to read. The `onnx` package is not on agents' machines."""
    if data[4:8] == b"ORTM":  # ONNX Runtime would read it in another format than is checked here
        raise ValueError("a graph of its model is not ONNX")
    waiting = [("model", memoryview(data))]
    while waiting:
        kind, message = waiting.pop()
        for number, value in _fields(message):
            field = kind, number
            if field == _EXTERNAL_DATA or (field == _OPERATOR and value == b"EPContext"):
                raise ValueError("a graph of its model refers to another file")
            if inner := _INSIDE[kind].get(number):
                waiting.append((inner, value))


def _fields(message: memoryview) -> Iterator[tuple[int, memoryview]]:
    """The numbers and values of a protobuf message's texts and inner messages."""
    at = 0
    while at < len(message):
        tag, at = _number(message, at)
        if tag & 7 in _FIXED_SIZES:
            at += _FIXED_SIZES[tag & 7]
        elif tag & 7 in (_NUMBER, _BYTES) and tag < 1 << 32:
            value, at = _number(message, at)
            if tag & 7 == _BYTES:
                yield tag >> 3, message[at : at + value]
                at += value
        else:
            break
    else:
        if at == len(message):
            return
    raise ValueError("a graph of its model is not ONNX")


def _number(message: memoryview, start: int) -> tuple[int, int]:
    value = 0
    for place, byte in enumerate(message[start : start + 10]):
        value |= (byte & 127) << 7 * place
        if byte < 128:
            return value, start + place + 1
    raise ValueError("a graph of its model is not ONNX")


def check_arrays(data: bytes) -> None:
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        if sum(member.file_size for member in archive.infolist()) > MAX_MODEL_FILE:
            raise ValueError("the arrays of its model are too large")
        for name in archive.namelist():
            with archive.open(name) as member:
                np.lib.format.read_array(member, allow_pickle=False)


_CHECKS: dict[str, Callable[[bytes], object]] = {
    ".onnx": check_graph,
    ".npz": check_arrays,
    ".json": msgspec.json.decode,
    ".keys": lambda data: np.frombuffer(data, "<i8"),
}
