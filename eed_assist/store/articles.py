"""Help articles, and the versions of the web pages that they were read from."""

import time
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

import msgspec
from sqlite_utils import Database

from eed_assist.article import Article, Section
from eed_assist.store.database import writing
from eed_assist.store.figure_times import figures_time

_decode = msgspec.json.Decoder(tuple[Section, ...]).decode


class PageVersion(NamedTuple):
    """What tells whether a web page has changed. A field is "" if the site does not give it."""

    etag: str = ""
    modified: str = ""  # the Last-Modified header
    listed: str = ""  # the sitemap's lastmod


def all_articles(db: Database) -> list[Article]:
    """This home's articles and the pack's, in the order in which they last changed."""
    rows = db.execute(
        "SELECT id, title, sections, url, internal, source, origin, figures_time "
        "FROM articles ORDER BY row"
    )
    return [
        Article(name, title, _decode(sections), url, bool(internal), *rest)
        for name, title, sections, url, internal, *rest in rows
    ]


def own_articles(db: Database) -> list[Article]:
    """The articles that were added in this home, and did not come with a pack."""
    return [article for article in all_articles(db) if article.origin != "pack"]


def current_articles(db: Database) -> list[Article]:
    """The articles in use. If this home and the pack share an id, the later one counts."""
    return list({article.id: article for article in all_articles(db)}.values())


def articles_version(db: Database) -> str:
    """A text that differs after any change to the articles. It is "" while there are none."""
    count, last = db.execute("SELECT count(*), max(row) FROM articles").fetchone()
    return f"{count}-{last}" if count else ""


def exchange_articles(db: Database, old: Sequence[Article], new: Iterable[Article]) -> None:
    """Remove some articles and store others, in one transaction.

    A site that loses an article loses its pages' versions too, so that it is read anew when it is
    added again, and no erased address stays behind.
    """
    now = time.time()
    with writing(db):
        new = [article if article.origin == "pack" else _dated(db, article, now) for article in new]
        db.conn.executemany(
            "DELETE FROM site_pages WHERE site IN (SELECT site FROM site_pages WHERE url = ?)",
            ((a.url,) for a in old),
        )
        db.conn.executemany(
            "DELETE FROM articles WHERE id = ? AND origin = ?", ((a.id, a.origin) for a in old)
        )
        db.conn.executemany(
            "INSERT OR REPLACE INTO articles "
            "(id, title, sections, url, internal, source, origin, figures_time) "
            "VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
            map(_row, new),
        )


def replace_pack_articles(db: Database, articles: Iterable[Article]) -> None:
    with writing(db):
        db.execute("DELETE FROM articles WHERE origin = 'pack'")
        exchange_articles(db, (), (msgspec.structs.replace(a, origin="pack") for a in articles))


def page_versions(db: Database, site: str) -> dict[str, PageVersion]:
    rows = db.execute("SELECT url, etag, modified, listed FROM site_pages WHERE site = ?", [site])
    return {url: PageVersion(*version) for url, *version in rows}


def set_page_versions(db: Database, site: str, versions: Mapping[str, PageVersion]) -> None:
    with writing(db):
        db.execute("DELETE FROM site_pages WHERE site = ?", [site])
        db.conn.executemany(
            "INSERT INTO site_pages VALUES (?, ?, ?, ?, ?)",
            ((site, url, *version) for url, version in versions.items()),
        )


def _dated(db: Database, article: Article, now: float) -> Article:
    rows = db.execute("SELECT sections, figures_time FROM articles WHERE id = ?", [article.id])
    versions = ((Article("", "", _decode(sections)).text, then) for sections, then in rows)
    return msgspec.structs.replace(article, figures_time=figures_time(article.text, versions, now))


def _row(article: Article) -> tuple[object, ...]:
    name, title, sections, *rest = msgspec.structs.astuple(article)
    return name, title, msgspec.json.encode(sections).decode(), *rest
