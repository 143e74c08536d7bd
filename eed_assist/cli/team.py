"""Commands that hand the assistant to a team, and those that look after an install."""

from pathlib import Path
from typing import Annotated

import typer

from eed_assist.cli import models, rules, upkeep
from eed_assist.cli.output import console, progress, remark, say
from eed_assist.errors import UserError
from eed_assist.settings import Home

commands = typer.Typer()
for module in (rules, models, upkeep):
    commands.add_typer(module.commands)


@commands.command()
def pack(
    file: Annotated[
        Path | None, typer.Argument(help="The file to write. If not given, the same as before.")
    ] = None,
    no_model: Annotated[bool, typer.Option("--no-model", help="Leave the model out.")] = False,
    share: Annotated[
        Path | None,
        typer.Option(
            metavar="FOLDER", help="From now on, agents' apps add what is new to this folder."
        ),
    ] = None,
    no_share: Annotated[bool, typer.Option("--no-share", help="Stop that.")] = False,
) -> None:
    """Write the model, masked history, saved replies and rules to one file for your agents."""
    from eed_assist.packs.publishing import NOT_SET_UP, Publication, publication, publish, remember
    from eed_assist.packs.taking_in import take_in_if_reachable

    if share and no_share:
        raise UserError("Give either --share or --no-share, not both.")
    before = publication(home := Home.locate())
    if file:
        path, with_model = file.absolute(), not no_model
    elif before:
        path, with_model = Path(before.pack), before.with_model and not no_model
    else:
        raise UserError(NOT_SET_UP)
    folder = str(share.absolute()) if share else before.folder if before and not no_share else None
    where = Publication(str(path), with_model, folder)
    with progress() as report:
        # If the shared folder changes, the old one is read a last time, or its entries are lost.
        if before and before.folder != folder and not take_in_if_reachable(home, report):
            remark(f"{before.folder} is out of reach, so any entries there were not taken in.")
        packed = publish(home, where, report, set_up=bool(share))
    # Once a team shares, a copy that is written elsewhere does not move `refresh` there.
    if share or no_share or not (before and before.folder) or before.pack == where.pack:
        remember(home, where)
    for sentence in packed.remarks:
        remark(sentence)
    size = f"{max(path.stat().st_size / 1e6, 0.1):,.1f} MB"
    console().print(f"Wrote {file or path} ({size}): {packed.summary}.")
    if share:
        remark(f"Agents' masked chats come back through {folder}.")
        remark("Each week, run `eed-assist refresh`.")


@commands.command()
def refresh(
    no_train: Annotated[bool, typer.Option("--no-train", help="Do not train a model.")] = False,
) -> None:
    """Do the lead's week: sync, take in what agents added, train if it helps, pack and report."""
    from eed_assist.weekly import refresh_team

    failed, packed = [], False
    with progress() as report:
        for name, result in refresh_team(Home.locate(), may_train=not no_train, report=report):
            say(f"{name:<9} {result.line}")
            for sentence in (*result.remarks, *result.problems):
                remark(f"{'':<9} {sentence}")
            failed += [name] * bool(result.problems)
            packed |= name == "pack" and not result.problems
    if failed:
        outcome = "The pack was made from the rest" if packed else "The last pack is unchanged"
        raise UserError(f"These steps failed: {', '.join(failed)}. {outcome}.")
    remark("Next, run `eed-assist review`.")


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
    from eed_assist.packs.packing import summary
    from eed_assist.packs.sending import share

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
    print(f"Installed the pack of {made}: {summary(done.contents, done.rules)}.")
    if done.erased:
        print(f"Your own chats erased here, because your team lead erased them: {done.erased:,}")
    if folder := done.contents.folder:
        found = folder.seen_from(chosen).find()
        print(
            "From now on, the app shares your masked chats, saved replies and blocks with your "
            f"team lead, through {found or 'a shared folder'}."
        )
        if not found:
            remark("That folder is out of reach now. What is new waits here until it is back.")
        share(home)
