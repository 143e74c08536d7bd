"""Getting the sentence encoder. Only these functions use the model hub, and only when asked to."""

import sys
from importlib.util import find_spec
from pathlib import Path

import typer

from eed_assist.cli.output import progress, remark
from eed_assist.errors import UserError
from eed_assist.files import current_folder
from eed_assist.retrieval.article_writer import refresh_articles
from eed_assist.retrieval.encoder import (
    Encoder,
    home_encoder,
    pretrained_encoder,
    shared_encoder,
    suited_name,
)
from eed_assist.retrieval.encoder_files import install_from, install_weights, trainable_weights
from eed_assist.retrieval.hub import PRETRAINED, fetch
from eed_assist.retrieval.sync import refresh
from eed_assist.settings import Home, shared_encoders

INSTALL_TRAINING = 'run `pip install ".[train]"` in your clone of eed-assist'
_ONLY_WORDS = "Without a sentence encoder, replies are found by shared words, not by meaning."
_ONLY_ENGLISH = "Much of this is not in English, the one language of the encoder in use."


def can_train() -> bool:
    return all(map(find_spec, ("torch", "onnx", "safetensors")))


def download(home: Home, typed: str | None) -> str:
    """Install the named encoder, or a folder's, or the one that suits the home. Says so."""
    name = typed or suited_name(home)
    if name in PRETRAINED:
        encoder = fetch_encoder(name)
        if can_train() and PRETRAINED[name].onnx:
            try:
                install_weights(encoder, fetch(PRETRAINED[name].weights))
            except UserError as error:  # suggestions do not need them
                remark(f"`train` cannot adapt this encoder yet. {error}")
        (home.encoders / "CURRENT").unlink(missing_ok=True)
    elif (folder := Path(name).expanduser()).is_dir():
        parent = home.folder(home.encoders)
        encoder = install_from(folder, parent, f"{folder.resolve().name} (own)", _convert)
    else:
        raise UserError(f"There is no encoder {name!r}: give {', '.join(PRETRAINED)} or a folder.")
    embed_history(home)
    used = home_encoder(home) or encoder
    if used.identity == encoder.identity:
        return f"The {encoder.name} sentence encoder is in use."
    reason = "its model adapted" if used.folder.parent == home.models else "suits its language"
    return f"The {encoder.name} sentence encoder is ready. This home keeps the one that {reason}."


def fetch_encoder(name: str) -> Encoder:
    onnx, weights = PRETRAINED[name]
    if not onnx and not can_train():
        raise UserError(
            f"The {name} encoder must be converted with PyTorch: {INSTALL_TRAINING}, "
            "or install a pack from a lead who has it."
        )
    return install_from(fetch(onnx or weights), shared_encoders() / name, name, _convert)


def offer_encoder(home: Home, *, remind: bool = False) -> None:
    """Ask once, in a terminal, for the encoder that a home lacks. `remind` says what is missing."""
    try:
        name, present = suited_name(home), pretrained_encoder(home)
    except UserError:  # a damaged one is reported where it is used
        return
    lacking = not present or (name, present.name) == ("multilingual", "english")
    if lacking and _offer(name, _ONLY_ENGLISH if present else _ONLY_WORDS, remind):
        embed_history(home)


def offer_english_encoder() -> None:
    """The same for the demo, which has no home yet."""
    if not any(current_folder(shared_encoders() / name) for name in PRETRAINED):
        _offer("english", _ONLY_WORDS, remind=False)


def _offer(name: str, lack: str, remind: bool) -> bool:
    onnx, weights = PRETRAINED[name]
    size, possible = (onnx or weights).megabytes, onnx or can_train()
    question = f"{lack} Download the {name} one ({size} MB, from huggingface.co)?"
    if possible and _agrees_once(name, question):
        try:
            return bool(fetch_encoder(name))
        except UserError as error:  # the command that was asked for works without it
            remark(str(error))
    elif remind:
        first = "" if possible else f"{INSTALL_TRAINING}, then "
        remark(f"{lack} To get the {name} one, {first}run `eed-assist models download`.")
    return False


def offer_weights(home: Home) -> None:
    """Ask once, in a terminal, for the weights that let `train` adapt the encoder."""
    offer_encoder(home, remind=True)
    if not (encoder := pretrained_encoder(home)) or trainable_weights(encoder):
        return
    published = shared_encoder(encoder.name) if encoder.name in PRETRAINED else None
    if published and published.identity == encoder.identity:
        weights = PRETRAINED[encoder.name].weights
        question = (
            "With its trainable weights, the sentence encoder can learn your customers' words. "
            f"Download them ({weights.megabytes} MB, from huggingface.co)?"
        )
        if _agrees_once(f"{encoder.name}-weights", question):
            try:
                return install_weights(encoder, fetch(weights))
            except UserError as error:
                remark(str(error))
    remark(
        "The sentence encoder stays as it is: `eed-assist models download` gets the weights "
        "that training would adapt."
    )


def _agrees_once(subject: str, question: str) -> bool:
    """A "no" is remembered for all of the user's homes."""
    declined = shared_encoders() / f"declined-{subject}"
    if declined.exists() or not (sys.stdin.isatty() and sys.stderr.isatty()):
        return False
    if not (agreed := typer.confirm(question, default=True, err=True)):
        declined.parent.mkdir(parents=True, exist_ok=True)
        declined.touch()
        remark("You will not be asked again. `eed-assist models download` gets it at any time.")
    return agreed


def _convert(folder: Path) -> bytes:
    if not can_train():
        raise UserError(
            f"{folder} holds only PyTorch weights: to convert them, {INSTALL_TRAINING}."
        )
    from trainer.bert import Bert
    from trainer.bert_export import export_encoder

    with progress() as report:
        report("Converting the encoder", 0, None)
        return export_encoder(Bert.load(folder))


def embed_history(home: Home) -> None:
    if home.database.exists():
        with progress() as report:
            refresh(home, report=report)
            refresh_articles(home, report=report)
