"""Requests to one public site, within its robots.txt and the limits on size, time and rate."""

import time
from collections.abc import Mapping
from typing import NamedTuple

import httpx2
from protego import Protego

from eed_assist.connectors.addresses import is_loopback, untrusted
from eed_assist.connectors.http import TIMEOUT_SECONDS, new_client
from eed_assist.errors import UserError

AGENT = "eed-assist"  # the name by which robots.txt can address this program
MAX_PAGE_BYTES = 5_000_000
# Two requests start at least this far apart, unless the site is on this machine.
PAUSE_SECONDS = 0.2
LONGEST_WAIT = 60  # If a site asks us to wait more seconds than this, its reading is given up.
TRIES = 3  # A request is tried this many times while the site says that it is busy.


class SiteError(UserError):
    """A request failed. The message is the cause, as the end of a sentence."""


class SiteResponse(NamedTuple):
    status: int
    headers: httpx2.Headers
    body: bytes
    charset: str | None
    moved_to: str  # where a redirect leads, or ""


class SiteClient:
    """It follows no redirect by itself, so its caller decides on every address."""

    def __init__(self, origin: str) -> None:
        self.origin = origin
        local = is_loopback(httpx2.URL(origin).host)
        self._client = new_client(use_proxy=not local)
        self._client.headers["User-Agent"] = AGENT
        self._pause, self._not_before = 0.0 if local else PAUSE_SECONDS, 0.0
        self._robots = Protego.parse("")

    def close(self) -> None:
        self._client.close()

    def read_robots(self) -> list[str]:
        """Take on the site's rules, and return the sitemaps that they name."""
        response = self.file(f"{self.origin}/robots.txt", MAX_PAGE_BYTES)
        self._robots = Protego.parse(response.decode("utf-8-sig", "replace"))
        self._pause = max(self._pause, self._robots.crawl_delay(AGENT) or 0)
        if self._pause > LONGEST_WAIT:
            raise SiteError(f"its robots.txt asks for {self._pause:.0f} s between two pages")
        return list(self._robots.sitemaps)

    def allows(self, url: str) -> bool:
        return url.startswith(f"{self.origin}/") and self._robots.can_fetch(url, AGENT)

    def file(self, url: str, limit: int) -> bytes:
        """A file that the site need not have, such as a sitemap. It is empty if there is none."""
        for _ in range(TRIES):
            if not self.allows(url):
                break
            response = self.get(url, {}, limit)
            if response.status == 200:
                return response.body
            url = response.moved_to
        return b""

    def get(
        self, url: str, headers: Mapping[str, str], limit: int = MAX_PAGE_BYTES
    ) -> SiteResponse:
        """Any answer but one that says that the site is busy or broken."""
        for _ in range(TRIES):
            time.sleep(max(0, self._not_before - time.monotonic()))
            self._not_before = time.monotonic() + self._pause
            response = self._request(url, headers, limit)
            if response.status < 500 and response.status != 429:
                return response
            wait = response.headers.get("retry-after", "5" if response.status == 429 else "")
            if not wait.isdecimal() or int(wait) > LONGEST_WAIT:
                break
            self._not_before += int(wait)
        raise SiteError(f"the site answered with error {response.status}")

    def _request(self, url: str, headers: Mapping[str, str], limit: int) -> SiteResponse:
        body, deadline = bytearray(), time.monotonic() + TIMEOUT_SECONDS
        try:
            with self._client.stream("GET", url, headers=headers) as response:
                for chunk in response.iter_bytes():
                    body += chunk
                    if len(body) > limit:
                        raise SiteError(f"it is larger than {limit / 1e6:g} MB")
                    if time.monotonic() > deadline:
                        raise SiteError("the site answered too slowly")
        except (httpx2.HTTPError, httpx2.InvalidURL) as error:
            if "certificate" in str(error).lower():
                raise untrusted(httpx2.URL(url).host) from None
            raise SiteError("the site did not answer") from None
        moved_to = str(response.next_request.url) if response.next_request else ""
        status, charset = response.status_code, response.charset_encoding
        return SiteResponse(status, response.headers, bytes(body), charset, moved_to)
