"""Zendesk tickets with their comments, and the audits that hold messaging conversations."""

from collections.abc import Iterator
from typing import Any

from eed_assist.importers.mail.html import from_mail_html
from eed_assist.importers.markup import from_markdown
from eed_assist.importers.reading import (
    BOT,
    EVENT,
    NOTE,
    Conversation,
    Message,
    ParseContext,
    RecordFormat,
    identifier,
    subject_line,
)
from eed_assist.importers.roles import role_of
from eed_assist.importers.vocabulary import bare
from eed_assist.text import folded

_COPIED = ("collaborator_ids", "email_cc_ids", "collaborator", "collaborators", "email_ccs")
_COMMENTS = {"comment", "facebookcomment"}
_AUTOMATIC = {"rule", "trigger", "automation", "answer_bot", "system"}


def _matches(record: dict[str, Any]) -> bool:
    if "events" in record:
        return "ticket_id" in record
    return "id" in record and (
        "requester_id" in record
        or ("requester" in record and "description" in record)
        or (("requester" in record or "subject" in record) and "comments" in record)
    )


def _person(record: dict[str, Any], field: str) -> dict[str, Any]:
    """Exports give a person as `author_id`, or as a whole `author` object."""
    person = record.get(field)
    if not isinstance(person, dict):
        person = {"id": person}
    return person | {"id": identifier(record.get(f"{field}_id") or person.get("id"))}


def _is_public(comment: dict[str, Any]) -> bool:
    return str(comment.get("public", True)).lower() in ("true", "1")


class _TicketRoles:
    """Comments carry no role, so it is worked out from the rest of the ticket."""

    def __init__(self, ticket: dict[str, Any], comments: list[Any], context: ParseContext) -> None:
        self.requester, assignee = _person(ticket, "requester"), _person(ticket, "assignee")
        users = [self.requester, assignee, _person(ticket, "submitter"), *ticket.get("users", ())]
        self._users = {identifier(user["id"]): user for user in users if len(user) > 1}
        self._lists_copies = any(field in ticket for field in _COPIED)
        self._copied = {
            identifier(entry["id"] if isinstance(entry, dict) else entry)
            for field in _COPIED
            for entry in ticket.get(field) or ()
        }
        # Mail from a stranger also becomes a private comment, so that is no sign of staff.
        noting = (c for c in comments if not _is_public(c) and _channel(c) != "email")
        staff = {assignee["id"], *(_person(note, "author")["id"] for note in noting)}
        staff.update(map(identifier, ticket.get("follower_ids") or ()))
        self._known = context.known_roles
        self._known.update(dict.fromkeys(staff - {"", "-1"}, "agent"))

    def author(self, comment: dict[str, Any]) -> dict[str, Any]:
        author = _person(comment, "author")
        return self._users.get(author["id"], {}) | author

    def role(self, comment: dict[str, Any], author: dict[str, Any]) -> str:
        if not _is_public(comment):
            return NOTE
        if _source(comment).get("rel") == "merge":
            return EVENT
        if author["id"] == "-1" or {_channel(comment), _source(comment).get("rel")} & _AUTOMATIC:
            return BOT
        if author["id"] and author["id"] == self.requester["id"]:
            return "customer"
        if stated := role_of(author.get("role") or ""):
            return stated
        if self._known.get(author["id"]) == "agent":
            return "agent"
        if author["id"] in self._copied:
            return "customer"
        # Only the requester, those copied in and staff can comment.
        return "agent" if self._lists_copies and _channel(comment) != "email" else "unsure"


def _channel(comment: dict[str, Any]) -> str | None:
    return (comment.get("via") or {}).get("channel")


def _source(record: dict[str, Any]) -> dict[str, Any]:
    return (record.get("via") or {}).get("source") or {}


def _address(record: dict[str, Any], author: dict[str, Any]) -> Any:
    """The author's address, which a mailed comment also holds; else their account."""
    sender = (_source(record).get("from") or {}) if _channel(record) == "email" else {}
    return author.get("email") or sender.get("address") or author["id"]


def _text(comment: dict[str, Any]) -> str:
    plain, markup = comment.get("plain_body"), comment.get("html_body") or ""
    if plain and not any(sign in markup for sign in ("signature", "<blockquote", "href=")):
        return plain.replace("&nbsp;", " ")
    return from_mail_html(markup) or from_markdown(comment.get("body"))


def _messaging(event: dict[str, Any], context: ParseContext) -> Iterator[Message | None]:
    for entry in (event.get("value") or event).get("history") or ():
        if entry.get("type") == "ChatMessage":
            role = role_of(entry.get("actor_type") or "") or "unsure"
            time = entry.get("timestamp") or event.get("created_at")
            name, key, actor = map(entry.get, ("actor_name", "message_id", "actor_id"))
            yield context.message(role, entry.get("message"), time, name, key, actor)


def _learn_role(event: dict[str, Any], known: dict[str, str]) -> None:
    """Note who is staff.

    An audit comes without its ticket, so only the fields that it sets show that.
    """
    field, value = event.get("field_name"), event.get("value")
    if field == "requester_id" and value:
        known.setdefault(identifier(value), "customer")
    if field == "assignee_id" and value:
        known[identifier(value)] = "agent"
    by_agent = event.get("type") == "AgentMacroReference" or (
        field == "status" and value in ("pending", "hold")
    )
    if by_agent and _channel(event) not in _AUTOMATIC:
        known[identifier(event["author_id"])] = "agent"


def _stands_alone(ticket: dict[str, Any], comments: list[Any]) -> bool:
    """Whether the description is a message of its own. Usually it repeats the first comment."""
    start = folded(ticket.get("description") or "")[:30]
    return bool(start) and not any(
        comment.get("created_at") == ticket.get("created_at")
        or start in folded(f"{comment.get('body')} {_text(comment)}")
        for comment in comments
    )


def _read(ticket: dict[str, Any], context: ParseContext) -> Iterator[Conversation]:
    audits = [ticket] if "events" in ticket else ticket.get("audits") or []
    events = [
        {field: audit.get(field) for field in ("created_at", "via", "author_id")} | event
        for audit in audits
        for event in audit["events"]
    ]
    for event in events:
        _learn_role(event, context.known_roles)
    listed = ticket.get("comments") or []
    events += listed["comments"] if isinstance(listed, dict) else listed
    if not events:
        context.left_out["tickets exported without their comments"] += 1
        return
    found = [
        message
        for event in events
        if event.get("type") == "ChatStartedEvent"
        for message in _messaging(event, context)
    ]
    comments = [event for event in events if bare(event.get("type", "comment")) in _COMMENTS]
    people = _TicketRoles(ticket, comments, context)
    if not found and _stands_alone(ticket, comments):
        opening = ticket["description"]
        time, handle = ticket.get("created_at"), _address(ticket, people.requester)
        found.append(context.message("customer", opening, time, handle=handle, is_mail=True))
    for comment in comments:
        # Such a comment holds both sides' messages under one author.
        if _channel(comment) == "chat_transcript":
            context.left_out["chat transcripts pasted into tickets"] += 1
            continue
        author = people.author(comment)
        role = people.role(comment, author)
        # Staff are known, and named with --agent, by their account.
        handle = author["id"] if role == "unsure" else _address(comment, author)
        text, time = "" if role == NOTE else _text(comment), comment.get("created_at")
        found.append(
            context.message(
                role, text, time, author.get("name"), comment.get("id"), handle, is_mail=True
            )
        )
    chat_id = identifier(ticket["ticket_id" if "events" in ticket else "id"])
    subject = subject_line(ticket.get("subject"))
    yield Conversation(chat_id, list(filter(None, found)), partial=True, subject=subject)


FORMAT = RecordFormat("zendesk", "Zendesk tickets", _matches, _read)
