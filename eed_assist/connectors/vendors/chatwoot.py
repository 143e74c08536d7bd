"""Chatwoot. It is polled: its push channel would mark the agent present and attract new chats."""

import math
import time
from collections.abc import Iterator
from contextlib import suppress
from itertools import count
from pathlib import PurePosixPath
from urllib.parse import unquote, urlsplit

from msgspec.structs import replace

from eed_assist.connectors.entries import EntryDetails, entries_of, short_line
from eed_assist.connectors.protocol import HelpdeskError, Listed, NotFound, Unreachable
from eed_assist.connectors.tickets import Ticket
from eed_assist.connectors.vendors.base import Json, WebHelpdesk, numbered_pages, segment
from eed_assist.connectors.vendors.escaping import as_markdown, as_plain_text
from eed_assist.importers.formats.chatwoot import FORMAT
from eed_assist.importers.markup import from_markdown
from eed_assist.privacy.fields.values import flat
from eed_assist.store.connections import Connection
from eed_assist.store.outbox import Outgoing

_MESSAGES_A_PAGE = 20  # Chatwoot gives this many messages in one answer.
_LISTINGS = 3  # The conversations are listed up to this many times, until their count holds still.
# Changes since up to 31 days ago are asked for in one answer. For a longer time, all conversations
# are listed by page.
_UNPAGED_SECONDS = 31 * 24 * 3600
# Every version renders Markdown on these. The other channels get the text as it was posted.
_MARKDOWN_CHANNELS = ("Channel::WebWidget", "Channel::Email", "Channel::Telegram")


class Chatwoot(WebHelpdesk):
    FORMAT = FORMAT
    API_PATH = "/api/v1"
    poll_seconds = 3.0

    def headers(self) -> dict[str, str]:
        # Rails reads this as api_access_token, which nginx would drop for its underscores.
        return {"Api-Access-Token": self.vault.get().secret}

    @property
    def _account(self) -> str:
        return f"/accounts/{segment(self.connection.account)}"

    def identify(self) -> Connection:
        me, wanted = self.api.get("/profile"), self.connection.account
        accounts = [each for each in me["accounts"] if wanted in ("", str(each["id"]))]
        if len(accounts) != 1:
            names = ", ".join(f"{one['id']} ({short_line(one['name'])})" for one in me["accounts"])
            raise HelpdeskError(f"Choose one of your accounts with --account: {names}.")
        return replace(
            self.connection,
            account=str(accounts[0]["id"]),
            user=me["email"],
            agent_id=str(me["id"]),
            agent_name=me["name"],
            role=accounts[0].get("role", ""),
        )

    def changed_since(self, since: int) -> Iterator[Listed]:
        if not self.api.server_time:
            self.api.get("/profile")
        if (seconds := math.ceil(self.api.server_time - since)) <= _UNPAGED_SECONDS:
            path, query = (
                f"{self._account}/conversations",
                {"status": "all", "updated_within": seconds},
            )
            with suppress(Unreachable):  # Chatwoot ends a request after 15 s, so many changes fail
                found = self.api.read("GET", path, tries=1, params=query)["data"]["payload"]
                return map(self._listed, found)
        return self._listing(status="all")

    def _listing(self, **query: str) -> Iterator[Listed]:
        """List conversations by page.

        If one leaves the list meanwhile, the pages shift and another is missed, so the listing is
        repeated when the total has changed.
        """
        seen, total = set[int](), "mine_count" if "assignee_type" in query else "all_count"
        for _ in range(_LISTINGS):
            totals, listed = set[int](), 0
            for page in count(1):
                paged = query | {"sort_by": "created_at_asc", "page": page}
                data = self.api.get(f"{self._account}/conversations", paged)["data"]
                totals.add(data["meta"][total])
                yield from (
                    self._listed(each) for each in data["payload"] if each["id"] not in seen
                )
                seen.update(each["id"] for each in data["payload"])
                listed += len(data["payload"])
                if not data["payload"] or listed >= data["meta"][total]:
                    break
            if len(totals) == 1:
                return

    def _listed(self, record: Json) -> Listed:
        # A failed delivery changes only the message.
        last = (record.get("messages") or [{}])[-1]
        parts = record.get("updated_at") or time.time(), last.get("id"), last.get("status")
        return Listed(str(record["id"]), " ".join(map(str, parts)), record)

    def record(self, listed: Listed) -> Json:
        path = f"{self._account}/conversations/{segment(listed.id)}"
        record = listed.record or self.api.get(path)
        messages = page = self.api.get(f"{path}/messages")["payload"]
        while len(page) >= _MESSAGES_A_PAGE:
            first = min(each["id"] for each in page)
            page = self.api.get(f"{path}/messages", {"before": first})["payload"]
            page = [each for each in page if each["id"] < first]
            messages = page + messages
        return record | {"messages": messages}

    def canned_replies(self) -> Iterator[tuple[str, str]]:
        for each in self.api.get(f"{self._account}/canned_responses"):
            yield each["short_code"], from_markdown(each["content"])
        with suppress(NotFound):  # older versions have no macros
            for macro in self.api.get(f"{self._account}/macros")["payload"]:
                for action in macro["actions"]:
                    if action["action_name"] == "send_message":
                        yield macro["name"], from_markdown(action["action_params"][0])

    def articles(self) -> Iterator[Json]:
        portals = self.api.get(f"{self._account}/portals")
        for portal in portals["payload"] if isinstance(portals, dict) else portals:
            yield from self._articles(segment(portal["slug"]), portal.get("custom_domain"))

    def _articles(self, portal: str, domain: str | None) -> Iterator[Json]:
        path = f"{self._account}/portals/{portal}/articles"
        site = f"https://{domain}" if domain else self.connection.url
        for each in numbered_pages(lambda page: self.api.get(path, {"page": page})["payload"]):
            yield {
                "id": each["id"],
                "title": each["title"],
                "text": each["content"],
                "url": f"{site}/hc/{portal}/articles/{each['slug']}",
                "draft": each["status"] != "published",
            }

    def open_tickets(self) -> dict[str, str]:
        return {each.id: each.stamp for each in self._listing(status="open", assignee_type="me")}

    def ticket(self, ticket_id: str) -> Ticket | None:
        try:
            record = self.record(Listed(ticket_id, ""))
        except NotFound:
            return None
        conversation, link = self.live(record), self.connection
        details = {str(each["id"]): self._details(each) for each in record["messages"]}
        meta = record.get("meta") or {}
        customer = meta.get("sender") or {}
        closed = "This channel takes no more replies until the customer writes again."
        return Ticket(
            self.name,
            ticket_id,
            entries_of(conversation, details),
            conversation.subject,
            short_line(customer.get("name")),
            short_line(customer.get("email") or customer.get("phone_number")),
            f"{link.url}/app/accounts/{segment(link.account)}/conversations/{segment(ticket_id)}",
            cannot_reply="" if record.get("can_reply", True) else closed,
            channel=meta.get("channel") or _MARKDOWN_CHANNELS[0],
            fields=flat(
                {"identifier": customer.get("identifier"), "phone": customer.get("phone_number")}
                | (customer.get("custom_attributes") or {})
                | (record.get("custom_attributes") or {})
            ),
        )

    def _details(self, message: Json) -> EntryDetails:
        sender, marks = message.get("sender") or {}, message.get("content_attributes") or {}
        urls = (each.get("data_url") or "" for each in message.get("attachments") or ())
        error = marks.get("external_error") or "Chatwoot could not deliver it."
        return EntryDetails(
            sender.get("type") == "user" and str(sender.get("id")) == self.connection.agent_id,
            [unquote(PurePosixPath(urlsplit(url).path).name) or "attachment" for url in urls],
            error if message.get("status") == "failed" else "",
        )

    def send(self, ticket: Ticket, reply: Outgoing) -> str:
        path = f"{self._account}/conversations/{segment(ticket.id)}/messages"
        escaped = (
            as_markdown if reply.note or ticket.channel in _MARKDOWN_CHANNELS else as_plain_text
        )
        body = {"content": escaped(reply.text), "message_type": "outgoing"}
        return str(self.api.write("POST", path, json=body | {"private": reply.note})["id"])
