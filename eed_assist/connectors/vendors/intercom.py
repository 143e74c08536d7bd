"""Intercom. A token covers the workspace, so the agent is chosen by their address."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial

from msgspec.structs import replace

from eed_assist.connectors.entries import EntryDetails, entries_of, short_line
from eed_assist.connectors.protocol import Forbidden, HelpdeskError, Listed, NotFound
from eed_assist.connectors.sending.checks import arrival
from eed_assist.connectors.tickets import Ticket
from eed_assist.connectors.vendors.base import Json, WebHelpdesk, counted_pages, recipient, segment
from eed_assist.connectors.vendors.escaping import as_html
from eed_assist.importers.formats.intercom import FORMAT
from eed_assist.privacy.fields.values import flat
from eed_assist.store.connections import Connection
from eed_assist.store.outbox import Outgoing

_SEARCH_PAGE = 50  # conversations; Intercom's largest page, of 150, may take over our time limit


def _where(field: str, operator: str, value: object) -> Json:
    return {"field": field, "operator": operator, "value": value}


def _cursor_pages(fetch: Callable[[Json], Json]) -> Iterator[Json]:
    """Each page of a listing. `fetch` is given the parameters that ask for the next one."""
    yield (page := fetch({}))
    while following := (page.get("pages") or {}).get("next"):
        yield (page := fetch({"starting_after": following["starting_after"]}))


def _parts(record: Json) -> list[Json]:
    """A conversation's first message, and then all that followed it."""
    return [record.get("source") or {}, *record["conversation_parts"]["conversation_parts"]]


class Intercom(WebHelpdesk):
    FORMAT = FORMAT
    poll_seconds = 3.0

    def headers(self) -> dict[str, str]:
        return {"Authorization": f"Bearer {self.vault.get().secret}", "Intercom-Version": "2.16"}

    def identify(self) -> Connection:
        owner, wanted = self.api.get("/me"), self.connection.user.casefold()
        admins = self.api.get("/admins")["admins"]
        me = next((each for each in admins if str(each.get("email")).casefold() == wanted), None)
        if wanted and not me:
            raise HelpdeskError(f"No teammate in Intercom has the address {wanted}: check --user.")
        # Without an address nobody is chosen, or every agent would write as the token's owner.
        return replace(
            self.connection,
            account=(owner.get("app") or {}).get("id_code", ""),
            agent_id=str(me["id"]) if me else "",
            agent_name=(me or owner)["name"],
        )

    def _search(self, query: Json) -> Iterator[Listed]:
        def fetch(cursor: Json) -> Json:
            body = {"query": query, "pagination": {"per_page": _SEARCH_PAGE} | cursor}
            return self.api.read("POST", "/conversations/search", json=body)

        return (
            self.listed(each) for page in _cursor_pages(fetch) for each in page["conversations"]
        )

    def changed_since(self, since: int) -> Iterator[Listed]:
        yield from self._search(_where("updated_at", ">", since))
        for each in self._numbered("/conversations/deleted", "conversations") if since else ():
            yield Listed(str(each["id"]), "", deleted=True)

    def _numbered(self, path: str, field: str) -> Iterator[Json]:
        def page(number: int) -> tuple[list[Json], bool]:
            answer = self.api.get(path, {"page": number, "per_page": 60})
            return answer[field], number < (answer.get("pages") or {}).get("total_pages", 0)

        return counted_pages(page)

    def record(self, listed: Listed) -> Json:
        return self.api.get(self._path(listed.id))

    def _path(self, ticket_id: str) -> str:
        if not ticket_id.isdecimal():  # "last" would reach whichever conversation came last
            raise NotFound("Intercom has no such conversation.")
        return f"/conversations/{ticket_id}"

    def canned_replies(self) -> Iterator[tuple[str, str]]:
        for page in _cursor_pages(partial(self.api.get, "/macros")):
            yield from ((each["name"], each["body_text"] or "") for each in page["data"])

    def articles(self) -> Iterator[Json]:
        for each in self._numbered("/articles", "data"):
            fields = {name: each.get(name) for name in ("id", "title", "body", "url")}
            yield fields | {"draft": each["state"] != "published"}

    def open_tickets(self) -> dict[str, str]:
        if not self.connection.agent_id:
            raise HelpdeskError("For Intercom's inbox, connect again with --user YOUR-ADDRESS.")
        mine = _where("admin_assignee_id", "=", int(self.connection.agent_id))
        found = self._search({"operator": "AND", "value": [mine, _where("open", "=", True)]})
        return {each.id: each.stamp for each in found if each.record.get("state") != "snoozed"}

    def ticket(self, ticket_id: str) -> Ticket | None:
        try:
            record = self.record(Listed(ticket_id, ""))
        except NotFound:
            return None
        ticket, source = self._ticket(record), record.get("source") or {}
        # A mail's Reply-To takes the place of its writer.
        routed = [short_line(each["email"]) for each in source.get("reply_to") or ()]
        address, *others = routed or [ticket.address]
        others += self._other_contacts(record)
        return replace(ticket, address=address, copies=tuple(sorted({*others} - {address})))

    def _other_contacts(self, record: Json) -> Iterator[str]:
        """A conversation may be a group's, all of whom get the reply."""
        authors = [part.get("author") or {} for part in _parts(record)]
        writers = [each for each in authors if each.get("type") in ("user", "lead", "contact")]
        known = {each["id"]: each for each in writers}
        for contact in (record.get("contacts") or {}).get("contacts") or ():
            if contact["id"] not in known:
                with suppress(Forbidden, NotFound):  # the token may lack the right to read people
                    known[contact["id"]] = self.api.get(f"/contacts/{segment(contact['id'])}")
            if not writers or contact["id"] != writers[0]["id"]:
                yield recipient(known.get(contact["id"], contact))

    def _ticket(self, record: Json) -> Ticket:
        details, link = {}, self.connection
        for part in _parts(record):
            author, files = part.get("author") or {}, part.get("attachments") or ()
            mine = author.get("type") == "admin" and str(author.get("id")) == link.agent_id
            names = [file.get("name") or "attachment" for file in files]
            details[str(part.get("id"))] = EntryDetails(mine, names)
            if files and not part.get("body"):  # or it would pass for an event
                part["body"] = "<p></p>"
        conversation = self.live(record)
        entries = entries_of(conversation, details)
        customer = next((each for each in entries if each.kind == "customer"), None)
        site = link.url.replace("//api.", "//app.").replace(".intercom.io", ".intercom.com")
        return Ticket(
            self.name,
            conversation.id,
            entries,
            conversation.subject,
            short_line(customer and customer.author),
            short_line(customer and "@" in (customer.address or "") and customer.address),
            f"{site}/a/inbox/{segment(link.account)}/inbox/conversation/{segment(conversation.id)}",
            fields=flat(
                {"company": (record.get("company") or {}).get("name")}
                | {"tags": [tag.get("name") for tag in (record.get("tags") or {}).get("tags", ())]}
                | (record.get("custom_attributes") or {})
            ),
        )

    def send(self, ticket: Ticket, reply: Outgoing) -> str:
        body = {
            "type": "admin",
            "admin_id": self.connection.agent_id,
            "message_type": "note" if reply.note else "comment",
            "body": as_html(reply.text),
        }
        answer = self.api.write("POST", f"{self._path(ticket.id)}/reply", json=body)
        entry = arrival(reply, self._ticket(answer))
        return entry.id if entry else ""
