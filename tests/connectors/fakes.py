"""Each helpdesk's API as its documentation and source describe it, traps included."""

import hashlib
import html
import re
from base64 import b64decode, urlsafe_b64encode
from urllib.parse import urlencode

from markdown_it import MarkdownIt
from selectolax.lexbor import LexborHTMLParser

from tests.connectors.server import (
    CUSTOMER,
    ME,
    PEOPLE,
    Answer,
    FakeHelpdesk,
    iso,
    route,
    unix,
)

MARKDOWN = MarkdownIt("commonmark", {"breaks": True}).enable(["strikethrough", "table"])


def filled(template):
    return re.sub(r"\{\{.*?\}\}|\{%.*?%\}", "FILLED", template)


def seen(markup):
    """What a browser shows."""
    markup = re.sub(r"\s+", " ", markup)
    markup = re.sub(r"<br ?/?> ?", "\n", markup).replace("</p> <p>", "\n\n")
    return LexborHTMLParser(f"<div>{markup.strip()}</div>").body.text().replace("\xa0", " ")


def as_html(said):
    return said.markup or (f"<p>{html.escape(said.text)}</p>" if said.text else None)


def numbered(items, request, size):
    page = int(request.query.get("page", 1))
    return items[(page - 1) * size : page * size]


def cursored(items, cursor, size):
    """A page and the next cursor. The first page is empty, as filtered pages can be."""
    if cursor is None and len(items) > size:
        return [], "0"
    start = int(cursor or 0)
    return items[start : start + size], str(start + size) if start + size < len(items) else None


def basic_login(request):
    kind, _, value = request.headers.get("authorization", "").partition(" ")
    return b64decode(value).decode() if kind == "Basic" else ""


class Chatwoot(FakeHelpdesk):
    kind = "chatwoot"
    ACCOUNT = "/api/v1/accounts/1"
    accounts = ({"id": 1, "name": "Shop", "role": "agent"},)
    channel, most_unpaged = "Channel::WebWidget", 1000

    def admits(self, request):
        return request.headers.get("api-access-token") == self.secret  # nginx drops underscores

    @route("GET", "/api/v1/profile")
    def profile(self, request):
        name, address = PEOPLE[ME]
        me = {"id": ME, "name": name, "email": address, "access_token": self.secret}
        return me | {"accounts": list(self.accounts)}

    def _message(self, talk, said):
        name, address = PEOPLE[said.author]
        kind = "contact" if said.author == CUSTOMER else "user"
        return {
            "id": said.id,
            "conversation_id": talk.id,
            "content": said.markup or said.text or None,
            "message_type": int(kind == "user"),
            "private": said.note,
            "status": "failed" if said.failed else "sent",
            "created_at": said.time,
            "content_attributes": {"external_error": "Number blocked"} if said.failed else {},
            "sender": {"id": said.author, "type": kind, "name": name, "email": address},
            "attachments": [{"data_url": f"{self.url}/files/{name}"} for name in said.files],
        }

    def _conversation(self, talk):
        name, address = PEOPLE[CUSTOMER]
        return {
            "id": talk.id,
            "status": "open" if talk.open else "resolved",
            "can_reply": True,
            "updated_at": float(talk.updated),
            "meta": {
                "sender": {"id": CUSTOMER, "name": name, "email": address},
                "channel": self.channel,
            },
            "messages": [self._message(talk, said) for said in talk.said[-1:]],
        } | talk.extra

    @route("GET", f"{ACCOUNT}/conversations")
    def conversations(self, request):
        query, talks = request.query, self.present()
        if query.get("status") != "all":
            talks = [talk for talk in talks if talk.open]
        if within := query.get("updated_within"):
            talks = [talk for talk in talks if talk.updated > self.now - int(within)]
            if len(talks) > self.most_unpaged:
                return Answer(500, {"error": "Request ran for longer than 15000ms"})
        mine = [talk for talk in talks if talk.assignee == ME]
        meta = {"all_count": len(talks), "mine_count": len(mine)}
        talks = mine if query.get("assignee_type") == "me" else talks
        talks = talks if within else numbered(talks, request, 25)
        return {"data": {"meta": meta, "payload": list(map(self._conversation, talks))}}

    @route("GET", rf"{ACCOUNT}/conversations/(\d+)")
    def conversation(self, request, number):
        return self._conversation(self.talk(number))

    @route("GET", rf"{ACCOUNT}/conversations/(\d+)/messages")
    def messages(self, request, number):
        talk, before = self.talk(number), int(request.query.get("before", 10**9))
        return {"payload": [self._message(talk, s) for s in talk.said if s.id < before][-20:]}

    @route("POST", rf"{ACCOUNT}/conversations/(\d+)/messages")
    def post(self, request, number):
        assert "source_id" not in request.body
        talk, content = self.talk(number), filled(request.body["content"])
        channel = self._conversation(talk)["meta"]["channel"]
        is_raw = channel in ("Channel::Api", "Channel::Sms") and not request.body["private"]
        shown = content if is_raw else seen(MARKDOWN.render(content))
        said = self.say(talk, ME, shown, note=request.body["private"], markup=content)
        return self._message(talk, said)

    @route("GET", f"{ACCOUNT}/canned_responses")
    def canned_responses(self, request):
        return [{"id": 1, "short_code": k, "content": text} for k, text in self.canned.items()]

    @route("GET", f"{ACCOUNT}/macros")
    def macros(self, request):
        return {"payload": [{"name": "Close", "actions": [{"action_name": "resolve"}]}]}

    @route("GET", f"{ACCOUNT}/portals")
    def portals(self, request):
        return {"payload": [{"id": 1, "slug": "help"}]}

    @route("GET", f"{ACCOUNT}/portals/help/articles")
    def articles(self, request):
        found = [
            {"id": n, "slug": f"a{n}", "title": title, "content": text}
            | {"status": "published" if published else "draft"}
            for n, (title, text, published) in self.pages.items()
        ]
        return {"payload": numbered(found, request, 2)}


class Zendesk(FakeHelpdesk):
    kind = "zendesk"
    options = ("--user", PEOPLE[ME][1])
    role, page_size = "admin", 10
    access = refresh = challenge = None
    grants = 0

    def _is_known(self, request):
        return (
            basic_login(request) == f"{PEOPLE[ME][1]}/token:{self.secret}"
            or request.headers.get("authorization") == f"Bearer {self.access}"
        )

    def admits(self, request):
        is_me = request.path.endswith("/me") and "Bearer" not in request.headers["authorization"]
        return request.path.startswith("/oauth") or is_me or self._is_known(request)

    @route("GET", "/oauth/authorizations/new")
    def authorize(self, request):
        self.challenge, query = request.query["code_challenge"], request.query
        back = urlencode({"code": "the-code", "state": query["state"]})
        return Answer(302, headers=[("Location", f"{query['redirect_uri']}?{back}")])

    @route("POST", "/oauth/tokens")
    def tokens(self, request):
        body = request.body
        if body["grant_type"] == "authorization_code":
            proof = urlsafe_b64encode(hashlib.sha256(body["code_verifier"].encode()).digest())
            right = body["code"] == "the-code" and proof.decode().rstrip("=") == self.challenge
        else:
            right = body["refresh_token"] == self.refresh
        if not right:
            return Answer(400, {"error": "invalid_grant"})
        self.grants += 1
        self.access, self.refresh = f"access-{self.grants}", f"refresh-{self.grants}"
        return {"access_token": self.access, "refresh_token": self.refresh, "expires_in": 1800}

    def _user(self, number):
        role = {CUSTOMER: "end-user", ME: self.role}.get(number, "agent")
        return {"id": number, "name": PEOPLE[number][0], "email": PEOPLE[number][1], "role": role}

    @route("GET", "/api/v2/users/me")
    def me(self, request):
        return {"user": self._user(ME) if self._is_known(request) else {"id": None}}

    @route("GET", "/api/v2/users/show_many")
    def users(self, request):
        ids = map(int, request.query["ids"].split(","))
        return {"users": [{"id": each, "email": f"user{each}@mail.example"} for each in ids]}

    def _ticket(self, talk):
        return {
            "id": talk.id,
            "subject": "My order",
            "description": talk.said[0].text,
            "status": "deleted" if talk.deleted else "open" if talk.open else "solved",
            "requester_id": CUSTOMER,
            "assignee_id": talk.assignee or None,
            "created_at": iso(talk.created),
            "updated_at": iso(talk.updated),
            "via": {"channel": "web"},
        } | talk.extra

    def _page(self, request, field, items, **more):
        page, after = cursored(items, request.query.get("page[after]"), self.page_size)
        link = f"{self.url}{request.path}?{urlencode(request.query | {'page[after]': after})}"
        return {field: page, "meta": {"has_more": bool(after)}, "links": {"next": link}, **more}

    @route("GET", "/api/v2/incremental/tickets/cursor")
    def export(self, request):
        if self.role != "admin":
            return Answer(403, {"error": "Forbidden"})
        since = int(request.query.get("cursor") or request.query["start_time"])
        talks = sorted((t for t in self.talks.values() if t.updated > since), key=_updated)
        page = talks[: self.page_size]
        return {
            "tickets": list(map(self._ticket, page)),
            "after_cursor": page and str(page[-1].updated),
            "end_of_stream": len(page) < self.page_size,
        }

    @route("GET", "/api/v2/search/export")
    def search_export(self, request):
        since = unix(request.query["query"].removeprefix("updated>"))
        found = [self._ticket(talk) for talk in self.present() if talk.updated > since]
        return self._page(request, "results", found)

    @route("GET", "/api/v2/search")
    def search(self, request):
        indexed = [talk for talk in self.mine() if talk.created < self.now - 120]
        return {"results": list(map(self._ticket, indexed)), "next_page": None}

    @route("GET", f"/api/v2/users/{ME}/tickets/assigned")
    def assigned(self, request):
        talks = sorted((t for t in self.present() if t.assignee == ME), key=_updated)
        return {"tickets": [self._ticket(talk) for talk in talks[::-1][:100]]}

    @route("GET", r"/api/v2/tickets/(\d+)")
    def ticket(self, request, number):
        return {"ticket": self._ticket(self.talk(number))}

    @route("GET", r"/api/v2/tickets/(\d+)/comments")
    def comments(self, request, number):
        talk = self.talk(number)
        found = [
            {
                "id": said.id,
                "type": "Comment",
                "author_id": said.author,
                "html_body": as_html(said),
                "body": said.text,
                "public": not said.note,
                "created_at": iso(said.time),
                "attachments": [{"file_name": name} for name in said.files],
            }
            for said in talk.said * ("via" not in talk.extra)
        ]
        return self._page(request, "comments", found, users=list(map(self._user, PEOPLE)))

    @route("GET", "/api/v2/ticket_fields")
    def ticket_fields(self, request):
        fields = [{"id": 7, "title": "Order status", "type": "text"}]
        return {"ticket_fields": fields, "meta": {"has_more": False}}

    @route("GET", r"/api/v2/tickets/(\d+)/conversation_log")
    def conversation_log(self, request, number):
        found = [
            {
                "id": f"m{said.id}",
                "type": "Messaging::ConversationMessage",
                "created_at": iso(said.time),
                "author": {"type": "user" if said.author == CUSTOMER else "agent"},
                "content": {"type": "text", "text": said.text},
            }
            for said in self.talk(number).said
        ]
        return self._page(request, "events", found)

    @route("PUT", r"/api/v2/tickets/(\d+)")
    def update(self, request, number):
        talk, update = self.talk(number), request.body["ticket"]
        if update["safe_update"] and update["updated_stamp"] != iso(talk.updated):
            return Answer(409, {"error": "UpdateConflict"})
        markup, note = filled(update["comment"]["html_body"]), not update["comment"]["public"]
        signed = f"{markup}<p>Robin, Fernhollow support</p>"
        said = self.say(talk, ME, seen(markup), note=note, markup=signed)
        return {"audit": {"events": [{"id": said.id, "type": "Comment"}]}}

    @route("GET", "/api/v2/macros/active")
    def macros(self, request):
        found = [(k, {"comment_value_html": f"<p>{text}</p>"}) for k, text in self.canned.items()]
        found += [("Note", {"comment_value": "INTERNAL", "comment_mode_is_public": "false"})]
        macros = [
            {"title": title, "actions": [{"field": k, "value": v} for k, v in actions.items()]}
            for title, actions in found
        ]
        return self._page(request, "macros", macros)

    @route("GET", "/api/v2/help_center/articles")
    def articles(self, request):
        found = [
            {"id": n, "title": title, "body": f"<p>{text}</p>", "draft": not published}
            for n, (title, text, published) in self.pages.items()
        ]
        return self._page(request, "articles", found)


class ZendeskForAgents(Zendesk):
    role = "agent"


class Intercom(FakeHelpdesk):
    kind = "intercom"
    options = ("--user", PEOPLE[ME][1])
    page_size = 10

    def admits(self, request):
        assert request.headers["intercom-version"] == "2.16"
        return request.headers.get("authorization") == f"Bearer {self.secret}"

    def _person(self, number):
        kind, (name, address) = "user" if number == CUSTOMER else "admin", PEOPLE[number]
        return {"type": kind, "id": str(number), "name": name, "email": address}

    @route("GET", "/me")
    def me(self, request):
        return self._person(8) | {"app": {"id_code": "shop1"}}

    @route("GET", "/admins")
    def admins(self, request):
        return {"type": "admin.list", "admins": [self._person(8), self._person(ME)]}

    def _part(self, said):
        files = [{"type": "upload", "name": name} for name in said.files]
        author = self._person(said.author)
        return {"id": str(said.id), "body": as_html(said), "author": author, "attachments": files}

    def _summary(self, talk):
        return {
            "type": "conversation",
            "id": str(talk.id),
            "created_at": talk.created,
            "updated_at": talk.updated,
            "open": talk.open,
            "custom_attributes": talk.extra.get("custom_attributes", {}),
            "source": self._part(talk.said[0])
            | {"type": "conversation"}
            | talk.extra.get("source", {}),
            "contacts": {
                "type": "contact.list",
                "contacts": [
                    {"type": "contact", "id": str(each)}
                    for each in (CUSTOMER, *talk.extra.get("group", ()))
                ],
            },
        }

    @route("GET", r"/contacts/(\d+)")
    def contact(self, request, number):
        return {"type": "contact", "id": number, "email": f"user{number}@mail.example"}

    @route("GET", r"/conversations/(\d+)")
    def conversation(self, request, number):
        talk = self.talk(number)
        parts = [
            self._part(s) | {"part_type": "note" if s.note else "comment", "created_at": s.time}
            for s in talk.said[1:]
        ]
        listed = {"type": "conversation_part.list", "conversation_parts": parts}
        return self._summary(talk) | {"conversation_parts": listed}

    @route("POST", "/conversations/search")
    def search(self, request):
        query, cursor = request.body["query"], request.body["pagination"].get("starting_after")
        if query.get("field") == "updated_at":
            talks = [talk for talk in self.present() if talk.updated >= query["value"]]
        else:
            assert [each["value"] for each in query["value"]] == [ME, True]
            talks = self.mine()
        page, after = cursored(talks, cursor, self.page_size)
        pages = {"type": "pages"} | ({"next": {"starting_after": after}} if after else {})
        found = list(map(self._summary, page))
        return {"type": "conversation.list", "conversations": found, "pages": pages}

    @route("GET", "/conversations/deleted")
    def deleted(self, request):
        talks = [talk for talk in self.talks.values() if talk.deleted]
        found = [{"id": str(talk.id), "deleted_at": talk.updated} for talk in talks]
        return {"conversations": found, "pages": {"total_pages": 1}}

    @route("POST", r"/conversations/(\d+)/reply")
    def reply(self, request, number):
        body, markup = request.body, filled(request.body["body"])
        author, note = int(body["admin_id"]), body["message_type"] == "note"
        self.say(self.talk(number), author, seen(markup), note=note, markup=markup)
        return self.conversation(request, number)

    @route("GET", "/macros")
    def macros(self, request):
        found = [{"name": title, "body_text": text} for title, text in self.canned.items()]
        page, after = cursored(found, request.query.get("starting_after"), 1)
        return {"data": page, "pages": {"next": after and {"starting_after": after}}}

    @route("GET", "/articles")
    def articles(self, request):
        found = [
            {"id": str(n), "title": title, "body": f"<p>{text}</p>"}
            | {"state": "published" if published else "draft"}
            for n, (title, text, published) in self.pages.items()
        ]
        return {"data": numbered(found, request, 2), "pages": {"total_pages": -(-len(found) // 2)}}


class Freshdesk(FakeHelpdesk):
    kind = "freshdesk"

    def admits(self, request):
        return basic_login(request) == f"{self.secret}:X"

    @route("GET", "/api/v2/agents/me")
    def me(self, request):
        return {"id": ME, "contact": {"name": PEOPLE[ME][0], "email": PEOPLE[ME][1]}}

    def _ticket(self, talk):
        return {
            "id": talk.id,
            "subject": "My order",
            "description": as_html(talk.said[0]),
            "requester_id": CUSTOMER,
            "created_at": iso(talk.created),
            "updated_at": iso(talk.updated),
            "deleted": talk.deleted,
        }

    @route("GET", "/api/v2/tickets")
    def tickets(self, request):
        since, kind = unix(request.query["updated_since"]), request.query.get("filter")
        talks = [t for t in self.talks.values() if t.deleted == bool(kind) and t.updated >= since]
        talks = sorted(talks, key=_updated) * (kind != "spam")
        return list(map(self._ticket, numbered(talks, request, int(request.query["per_page"]))))

    @route("GET", r"/api/v2/tickets/(\d+)")
    def ticket(self, request, number):
        return self._ticket(self.talk(number))

    @route("GET", r"/api/v2/tickets/(\d+)/conversations")
    def conversations(self, request, number):
        found = [
            {"id": s.id, "body": as_html(s), "private": s.note, "incoming": s.author == CUSTOMER}
            | {"user_id": s.author, "created_at": iso(s.time)}
            for s in self.talk(number).said[1:]
        ]
        return numbered(found, request, int(request.query["per_page"]))

    @route("GET", "/api/v2/(?:canned_response_folders|solutions/categories(?:/1/folders)?)")
    def folders(self, request):
        return [{"id": 1, "visibility": 1}]

    @route("GET", "/api/v2/canned_response_folders/1/responses")
    def responses(self, request):
        return [{"id": k, "title": k, "content": text} for k, text in self.canned.items()]

    @route("GET", "/api/v2/solutions/folders/1/articles")
    def articles(self, request):
        return [
            {"id": n, "title": title, "description": f"<p>{text}</p>", "status": 1 + published}
            for n, (title, text, published) in self.pages.items()
        ]


class HelpScout(FakeHelpdesk):
    """It serves the Docs API too, which takes a key of its own."""

    kind = "helpscout"
    access = None

    @property
    def options(self):
        return "--client-id", "app", "--docs", self.url

    def admits(self, request):
        if request.path.startswith("/v1"):
            return basic_login(request) == "docs-key:X"
        if request.path.endswith("token"):
            return request.body["client_secret"] == self.secret
        return request.headers.get("authorization") == f"Bearer {self.access}-{self.secret}"

    @route("POST", "/v2/oauth2/token")
    def token(self, request):
        self.access = f"access-{len(self.log)}"
        return {"access_token": f"{self.access}-{self.secret}", "expires_in": 172800}

    @route("GET", "/v2/users/me")
    def me(self, request):
        return {"id": ME, "firstName": "Robin", "lastName": "Ash", "email": PEOPLE[ME][1]}

    def _page(self, request, items, shape=dict):
        found = list(map(shape, numbered(items, request, 25)))
        embedded = {"_embedded": {request.path.rpartition("/")[2]: found}} if found else {}
        return embedded | {"page": {"totalPages": -(-len(items) // 25)}}

    def _conversation(self, talk):
        times = {"createdAt": iso(talk.created), "userUpdatedAt": iso(talk.updated)}
        return {"id": talk.id, "subject": "My order", "threads": len(talk.said), **times}

    @route("GET", "/v2/conversations")
    def conversations(self, request):
        since, everything = unix(request.query["modifiedSince"]), request.query["status"] == "all"
        talks = [t for t in self.present() if t.updated > since and (t.open or everything)]
        return self._page(request, sorted(talks, key=_updated), self._conversation)

    @route("GET", r"/v2/conversations/(\d+)")
    def conversation(self, request, number):
        talk = self.talk(number)
        if other := talk.extra.get("merged_into"):
            return Answer(301, headers=[("Location", f"/v2/conversations/{other}")])
        return self._conversation(talk)

    @route("GET", r"/v2/conversations/(\d+)/threads")
    def threads(self, request, number):
        def thread(said):
            by_customer = said.author == CUSTOMER
            kind = "note" if said.note else "customer" if by_customer else "message"
            author = {"type": "customer" if by_customer else "user", "id": said.author}
            fields = {"body": as_html(said), "createdAt": iso(said.time), "createdBy": author}
            return {"id": said.id, "type": kind, **fields}

        return self._page(request, self.talk(number).said[::-1], thread)

    @route("GET", "/v2/mailboxes")
    def mailboxes(self, request):
        return self._page(request, [{"id": 1}])

    @route("GET", r"/v2/mailboxes/1/saved-replies(?:/(\d+))?")
    def saved_replies(self, request, number):
        if number:
            return {"text": list(self.canned.values())[int(number)]}
        return [{"id": n, "name": title} for n, title in enumerate(self.canned)]

    @route("GET", "/v1/collections")
    def collections(self, request):
        return {"collections": {"pages": 1, "items": [{"id": "c", "visibility": "public"}]}}

    @route("GET", "/v1/collections/c/articles")
    def articles(self, request):
        states = {n: "published" if page[2] else "notpublished" for n, page in self.pages.items()}
        items = [{"id": n, "status": state} for n, state in states.items()]
        return {"articles": {"pages": 1, "items": items}}

    @route("GET", r"/v1/articles/(\d+)")
    def article(self, request, number):
        title, text, _ = self.pages[int(number)]
        return {"article": {"name": title, "text": f"<p>{text}</p>"}}


def _updated(talk):
    return talk.updated


LIVE = (Chatwoot, Zendesk, Intercom)
ALL = (*LIVE, ZendeskForAgents, Freshdesk, HelpScout)
