"""Visiting the pages at and below one address."""

import re
from collections import deque
from collections.abc import Iterable, Mapping
from urllib.parse import unquote, urlsplit

import httpx2
from msgspec.structs import replace

from eed_assist.article import Article
from eed_assist.articles.adding import ArticleChanges
from eed_assist.articles.blocks import Findings
from eed_assist.articles.html import is_page_link
from eed_assist.articles.html_cleaning import parsed
from eed_assist.articles.readers import failure_cause
from eed_assist.articles.web_page import page_article
from eed_assist.connectors.site.client import SiteClient, SiteError, SiteResponse
from eed_assist.connectors.site.sitemaps import listed_pages
from eed_assist.importers.mail.mime import decoded
from eed_assist.progress import Report
from eed_assist.store.articles import PageVersion
from eed_assist.text import printable

MAX_PAGES = 5000
MAX_FAILURES = 10  # After this many failed pages in a row, the site is taken to be down.
_INDEX_FILE = re.compile(r"(?<=/)index\.\w+$")
# Pages that generators and helpdesks add to every site, and that hold no article.
_NO_ARTICLE = re.compile(
    r"/(?:_modules|_sources|_static|cdn-cgi)/"
    r"|/(?:search|genindex[\w-]*|py-modindex|404|print)\.html|/(?:search|signin|sign_in)(?:\?|$)"
)
_TRACKING = re.compile(r"(?<=[?&])utm_[^&]*&?")


def page_address(href: str, base: str = "") -> str:
    """The one spelling of a page's address, or "" if the link is broken."""
    try:
        url = str(httpx2.URL(base).join(href.strip()).copy_with(fragment=None))
    except (httpx2.InvalidURL, ValueError):
        return ""
    return _TRACKING.sub("", url).rstrip("?&") + "/" * (not urlsplit(url).path)


def site_folder(url: str) -> str:
    """The address that all of a site's pages start with. It ends in a slash."""
    parts = urlsplit(url)
    path = re.sub(r"[^/]*\.(?:html?|php|aspx?)$", "", parts.path)
    return f"{parts.scheme}://{parts.netloc}{path.rstrip('/')}/"


class Crawl:
    """One visit to a site. `known` are its pages as the last visit found them."""

    def __init__(
        self,
        start: str,
        client: SiteClient,
        known: Mapping[str, PageVersion],
        changes: ArticleChanges,
    ) -> None:
        self.start, self.site = start, site_folder(start)
        self.versions: dict[str, PageVersion] = {}  # of the pages that the next visit asks for
        self.articles: dict[str, Article] = {}  # of the pages that were fetched, by address
        self.gone: set[str] = set()  # pages that the site says it no longer has
        self.failures: dict[str, str] = {}  # the cause, by address
        self.unvisited = 0
        self._client, self._known, self._changes = client, known, changes
        self._queue, self._seen = deque[str](), set[str]()
        self._listed: dict[str, str] = {}  # each page's last change, as the sitemap gives it

    def run(self, earlier: Iterable[str], report: Report) -> None:
        """The `earlier` pages are visited too, since an unchanged page's links are not read."""
        report("Looking for the sitemap", 0, None)
        sitemaps = self._client.read_robots()
        sitemaps += f"{self.site}sitemap.xml", f"{self._client.origin}/sitemap.xml"
        for address, changed in listed_pages(self._client, sitemaps):
            if self._is_below(url := page_address(address)):
                self._listed[url] = changed
        # A sitemap of the whole shop may list only the help centre's first page, so links are
        # followed instead.
        if len(self._listed) < 2:
            self._listed.clear()
        self._enqueue([*(self._listed or [self.start]), *earlier])
        done = failed = 0
        while self._queue and done < MAX_PAGES and failed < MAX_FAILURES:
            report("Reading pages", done, min(done + len(self._queue), MAX_PAGES))
            url, done = self._queue.popleft(), done + 1
            try:
                self._visit(url)
                failed = 0
            except SiteError as error:
                self.failures[url], failed = str(error), failed + 1
            except Exception as error:  # whatever one page holds, the others must still be read
                self.failures[url] = failure_cause(error)
        self.unvisited = len(self._queue)
        self.versions |= dict.fromkeys([*self.failures, *self._queue], PageVersion())

    def _is_below(self, url: str) -> bool:
        path = url.partition("?")[0]
        # A server may read "%2e%2e" as "..", which leads out of the folder.
        return f"{path}/".startswith(self.site) and ".." not in re.split(r"[/\\]", unquote(path))

    def _enqueue(self, urls: Iterable[str]) -> None:
        for url in urls:
            if (page := _INDEX_FILE.sub("", url)) in self._seen or not self._is_below(url):
                continue
            self._seen.add(page)
            if _NO_ARTICLE.search(url, len(self.site) - 1) or not is_page_link(url, self.site):
                continue
            if self._client.allows(url):
                self._queue.append(url)
            else:
                self.gone.add(url)
                self._changes.left_out["pages that robots.txt forbids"] += 1

    def _visit(self, url: str) -> None:
        known, listed = self._known.get(url, PageVersion()), self._listed.get(url, "")
        conditions = {"If-None-Match": known.etag, "If-Modified-Since": known.modified}
        conditions = {name: value for name, value in conditions.items() if value}
        # Many sitemaps' dates are stale, or name only a day, so the server's own word comes first.
        if not conditions and "T" in listed and listed == known.listed:
            self.versions[url] = known
            return
        response = self._client.get(url, conditions)
        if response.status == 304:
            self.versions[url] = known
        elif response.moved_to:
            self._follow(url, page_address(response.moved_to))
        elif response.status in (404, 410):
            self.gone.add(url)
        elif response.status != 200:
            raise ValueError(f"the site refused it with error {response.status}")
        else:
            if "html" in response.headers.get("content-type", "html"):
                self._read(url, response)
            etag, modified = (response.headers.get(name, "") for name in ("etag", "last-modified"))
            self.versions[url] = PageVersion(etag * etag.isascii(), modified, listed)

    def _follow(self, url: str, target: str) -> None:
        self.gone.add(url)
        if url == self.start and not self._is_below(target):
            raise SiteError(f"it leads to {printable(target)}, so add that address")
        if target not in self.gone and _INDEX_FILE.sub("", target) == _INDEX_FILE.sub("", url):
            self._seen.discard(_INDEX_FILE.sub("", url))
        self._enqueue([target])

    def _read(self, url: str, response: SiteResponse) -> None:
        page = parsed(decoded(response.body, response.charset))
        if refresh := page.css_first("head>meta[http-equiv=refresh i][content*='url=' i]"):
            target = (refresh.attributes["content"] or "").partition("=")[2].strip("'\" ")
            self._follow(url, page_address(target, url))
            return
        if not self._listed:
            links = [link.attributes["href"] for link in page.css("a[href]:not([rel~=nofollow])")]
            links += [frame.attributes["src"] for frame in page.css("frame[src],iframe[src]")]
            hrefs = dict.fromkeys((link or "").partition("#")[0] for link in links)
            self._enqueue(page_address(href, url) for href in hrefs)
        article = page_article(page, url, findings := Findings())
        self._changes.note(url, findings)
        name = url.partition("://")[2].rstrip("/").replace("~", "%7E")  # "~" numbers equal ids
        self.articles[url] = replace(article, id=name, source=self.site)
