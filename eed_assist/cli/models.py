"""The `models` command."""

from typing import TYPE_CHECKING, Annotated

import typer

from eed_assist.cli.output import console, progress, remark, say
from eed_assist.settings import Home
from eed_assist.text import printable

if TYPE_CHECKING:
    from eed_assist.generation.bundle import Bundle

commands = typer.Typer()
models = typer.Typer()
commands.add_typer(models, name="models")


def _known(incomplete: str) -> list[str]:
    from eed_assist.generation.registry import names

    return [name for name in names(Home.locate()) if name.startswith(incomplete)]


ModelName = Annotated[
    str, typer.Argument(help="A model's name, or a part that only it has.", autocompletion=_known)
]


@models.callback(invoke_without_command=True)
def list_(context: typer.Context) -> None:
    """List the trained models, switch between them, or roll back."""
    if context.invoked_subcommand:
        return
    from eed_assist.generation.bundle import bundles
    from eed_assist.generation.registry import current_name, names

    home = Home.locate()
    current, rows = current_name(home), {bundle.name: _row(bundle) for bundle in bundles(home)}
    rows |= {name: ["unreadable", "", "", "", ""] for name in names(home) if name not in rows}
    if not rows:
        remark("There is no model yet: run `eed-assist train`, or install a pack.")
        return
    table = [[" ", "name", "trained (UTC)", "preset", "chats", "size", "score"]]
    table += (["*" if name == current else " ", name, *row] for name, row in rows.items())
    widths = [max(map(len, column)) for column in zip(*table, strict=True)]
    for place, row in enumerate(table):
        cells = (
            f"{c:{side}{width}}" for c, side, width in zip(row, "<<<<>>>", widths, strict=True)
        )
        style = "dim" if not place else "bold" if row[0] == "*" else ""
        console().print(printable("  ".join(cells)).rstrip(), style=style)
    remark(
        ("* is in use." if current in rows else "None is in use.")
        + " Score: held-out replies with a usable suggestion among three."
    )


def _row(bundle: "Bundle") -> list[str]:
    about = bundle.manifest
    score = "-" if about.score is None else f"{about.score:.1%}"
    trained = about.created[:16].replace("T", " ")
    return [trained, about.preset, f"{about.chats:,}", f"{bundle.size() / 1e6:.1f} MB", score]


@models.command()
def download(
    name: Annotated[
        str | None,
        typer.Argument(
            help="english, multilingual, or a folder that holds an encoder. "
            "If not given, the one that suits your chats' language."
        ),
    ] = None,
) -> None:
    """Fetch the sentence encoder, which finds replies by meaning, for all of your homes."""
    from eed_assist.encoders import download

    with progress() as report:
        said = download(Home.locate(), name, report)
    say(said)


@models.command()
def use(name: ModelName) -> None:
    """Switch to a model. An open app follows."""
    from eed_assist.generation.registry import use

    _announce(use(Home.locate(), name))


@models.command()
def rollback() -> None:
    """Go back to the model that was in use before this one."""
    from eed_assist.generation.registry import roll_back

    _announce(roll_back(Home.locate()))


@models.command()
def off() -> None:
    """Use no model: suggest from the history and saved replies alone."""
    from eed_assist.generation.registry import switch

    switch(Home.locate(), None)
    _announce(None)


@models.command()
def remove(name: ModelName) -> None:
    """Delete a model that is not in use."""
    from eed_assist.generation.registry import remove

    print(f"Removed model {remove(Home.locate(), name)}.")


def _announce(bundle: "Bundle | None") -> None:
    from eed_assist.encoders import embed_history

    with progress() as report:
        embed_history(Home.locate(), report)  # each model may bring an encoder of its own
    if bundle:
        print(f"Model {bundle.name} is in use.")
    else:
        print("No model is in use: suggestions come from the history and saved replies.")
