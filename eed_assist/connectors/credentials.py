"""A connection's secrets: in the system's keyring, or else in a file that only its owner reads."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import chain, count, repeat, takewhile
from pathlib import Path

import keyring
import msgspec
from filelock import FileLock

from eed_assist.chat import digest
from eed_assist.connectors.protocol import Forbidden
from eed_assist.files import write_atomically
from eed_assist.settings import Home

_SERVICE = "eed-assist"
_PART_CHARS = 1200  # Windows keeps at most 2,560 bytes of UTF-16 in an entry


class Credential(msgspec.Struct, frozen=True, omit_defaults=True):
    secret: str = ""  # a password, an API token or an OAuth client's secret
    access_token: str = ""
    refresh_token: str = ""
    expires: float = 0.0  # when the access token does
    docs_key: str = ""  # Help Scout's, for articles

    def __repr__(self) -> str:
        return "Credential(...)"

    def __rich_repr__(self) -> list[tuple[str, object]]:
        return []

    def hidden_in(self, text: str) -> str:
        """A server's message without any secret that it echoes."""
        for value in filter(
            None, (self.secret, self.access_token, self.refresh_token, self.docs_key)
        ):
            text = text.replace(value, "…")
        return text


class Vault:
    """Holds one connection's credential. One that is `given` stays in memory until `keep`."""

    def __init__(self, home: Home, name: str, given: Credential | None = None) -> None:
        self._home, self._name = home, name
        self._credential, self._on_trial = given, given is not None
        self._entry = f"{name} in {home.path}"

    @property
    def file(self) -> Path:
        return self._home.path / "secrets" / f"{digest(self._name):x}"

    def lock(self) -> FileLock:
        self._home.folder(self.file.parent)
        return FileLock(self.file.with_suffix(".lock"))

    def get(self, *, fresh: bool = False) -> Credential:
        """`fresh` reads it anew, since another window may have renewed it."""
        if self._credential is None or (fresh and not self._on_trial):
            stored = self.file.read_text("utf-8") if self.file.exists() else self._from_keyring()
            try:
                self._credential = msgspec.json.decode(stored or "", type=Credential)
            except msgspec.DecodeError:
                raise Forbidden(
                    f"The secret for {self._name} is missing: unlock the keyring, or connect again."
                ) from None
        return self._credential

    def put(self, credential: Credential) -> None:
        self._credential = credential
        if not self._on_trial:
            self.keep()

    def keep(self) -> None:
        text, self._on_trial = msgspec.json.encode(self.get()).decode(), False
        # One entry is replaced in a single step, so parts are used only where it does not fit.
        for size in (len(text), _PART_CHARS):
            with suppress(Exception):  # each backend has its own errors, and some drop it silently
                self._to_keyring([text[at : at + size] for at in range(0, len(text), size)])
            if self._from_keyring() == text:
                return self.file.unlink(missing_ok=True)
        self._home.folder(self.file.parent)
        write_atomically(self.file, text.encode())

    def remove(self) -> None:
        self.file.unlink(missing_ok=True)
        with suppress(Exception):
            self._to_keyring([])

    def _entries(self) -> Iterator[str]:
        """The keyring's names for the credential's parts."""
        yield self._entry
        yield from (f"{self._entry}, part {number}" for number in count(2))

    def _to_keyring(self, parts: list[str]) -> None:
        for entry, part in zip(self._entries(), chain(parts, repeat("")), strict=False):
            if part:
                keyring.set_password(_SERVICE, entry, part)
            elif keyring.get_password(_SERVICE, entry):
                keyring.delete_password(_SERVICE, entry)
            else:
                return

    def _from_keyring(self) -> str | None:
        with suppress(Exception):
            parts = (keyring.get_password(_SERVICE, entry) or "" for entry in self._entries())
            return "".join(takewhile(bool, parts))
        return None
