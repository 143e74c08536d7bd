"""Getting a sentence encoder into use. Nothing else fetches from the model hub."""

from importlib.util import find_spec
from pathlib import Path

from eed_assist.errors import UserError
from eed_assist.progress import Report, silent
from eed_assist.retrieval.articles.writer import refresh_articles
from eed_assist.retrieval.sync import refresh
from eed_assist.retrieval.vectors.encoder import (
    Encoder,
    home_encoder,
    suited_name,
)
from eed_assist.retrieval.vectors.encoder_files import install_from, install_weights
from eed_assist.retrieval.vectors.hub import PRETRAINED, fetch
from eed_assist.settings import Home, shared_encoders

INSTALL_TRAINING = 'run `pip install ".[train]"` in your clone of eed-assist'


def can_train() -> bool:
    return all(map(find_spec, ("torch", "onnx", "safetensors")))


def download(home: Home, typed: str | None, report: Report = silent) -> str:
    """Install the named encoder, or a folder's, or the one that suits the home. Says so."""
    name, note = typed or suited_name(home), ""
    if name in PRETRAINED:
        encoder = fetch_encoder(name)
        if can_train() and PRETRAINED[name].onnx:
            try:
                fetch_weights(encoder)
            except UserError as error:  # suggestions do not need them
                note = f" `train` cannot adapt it yet. {error}"
        (home.encoders / "CURRENT").unlink(missing_ok=True)
    elif (folder := Path(name).expanduser()).is_dir():
        parent = home.folder(home.encoders)
        encoder = install_from(folder, parent, f"{folder.resolve().name} (own)", _convert)
    else:
        raise UserError(f"There is no encoder {name!r}: give {', '.join(PRETRAINED)} or a folder.")
    embed_history(home, report)
    used = home_encoder(home) or encoder
    if used.identity == encoder.identity:
        return f"The {encoder.name} sentence encoder is in use.{note}"
    reason = (
        "was adapted to its chats" if used.folder.parent == home.models else "suits its language"
    )
    kept = f"This home goes on using another, which {reason}."
    return f"The {encoder.name} sentence encoder is ready. {kept}{note}"


def fetch_encoder(name: str) -> Encoder:
    onnx, weights = PRETRAINED[name]
    if not onnx and not can_train():
        raise UserError(
            f"The {name} encoder must be converted with PyTorch: {INSTALL_TRAINING}, "
            "or install a pack from a lead who has it."
        )
    return install_from(fetch(onnx or weights), shared_encoders() / name, name, _convert)


def fetch_weights(encoder: Encoder) -> None:
    install_weights(encoder, fetch(PRETRAINED[encoder.name].weights))


def _convert(folder: Path) -> bytes:
    if not can_train():
        raise UserError(
            f"{folder} holds only PyTorch weights: to convert them, {INSTALL_TRAINING}."
        )
    from trainer.encoder.bert import Bert
    from trainer.encoder.export import export_encoder

    return export_encoder(Bert.load(folder))


def embed_history(home: Home, report: Report = silent) -> None:
    if home.database.exists():
        refresh(home, report=report)
        refresh_articles(home, report=report)
