"""The `review` screen, and the same rulings for scripts."""

import sys
from contextlib import AbstractContextManager, ExitStack, closing
from typing import TYPE_CHECKING, Annotated, Literal, cast

import typer

from eed_assist.cli.output import console, progress, remark
from eed_assist.errors import UserError
from eed_assist.settings import Home
from eed_assist.text import one_line

if TYPE_CHECKING:
    from sqlite_utils import Database

    from eed_assist.store.rules import Kind, Rule

commands = typer.Typer()
rules = typer.Typer()
commands.add_typer(rules, name="rules")

Typed = Literal["approve", "reword", "block", "block-phrase", "reword-phrase", "check", "saved"]
KindArgument = Annotated[Typed, typer.Argument(help="What the rule does.")]
TextArgument = Annotated[str, typer.Argument(help="The reply or the phrase, in quotes.")]
AboutOption = Annotated[
    str, typer.Option(metavar="WORDS", help="Limit a rule on a phrase to replies on this subject.")
]


@commands.command()
def review() -> None:
    """Save the answers that would help most, and rule on what is suggested."""
    if not sys.stdin.isatty():
        raise UserError("The review needs a terminal: in a script, use `eed-assist rules` instead.")
    from eed_assist.review.session import ReviewSession
    from eed_assist.tui.review.app import ReviewApp

    home = Home.locate()
    theme, before = home.load_settings().theme, _stored_rules(home)
    with ExitStack() as stack:
        with progress() as report:
            app = ReviewApp(
                stack.enter_context(closing(ReviewSession(home, report))), theme, report
            )
        app.run()
    _pack_again(home, before)
    raise typer.Exit(app.return_code or 0)


def _stored_rules(home: Home) -> "list[Rule]":
    from eed_assist.store.database import connect
    from eed_assist.store.rules import all_rules

    with closing(connect(home)) as db:
        return all_rules(db)


def _pack_again(home: Home, before: "list[Rule]") -> None:
    """In a team with a shared folder, the review's rulings reach the agents with no other step."""
    from eed_assist.packs.publishing import publication, publish

    if (where := publication(home)) and where.folder and _stored_rules(home) != before:
        try:
            with progress() as report:
                packed = publish(home, where, report)
        except (UserError, OSError) as error:
            raise UserError(
                f"{error}\nYour changes are saved here, but your agents do not have them yet. "
                "Once that is put right, run `eed-assist pack`."
            ) from error
        for sentence in packed.remarks:
            remark(sentence)
        print(f"Your changes are in {where.pack}, and on their way to your agents.")


@rules.callback(invoke_without_command=True)
def rules_(context: typer.Context) -> None:
    """List, add or remove saved replies and rulings."""
    if context.invoked_subcommand is None:
        list_()


@rules.command("list")
def list_(
    as_json: Annotated[bool, typer.Option("--json", help="Write one JSON object a line.")] = False,
) -> None:
    """List the saved replies and rulings."""
    import json

    from eed_assist.review.rule_edits import listed

    with _database() as db:
        found = listed(db)
    screen = console()
    for rule in found:
        fields = {
            name: getattr(rule, name) for name in ("kind", "text", "replacement", "title", "origin")
        }
        screen.print(json.dumps(fields) if as_json else _line(rule))
    if not found:
        remark("There are no rules yet: make some with `eed-assist review` or `rules add`.")


@rules.command()
def add(
    kind: KindArgument,
    text: TextArgument,
    new: Annotated[str, typer.Argument(help="The new wording, for a rewording.")] = "",
    title: Annotated[str, typer.Option(help="A saved reply's title.")] = "",
    about: AboutOption = "",
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only show what it reaches.")] = False,
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Do not ask first.")] = False,
) -> None:
    """Add a rule. It takes the place of your earlier one on the same text or title."""
    from eed_assist.review import rule_edits
    from eed_assist.store.rules import ON_PHRASES

    on_phrase = _kind(kind) in ON_PHRASES
    if about and not on_phrase:
        raise UserError("--about limits a rule on a phrase: leave it out for a whole reply.")
    rule = rule_edits.checked_rule(_kind(kind), text, new, about if on_phrase else title)
    reaches_more = _preview(rule)
    if dry_run:
        return
    if reaches_more and not yes and sys.stdin.isatty() and sys.stderr.isatty():
        typer.confirm("Add the rule?", default=True, abort=True, err=True)
    with _database() as db:
        earlier = rule_edits.add(db, rule)
    for old in earlier:
        if old != rule:
            console().print(f"Removed: {_line(old)}")
    console().print(f"Added: {_line(rule)}")


@rules.command()
def remove(kind: KindArgument, text: TextArgument, about: AboutOption = "") -> None:
    """Remove a rule."""
    from eed_assist.review import rule_edits

    with _database() as db:
        for rule in rule_edits.remove(db, rule_edits.find(db, _kind(kind), text, about)):
            console().print(f"Removed: {_line(rule)}")


@rules.command("approved-only")
def approved_only(switch: Annotated[Literal["on", "off"], typer.Argument()]) -> None:
    """Suggest only approved, reworded and saved replies, or all again."""
    from eed_assist.review.rule_edits import set_mode
    from eed_assist.store.rules import APPROVED_ONLY, all_rules
    from eed_assist.suggest.rules.rulebook import Rulebook

    with _database() as db:
        set_mode(db, APPROVED_ONLY, switch == "on")
        approved = len(Rulebook(all_rules(db)).approved())
    print(f"Approved-only mode is {switch}. Approved and saved replies: {approved:,}")


@rules.command("one-offs")
def one_offs(switch: Annotated[Literal["on", "off"], typer.Argument()]) -> None:
    """Allow or stop suggesting answers that few customers were given. A pack carries this."""
    from eed_assist.review.rule_edits import set_mode
    from eed_assist.store.rules import NO_ONE_OFFS

    with _database() as db:
        set_mode(db, NO_ONE_OFFS, switch == "off")
    print("One-offs are off." if switch == "off" else "The team's rules allow one-offs.")


def _preview(rule: "Rule") -> bool:
    """Show the wordings that a rule would touch, and say whether there are any."""
    from eed_assist.review.rule_edits import ON_REPLIES
    from eed_assist.review.session import ReviewSession

    if rule.kind == "saved":
        return False
    with progress() as report, closing(ReviewSession(Home.locate(), report)) as session:
        changes = None if rule.kind in ON_REPLIES else session.preview(rule)
        same, lookalikes = session.scope(rule.text) if changes is None else ([], [])
    if changes is not None:
        remark("\n".join(changes.summary()))
        for _, after in changes.examples[:3] if rule.replacement else ():
            remark(f"Will read: {one_line(after)[:300]}")
    for reply in same:
        remark(f"Also reaches ({reply.uses:,}×): {one_line(reply.text)}")
    for group in lookalikes:
        remark(f"Leaves alone ({group.uses:,}×): {one_line(group.text)}")
    return bool(same or changes)


def _database() -> AbstractContextManager["Database"]:
    from eed_assist.store.database import connect

    return closing(connect(Home.locate()))


def _kind(typed: str) -> "Kind":
    return cast("Kind", typed.replace("-", "_"))


def _line(rule: "Rule") -> str:
    from eed_assist.store.rules import ON_PHRASES

    text = rule.text + f" -> {rule.replacement}" * bool(rule.replacement)
    if rule.title:
        text = (
            f"{text} (about {rule.title})" if rule.kind in ON_PHRASES else f"{rule.title}: {text}"
        )
    packed = "  (from the pack)" * (rule.origin == "pack")
    return f"{rule.kind.replace('_', '-'):<13}  {one_line(text)}{packed}"
