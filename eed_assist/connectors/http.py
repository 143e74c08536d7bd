"""Requests to one helpdesk's API. Reads may be repeated; a write never is."""

import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from email.utils import parsedate_to_datetime
from functools import cached_property
from itertools import count
from typing import Any

import httpx2

from eed_assist.connectors.addresses import is_loopback, untrusted, verifying_tls, web_origin
from eed_assist.connectors.protocol import (
    Forbidden,
    HelpdeskError,
    NotFound,
    Overtaken,
    Pause,
    Unanswered,
    Unreachable,
)
from eed_assist.text import printable

TIMEOUT_SECONDS = 30.0
# A read is tried this many times. The pauses double from one second, so they total about a minute.
_TRIES = 7
_FIRST_TRIES = 3  # A host that has not answered at all is given up after this many.
_REDIRECTS = 3  # A read follows at most this many redirects, and only on the same host.
# However long a helpdesk asks us to wait, we try again after this many seconds.
_LONGEST_WAIT = 3600
# A sync pauses when this few requests are left, since the whole team shares the rate limit.
_RESERVE = 10
_REMAINING = ("ratelimit-remaining", "x-ratelimit-remaining", "x-ratelimit-remaining-minute")
_NEVER_LEFT = (httpx2.ConnectError, httpx2.ConnectTimeout, httpx2.PoolTimeout, httpx2.ProxyError)


def new_client(*, use_proxy: bool) -> httpx2.Client:
    """A client that trusts the system's certificate authorities and follows no redirect."""
    try:
        return httpx2.Client(timeout=TIMEOUT_SECONDS, verify=verifying_tls(), trust_env=use_proxy)
    except (ImportError, ValueError, httpx2.InvalidURL):  # their messages may hold a password
        raise HelpdeskError(
            "The proxy in ALL_PROXY, HTTPS_PROXY or HTTP_PROXY cannot be used: give an http:// "
            "proxy there, or install the package socksio for a socks5:// one."
        ) from None


class Api:
    """`headers` gives the credential, which goes to `url`'s own host and nowhere else.

    `renew` is told of headers that were refused, and says whether there are new ones.
    """

    def __init__(
        self,
        url: str,
        headers: Callable[[], Mapping[str, str]] = dict,
        renew: Callable[[Mapping[str, str]], bool] = lambda refused: False,
        hide: Callable[[str], str] = str,
    ) -> None:
        self.pause: Pause | None = None
        self.server_time = 0.0  # at its last answer
        self._base, self._origin = url.rstrip("/"), httpx2.URL(web_origin(url))
        self._headers, self._renew, self._hide = headers, renew, hide
        self._host, self._not_before = self._origin.host, 0.0

    @cached_property
    def _client(self) -> httpx2.Client:
        local, plain = is_loopback(self._host), self._origin.scheme == "http"
        # A proxy would be handed an unencrypted request, and could read the secret in it.
        return new_client(use_proxy=not (local and plain))

    def close(self) -> None:
        if client := self.__dict__.pop("_client", None):
            client.close()

    def get(self, path: str, params: Mapping[str, Any] | None = None) -> Any:
        return self.read("GET", path, params=params)

    def read(self, method: str, path: str, tries: int = _TRIES, **content: Any) -> Any:
        for tried in count(1):
            if self.pause and (seconds := self._not_before - time.monotonic()) > 0:
                self.pause(seconds, f"{self._host} limits requests")
                self._not_before = 0
            try:
                return self._json(self._follow(method, path, content))
            except (Unreachable, Unanswered) as error:
                is_down = not self.server_time and tried >= _FIRST_TRIES
                if not self.pause or tried == tries or is_down:
                    raise Unreachable(str(error)) from None
                if self._not_before < time.monotonic():
                    self.pause(2 ** (tried - 1), f"{self._host} does not answer")

    def write(self, method: str, path: str, **content: Any) -> Any:
        return self._json(self.exchange(method, path, **content))

    def exchange(self, method: str, path: str, **content: Any) -> httpx2.Response:
        """One request, and a second only if the first was refused for an expired token."""
        url = httpx2.URL(path if "://" in path else self._base + path)
        if (url.scheme, url.netloc) != (self._origin.scheme, self._origin.netloc):
            raise HelpdeskError(
                f"{self._host} points to {url.scheme}://{printable(url.netloc.decode())}, where "
                "its secret is not sent: connect to that address if the helpdesk has moved."
            )
        if self._not_before > time.monotonic():
            raise self._limited()
        response = self._request(method, url, headers := self._headers(), content)
        if response.status_code == 401 and self._renew(headers):
            response = self._request(method, url, self._headers(), content)
        self._note_limits(response)
        return response

    def _follow(self, method: str, path: str, content: dict[str, Any]) -> httpx2.Response:
        response = self.exchange(method, path, **content)
        for _ in range(_REDIRECTS):
            if method == "GET" and response.has_redirect_location:
                response = self.exchange(
                    "GET", str(response.url.join(response.headers["location"]))
                )
        return response

    def _request(
        self, method: str, url: httpx2.URL, headers: Mapping[str, str], content: dict[str, Any]
    ) -> httpx2.Response:
        headers = {"Accept": "application/json", **headers}
        try:
            return self._client.request(method, url, headers=headers, **content)
        except _NEVER_LEFT as error:
            if "certificate" in str(error).lower():
                raise untrusted(self._host) from None
            raise Unreachable(
                f"{self._host} cannot be reached: check the network and the address."
            ) from None
        except httpx2.HTTPError:
            raise Unanswered(f"{self._host} did not answer.") from None

    def _note_limits(self, response: httpx2.Response) -> None:
        headers, self.server_time = response.headers, time.time()
        with suppress(ValueError):
            self.server_time = parsedate_to_datetime(headers.get("date", "")).timestamp()
        remaining = _number(headers, *_REMAINING)
        nearly_spent = self.pause and remaining is not None and remaining <= _RESERVE
        if response.status_code == 429 or nearly_spent:
            names = "retry-after", "x-ratelimit-retry-after", "ratelimit-reset", "x-ratelimit-reset"
            seconds = _number(headers, *names)
            if seconds is None:
                seconds = 60
            # So large a number is a Unix time, and not a number of seconds to wait.
            elif seconds > 1e9:
                seconds -= self.server_time
            self._not_before = time.monotonic() + min(seconds, _LONGEST_WAIT)

    def _limited(self) -> Unreachable:
        seconds = max(1, round(self._not_before - time.monotonic()))
        return Unreachable(f"{self._host} limits requests: try again in {seconds} s.")

    def _json(self, response: httpx2.Response) -> Any:
        status, host = response.status_code, self._host
        if response.is_success:
            with suppress(ValueError):
                return response.json()
            raise Unanswered(f"{host} answered with a page, not as a helpdesk's API does.")
        if status == 429:
            raise self._limited()
        if status == 408 or not response.is_client_error:
            raise Unanswered(f"{host} answered with error {status}.")
        if status == 409:
            raise Overtaken("The conversation has changed meanwhile.")
        said = f"{status}{printable(self._hide(_complaint(response)))[:200]}"
        if status in (401, 403):
            raise Forbidden(
                f"{host} refused the credential ({said}): it is wrong, has expired or lacks "
                "the right. Connect again with another."
            )
        if status in (404, 410):
            raise NotFound(f"{host} has no {response.url.path}: check the kind and the address.")
        raise HelpdeskError(f"{host} refused the request ({said}).")


def _number(headers: httpx2.Headers, *names: str) -> float | None:
    values = (headers.get(name, "") for name in names)
    return next((float(value) for value in values if value.replace(".", "", 1).isdecimal()), None)


def _complaint(response: httpx2.Response) -> str:
    with suppress(ValueError, TypeError, LookupError):
        body = response.json()
        for part in (body, *body.get("errors", [])[:1]) if isinstance(body, dict) else ():
            for field in ("description", "message", "error"):
                if isinstance(part, dict) and isinstance(part.get(field), str):
                    return f", {part[field]}"
    return ""
