"""Signing in to a mail server, with a password or with Microsoft's OAuth."""

from eed_assist.connectors.credentials import Vault
from eed_assist.connectors.oauth import OAuthClient, ShowPage
from eed_assist.store.connections import Connection

_SCOPE = (
    "https://outlook.office.com/IMAP.AccessAsUser.All https://outlook.office.com/SMTP.Send "
    "offline_access"
)


class MailLogin:
    def __init__(self, connection: Connection, vault: Vault) -> None:
        self.user, self._vault, self._authority = connection.user, vault, connection.authority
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

    def response(self) -> bytes:
        """The mechanism's one message, in UTF-8, which the libraries' own logins cannot send."""
        if self._oauth:
            return f"user={self.user}\x01auth=Bearer {self._oauth.token()}\x01\x01".encode()
        return f"\0{self.user}\0{self.password}".encode()
