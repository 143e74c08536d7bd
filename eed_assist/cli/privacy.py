"""Commands that erase chats and tune what is masked."""

import sys
from itertools import islice
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from eed_assist.cli.output import console, progress, remark, say
from eed_assist.errors import UserError
from eed_assist.settings import Home
from eed_assist.text import one_line, plural

if TYPE_CHECKING:
    from eed_assist.erasure.selection import Selection

commands = typer.Typer()

_PREVIEWED, _MOST_MATCHES = 10, 20
Remove = Annotated[bool, typer.Option("--remove", help="Take them off the list instead.")]


@commands.command()
def forget(
    chat: Annotated[
        list[str] | None, typer.Option(metavar="ID", help="This chat. Repeat it for more.")
    ] = None,
    matching: Annotated[
        str | None,
        typer.Option(metavar="TEXT", help="Whatever holds this whole word, address or number."),
    ] = None,
    before: Annotated[
        str | None,
        typer.Option(metavar="DATE", help="Chats that ended before this date, like 2025-03-31."),
    ] = None,
    source: Annotated[
        str | None, typer.Option(metavar="NAME", help="Only chats from this source.")
    ] = None,
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Do not ask first.")] = False,
) -> None:
    """Erase chats for good. Given several conditions, it erases what meets them all."""
    from eed_assist.erasure.forgetting import carry_out, prepare
    from eed_assist.packs.sending import share
    from eed_assist.packs.taking_in import take_in_if_reachable

    home = Home.locate()
    with progress() as report:
        if not take_in_if_reachable(home, report):  # so that its entries are among what is found
            remark("The shared folder is out of reach. The next `refresh` erases what is there.")
        selection = prepare(
            home, report, ids=chat or (), source=source, matching=matching, before=before
        )
    _preview(selection)
    if not selection:
        print("Nothing matches, so nothing was erased.")
        if not selection.request or not (yes or _agreed("Keep such chats out of imports? [y/N] ")):
            return
    elif not yes and not _agreed(f"Erase {_summary(selection)}? This cannot be undone. [y/N] "):
        raise UserError("Nothing was erased. Answer y, or add --yes, to go ahead.")
    with progress() as report:
        models = carry_out(home, selection, report)
    if not share(home):
        remark("The shared folder is out of reach. The app erases what is there once it is back.")
    if selection:
        print(f"Erased {_summary(selection)}.")
    if selection.request:
        remark("The request is remembered: later imports leave out such chats from before it.")
    if models:
        print(
            f"These models learned from the masked text: {', '.join(models)}. "
            "Start afresh with `eed-assist train --use`, "
            "then delete each with `eed-assist models remove NAME`."
        )


def _summary(selection: "Selection") -> str:
    chats, rules = len(selection.chats), len(selection.rules) + len(selection.proposals)
    parts = [plural(chats, "chat")] if chats else []
    if rules:
        parts.append(plural(rules, "saved reply or rule", "saved replies or rules"))
    if articles := len(selection.articles):
        parts.append(plural(articles, "article"))
    if records := len(selection.records or ()):
        parts.append(plural(records, "record"))
    return " and ".join(parts)


def _preview(selection: "Selection") -> None:
    lines = [
        f"{chosen.date}  {chosen.source} {chosen.id}  {chosen.excerpt}"
        for chosen in islice(selection.chats.values(), _PREVIEWED)
    ]
    if len(selection.chats) > _PREVIEWED:
        lines.append(f"and {len(selection.chats) - _PREVIEWED:,} more")
    lines += (f"{rule.kind}: {rule.text}" for rule in selection.rules)
    lines += (f"proposal: {proposal.text}" for proposal in selection.proposals)
    lines += (f"article: {article.id}  {article.title}" for article in selection.articles)
    if records := selection.records:
        lines += (f"record: {name}" for name in islice(records.names.values(), _PREVIEWED))
    if matched := selection.matched.most_common():
        lines += ["", "Chats, by what matched:"]
        lines += (
            f"{chats:,} with {text} in the {place}"
            for (place, text), chats in matched[:_MOST_MATCHES]
        )
        if rest := matched[_MOST_MATCHES:]:
            lines.append(f"and {len(rest):,} other matches")
    screen = console(stderr=True)
    for line in lines:
        screen.print(f"  {one_line(line)}", soft_wrap=False, no_wrap=True, overflow="ellipsis")


def _agreed(question: str) -> bool:
    print(question, end="", file=sys.stderr, flush=True)
    return sys.stdin.readline().strip().lower() in ("y", "yes")


@commands.command()
def hide(
    patterns: Annotated[
        list[str] | None, typer.Argument(help="Regular expressions, like 'CASE-\\d+'.")
    ] = None,
    remove: Remove = False,
) -> None:
    """Mask more: whatever these patterns match. With none, list them."""
    _change_list("hide", patterns or [], remove)


@commands.command()
def keep(
    phrases: Annotated[
        list[str] | None, typer.Argument(help="Team facts, like your support phone number.")
    ] = None,
    remove: Remove = False,
) -> None:
    """Mask less: never these phrases. With none, list them."""
    _change_list("keep", phrases or [], remove)


def _change_list(kind: Literal["hide", "keep"], texts: list[str], remove: bool) -> None:
    from eed_assist.erasure.lists import change_list, read_list

    home = Home.locate()
    if texts or remove:
        with progress() as report:
            change_list(home, kind, texts, remove=remove, report=report)
        remark("The history is masked anew. A trained model changes when you next run `train`.")
    rules = read_list(home, kind)
    for rule in rules:
        say(rule.text + "  (from the pack)" * (rule.origin == "pack"))
    if not rules:
        remark(f"The {kind} list is empty.")
