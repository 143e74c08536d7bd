"""The `eed-assist` command. Commands import what they need when run, so that --help is instant."""

import gc
import io
import os
import sqlite3
import sys
from typing import Annotated, Any

import typer
from typer.core import TyperGroup

from eed_assist.cli import (
    articles,
    chats,
    connecting,
    desk,
    evaluation,
    privacy,
    records,
    suggesting,
    team,
    training,
)
from eed_assist.errors import UserError

NEW_OBJECTS_PER_COLLECTION = 50_000  # Python's default is 700


class _Program(TyperGroup):
    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        _hide_flag_types(self, ctx)
        return super().parse_args(ctx, args)


def _hide_flag_types(command: Any, context: Any) -> None:
    """Typer's help shows "<bool>" after each flag, as if the flag took a value."""
    for parameter in command.get_params(context):
        if getattr(parameter, "is_flag", False):
            parameter.metavar = ""
    for subcommand in getattr(command, "commands", {}).values():
        _hide_flag_types(subcommand, context)


app = typer.Typer(
    cls=_Program,
    help="Suggests replies to support agents, from your team's own chats, on your own machine.",
    pretty_exceptions_enable=False,  # they would print chat text
    context_settings={"help_option_names": ["-h", "--help"]},
)
_SOURCES = connecting, chats, articles, records
for module in (desk, *_SOURCES, training, suggesting, evaluation, privacy, team):
    app.add_typer(module.commands)


@app.callback(invoke_without_command=True)
def main(
    context: typer.Context,
    version: Annotated[bool, typer.Option("--version", help="Show the version.")] = False,
) -> None:
    if version:
        from importlib.metadata import version as installed

        print(f"eed-assist {installed('eed-assist')}")
        raise typer.Exit
    if context.invoked_subcommand is None:
        desk.open_app()


def run() -> None:
    os.umask(0o077)  # chats, and all that is made from them, are private to their owner
    for stream in sys.stdout, sys.stderr:  # redirected on Windows, they would use a code page
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    # Matrices here are small: a second BLAS thread only spins. NumPy reads this when it is loaded,
    # so no module of commands may import it at its top.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Caches hold many long-lived objects, and by default Python walks them all again and again.
    gc.set_threshold(NEW_OBJECTS_PER_COLLECTION)
    try:
        app()
    except UserError as error:
        sys.exit(str(error))
    except (OSError, sqlite3.OperationalError) as error:
        sys.exit(f"Cannot read or write a file ({error}): check the path, permissions and space.")
    except sqlite3.DatabaseError as error:
        if type(error) is not sqlite3.DatabaseError:  # its subclasses are bugs, not damage
            raise
        sys.exit(f"A database is damaged ({error}): run `eed-assist doctor` to see how to mend it.")
