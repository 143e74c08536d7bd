"""Freshdesk, for pulling only."""

from collections.abc import Iterator
from contextlib import suppress

from msgspec.structs import replace

from eed_assist.connectors.protocol import Listed, NotFound
from eed_assist.connectors.vendors.base import (
    Json,
    WebHelpdesk,
    basic,
    by_rising_time,
    numbered_pages,
    segment,
)
from eed_assist.importers.formats.freshdesk import FORMAT
from eed_assist.store.connections import Connection

_PAGE = 100  # This is the most records that Freshdesk gives in one page.
_PUBLISHED = 2  # an article's `status`
_EVERYONE = 1  # a folder's `visibility`


class Freshdesk(WebHelpdesk):
    FORMAT = FORMAT
    API_PATH = "/api/v2"

    def headers(self) -> dict[str, str]:
        return basic(self.vault.get().secret, "X")

    def identify(self) -> Connection:
        me = self.api.get("/agents/me")
        name, address = me["contact"]["name"], me["contact"]["email"]
        return replace(self.connection, user=address, agent_id=str(me["id"]), agent_name=name)

    def _all(self, path: str) -> Iterator[Json]:
        return numbered_pages(lambda n: self.api.get(path, {"page": n, "per_page": _PAGE}), _PAGE)

    def changed_since(self, since: int) -> Iterator[Listed]:
        yield from map(self.listed, self._tickets(since, include="description"))
        for kind in ("deleted", "spam") if since else ():
            yield from (
                self.listed(each, deleted=True) for each in self._tickets(since, filter=kind)
            )

    def _tickets(self, since: int, **query: str) -> Iterator[Json]:
        def page(start: str, number: int) -> tuple[list[Json], bool]:
            order = {"order_by": "updated_at", "order_type": "asc", "per_page": _PAGE}
            found = self.api.get(
                "/tickets", query | order | {"updated_since": start, "page": number}
            )
            return found, len(found) == _PAGE

        return by_rising_time(page, "updated_at", since)

    def record(self, listed: Listed) -> Json:
        try:
            return self._with_entries(f"/tickets/{segment(listed.id)}", listed.record)
        except NotFound:  # archived is not deleted
            return self._with_entries(f"/tickets/archived/{segment(listed.id)}", None)

    def _with_entries(self, path: str, ticket: Json | None) -> Json:
        ticket = ticket or self.api.get(path)
        return ticket | {"conversations": list(self._all(f"{path}/conversations"))}

    def is_gone(self, record: Json) -> bool:
        return bool(record.get("deleted") or record.get("spam"))

    def canned_replies(self) -> Iterator[tuple[str, str]]:
        for folder in self.api.get("/canned_response_folders"):
            if not folder.get("personal"):
                for each in self._all(
                    f"/canned_response_folders/{segment(folder['id'])}/responses"
                ):
                    yield each["title"], each.get("content_html") or each["content"]

    def articles(self) -> Iterator[Json]:
        for category in self._all("/solutions/categories"):
            for folder in self._all(f"/solutions/categories/{segment(category['id'])}/folders"):
                yield from self._articles(folder, internal=False)

    def _articles(self, folder: Json, *, internal: bool) -> Iterator[Json]:
        path = f"/solutions/folders/{segment(folder['id'])}"
        internal = internal or folder.get("visibility") != _EVERYONE
        for each in self._all(f"{path}/articles"):
            if each["status"] == _PUBLISHED:
                yield {
                    "id": each["id"],
                    "title": each["title"],
                    "text": each.get("description") or each["description_text"],
                    "url": f"{self.connection.url}/support/solutions/articles/{each['id']}",
                    "internal": internal,
                }
            else:
                yield {"id": each["id"], "draft": True}
        with suppress(NotFound):  # not every plan has them
            for inner in self._all(f"{path}/subfolders"):
                yield from self._articles(inner, internal=internal)
