"""Mirroring a helpdesk's canned replies and help articles.

Digests of the last pull are kept, so that what the lead has removed here comes back only once it
changes there.
"""

from collections.abc import Iterable

from msgspec.structs import replace
from sqlite_utils import Database

from eed_assist.article import Article
from eed_assist.articles.adding import ArticleChanges, merge, without_erased
from eed_assist.articles.blocks import Findings, one_line
from eed_assist.articles.records import record_articles
from eed_assist.chat import digest
from eed_assist.connectors.absence import are_few, kept_line
from eed_assist.connectors.protocol import Connector
from eed_assist.importers.formats import canned
from eed_assist.importers.reading import ImportOptions, ParseContext
from eed_assist.store.articles import exchange_articles, own_articles
from eed_assist.store.database import writing
from eed_assist.store.erasures import ErasureFilter
from eed_assist.store.rules import all_rules, dated, exchange_rules
from eed_assist.store.synced import set_sync_note, sync_note


def pull_canned_replies(db: Database, connector: Connector, remove_absent: bool) -> list[str]:
    context = ParseContext(ImportOptions())
    read = canned.rows(context)
    for title, text in connector.canned_replies():
        read({"title": title, "text": text})
    with writing(db):
        erased = ErasureFilter(db).holds_term
        pulled = {
            _mark(r.title, r.text): r for r in context.saved if not erased(f"{r.title}\n{r.text}")
        }
        before = _marks(db, connector, "saved")
        withdrawn = before - pulled.keys()
        own = (rule for rule in all_rules(db) if (rule.kind, rule.origin) == ("saved", "imported"))
        gone = [rule for rule in own if _mark(rule.title, rule.text) in withdrawn]
        titles = {rule.title for rule in context.saved}
        kept = [rule for rule in gone if rule.title not in titles]
        if remove_absent or (titles and are_few(len(kept), len(before))):
            kept = []
        gone = [rule for rule in gone if rule not in kept]
        _set_marks(db, connector, "saved", [*pulled, *(_mark(r.title, r.text) for r in kept)])
        new = [rule for mark, rule in pulled.items() if mark not in before]
        exchange_rules(db, gone, dated(db, new))
    counts = f"{len(new):,} new or changed, {len(gone):,} removed, {len(pulled):,} in all"
    left_out = "".join(f"; left out {n:,} {reason}" for reason, n in context.left_out.items())
    line = f"Saved replies: {counts}{left_out}" if pulled or gone or left_out else ""
    return [line, kept_line("Saved replies", len(kept))]


def pull_articles(db: Database, connector: Connector, remove_absent: bool) -> list[str]:
    name, changes = connector.connection.name, ArticleChanges()
    listed = list(connector.articles())
    published = (each for each in listed if not each.get("draft"))
    records = ({field: value or "" for field, value in each.items()} for each in published)
    found: list[Article] = []
    for number, record in enumerate(records, 1):
        read = record_articles([(number, record)], findings := Findings())
        found += (replace(each, source=name) for each in read)
        changes.note(one_line(str(record.get("title") or record["id"])), findings)
    with writing(db):
        pulled = {_mark(a.id, a.text): a for a in without_erased(db, found, changes)}
        before = _marks(db, connector, "articles")
        _set_marks(db, connector, "articles", pulled)
        stored = own_articles(db)
        present = {each.id.partition("~")[0] for each in stored if each.source == name}
        wanted = [a for mark, a in pulled.items() if mark not in before or a.id in present]
        gone = [each for each in merge(stored, wanted, changes) if each.source == name]
        ids = {str(each["id"]) for each in listed}
        kept = [each for each in gone if each.id.partition("~")[0] not in ids]
        if remove_absent or (listed and are_few(len(kept), len(present))):
            kept = []
        gone = [each for each in gone if each not in kept]
        exchange_articles(db, gone, changes.updated + changes.added)
    changed = len(changes.added) + len(changes.updated)
    counts = f"{changed:,} new or changed, {len(gone):,} removed, {len(pulled):,} in all"
    line = f"Articles: {counts}" if pulled or gone else ""
    return [line, kept_line("Articles", len(kept)), *changes.remarks()]


def _mark(*texts: str) -> str:
    return f"{digest(*texts):x}"


def _marks(db: Database, connector: Connector, what: str) -> set[str]:
    return set(sync_note(db, connector.connection.name, what).split())


def _set_marks(db: Database, connector: Connector, what: str, marks: Iterable[str]) -> None:
    set_sync_note(db, connector.connection.name, what, " ".join(marks))
