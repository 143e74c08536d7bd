"""The named model sizes and training settings."""

from typing import Literal

import msgspec

from eed_assist.errors import UserError


class Preset(msgspec.Struct, frozen=True, kw_only=True):
    name: str
    architecture: Literal["attentive", "paper", "lstm", "vhred"]
    vocabulary: int
    embedding: int
    hidden: int
    exemplars: int
    context_turns: int
    exemplar_turns: int = 0  # of each exemplar's context that the model reads
    latent: int = 0  # dimensions of VHRED's latent variable
    turn_tokens: int = 64
    dropout: float
    learning_rate: float
    batch_turns: int  # turns of whole chats in one step
    epochs: int  # the most that a run by time takes
    as_published: bool = False  # the paper's models adapt no encoder, and keep their influence


_PAPER = Preset(
    name="paper",
    architecture="paper",
    vocabulary=2000,
    embedding=128,
    hidden=256,
    exemplars=3,
    context_turns=4,
    exemplar_turns=2,
    turn_tokens=48,
    dropout=0.2,
    learning_rate=1.5e-3,
    batch_turns=64,
    epochs=30,
    as_published=True,
)
_DEFAULT = Preset(
    name="default",
    architecture="attentive",
    vocabulary=3000,
    embedding=128,
    hidden=256,
    exemplars=4,
    context_turns=16,
    dropout=0.5,
    learning_rate=2e-3,
    batch_turns=300,
    epochs=30,
)
replace = msgspec.structs.replace
_HRED = replace(_PAPER, name="hred", exemplars=0, exemplar_turns=0)
PRESETS = {
    preset.name: preset
    for preset in (
        _DEFAULT,
        replace(_DEFAULT, name="small", vocabulary=1500, embedding=64, hidden=128, dropout=0.25),
        replace(
            _DEFAULT, name="large", vocabulary=8000, embedding=256, hidden=512, learning_rate=1.5e-3
        ),
        _PAPER,
        replace(
            _PAPER,
            name="paper-large",
            vocabulary=8000,
            embedding=600,
            hidden=1200,
            exemplars=5,
            learning_rate=5e-4,
        ),
        _HRED,
        replace(_HRED, name="lstm", architecture="lstm"),
        replace(_HRED, name="vhred", architecture="vhred", latent=100),
    )
}
LARGE_HISTORY = 100_000  # pairs; a wider model only overfits a smaller history


def choose_preset(name: str | None, *, gpu: bool, pairs: int) -> Preset:
    if name is None:
        name = "large" if gpu and pairs >= LARGE_HISTORY else "default"
    if name not in PRESETS:
        raise UserError(f"There is no preset {name!r}: choose from {', '.join(PRESETS)}.")
    return PRESETS[name]
