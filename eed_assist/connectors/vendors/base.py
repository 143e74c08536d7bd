"""What the connectors to web APIs share."""

import time
from abc import ABC, abstractmethod
from base64 import b64encode
from collections.abc import Callable, Iterator, Mapping, Sequence
from datetime import UTC, datetime
from itertools import count
from typing import Any, ClassVar
from urllib.parse import quote

from eed_assist.chat import Turn
from eed_assist.connectors.credentials import Vault
from eed_assist.connectors.entries import LiveContext, short_line, whole
from eed_assist.connectors.http import Api
from eed_assist.connectors.oauth import OAuthClient
from eed_assist.connectors.protocol import Listed, Pause
from eed_assist.connectors.tickets import SetAside
from eed_assist.importers.reading import Conversation, ParseContext, RecordFormat
from eed_assist.store.connections import Connection
from eed_assist.store.outbox import Outgoing

Json = dict[str, Any]

# Each sync looks this far behind the last: searches lag, and Zendesk withholds its last minute.
_OVERLAP_SECONDS = 900
# A conversation that changed within this time may change again without getting a new stamp.
_SETTLING_SECONDS = 2


class WebHelpdesk(ABC):
    FORMAT: ClassVar[RecordFormat]
    API_PATH = ""
    where_to_look = "Look in the helpdesk"
    announces_deletions = True
    set_aside: Sequence[SetAside] = ()

    def __init__(self, connection: Connection, vault: Vault) -> None:
        self.connection, self.name, self.vault = connection, connection.name, vault
        self.source, self.cursor = self.FORMAT.name, ""
        self.remarks: list[str] = []
        self.oauth = self.oauth_client()
        self.api = Api(
            connection.url + self.API_PATH,
            self.oauth.headers if self.oauth else self.headers,
            self.oauth.refused if self.oauth else lambda refused: False,
            lambda text: vault.get().hidden_in(text),
        )

    @property
    def pause(self) -> Pause | None:
        return self.api.pause

    @pause.setter
    def pause(self, pause: Pause | None) -> None:
        self.api.pause = pause

    def oauth_client(self) -> OAuthClient | None:
        return None

    def headers(self) -> Mapping[str, str]:
        return {}

    def file_reply(self, reply: Outgoing) -> None:
        """A helpdesk shows what has arrived by itself."""
        return

    @abstractmethod
    def changed_since(self, since: int) -> Iterator[Listed]:
        """`since` is a Unix time on the server's clock, or 0 for the whole history."""

    @abstractmethod
    def record(self, listed: Listed) -> Json:
        """The conversation with all its messages, in the shape that its file reader knows."""

    def changes(self) -> Iterator[Listed]:
        started = 0.0
        for listed in self.changed_since(int(self.cursor or 0)):
            started = started or self.api.server_time
            yield listed
        self.cursor = str(int(started or self.api.server_time) - _OVERLAP_SECONDS)

    def conversation(self, listed: Listed, context: ParseContext) -> Conversation | None:
        record = self.record(listed)
        return None if self.is_gone(record) else whole(listed.id, self.FORMAT.read(record, context))

    def is_gone(self, record: Json) -> bool:
        """Whether a conversation that can still be fetched is in the bin."""
        return False

    def live(self, record: Json) -> Conversation:
        return whole(str(record["id"]), self.FORMAT.read(record, LiveContext()))

    def listed(self, record: Json, field: str = "updated_at", *, deleted: bool = False) -> Listed:
        """A listed record with its stamp.

        Times have whole seconds, which can hide a second change, so a very recent one gets a stamp
        that the next listing will not repeat.
        """
        fresh = unix_time(record[field]) > self.api.server_time - _SETTLING_SECONDS
        stamp = f"{record[field]}{f' at {time.monotonic()}' * fresh}"
        return Listed(str(record["id"]), stamp, record, deleted)

    def watch(self, changed: Callable[[], object]) -> None:  # noqa: B027
        """These helpdesks are polled."""

    def is_absent(self, message: Turn) -> bool:
        return True

    def close(self) -> None:
        self.api.close()


def basic(user: str, password: str) -> dict[str, str]:
    return {"Authorization": f"Basic {b64encode(f'{user}:{password}'.encode()).decode()}"}


def recipient(person: Json) -> str:
    """How the agent is shown someone who gets a reply."""
    return short_line(person.get("email") or person.get("name") or f"user {person['id']}")


def segment(value: object) -> str:
    """A value as one part of a path."""
    return quote(str(value), safe="").replace(".", "%2E")


def unix_time(value: str | float) -> float:
    return datetime.fromisoformat(value).timestamp() if isinstance(value, str) else value


def iso_time(seconds: float) -> str:
    return f"{datetime.fromtimestamp(seconds, UTC):%Y-%m-%dT%H:%M:%SZ}"


def numbered_pages(page: Callable[[int], list[Json]], size: int = 1) -> Iterator[Json]:
    """The records of pages 1, 2, ..., until one has fewer than `size` or nothing new."""
    before = None
    for number in count(1):
        records = page(number)
        if (ids := [record["id"] for record in records]) == before:
            return
        yield from records
        if len(records) < size:
            return
        before = ids


def counted_pages(page: Callable[[int], tuple[list[Json], bool]]) -> Iterator[Json]:
    """The records of pages 1, 2 and so on. `page` also says whether more pages follow."""
    for number in count(1):
        records, more = page(number)
        yield from records
        if not more:
            return


def by_rising_time(
    page: Callable[[str, int], tuple[list[Json], bool]], field: str, since: int
) -> Iterator[Json]:
    """Records sorted by their last change. `page` also says whether more follow.

    A record that changes moves to the end and shifts every page, so each request starts from the
    last time seen instead, and pages are counted only among records of one time.
    """
    start, number = iso_time(since), 1
    while True:
        records, more = page(start, number)
        yield from records
        if not more:
            return
        # A second earlier, in case the helpdesk reads "since" as "after".
        last = iso_time(unix_time(records[-1][field]) - 1) if records else start
        start, number = (last, 1) if last > start else (start, number + 1)
