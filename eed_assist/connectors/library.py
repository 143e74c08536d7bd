"""Mirroring a helpdesk's canned replies and help articles.

Digests of the last pull are kept, so that what the lead has removed here comes back only once it
changes there.
"""

from collections.abc import Iterable

from msgspec.structs import replace
from sqlite_utils import Database

from eed_assist.articles.adding import ArticleChanges, merge
from eed_assist.articles.records import record_articles
from eed_assist.chat import digest
from eed_assist.connectors.protocol import Connector
from eed_assist.importers.formats import canned
from eed_assist.importers.reading import ImportOptions, ParseContext
from eed_assist.store.articles import all_articles, exchange_articles
from eed_assist.store.database import writing
from eed_assist.store.erasures import ErasureFilter
from eed_assist.store.rules import all_rules, dated, exchange_rules
from eed_assist.store.synced import set_sync_note, sync_note


def pull_canned_replies(db: Database, connector: Connector) -> str:
    context = ParseContext(ImportOptions())
    read = canned.rows(context)
    for title, text in connector.canned_replies():
        read({"title": title, "text": text})
    with writing(db):
        erased = ErasureFilter(db).holds_term
        pulled = {
            _mark(r.title, r.text): r for r in context.saved if not erased(f"{r.title}\n{r.text}")
        }
        before = _swap_marks(db, connector, "saved", pulled)
        withdrawn = before - pulled.keys()
        own = (rule for rule in all_rules(db) if (rule.kind, rule.origin) == ("saved", "imported"))
        gone = [rule for rule in own if _mark(rule.title, rule.text) in withdrawn]
        new = [rule for mark, rule in pulled.items() if mark not in before]
        exchange_rules(db, gone, dated(db, new))
    counts = f"{len(new):,} new or changed, {len(gone):,} removed, {len(pulled):,} in all"
    left_out = "".join(f"; left out {n:,} {reason}" for reason, n in context.left_out.items())
    return f"Saved replies: {counts}{left_out}" if pulled or gone or left_out else ""


def pull_articles(db: Database, connector: Connector) -> str:
    name, changes = connector.connection.name, ArticleChanges()
    records = (
        {field: value or "" for field, value in each.items()} for each in connector.articles()
    )
    found = [replace(each, source=name) for each in record_articles(enumerate(records, 1))]
    with writing(db):
        erased = ErasureFilter(db).holds_term
        pulled = {_mark(a.id, a.text): a for a in found if not erased(f"{a.title}\n{a.text}")}
        before = _swap_marks(db, connector, "articles", pulled)
        stored = [article for article in all_articles(db) if article.origin != "pack"]
        present = {each.id.partition("~")[0] for each in stored if each.source == name}
        wanted = [a for mark, a in pulled.items() if mark not in before or a.id in present]
        gone = [each for each in merge(stored, wanted, changes) if each.source == name]
        exchange_articles(db, gone, changes.updated + changes.added)
    changed = len(changes.added) + len(changes.updated)
    counts = f"{changed:,} new or changed, {len(gone):,} removed, {len(pulled):,} in all"
    return f"Articles: {counts}" if pulled or gone else ""


def _mark(*texts: str) -> str:
    return f"{digest(*texts):x}"


def _swap_marks(db: Database, connector: Connector, what: str, marks: Iterable[str]) -> set[str]:
    name = connector.connection.name
    before = set(sync_note(db, name, what).split())
    set_sync_note(db, name, what, " ".join(marks))
    return before
