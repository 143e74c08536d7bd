"""The pages that a site's sitemaps list."""

import gzip
import io
import zlib
from collections.abc import Iterable, Iterator
from xml.etree import ElementTree

from eed_assist.connectors.site.client import SiteClient

MAX_SITEMAPS = 100
MAX_SITEMAP_BYTES = 50_000_000  # the limit that sitemaps.org sets


def listed_pages(client: SiteClient, sitemaps: Iterable[str]) -> Iterator[tuple[str, str]]:
    """Each page's address, and its last change as the sitemap gives it, or ""."""
    queue = list(dict.fromkeys(sitemaps))[:MAX_SITEMAPS]
    for url in queue:  # an index adds its sitemaps to the queue
        for entry in _entries(client.file(url, MAX_SITEMAP_BYTES)):
            address = entry.findtext("{*}loc", "").strip()
            if not entry.tag.endswith("sitemap"):
                yield address, entry.findtext("{*}lastmod", "").strip()
            elif len(queue) < MAX_SITEMAPS and address not in queue:
                queue.append(address)


def _entries(body: bytes) -> list[ElementTree.Element]:
    """A sitemap's entries. Anything else gives none, as many sites answer any path with a page."""
    try:
        if body.startswith(b"\x1f\x8b"):
            body = gzip.GzipFile(fileobj=io.BytesIO(body)).read(MAX_SITEMAP_BYTES)
        return ElementTree.fromstring(body.lstrip()).findall("*[{*}loc]")
    except (ElementTree.ParseError, OSError, EOFError, LookupError, ValueError, zlib.error):
        return []
