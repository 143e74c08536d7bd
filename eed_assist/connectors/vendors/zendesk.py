"""Zendesk Support, through OAuth or an API token."""

from collections.abc import Iterator
from contextlib import suppress

from msgspec.structs import replace

from eed_assist.connectors.credentials import Vault
from eed_assist.connectors.entries import EntryDetails, entries_of, short_line
from eed_assist.connectors.oauth import REDIRECT_PORT, OAuthClient, ShowPage
from eed_assist.connectors.protocol import Forbidden, Listed, NotFound
from eed_assist.connectors.tickets import Ticket
from eed_assist.connectors.vendors.base import (
    Json,
    WebHelpdesk,
    basic,
    iso_time,
    recipient,
    segment,
)
from eed_assist.connectors.vendors.escaping import as_html
from eed_assist.importers.formats.zendesk import FORMAT
from eed_assist.importers.markup import from_html
from eed_assist.privacy.fields.values import flat
from eed_assist.store.connections import Connection
from eed_assist.store.outbox import Outgoing

_PAGE = {"page[size]": 100}
# The logs of this many chats are read in one round of polling. The others take turns.
_LOGS_A_ROUND = 5
_ACTORS = {"user": "end-user", "end_user": "end-user"}
_CLOSED = "The ticket is closed, and Zendesk takes nothing more on it."
_ONLY_COPY = "Zendesk's API cannot answer a messaging conversation as you, so replies are copied."


def _is_messaging(ticket: Json) -> bool:
    is_live_chat = (ticket.get("via") or {}).get("channel") == "chat"
    return bool(ticket.get("from_messaging_channel")) or is_live_chat


class Zendesk(WebHelpdesk):
    FORMAT = FORMAT
    API_PATH = "/api/v2"
    poll_seconds = 20.0  # the smallest plan has 200 requests a minute for the whole team

    def __init__(self, connection: Connection, vault: Vault) -> None:
        super().__init__(connection, vault)
        self._log_lengths: dict[str, int] = {}  # of the open chats, the one read longest ago first
        self._field_titles: Json | None = None

    def oauth_client(self) -> OAuthClient | None:
        url, client = f"{self.connection.url}/oauth/tokens", self.connection.client_id
        return OAuthClient(self.vault, url, client, json=True) if client else None

    def sign_in(self, show: ShowPage) -> None:
        if self.oauth:
            page = f"{self.connection.url}/oauth/authorizations/new"
            self.oauth.sign_in_by_browser(page, "read write", show, REDIRECT_PORT)

    def headers(self) -> dict[str, str]:
        return basic(f"{self.connection.user}/token", self.vault.get().secret)

    def identify(self) -> Connection:
        me = self.api.get("/users/me")["user"]  # a wrong credential gives an anonymous user
        if not me.get("id") or me.get("role") not in ("agent", "admin"):
            raise Forbidden("Zendesk does not know this credential as an agent's: check it.")
        who = {"agent_id": str(me["id"]), "agent_name": me["name"], "role": me["role"]}
        return replace(self.connection, user=me.get("email") or self.connection.user, **who)

    def _pages(self, path: str, query: Json | None = None) -> Iterator[Json]:
        page = self.api.get(path, query)
        yield page
        while following := (
            page["meta"].get("has_more") and page["links"]["next"]
            if "meta" in page
            else page.get("next_page")
        ):
            page = self.api.get(following)
            yield page

    def _all(self, path: str, field: str, query: Json | None = None) -> Iterator[Json]:
        return (each for page in self._pages(path, _PAGE | (query or {})) for each in page[field])

    def changed_since(self, since: int) -> Iterator[Listed]:
        if self.connection.role != "admin":  # the export is for admins only
            query = {"filter[type]": "ticket", "query": f"updated>{iso_time(since)}"}
            yield from map(self.listed, self._all("/search/export", "results", query))
            return
        query = {"start_time": str(since)}
        while True:
            page = self.api.get("/incremental/tickets/cursor", query)
            for each in page["tickets"]:
                listed = self.listed(each, deleted=each["status"] == "deleted")
                yield listed._replace(stamp=f"{listed.stamp} {each.get('generated_timestamp')}")
            if page["end_of_stream"]:
                return
            query = {"cursor": str(page["after_cursor"])}

    def record(self, listed: Listed) -> Json:
        path = f"/tickets/{segment(listed.id)}"
        ticket = listed.record or self.api.get(path)["ticket"]
        pages = list(self._pages(f"{path}/comments", _PAGE | {"include": "users"}))
        ticket = ticket | {
            field: [each for page in pages for each in page.get(field, ())]
            for field in ("comments", "users")
        }
        if _is_messaging(ticket):
            chat = {"type": "ChatStartedEvent", "history": self._log(listed.id)}
            ticket["audits"] = [{"events": [chat]}]
        return ticket

    def _log(self, ticket_id: str) -> list[Json]:
        events = self._all(f"/tickets/{segment(ticket_id)}/conversation_log", "events")
        return [_chat_message(e) for e in events if e["type"] == "Messaging::ConversationMessage"]

    def canned_replies(self) -> Iterator[tuple[str, str]]:
        for macro in self._all("/macros/active", "macros"):
            actions = {each["field"]: each["value"] for each in macro["actions"]}
            text = actions.get("comment_value_html") or actions.get("comment_value")
            if text and str(actions.get("comment_mode_is_public")).lower() != "false":
                yield macro["title"], text[-1] if isinstance(text, list) else text

    def articles(self) -> Iterator[Json]:
        for each in self._all("/help_center/articles", "articles"):
            yield {
                "id": each["id"],
                "title": each["title"],
                "text": each["body"],
                "url": each.get("html_url"),
                "internal": bool(each.get("user_segment_id") or each.get("user_segment_ids")),
                "draft": each.get("draft"),
            }

    def open_tickets(self) -> dict[str, str]:
        # The search finds them all, but lags. The list is current, but holds closed ones too.
        pages = self._pages("/search", {"query": "type:ticket assignee:me status<solved"})
        tickets = {each["id"]: each for page in pages for each in page["results"]}
        path = f"/users/{segment(self.connection.agent_id)}/tickets/assigned"
        recent = self.api.get(path, {"sort_by": "updated_at", "sort_order": "desc"})["tickets"]
        tickets |= {each["id"]: each for each in recent}
        mine = {
            str(each["id"]): each
            for each in tickets.values()
            if each["status"] in ("new", "open")
            and str(each.get("assignee_id")) == self.connection.agent_id
        }
        self._follow_chats([name for name, each in mine.items() if _is_messaging(each)])
        return {
            name: f"{self.listed(each).stamp} {self._log_lengths.get(name)}"
            for name, each in mine.items()
        }

    def _follow_chats(self, ids: list[str]) -> None:
        """A chat's messages may leave its ticket's time alone, so only its log shows a change."""
        known = {name: length for name, length in self._log_lengths.items() if name in ids}
        self._log_lengths = lengths = {name: 0 for name in ids if name not in known} | known
        for name in list(lengths)[:_LOGS_A_ROUND]:
            lengths[name] = lengths.pop(name)
            with suppress(Forbidden, NotFound):  # reading its ticket reports that
                lengths[name] = len(self._log(name))

    def ticket(self, ticket_id: str) -> Ticket | None:
        try:
            record = self.record(Listed(ticket_id, ""))
        except NotFound:
            return None
        details = {
            str(each["id"]): EntryDetails(
                str(each.get("author_id")) == self.connection.agent_id,
                [file["file_name"] for file in each.get("attachments") or ()],
                text=from_html(each.get("html_body")) or each.get("body") or "",
            )
            for each in record["comments"]
        }
        conversation, closed = self.live(record), _CLOSED * (record["status"] == "closed")
        customer: Json = next((u for u in record["users"] if u["id"] == record["requester_id"]), {})
        return Ticket(
            self.name,
            ticket_id,
            entries_of(conversation, details),
            conversation.subject,
            short_line(customer.get("name")),
            short_line(customer.get("email")),
            f"{self.connection.url}/agent/tickets/{segment(ticket_id)}",
            closed or _ONLY_COPY * _is_messaging(record),
            closed,
            record["updated_at"],
            self._copies(record),
            fields=self._fields(record, customer),
        )

    def _fields(self, record: Json, customer: Json) -> dict[str, str]:
        """A ticket has only the numbers of its custom fields, so their titles are fetched once."""
        custom = [one for one in record.get("custom_fields") or () if one.get("value")]
        if custom and self._field_titles is None:
            titles: Json = {}
            with suppress(Forbidden, NotFound):
                titles = {f["id"]: f["title"] for f in self._all("/ticket_fields", "ticket_fields")}
            self._field_titles = titles
        titled = self._field_titles or {}
        return flat(
            {"external_id": record.get("external_id"), "tags": record.get("tags")}
            | (customer.get("user_fields") or {})
            | {titled.get(one["id"], f"field {one['id']}"): one["value"] for one in custom}
        )

    def _copies(self, record: Json) -> tuple[str, ...]:
        """Those in CC, whom Zendesk's default triggers mail every public comment."""
        copied = record.get("email_cc_ids") or record.get("collaborator_ids") or ()
        ids = [each for each in copied if each not in (record.get("follower_ids") or ())]
        users = {user["id"]: user for user in record["users"]}
        if missing := [str(each) for each in ids if each not in users]:
            with suppress(Forbidden, NotFound):  # some agents may not look people up
                found = self.api.get("/users/show_many", {"ids": ",".join(missing)})["users"]
                users |= {user["id"]: user for user in found}
        return tuple(recipient(users.get(each, {"id": each})) for each in ids)

    def send(self, ticket: Ticket, reply: Outgoing) -> str:
        comment = {"html_body": as_html(reply.text), "public": not reply.note}
        update = {"comment": comment, "safe_update": True, "updated_stamp": ticket.version}
        answer = self.api.write("PUT", f"/tickets/{segment(ticket.id)}", json={"ticket": update})
        events = (answer.get("audit") or {}).get("events") or ()
        return next((str(each["id"]) for each in events if each["type"] == "Comment"), "")


def _chat_message(event: Json) -> Json:
    """A message of the conversation log, as an export's audit holds it."""
    author = event.get("author") or {}
    return {
        "type": "ChatMessage",
        "message_id": event["id"],
        "timestamp": event["created_at"],
        "actor_type": _ACTORS.get(author.get("type", ""), author.get("type")),
        "actor_name": author.get("display_name"),
        "message": (event.get("content") or {}).get("text"),
    }
