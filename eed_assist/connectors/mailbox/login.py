"""Signing in to a mail server, with a password or with Microsoft's OAuth."""

import re

from eed_assist.connectors.credentials import Vault
from eed_assist.connectors.entries import short_line
from eed_assist.connectors.oauth import OAuthClient, ShowPage
from eed_assist.store.connections import Connection

_SCOPE = (
    "https://outlook.office.com/IMAP.AccessAsUser.All https://outlook.office.com/SMTP.Send "
    "offline_access"
)
_ENCODED = re.compile(r"\b(?:A[D-H]|dXNlcj)[A-Za-z0-9+/]{10,}=*")  # a `response`, in Base64


class MailLogin:
    def __init__(self, connection: Connection, vault: Vault) -> None:
        self.user = connection.login or connection.user
        self.smtp_user = connection.smtp_login or self.user
        self._vault, self._authority = vault, connection.authority
        self._oauth = None
        if connection.client_id:
            self._oauth = OAuthClient(vault, f"{self._authority}/token", connection.client_id)

    def sign_in(self, show: ShowPage) -> None:
        if self._oauth:
            self._oauth.sign_in_by_code(f"{self._authority}/devicecode", _SCOPE, show)

    @property
    def mechanism(self) -> str:
        return "XOAUTH2" if self._oauth else "PLAIN"

    @property
    def password(self) -> str:
        return self._vault.get().secret

    def response(self, user: str) -> bytes:
        """The mechanism's one message, in UTF-8, which the libraries' own logins cannot send."""
        if self._oauth:
            return f"user={user}\x01auth=Bearer {self._oauth.token()}\x01\x01".encode()
        return f"\0{user}\0{self.password}".encode()

    def explanation(self, said: str) -> str:
        """A server's words on one line, without any secret that they echo."""
        return short_line(_ENCODED.sub("…", self._vault.get().hidden_in(said)))
