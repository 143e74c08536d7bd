"""The `articles` commands."""

from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from eed_assist.cli.output import console, progress, remark
from eed_assist.errors import UserError
from eed_assist.settings import Home

if TYPE_CHECKING:
    from collections.abc import Sequence

    from eed_assist.article import Article
    from eed_assist.articles.adding import ArticleChanges

commands = typer.Typer()
articles = typer.Typer()
commands.add_typer(articles, name="articles")


@articles.callback(invoke_without_command=True)
def articles_(context: typer.Context) -> None:
    """List, add or remove help articles."""
    if context.invoked_subcommand is None:
        list_()


@articles.command("list")
def list_(
    as_json: Annotated[bool, typer.Option("--json", help="Write one JSON object a line.")] = False,
) -> None:
    """List the articles."""
    import json

    from eed_assist.store.articles import current_articles
    from eed_assist.store.database import connect

    with closing(connect(Home.locate())) as db:
        found = current_articles(db)
    for one in found:
        fields = {name: getattr(one, name) for name in ("id", "title", "text", "url", "internal")}
        print(json.dumps(fields) if as_json else _line(one))
    if not found:
        remark("There are no articles yet: add some with `eed-assist articles add PATH`.")


@articles.command()
def add(
    paths: Annotated[
        list[str],
        typer.Argument(
            metavar="PATH",
            help="Your help centre's address, or files, folders or zips of Markdown, HTML, text, "
            "DOCX, PDF, FAQ tables or JSON.",
        ),
    ],
    internal: Annotated[
        bool | None,
        typer.Option(
            "--internal/--public",
            help="Internal articles are shown to agents and never suggested. An update keeps this.",
        ),
    ] = None,
    base_url: Annotated[
        str, typer.Option(metavar="URL", help="Where the folder's pages are published.")
    ] = "",
    prune: Annotated[
        bool, typer.Option("--prune", help="Remove articles that are no longer in these paths.")
    ] = False,
    encoding: Annotated[
        str | None, typer.Option(metavar="NAME", help="The files' encoding, such as cp1250.")
    ] = None,
) -> None:
    """Add articles, or update those that were added before."""
    from eed_assist.articles.adding import add_files
    from eed_assist.articles.origins import remember_roots
    from eed_assist.cli.encoders import offer_encoder
    from eed_assist.connectors.site.adding import add_site

    home = Home.locate()
    sites = [path for path in paths if path.lower().startswith(("http://", "https://"))]
    files = [Path(path) for path in paths if path not in sites]
    with progress() as report:
        changes = add_files(
            home,
            files,
            internal=internal,
            base_url=base_url,
            prune=prune,
            encoding=encoding,
            report=report,
        )
        for site in sites:
            try:
                add_site(home, site, changes, internal=internal, prune=prune, report=report)
            except UserError as error:
                changes.problems.append(str(error))
    remember_roots(home, files, base_url, encoding)
    _summarise(changes, from_files=bool(files))
    _index(home)
    if changes.added or changes.updated:
        offer_encoder(home, remind=True)  # the index has told their language by now
        _index(home)
    if changes.problems:
        raise UserError("\n".join(changes.problems))


@articles.command()
def remove(
    names: Annotated[
        list[str] | None,
        typer.Argument(metavar="NAME", help="Articles' ids or titles, or where they came from."),
    ] = None,
    everything: Annotated[bool, typer.Option("--all", help="Remove every article.")] = False,
) -> None:
    """Remove articles."""
    from eed_assist.articles.adding import remove_articles
    from eed_assist.articles.origins import remember_removed

    if everything == bool(names):
        raise UserError(
            "Name the articles to remove, as `eed-assist articles` does, or give --all."
        )
    home = Home.locate()
    remember_removed(home, removed := remove_articles(home, names))
    _tell("Removed", removed)
    _index(home)


def _index(home: Home) -> None:
    from eed_assist.retrieval.articles.writer import refresh_articles

    with progress() as report:
        refresh_articles(home, report=report)


def _summarise(changes: "ArticleChanges", from_files: bool) -> None:
    _tell("Added", changes.added)
    _tell("Updated", changes.updated)
    _tell("Removed", changes.removed)
    _tell("No longer there, but kept (--prune removes them)", changes.missing)
    if changes.unchanged:
        print(f"Unchanged: {changes.unchanged:,}")
    for line in changes.remarks():
        console().print(line)
    if changes.markup and from_files:
        print(
            "Published pages hold no templates. If these files are on a site, remove them and "
            "add its address instead: eed-assist articles add https://..."
        )


def _tell(what: str, changed: "Sequence[Article]") -> None:
    from eed_assist.articles.adding import listing

    for line in listing(f"{what}: {len(changed):,}", list(map(_line, changed))):
        console().print(line)


def _line(article: "Article") -> str:
    title = article.title or " ".join(article.text[:60].split()) + "…"
    marks = ["(internal)"] * article.internal + ["(from the pack)"] * (article.origin == "pack")
    return "  ".join(filter(None, (article.id, title, article.url, *marks)))
