"""PyTorch's own files: a run that can resume, and the weights that a refresh continues from."""

import pickle
from pathlib import Path
from typing import Any

import torch

from eed_assist.errors import UserError
from eed_assist.files import replacing
from eed_assist.settings import Home


def weights_file(home: Home, bundle: str) -> Path:
    return home.checkpoints / f"{bundle}.pt"


def run_folder(home: Home) -> Path:
    return home.checkpoints / "run"


def save(state: dict[str, Any], path: Path) -> None:
    with replacing(path) as file:
        try:
            torch.save(state, file)
        except RuntimeError as error:  # how torch reports a failed write
            raise UserError(f"Cannot write in {path.parent}: free some disk space.") from error


def load(path: Path) -> dict[str, Any] | None:
    """None if the file is missing or damaged. The run then starts afresh."""
    try:
        return torch.load(path, map_location="cpu", weights_only=True)
    except (OSError, RuntimeError, EOFError, pickle.UnpicklingError):
        return None


def drop_orphans(home: Home) -> None:
    """Remove the weights of models that are gone."""
    for path in home.checkpoints.glob("*.pt"):
        if not (home.models / path.stem).exists():
            path.unlink(missing_ok=True)
