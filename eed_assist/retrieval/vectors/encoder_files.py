"""Keeping sentence encoders, and the weights that training adapts, on disk."""

import hashlib
import shutil
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import msgspec

from eed_assist.errors import UserError
from eed_assist.files import make_current
from eed_assist.retrieval.vectors.encoder import (
    MANIFEST,
    MODEL,
    TOKENIZER,
    Encoder,
    EncoderManifest,
)
from eed_assist.settings import shared_encoders

WEIGHTS = "config.json", "model.safetensors"
# Where the hub's repositories keep an ONNX model, the smallest first.
_ONNX = "onnx/model_quantized.onnx", "onnx/model.onnx", "model_quantized.onnx", "model.onnx"
Converter = Callable[[Path], bytes]  # from a folder of PyTorch weights to an ONNX model


def write_encoder(
    folder: Path, name: str, model: bytes, tokenizer: bytes, overconfidence: float = 0.0
) -> Encoder:
    files = {MODEL: model, TOKENIZER: tokenizer}
    digests = {file: hashlib.sha256(data).hexdigest() for file, data in files.items()}
    files[MANIFEST] = msgspec.json.encode(EncoderManifest(name, digests, overconfidence))
    for file, data in files.items():
        (folder / file).write_bytes(data)
    return Encoder(folder)


def install_encoder(parent: Path, name: str, model: bytes, tokenizer: bytes) -> Encoder:
    """Make an encoder the one in `parent`, whole or not at all. ValueError: it does not run."""
    with _scratch(parent) as partial:
        written = write_encoder(partial, name, model, tokenizer)
        written.try_out()
        return _put_in_use(partial, parent / written.identity)


def copy_encoder(encoder: Encoder, parent: Path) -> Encoder:
    """The same for an encoder that has been tried out."""
    with _scratch(parent) as partial:
        shutil.copytree(encoder.folder, partial, dirs_exist_ok=True)
        return _put_in_use(partial, parent / encoder.identity)


def _put_in_use(partial: Path, folder: Path) -> Encoder:
    _move(partial, folder)
    make_current(folder)
    for older in set(folder.parent.glob("[0-9a-f]*/")) - {folder}:
        shutil.rmtree(older, ignore_errors=True)
    return Encoder(folder)


def install_from(source: Path, parent: Path, name: str, convert: Converter) -> Encoder:
    """Install the encoder in a folder that is laid out as the hub's repositories are."""
    onnx = next((source / file for file in _ONNX if (source / file).is_file()), None)
    trainable = all((source / file).is_file() for file in WEIGHTS)
    if not (source / "tokenizer.json").is_file() or not (onnx or trainable):
        raise UserError(
            f"{source} holds no sentence encoder: it needs tokenizer.json, and either model.onnx "
            "or config.json with model.safetensors."
        )
    model = onnx.read_bytes() if onnx else convert(source)
    try:
        encoder = install_encoder(parent, name, model, (source / "tokenizer.json").read_bytes())
    except ValueError as error:
        raise UserError(f"{source} cannot be used ({error}): choose another encoder.") from error
    if trainable:
        install_weights(encoder, source)
    return encoder


def install_weights(encoder: Encoder, source: Path) -> None:
    folder = _weights_folder(encoder)
    with _scratch(folder.parent) as partial:
        for file in WEIGHTS:
            shutil.copyfile(source / file, partial / file)
        _move(partial, folder)


def trainable_weights(encoder: Encoder) -> Path | None:
    """The folder of an encoder's PyTorch weights, if they are on this machine."""
    folder = _weights_folder(encoder)
    return folder if folder.is_dir() else None


def _weights_folder(encoder: Encoder) -> Path:
    return shared_encoders() / "weights" / encoder.identity


@contextmanager
def _scratch(parent: Path) -> Iterator[Path]:
    parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=parent, prefix=".") as scratch:
        (partial := Path(scratch, "partial")).mkdir()
        yield partial


def _move(partial: Path, folder: Path) -> None:
    shutil.rmtree(folder, ignore_errors=True)
    partial.rename(folder)
