"""The terminal app, its demo, and statistics on its use."""

import sys
from contextlib import ExitStack, suppress
from typing import TYPE_CHECKING, Annotated

import typer

from eed_assist.cli.output import console, print_json, remark
from eed_assist.errors import UserError
from eed_assist.settings import Home

if TYPE_CHECKING:
    from eed_assist.desk.subcommands import Subcommand
    from eed_assist.tui.app import DeskApp

commands = typer.Typer()


def open_app() -> None:
    _need_terminal()
    from eed_assist.cli.encoders import offer_encoder
    from eed_assist.desk.memory import share_one_heap
    from eed_assist.tui.app import DeskApp

    share_one_heap()
    home, importing = Home.locate(), False
    offer_encoder(home)
    while subcommand := _show(DeskApp(home, show_start=importing)):
        subcommand.run()
        importing = subcommand.arguments[0] == "import"
        if subcommand.arguments != ("demo",):
            remark("\nPress Enter to go back to the desk.")
            with suppress(EOFError):
                input()


@commands.command()
def demo() -> None:
    """Try the app on an invented shop's chats. Nothing is kept."""
    _need_terminal()
    from eed_assist.cli.encoders import offer_english_encoder
    from eed_assist.demo.helpdesk import DemoHelpdesk
    from eed_assist.demo.sample import MESSAGES, demo_home
    from eed_assist.tui.app import DeskApp

    offer_english_encoder()
    with ExitStack() as stack:
        with console(stderr=True).status("Indexing the demo's chats"):
            home = stack.enter_context(demo_home())
        _show(DeskApp(home, samples=MESSAGES, connectors=[DemoHelpdesk()], tidy_up=stack.close))


@commands.command()
def stats(
    as_json: Annotated[bool, typer.Option("--json", help="Write every count as JSON.")] = False,
) -> None:
    """Count the replies accepted, edited and typed, and the keys saved."""
    from eed_assist.desk.stats import gather
    from eed_assist.tui.plots import StatsView

    counts = gather(Home.locate())
    if as_json:
        print_json(counts)
    else:
        console().print(StatsView(counts), soft_wrap=False)


def _need_terminal() -> None:
    if not sys.stdin.isatty():
        raise UserError("The app needs a terminal: in a script, use `eed-assist suggest` instead.")


def _show(app: "DeskApp") -> "Subcommand | None":
    from eed_assist.desk.events import Notice
    from eed_assist.packs.following import kept_current, kept_shared, shares

    home, emit = app.controller.home, app.controller.on_ui_thread(app.controller.emit)

    def tell(installed: bool) -> None:
        if not installed:
            text = "Your team lead's new pack was not installed: run eed-assist doctor."
            emit(Notice(text, "warning"))
        elif shares(home):
            emit(Notice("A new pack is installed. Your masked chats are shared with your lead."))
        else:
            emit(Notice("Your team lead's new pack is installed."))

    with kept_current(home, tell), kept_shared(home):
        subcommand = app.run()
    if app.return_code:
        typer.echo(app.crash_report, err=True)
        raise typer.Exit(app.return_code)
    return subcommand
