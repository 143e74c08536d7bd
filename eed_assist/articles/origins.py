"""Remembering how articles were added, so that `refresh` can read the same places again."""

from collections.abc import Iterable
from contextlib import closing
from pathlib import Path

import msgspec
from sqlite_utils import Database

from eed_assist.article import Article
from eed_assist.articles.adding import is_within, source_of
from eed_assist.chat import digest
from eed_assist.settings import Home
from eed_assist.store.articles import exchange_articles, own_articles
from eed_assist.store.database import connect, get_meta, set_meta, writing


class ArticleRoot(msgspec.Struct, frozen=True):
    """A path that was given to `articles add`, with its options."""

    path: str
    base_url: str = ""
    encoding: str | None = None
    is_folder: bool = False


def _roots(db: Database) -> dict[str, ArticleRoot]:
    return msgspec.json.decode(get_meta(db, "article_roots", "{}"), type=dict[str, ArticleRoot])


def remember_roots(home: Home, paths: Iterable[Path], base_url: str, encoding: str | None) -> None:
    with closing(connect(home)) as db, writing(db):
        roots = _roots(db)
        for path in filter(Path.exists, paths):
            base = base_url or roots.get(source_of(path), ArticleRoot("")).base_url
            roots[source_of(path)] = ArticleRoot(source_of(path), base, encoding, path.is_dir())
        set_meta(db, "article_roots", msgspec.json.encode(roots))


def origins(home: Home) -> tuple[list[ArticleRoot], list[str]]:
    """The paths and the sites from which there still are articles."""
    with closing(connect(home)) as db:
        sources = {article.source for article in own_articles(db)}
        sites = sources.intersection(site for (site,) in db.execute("SELECT site FROM site_pages"))
        roots = [r for r in _roots(db).values() if any(is_within(s, [r.path]) for s in sources)]
    # Release 0.2 kept only each article's own file.
    files = sorted(s for s in sources - sites if not is_within(s, (root.path for root in roots)))
    roots += [ArticleRoot(file) for file in files if Path(file).is_absolute()]
    return roots, sorted(sites)


def _mark(article: Article) -> int:
    return digest(article.source, article.title)


def _removed(db: Database) -> set[int]:
    return msgspec.json.decode(get_meta(db, "articles_removed", "[]"), type=set[int])


def remember_removed(home: Home, articles: Iterable[Article]) -> None:
    with closing(connect(home)) as db, writing(db):
        set_meta(
            db, "articles_removed", msgspec.json.encode(_removed(db) | {*map(_mark, articles)})
        )


def without_removed(home: Home, added: list[Article]) -> list[Article]:
    """Remove again what the lead had removed, and reading its folder or site has brought back."""
    with closing(connect(home)) as db, writing(db):
        removed = _removed(db)
        exchange_articles(db, [article for article in added if _mark(article) in removed], ())
    return [article for article in added if _mark(article) not in removed]
