"""The `import` and `export` commands."""

import sys
from pathlib import Path

import typer

commands = typer.Typer()


@commands.command("import")
def import_(paths: list[Path]) -> None:
    """Store chats from files in the chat format."""
    import msgspec

    from eed_assist.chat import Chat
    from eed_assist.importers.run import import_chats
    from eed_assist.settings import Home

    for path in paths:
        with path.open("rb") as file:
            chats = (msgspec.json.decode(line, type=Chat) for line in file if line.strip())
            summary = import_chats(Home.locate(), chats)
        print(f"{summary.new} new, {summary.updated} updated, {summary.unchanged} unchanged")


@commands.command()
def export() -> None:
    """Write every imported and live chat to standard output, in the chat format."""
    from eed_assist.settings import Home
    from eed_assist.store.database import connect
    from eed_assist.store.export import chat_line, own_chats

    sys.stdout.buffer.writelines(map(chat_line, own_chats(connect(Home.locate()))))
