"""The pretrained encoders on the model hub, each at a pinned revision, and fetching their files."""

import hashlib
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from eed_assist.errors import UserError


class HubFiles(NamedTuple):
    repository: str
    revision: str
    megabytes: int
    files: Mapping[str, str]  # name -> SHA-256


class Pretrained(NamedTuple):
    onnx: HubFiles | None  # without it, the weights are converted
    weights: HubFiles  # for PyTorch


_ENGLISH_ONNX = HubFiles(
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
_ENGLISH_WEIGHTS = HubFiles(
    "sentence-transformers/all-MiniLM-L6-v2",
    "1110a243fdf4706b3f48f1d95db1a4f5529b4d41",
    91,
    {
        "config.json": "953f9c0d463486b10a6871cc2fd59f223b2c70184f49815e7efbcab5d8908b41",
        "model.safetensors": "53aa51172d142c89d9012cce15ae4d6cc0ca6895895114379cacb4fab128d9db",
    },
)
_MULTILINGUAL_WEIGHTS = HubFiles(
    "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
    "e8f8c211226b894fcb81acc59f3b34ba3efd5f42",
    480,
    {
        "config.json": "6300193cb75e01cf80c96decef7187dfb33094d97cc1490b7ead6ff134476e4e",
        "model.safetensors": "eaa086f0ffee582aeb45b36e34cdd1fe2d6de2bef61f8a559a1bbc9bd955917b",
        "tokenizer.json": "2c3387be76557bd40970cec13153b3bbf80407865484b209e655e5e4729076b8",
    },
)
PRETRAINED = {
    "english": Pretrained(_ENGLISH_ONNX, _ENGLISH_WEIGHTS),
    "multilingual": Pretrained(None, _MULTILINGUAL_WEIGHTS),
}


def fetch(source: HubFiles) -> Path:
    """The files' folder in the hub client's cache. They are downloaded if need be, and checked."""
    from huggingface_hub import constants, hf_hub_download

    constants.HF_HUB_DISABLE_TELEMETRY = True
    for name, digest in source.files.items():
        try:
            path = Path(
                hf_hub_download(source.repository, name, revision=source.revision, token=False)
            )
        except Exception as error:  # the client passes on its HTTP library's own errors
            raise UserError(
                f"{source.repository} cannot be fetched from the model hub "
                f"({type(error).__name__}): check the connection and the disk, or copy it here "
                "and run `eed-assist models download FOLDER`."
            ) from error
        with path.open("rb") as file:
            intact = hashlib.file_digest(file, "sha256").hexdigest() == digest
        if not intact:
            path.resolve().unlink()  # so that the next try fetches it afresh
            raise UserError(f"{name} of {source.repository} arrived changed: try again.")
    return path.parents[name.count("/")]
