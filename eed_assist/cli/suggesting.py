"""The `suggest` and `reindex` commands."""

import sys
from contextlib import nullcontext
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from eed_assist.cli.output import console, progress, remark
from eed_assist.errors import UserError
from eed_assist.settings import Home
from eed_assist.text import plural, printable

if TYPE_CHECKING:
    from rich.text import Text

    from eed_assist.suggest.results import Status, Suggestion

commands = typer.Typer()


@commands.command()
def suggest(
    message: Annotated[str | None, typer.Argument(help="What the customer wrote.")] = None,
    jsonl: Annotated[
        bool, typer.Option("--jsonl", help="Answer JSON requests, one a line, from standard input.")
    ] = False,
    source: Annotated[
        Literal["model", "history", "saved", "article"] | None,
        typer.Option(metavar="NAME", help="Draw only on model, history, saved or article."),
    ] = None,
) -> None:
    """Suggest replies without the app."""
    from eed_assist.chat import Turn
    from eed_assist.cli.encoders import offer_encoder
    from eed_assist.cli.protocol import serve
    from eed_assist.packs.following import catch_up, kept_current
    from eed_assist.suggest.assistant import Assistant

    if jsonl == (message is not None) or not (message or "?").strip():
        raise UserError(
            'Give a message, as in `eed-assist suggest "My order is late"`, or --jsonl.'
        )
    with progress() as report:
        _note_pack(catch_up(home := Home.locate(), set()))
        assistant = Assistant(report=report)
    if message and ((status := assistant.status()).chats or status.articles):
        offer_encoder(home, remind=True)
        assistant.reload()
    with assistant, kept_current(home, _note_pack) if jsonl else nullcontext():
        if message is None:
            return serve(assistant, sys.stdin.buffer, sys.stdout.buffer, source)
        # A person at a terminal sees a one-off's marks, which a pipe would lose.
        one_offs = sys.stdout.isatty()
        answer = assistant.suggest([Turn("customer", message)], source=source, one_offs=one_offs)
        status = assistant.status()
    if not answer.suggestions and not answer.articles:
        raise UserError(answer.notice or f"No reply fits that message{_advice(message, status)}.")
    if answer.notice:
        remark(answer.notice)
    if not answer.suggestions:
        remark("No reply fits that message, but these articles may help you to write one.")
    elif not answer.familiar:
        remark("Nothing answers this message: these are only the nearest replies.")
    screen = console()
    for number, one in enumerate(answer.suggestions, 1):
        screen.print(f"{number}.", _with_marks(one), style="bold")
        check = f", check first: it {one.check}" if one.check else ""
        origin = one.source + f' "{one.title}"' * bool(one.title)
        screen.print(f"   {origin}, {one.cue}{check}", style="dim")
        if marked := [printable(one.text[start:end]) for start, end in one.unshared]:
            screen.print(
                f"   one-off; may be another customer's: {' | '.join(marked)}", style="dim"
            )
    if answer.articles:
        screen.print("\nArticles:")
    for passage in answer.articles:
        name = " > ".join(filter(None, (passage.title or passage.id, passage.heading)))
        screen.print(f"  {name}{'  (internal)' * passage.internal}  {passage.url}".rstrip())
    if not answer.exemplars:
        return
    weights = "the model's weights" if answer.weighed_by == "model" else "retrieval scores"
    screen.print(f"\nPast exchanges, with {weights}:")
    for past in answer.exemplars:
        screen.print(
            f"{past.weight:5.0%}  {past.context}  (chat {printable(past.chat)})", style="dim"
        )
        screen.print(f"       > {past.reply}")
        if past.outdated:
            screen.print(f"       Outdated: {past.outdated}.", style="dim")


def _with_marks(suggestion: "Suggestion") -> "Text":
    from rich.text import Span, Text

    return Text(
        suggestion.text, spans=[Span(*at, "underline yellow") for at in suggestion.unshared]
    )


def _advice(message: str, status: "Status") -> str:
    from eed_assist.chat import Turn
    from eed_assist.language.identification import language_of
    from eed_assist.language.words import THANKS_FOR, telling_words

    if not status.chats and not telling_words(THANKS_FOR.sub("", message)):
        return ": articles answer questions, and courtesies are learned from imported chats"
    if status.encoder == "english" and language_of([Turn("agent", message)]) not in ("", "en"):
        return (
            ", and the encoder in use knows only English. If many customers write in other "
            "languages, import their chats and run `eed-assist models download multilingual`"
        )
    return ": import more chats like it" if status.chats else ": add an article that answers it"


def _note_pack(installed: bool | None) -> None:
    if installed is False:
        remark("Your team lead's new pack was not installed: run `eed-assist doctor`.")


@commands.command()
def reindex(
    full: Annotated[
        bool, typer.Option("--full", help="Learn the masks again and rebuild from the start.")
    ] = False,
) -> None:
    """Bring the search index up to date."""
    from eed_assist.retrieval.articles.writer import refresh_articles
    from eed_assist.retrieval.sync import refresh

    with progress() as report:
        chats = refresh(Home.locate(), full=full, report=report)
        refresh_articles(Home.locate(), full=full, report=report)
    print(f"Indexed {plural(chats, 'chat')}." if chats else "The index is up to date.")
