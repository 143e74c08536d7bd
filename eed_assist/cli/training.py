"""The `train` command."""

import os
import time
from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from eed_assist.cli.output import progress, remark
from eed_assist.errors import UserError
from eed_assist.settings import Home

if TYPE_CHECKING:
    from trainer.loop import TrainState
    from trainer.pipeline import TrainResult

commands = typer.Typer()


@commands.command()
def train(
    preset: Annotated[
        str | None,
        typer.Option(help="default, small, large, paper, paper-large, hred, vhred or lstm."),
    ] = None,
    minutes: Annotated[
        float | None, typer.Option(min=0.1, help="The most time to take in all; 10 if not given.")
    ] = None,
    steps: Annotated[
        int | None, typer.Option(min=1, help="Train for a number of steps, which repeats exactly.")
    ] = None,
    use: Annotated[
        bool, typer.Option("--use", help="Make the model current even if it does not help.")
    ] = False,
    fresh: Annotated[
        bool, typer.Option("--fresh", help="Start over, not from the last model.")
    ] = False,
    seed: Annotated[int, typer.Option(min=0, max=2**31, help="Seed of all random choices.")] = 0,
    device: Annotated[
        Literal["auto", "cpu", "gpu"] | None,
        typer.Option(help="Where to train; the setting `device` if not given."),
    ] = None,
) -> None:
    """Train a model on the stored chats, and make it current if it helps."""
    if minutes and steps:
        raise UserError("Give either --minutes or --steps, not both.")
    from eed_assist.cli.encoders import offer_weights
    from eed_assist.encoders import INSTALL_TRAINING, can_train

    if not can_train():
        raise UserError(f"Training needs PyTorch: {INSTALL_TRAINING}.")

    if not steps and not os.environ.get("WORLD_SIZE"):  # `torchrun`'s processes share one terminal
        offer_weights(Home.locate())
    started = time.monotonic()
    from trainer import pipeline
    from trainer.plan import TrainOptions

    options = TrainOptions(preset, None if steps else minutes or 10, steps, seed, fresh)
    with progress() as report:
        callbacks = pipeline.Callbacks(report, remark, _show_losses)
        result = pipeline.train(
            Home.locate(), options, use=use, device=device, callbacks=callbacks, started=started
        )
    if result:
        if len(result.curve) > 1:
            _, *curves = zip(*result.curve, strict=True)
            for name, losses in zip(("training", "validation"), curves, strict=True):
                remark(f"{name + ' loss':<16}{losses[0]:.2f} {_sparkline(losses)} {losses[-1]:.2f}")
        print(_verdict(result))


def _show_losses(state: "TrainState") -> None:
    step, training, validation = state.curve[-1]
    curve = _sparkline([loss for _, _, loss in state.curve])
    remark(f"step {step:>6,}  training {training:.3f}  validation {validation:.3f}  {curve}")


def _sparkline(values: Sequence[float]) -> str:
    # By rank, since the first losses would flatten all the later ones.
    order = sorted(values)
    return "".join("▁▂▃▄▅▆▇█"[8 * order.index(value) // len(order)] for value in values)


def _verdict(result: "TrainResult") -> str:
    name, verdict, adaptation = result.bundle.name, result.verdict, result.adaptation
    state = "now current" if result.current else "kept but not in use"
    lines = [f"Model {name} is {state}."]
    if verdict.enough:
        lines.append(
            f"On {verdict.replies:,} held-out replies it offers a usable one for "
            f"{verdict.new_score:.1%}, against {verdict.baseline_score:.1%} with "
            f"{verdict.baseline or 'history alone'}."
        )
    else:
        lines.append(f"The held-out replies ({verdict.replies:,}) are too few to judge it by.")
    if adaptation:
        tested = f"in cross-validation on {adaptation.replies:,} replies"
        lines.append(
            f"It holds a sentence encoder adapted to your chats, which was no worse {tested}."
            if adaptation.encoder
            else f"Adapting the sentence encoder did not help {tested}, so that was undone."
        )
    if not verdict.influence:
        lines.append("Its generator has shown no gain, so suggestions do not use it.")
    elif not result.current:
        lines.append(f"To use it anyway: `eed-assist models use {name}`.")
    return " ".join(lines)
