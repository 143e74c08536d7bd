"""Help articles."""

import time
from collections.abc import Iterable

import msgspec
from sqlite_utils import Database

from eed_assist.article import Article, Section
from eed_assist.store.database import writing
from eed_assist.store.figure_times import figures_time

_decode = msgspec.json.Decoder(tuple[Section, ...]).decode


def all_articles(db: Database) -> list[Article]:
    """This home's and the pack's, oldest change first."""
    rows = db.execute(
        "SELECT id, title, sections, url, internal, source, origin, figures_time "
        "FROM articles ORDER BY row"
    )
    return [
        Article(name, title, _decode(sections), url, bool(internal), *rest)
        for name, title, sections, url, internal, *rest in rows
    ]


def current_articles(db: Database) -> list[Article]:
    """Where this home and the pack have the same id, the one that came later."""
    return list({article.id: article for article in all_articles(db)}.values())


def articles_version(db: Database) -> str:
    """Differs after any change, and is "" while there are none."""
    count, last = db.execute("SELECT count(*), max(row) FROM articles").fetchone()
    return f"{count}-{last}" if count else ""


def exchange_articles(db: Database, old: Iterable[Article], new: Iterable[Article]) -> None:
    """Remove some articles and store others, in one transaction."""
    now = time.time()
    with writing(db):
        new = [article if article.origin == "pack" else _dated(db, article, now) for article in new]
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


def _dated(db: Database, article: Article, now: float) -> Article:
    rows = db.execute("SELECT sections, figures_time FROM articles WHERE id = ?", [article.id])
    versions = ((Article("", "", _decode(sections)).text, then) for sections, then in rows)
    return msgspec.structs.replace(article, figures_time=figures_time(article.text, versions, now))


def _row(article: Article) -> tuple[object, ...]:
    name, title, sections, *rest = msgspec.structs.astuple(article)
    return name, title, msgspec.json.encode(sections).decode(), *rest
