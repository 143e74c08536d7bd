"""Signing in with OAuth, and keeping the access token fresh."""

import hashlib
import secrets
import time
from base64 import urlsafe_b64encode
from collections.abc import Callable, Mapping
from contextlib import closing, suppress
from http.server import BaseHTTPRequestHandler, HTTPServer
from typing import Any
from urllib.parse import parse_qsl, urlencode, urlsplit

from msgspec.structs import replace

from eed_assist.connectors.credentials import Vault
from eed_assist.connectors.http import Api
from eed_assist.connectors.protocol import Forbidden, Unanswered, Unreachable
from eed_assist.errors import UserError
from eed_assist.text import printable

ShowPage = Callable[[str, str], object]  # an address to open, and a code to type there or ""

REDIRECT_PORT = 47615  # the client is registered with its redirect address, so it cannot vary
_SIGN_IN_SECONDS = 600  # The user has this long to sign in.
_EARLY_SECONDS = 60  # a token is renewed this long before it expires


class _GrantRefused(Forbidden):
    code = ""


class OAuthClient:
    def __init__(self, vault: Vault, token_url: str, client_id: str, *, json: bool = False) -> None:
        self._vault, self._token_url, self._client_id = vault, token_url, client_id
        self._encoding = "json" if json else "data"

    def token(self) -> str:
        credential = self._vault.get()
        if not credential.access_token or 0 < credential.expires < time.time() + _EARLY_SECONDS:
            self._renew(credential.access_token)
        return self._vault.get().access_token

    def headers(self) -> dict[str, str]:
        return {"Authorization": f"Bearer {self.token()}"}

    def refused(self, headers: Mapping[str, str]) -> bool:
        self._renew(headers["Authorization"].removeprefix("Bearer "))
        return True

    def sign_in_by_browser(self, page: str, scope: str, show: ShowPage, port: int) -> None:
        """The authorization code flow with PKCE, which needs no client secret."""
        verifier, state = secrets.token_urlsafe(48), secrets.token_urlsafe(16)
        challenge = urlsafe_b64encode(hashlib.sha256(verifier.encode()).digest()).rstrip(b"=")
        try:
            listener = _RedirectListener(port, state)
        except OSError as error:
            raise UserError(
                f"Port {port} is needed for the sign-in ({error.strerror}): close what uses it."
            ) from None
        with listener:
            redirect = f"http://localhost:{listener.server_port}/"
            query = {
                "response_type": "code",
                "client_id": self._client_id,
                "redirect_uri": redirect,
                "scope": scope,
                "state": state,
                "code_challenge": challenge.decode(),
                "code_challenge_method": "S256",
            }
            show(f"{page}?{urlencode(query)}", "")
            code = listener.code()
        self._grant("authorization_code", code=code, code_verifier=verifier, redirect_uri=redirect)

    def sign_in_by_code(self, code_url: str, scope: str, show: ShowPage) -> None:
        """The device flow: the user types a code into a page, on any machine."""
        offer = self._post(code_url, scope=scope)
        show(offer["verification_uri"], offer["user_code"])
        interval, end = offer.get("interval", 5), time.monotonic() + _SIGN_IN_SECONDS
        while time.monotonic() < end:
            time.sleep(interval)
            try:
                kind = "urn:ietf:params:oauth:grant-type:device_code"
                return self._grant(kind, device_code=offer["device_code"])
            except _GrantRefused as error:
                if error.code not in ("authorization_pending", "slow_down"):
                    raise
                interval += 5 * (error.code == "slow_down")
        raise UserError("Nobody signed in within ten minutes: connect again.")

    def _renew(self, stale: str) -> None:
        # Renewing voids the old tokens, so only one window may do it.
        with self._vault.lock():
            credential = self._vault.get(fresh=True)
            if credential.access_token != stale:
                return
            if credential.refresh_token:
                self._grant("refresh_token", refresh_token=credential.refresh_token)
            elif credential.secret:
                self._grant("client_credentials", client_secret=credential.secret)
            else:
                raise Forbidden("The sign-in has expired: connect again.")

    def _grant(self, kind: str, **fields: str) -> None:
        answer, old = self._post(self._token_url, grant_type=kind, **fields), self._vault.get()
        lasts = answer.get("expires_in")
        self._vault.put(
            replace(
                old,
                access_token=answer["access_token"],
                refresh_token=answer.get("refresh_token") or old.refresh_token,
                expires=time.time() + float(lasts) if lasts else 0.0,
            )
        )

    def _post(self, url: str, **fields: str) -> Any:
        content = {self._encoding: {"client_id": self._client_id, **fields}}
        try:
            with closing(Api(url)) as api:
                response = api.exchange("POST", url, **content)
        except Unanswered as error:  # whatever the token was wanted for has not been tried
            raise Unreachable(str(error)) from None
        code, host = str(response.status_code), response.url.host
        with suppress(ValueError, LookupError, TypeError):
            if response.is_success:
                return response.json()
            code = printable(self._vault.get().hidden_in(str(response.json()["error"])))[:80]
        if response.status_code not in (400, 401, 403):
            raise Unreachable(f"{host} could not sign you in ({code}): try again.")
        refusal = _GrantRefused(f"{host} refused the sign-in ({code}): connect again.")
        refusal.code = code
        raise refusal


class _RedirectListener(HTTPServer):
    timeout = 1

    def __init__(self, port: int, state: str) -> None:
        super().__init__(("127.0.0.1", port), _RedirectHandler)
        self.state = state
        self.answer: dict[str, str] = {}

    def code(self) -> str:
        end = time.monotonic() + _SIGN_IN_SECONDS
        while not self.answer and time.monotonic() < end:
            self.handle_request()
        if "code" not in self.answer:
            cause = printable(self.answer.get("error", "nobody signed in within ten minutes"))
            raise UserError(f"Access was not granted ({cause}): connect again.")
        return self.answer["code"]


class _RedirectHandler(BaseHTTPRequestHandler):
    server: _RedirectListener
    timeout = 5  # browsers open spare connections, and send nothing on them

    def do_GET(self) -> None:
        query = dict(parse_qsl(urlsplit(self.path).query))
        if query.get("state") != self.server.state:
            return self.send_error(404)
        self.server.answer = query
        self.send_response(200)
        self.send_header("Content-Type", "text/plain")
        self.end_headers()
        self.wfile.write(b"You can close this page and return to eed-assist.")

    def log_message(self, format: str, *args: Any) -> None:
        """Log nothing, since the requested address holds the authorisation code."""
