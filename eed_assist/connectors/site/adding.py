"""Storing a published help centre's articles, and keeping them up to date."""

from collections.abc import Mapping, Sequence
from contextlib import closing
from urllib.parse import urlsplit

from eed_assist.article import Article
from eed_assist.articles.adding import ArticleChanges, merge, without_erased
from eed_assist.connectors.addresses import web_origin
from eed_assist.connectors.site.client import SiteClient, SiteError
from eed_assist.connectors.site.crawl import MAX_PAGES, Crawl, page_address, site_folder
from eed_assist.errors import UserError
from eed_assist.progress import Report, silent
from eed_assist.settings import Home
from eed_assist.store.articles import (
    PageVersion,
    all_articles,
    exchange_articles,
    own_articles,
    page_versions,
    set_page_versions,
)
from eed_assist.store.database import connect, writing


def add_site(
    home: Home,
    address: str,
    changes: ArticleChanges,
    *,
    internal: bool | None = None,
    prune: bool = False,
    report: Report = silent,
) -> None:
    """Read the pages at and below an address. With `prune`, all are read anew.

    A UserError means that nothing was changed.
    """
    start = _start(address)
    site = site_folder(start)
    with closing(connect(home)) as db, closing(SiteClient(web_origin(_origin(start)))) as client:
        known = {} if prune else page_versions(db, site)
        earlier = [] if prune else [*known, *(a.url for a in all_articles(db) if a.source == site)]
        crawl = Crawl(start, client, known, changes)
        try:
            crawl.run(earlier, report)
            with writing(db):
                stored = own_articles(db)
                before = {article.url: article for article in stored if article.source == site}
                kept = {a.url for a in without_erased(db, crawl.articles.values(), changes)}
                for url in crawl.articles.keys() - kept:
                    del crawl.articles[url], crawl.versions[url]
                current = _current(crawl, before, prune)
                if internal is None and before and all(a.internal for a in before.values()):
                    internal = True
                ours = ArticleChanges()
                ours.removed += [
                    a for a in merge(stored, current, ours, internal) if a.source == site
                ]
                exchange_articles(db, ours.removed, ours.updated + ours.added)
                set_page_versions(db, site, crawl.versions)
        except SiteError as error:
            raise UserError(f"{start} was not read, and nothing was changed: {error}.") from error
    changes.added += ours.added
    changes.updated += ours.updated
    changes.removed += ours.removed
    changes.unchanged += ours.unchanged
    changes.problems += _problems(crawl)


def _origin(address: str) -> str:
    return "/".join(address.split("/")[:3])


def _start(address: str) -> str:
    if "@" in _origin(address):
        raise UserError("Leave the login out of the address: only public pages are read.")
    web_origin(_origin(address))
    if not (start := page_address(address)) or not urlsplit(start).hostname:
        raise UserError(f"{address!r} is no web address: copy it from your browser.")
    return start


def _current(crawl: Crawl, before: Mapping[str, Article], prune: bool) -> Sequence[Article]:
    """The site's articles from now on. One that could not be read again stays as it was."""
    is_whole = not crawl.failures and not crawl.unvisited
    kept = [
        old
        for url, old in before.items()
        if url not in crawl.articles and url not in crawl.gone and not (prune and is_whole)
    ]
    # Of pages with the same text, such as one article under two addresses, the first counts.
    distinct: dict[tuple[str, str], Article] = {}
    for article in sorted([*kept, *crawl.articles.values()], key=lambda a: a.url not in before):
        key = article.title, article.text
        if article.sections and distinct.setdefault(key, article) is not article:
            crawl.versions[article.url] = PageVersion()  # it is needed if the first one goes
    if crawl.failures and len(crawl.failures) + crawl.unvisited == len(crawl.versions):
        raise SiteError(next(iter(crawl.failures.values())))
    if not distinct:
        raise SiteError(
            "no page there holds an article. Check the address and the site's robots.txt. "
            "Pages that need a login or JavaScript cannot be read"
        )
    # A site that is down for maintenance may answer every address with one page, or with none.
    if not prune and len(distinct) < len(before) / 2:
        raise SiteError(
            f"only {len(distinct):,} of its {len(before):,} articles are left, so it may be down. "
            "If they are really gone, add it again with --prune"
        )
    return list(distinct.values())


def _problems(crawl: Crawl) -> list[str]:
    problems = [f"{url} was not read: {cause}." for url, cause in crawl.failures.items()]
    if crawl.unvisited:
        problems.append(
            f"{crawl.unvisited:,} pages of {crawl.site} were not visited. Reading stops when the "
            f"site keeps failing, and after {MAX_PAGES:,} pages: try again later, or add one part "
            "of the site, such as one language."
        )
    return problems
