"""Commands that hand the assistant to a team, and those that look after an install."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from eed_assist.cli import models, rules, upkeep
from eed_assist.cli.output import console, progress, remark
from eed_assist.errors import UserError

if TYPE_CHECKING:
    from eed_assist.packs.packfile import Contents
    from eed_assist.store.rules import Rule

commands = typer.Typer()
for module in (rules, models, upkeep):
    commands.add_typer(module.commands)


@commands.command()
def pack(
    file: Annotated[Path, typer.Argument(help="The file to write, such as team.eedpack.")],
    no_model: Annotated[bool, typer.Option("--no-model", help="Leave the model out.")] = False,
) -> None:
    """Write the model, masked history, saved replies and rules to one file for your agents."""
    from eed_assist.packs.packing import make_pack
    from eed_assist.settings import Home

    with progress() as report:
        packed = make_pack(Home.locate(), file, with_model=not no_model, report=report)
    for sentence in packed.remarks:
        remark(sentence)
    size = f"{max(file.stat().st_size / 1e6, 0.1):,.1f} MB"
    console().print(f"Wrote {file} ({size}): {_summary(packed.contents, packed.rules)}.")


@commands.command()
def install(
    file: Annotated[Path | None, typer.Argument(help="A pack from your team lead.")] = None,
    follow: Annotated[
        bool | None,
        typer.Option(
            "--follow/--no-follow",
            help="Keep to the newest pack at this shared file or folder, or stop doing so.",
        ),
    ] = None,
    older: Annotated[
        bool, typer.Option("--older", help="Install it even if a newer pack is installed.")
    ] = False,
) -> None:
    """Install a pack. Your own chats, drafts and saved replies stay."""
    from eed_assist.packs import following
    from eed_assist.packs.installing import install_pack
    from eed_assist.settings import Home

    home = Home.locate()
    if follow is False:
        following.stop_following(home)
        print("New packs are no longer installed by themselves.")
    if file is None:
        if follow is False:
            return
        raise UserError("Give the pack, as in `eed-assist install team.eedpack`.")
    with progress() as report:
        chosen = following.newest_pack(file)[1] if follow else file
        done = install_pack(home, chosen, older=older, report=report)
    if follow and not done.own:
        following.follow(home, file, done.contents.made)
        remark(f"From now on, a newer pack at {file} is installed by itself.")
    if done.own:
        print("This pack was made here, so there is nothing to install.")
        remark("To try it as an agent would, set EED_ASSIST_HOME to an empty folder first.")
        return
    made = f"{done.contents.made:%Y-%m-%d}"
    print(f"Installed the pack of {made}: {_summary(done.contents, done.rules)}.")
    if done.erased:
        print(f"Your own chats erased here, because your team lead erased them: {done.erased:,}")


def _summary(contents: "Contents", packed: Sequence["Rule"]) -> str:
    saved = sum(rule.kind == "saved" for rule in packed)
    others, articles = len(packed) - saved, contents.articles
    return (
        f"{contents.chats:,} masked chat{'s' * (contents.chats != 1)}, "
        f"{saved:,} saved {'reply' if saved == 1 else 'replies'}, "
        + f"{articles:,} article{'s' * (articles != 1)}, " * bool(articles)
        + f"{others:,} rule{'s' * (others != 1)} and "
        + (f"model {contents.model}" if contents.model else "no model")
    )
