"""The `doctor` and `config` commands."""

from typing import Annotated

import typer

from eed_assist.cli.output import console, remark
from eed_assist.settings import Home
from eed_assist.text import printable

commands = typer.Typer()
config = typer.Typer()
commands.add_typer(config, name="config")

_COLOURS = {"ok": "green", "note": "yellow", "fault": "bold red"}
SettingName = Annotated[str, typer.Argument(help="A setting that `eed-assist config` lists.")]


@commands.command()
def doctor() -> None:
    """Check this install, and say how to mend it. It exits with 1 if there is a fault."""
    from rich.text import Text

    from eed_assist.doctor import examine

    screen, faulty = console(), False
    for subject, state, fact, remedy in examine(Home.locate()):
        faulty |= state == "fault"
        mark = f"{state:<7}", _COLOURS[state]
        screen.print(Text.assemble(mark, (f"{subject:<11}", "bold"), printable(fact)))
        if remedy:
            screen.print(" " * 18 + remedy, style="dim")
    raise typer.Exit(int(faulty))


@config.callback(invoke_without_command=True)
def show(context: typer.Context) -> None:
    """Show the settings and where everything is kept, or change a setting."""
    if context.invoked_subcommand:
        return
    from eed_assist.config import locations, values

    home, screen = Home.locate(), console()
    screen.print("Locations (EED_ASSIST_HOME and EED_ASSIST_ENCODERS move them)", style="bold")
    for name, path in locations(home).items():
        screen.print(f"  {name:<15} {path}")
    screen.print("\nSettings (`eed-assist config set NAME VALUE` changes one)", style="bold")
    for name, value in values(home).items():
        screen.print(f"  {name:<15} {value!r}")


@config.command("set")
def set_(name: SettingName, value: Annotated[str, typer.Argument(help="Its new value.")]) -> None:
    """Change a setting."""
    if name == "theme":
        from eed_assist.tui.themes import require_theme

        require_theme(value)
    _change(name, value)


@config.command()
def unset(name: SettingName) -> None:
    """Put a setting back to its default."""
    _change(name, None)


def _change(name: str, typed: str | None) -> None:
    from eed_assist.config import change

    name = name.replace("-", "_")
    value = change(Home.locate(), name, typed)
    console().print(f"{name} = {value!r}")
    if name == "retention_days" and value:
        remark("Older chats are erased for good when you next open the app, import or pack.")
