"""Help Scout, for pulling only."""

from collections.abc import Iterator
from contextlib import closing
from functools import partial

from msgspec.structs import replace

from eed_assist.connectors.http import Api
from eed_assist.connectors.oauth import OAuthClient
from eed_assist.connectors.protocol import Listed
from eed_assist.connectors.vendors.base import (
    Json,
    WebHelpdesk,
    basic,
    by_rising_time,
    counted_pages,
    segment,
)
from eed_assist.importers.formats.helpscout import FORMAT
from eed_assist.store.connections import Connection


class HelpScout(WebHelpdesk):
    FORMAT = FORMAT
    API_PATH = "/v2"

    def oauth_client(self) -> OAuthClient:
        link = self.connection
        return OAuthClient(self.vault, f"{link.url}/v2/oauth2/token", link.client_id)

    def identify(self) -> Connection:
        me = self.api.get("/users/me")
        if self.connection.docs:
            with closing(self._docs_api()) as docs:
                docs.get("/collections")
        who = {"agent_id": str(me["id"]), "agent_name": f"{me['firstName']} {me['lastName']}"}
        return replace(self.connection, user=me["email"], role=me.get("role", ""), **who)

    def _page(self, path: str, number: int, **query: str) -> tuple[list[Json], bool]:
        """One page, and whether more follow. `_links.next` is not used, as it may lose filters."""
        answer = self.api.get(path, query | {"page": number})
        records = (answer.get("_embedded") or {}).get(path.rpartition("/")[2], [])
        return records, number < answer["page"]["totalPages"]

    def _all(self, path: str) -> Iterator[Json]:
        return counted_pages(partial(self._page, path))

    def changed_since(self, since: int) -> Iterator[Listed]:
        def page(start: str, number: int) -> tuple[list[Json], bool]:
            order = {"sortField": "modifiedAt", "sortOrder": "asc"}
            found = self._page("/conversations", number, status="all", modifiedSince=start, **order)
            for each in found[0]:  # the list names only some of a conversation's times
                waiting = (each.get("customerWaitingSince") or {}).get("time")
                times = each.get("userUpdatedAt"), waiting, each["createdAt"]
                each["changed"] = each.get("modifiedAt") or max(filter(None, times))
            return found

        for each in by_rising_time(page, "changed", since):
            listed = self.listed(each, "changed", deleted=self.is_gone(each))
            yield listed._replace(stamp=f"{listed.stamp} {each.get('threads')}")

    def record(self, listed: Listed) -> Json:
        path = f"/conversations/{segment(listed.id)}"
        record = listed.record or self.api.get(path)
        if str(record["id"]) != listed.id:
            return {"id": listed.id, "state": "deleted"}  # it was merged into another
        return record | {"_embedded": {"threads": list(self._all(f"{path}/threads"))}}

    def is_gone(self, record: Json) -> bool:
        return record.get("state") == "deleted" or record.get("status") == "spam"

    def canned_replies(self) -> Iterator[tuple[str, str]]:
        for mailbox in self._all("/mailboxes"):
            path = f"/mailboxes/{segment(mailbox['id'])}/saved-replies"
            for preview in self.api.get(path):
                yield preview["name"], self.api.get(f"{path}/{segment(preview['id'])}")["text"]

    def _docs_api(self) -> Api:
        credential = self.vault.get()
        key = basic(credential.docs_key, "X")
        docs = Api(f"{self.connection.docs}/v1", lambda: key, hide=credential.hidden_in)
        docs.pause = self.pause
        return docs

    def articles(self) -> Iterator[Json]:
        if not self.connection.docs:
            return
        with closing(self._docs_api()) as docs:
            for collection in _docs_items(docs, "/collections"):
                for each in _docs_items(docs, f"/collections/{segment(collection['id'])}/articles"):
                    if each["status"] == "published":
                        article = docs.get(f"/articles/{segment(each['id'])}")["article"]
                        yield {
                            "id": each["id"],
                            "title": article["name"],
                            "text": article["text"],
                            "url": article.get("publicUrl"),
                            "internal": collection.get("visibility") != "public",
                        }
                    else:
                        yield {"id": each["id"], "draft": True}


def _docs_items(docs: Api, path: str) -> Iterator[Json]:
    def page(number: int) -> tuple[list[Json], bool]:
        answer = docs.get(path, {"page": number})[path.rpartition("/")[2]]
        return answer["items"], number < answer["pages"]

    return counted_pages(page)
