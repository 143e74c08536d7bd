"""Asking for the downloads that a command could use, and saying what is missing without them."""

import sys

import typer

from eed_assist.cli.output import progress, remark
from eed_assist.encoders import (
    INSTALL_TRAINING,
    can_train,
    embed_history,
    fetch_encoder,
    fetch_weights,
)
from eed_assist.errors import UserError
from eed_assist.files import current_folder
from eed_assist.retrieval.vectors.encoder import (
    pretrained_encoder,
    shared_encoder,
    suited_name,
)
from eed_assist.retrieval.vectors.encoder_files import trainable_weights
from eed_assist.retrieval.vectors.hub import PRETRAINED
from eed_assist.settings import Home, shared_encoders

_ONLY_WORDS = "Without a sentence encoder, replies are found by shared words, not by meaning."
_ONLY_ENGLISH = "Much of this is not in English, the one language of the encoder in use."


def offer_encoder(home: Home, *, remind: bool = False) -> None:
    """Ask once, in a terminal, for the encoder that a home lacks. `remind` says what is missing."""
    try:
        name, present = suited_name(home), pretrained_encoder(home)
    except UserError:  # a damaged one is reported where it is used
        return
    lacking = not present or (name, present.name) == ("multilingual", "english")
    if lacking and _offer(name, _ONLY_ENGLISH if present else _ONLY_WORDS, remind):
        with progress() as report:
            embed_history(home, report)


def offer_english_encoder() -> None:
    """Ask once for the English encoder. This is for the demo, which has no home yet."""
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
                return fetch_weights(encoder)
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
