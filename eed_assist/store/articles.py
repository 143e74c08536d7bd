"""Help articles."""

from collections.abc import Iterable

import msgspec
from sqlite_utils import Database

from eed_assist.article import Article, Section
from eed_assist.store.database import writing

_decode = msgspec.json.Decoder(tuple[Section, ...]).decode


def all_articles(db: Database) -> list[Article]:
    """This home's and the pack's, oldest change first."""
    rows = db.execute(
        "SELECT id, title, sections, url, internal, source, origin FROM articles ORDER BY row"
    )
    return [
        Article(name, title, _decode(sections), url, bool(internal), source, origin)
        for name, title, sections, url, internal, source, origin in rows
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
    with writing(db):
        db.conn.executemany(
            "DELETE FROM articles WHERE id = ? AND origin = ?", ((a.id, a.origin) for a in old)
        )
        db.conn.executemany(
            "INSERT OR REPLACE INTO articles (id, title, sections, url, internal, source, origin) "
            "VALUES (?, ?, ?, ?, ?, ?, ?)",
            ((a.id, a.title, _encoded(a), a.url, a.internal, a.source, a.origin) for a in new),
        )


def replace_pack_articles(db: Database, articles: Iterable[Article]) -> None:
    with writing(db):
        db.execute("DELETE FROM articles WHERE origin = 'pack'")
        exchange_articles(db, (), (msgspec.structs.replace(a, origin="pack") for a in articles))


def _encoded(article: Article) -> str:
    return msgspec.json.encode(article.sections).decode()
