"""A team's canned replies, with the helpdesk's placeholders turned into slots."""

import re

from eed_assist.chat import Turn
from eed_assist.importers.formats.table import Row, RowReader, left_out
from eed_assist.importers.markup import from_html, looks_like_html
from eed_assist.importers.reading import Reading
from eed_assist.importers.roles import bare
from eed_assist.privacy.secrets import scrub
from eed_assist.privacy.slots import NAMES, slot
from eed_assist.store.rules import Rule
from eed_assist.text import printable

# {{ticket.requester.first_name}}, {%customer.firstName,fallback=there%}, %customer-name%
_PLACEHOLDER = re.compile(
    r"\{\{\{?([^{}]{1,200})\}\}\}?|\{%([^{}%]{1,200})%\}|(?<!\S)%([a-z][a-z_-]{3,40})%"
)
_LOGIC = re.compile(r"\{%-?\s*(?:if|unless|case|for)\b")
_STAFF = "currentuser|agent|assignee|operator|author|admin|teammate|^user(?:first|last|full)"
_SLOTS = [
    (re.compile(pattern), name)
    for pattern, name in [
        (
            "company|organi[sz]ation|brand|group|inbox|mailbox|product|portal|helpdesk|^app",
            "detail",
        ),
        (f"(?:{_STAFF}).*name", "agent_name"),
        (_STAFF, "detail"),
        ("(?:first|given)name", "name"),
        ("(?:last|sur|family)name", "surname"),
        ("fullname|(?:requester|contact)name", "full_name"),
        ("name$", "name"),
        ("email", "email"),
        ("phone|mobile", "phone"),
        ("url$|link$", "link"),
        ("order(?:id|number|no)?$", "order_id"),
        ("tracking", "tracking_id"),
        ("account(?:id|number)", "account_id"),
        ("(?:ticket|conversation|case)(?:id|number)", "reference"),
        ("amount|price|total", "amount"),
        ("date$", "date"),
        ("address", "address"),
    ]
]


def _slot(match: re.Match[str]) -> str:
    field = re.split(r"[|,]", next(filter(None, match.groups())))[0].strip()
    if field in NAMES:
        return slot(field)
    return slot(next((name for words, name in _SLOTS if words.search(bare(field))), "detail"))


def rows(reading: Reading) -> RowReader:
    def read(row: Row) -> None:
        text = row.get("answer") or row.get("text", "")
        # For a canned reply, visibility tells which agents may use it, not whether it is a note.
        reason = left_out(
            {meaning: cell for meaning, cell in row.items() if meaning != "visibility"}
        )
        if _LOGIC.search(text):
            reason = "canned replies with conditions"
        text = _PLACEHOLDER.sub(_slot, from_html(text) if looks_like_html(text) else text)
        if message := reading.message(reason or "agent", text):
            (turn,) = scrub([Turn("agent", message.text)])
            title = printable(row.get("title", ""))
            reading.saved.append(Rule("saved", turn.text, title=title, origin="imported"))

    return read
