"""Getting a sentence encoder from the model hub, and keeping it on disk."""

import hashlib
import shutil
import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

import msgspec

from eed_assist.errors import UserError
from eed_assist.files import make_current
from eed_assist.retrieval.encoder import MANIFEST, MODEL, TOKENIZER, Encoder, EncoderManifest


class HubFiles(NamedTuple):
    repository: str
    revision: str
    megabytes: int
    files: Mapping[str, str]  # name -> SHA-256


ENGLISH_ONNX = HubFiles(
    "Xenova/all-MiniLM-L6-v2",
    "751bff37182d3f1213fa05d7196b954e230abad9",
    24,
    {
        "onnx/model_quantized.onnx": (
            "afdb6f1a0e45b715d0bb9b11772f032c399babd23bfc31fed1c170afc848bdb1"
        ),
        "tokenizer.json": "da0e79933b9ed51798a3ae27893d3c5fa4a201126cef75586296df9b4d2c62a0",
    },
)


def fetch(source: HubFiles) -> list[Path]:
    """Download files into the hub client's cache, unless they are there, and check them."""
    from huggingface_hub import constants, hf_hub_download

    constants.HF_HUB_DISABLE_TELEMETRY = True
    paths = []
    for name, digest in source.files.items():
        try:
            path = Path(
                hf_hub_download(source.repository, name, revision=source.revision, token=False)
            )
        except Exception as error:  # the client passes on its HTTP library's own errors
            raise UserError(
                f"{source.repository} cannot be fetched from the model hub "
                f"({type(error).__name__}): check the connection and the disk, and try again."
            ) from error
        with path.open("rb") as file:
            intact = hashlib.file_digest(file, "sha256").hexdigest() == digest
        if not intact:
            path.resolve().unlink()  # so that the next try fetches it afresh
            raise UserError(f"{name} of {source.repository} arrived changed: try again.")
        paths.append(path)
    return paths


def write_encoder(
    folder: Path, name: str, model: bytes, tokenizer: bytes, *, multilingual: bool = False
) -> Encoder:
    files = {MODEL: model, TOKENIZER: tokenizer}
    digests = {file: hashlib.sha256(data).hexdigest() for file, data in files.items()}
    files[MANIFEST] = msgspec.json.encode(EncoderManifest(name, multilingual, digests))
    for file, data in files.items():
        (folder / file).write_bytes(data)
    return Encoder(folder)


def install_encoder(
    parent: Path, name: str, model: bytes, tokenizer: bytes, *, multilingual: bool = False
) -> Encoder:
    """Put an encoder among those in `parent`, whole or not at all, and make it the current one."""
    parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=parent, prefix=".") as scratch:
        (partial := Path(scratch, "encoder")).mkdir()
        written = write_encoder(partial, name, model, tokenizer, multilingual=multilingual)
        folder = parent / written.identity
        shutil.rmtree(folder, ignore_errors=True)
        partial.rename(folder)
    make_current(folder)
    return Encoder(folder)


def download(parent: Path) -> Encoder:
    model, tokenizer = (path.read_bytes() for path in fetch(ENGLISH_ONNX))
    return install_encoder(parent, "english", model, tokenizer)
