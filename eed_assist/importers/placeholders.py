"""Turning the placeholders of helpdesks' canned replies into slots."""

import re

from eed_assist.privacy.slots import NAMES, slot

_FIELD = r"[A-Za-z](?:[\w.: -]{0,80}\w)?"
# Marks that only a template uses.
_CERTAIN = (
    r"\$?\{\{\{?([^{}]{1,200})\}\}\}?",  # Zendesk, Freshdesk, Intercom, Chatwoot, Gorgias
    r"\{%([^{}%]{1,200})%\}",  # Help Scout
    rf"\{{[!$]({_FIELD})\}}",  # Salesforce, LiveAgent
    rf"[#%@]\{{(?!(?:{'|'.join(NAMES)})\}})({_FIELD})\}}",  # Zammad, osTicket
    r"<(?:OTRS|OTOBO)_(\w{1,80})>",
    r"\*\|(\w{1,80})\|\*",  # Mailchimp
    r"%%(\w{1,80})%%",  # HESK
    r"##([\w.]{1,80})##",  # GLPI
    r"(?<!\w)%([a-z][a-z_-]{3,40})%",  # LiveChat
)
# Marks that prose and shell commands use too, as in "[Settings]" or "$HOME".
_DOUBTFUL = (
    rf"\$\{{(?![A-Z]+\}})({_FIELD})\}}",  # Zoho Desk, ServiceNow
    r"(?<!\w)\$(?![A-Z]+\b)([A-Za-z]\w{0,40}(?:\.[A-Za-z]\w{0,40}){0,4})",  # ManageEngine
    rf"(?<!\w)%(?!(?!FIRST|LAST|FULL|CUSTOMER|AGENT|TICKET|ORDER)[A-Z]+%)({_FIELD})%",
    rf"\{{ ?({_FIELD}) ?\}}",
    rf"\[\[?({_FIELD})\]\]?(?![(\]])",
    rf"<<?({_FIELD})>>?",
)
_PLACEHOLDER = re.compile("|".join(_CERTAIN + _DOUBTFUL))
_OWNER = "ticket|case|conversation|customer|requester|contact|client|user|agent|order|account"
_NAMES_A_FIELD = re.compile(
    rf"(?:{_OWNER})s?[.:_].+"
    rf"|(?:(?:{_OWNER}|insert|your|current|first|last|full|given|family|company|tracking)[ ._-]*)*"
    r"(?:name|surname|email|phone|id|number|amount|date|link|url)(?: here)?",
    re.IGNORECASE,
)
_STAFF = (
    "current|agent|assignee|assignedto|operator|author|admin|teammate|owner|staff|^your"
    "|^user(?:first|last|full)"
)
_SLOTS = [
    (re.compile(pattern), name)
    for pattern, name in [
        (
            "company|organi[sz]ation|brand|group|inbox|mailbox|product|portal|helpdesk|^app",
            "detail",
        ),
        (f"(?:{_STAFF}).*name", "agent_name"),
        ("date$", "date"),
        (_STAFF, "detail"),
        ("(?:first|given|^f)name|namefirst", "name"),
        ("(?:last|sur|family|^l)name|namelast", "surname"),
        ("(?:full|real|requester|contact)name", "full_name"),
        ("name$", "name"),
        ("email", "email"),
        ("phone|mobile", "phone"),
        ("url$|link$", "link"),
        ("order(?:id|number|no)?$", "order_id"),
        ("tracking", "tracking_id"),
        ("account(?:id|number)", "account_id"),
        ("(?:ticket|conversation|case)(?:id|number)", "reference"),
        ("amount|price|total", "amount"),
        ("address", "address"),
    ]
]


def with_slots(text: str) -> str:
    """The text with a slot for each placeholder: {detail} for one of no known kind."""
    return _PLACEHOLDER.sub(_slot, text)


def _slot(match: re.Match[str]) -> str:
    style = match.lastindex or 0
    field = re.split(r"[|,]", match[style])[0].strip()
    if field in NAMES and "{" in match[0]:
        return slot(field)
    if style > len(_CERTAIN) and not _NAMES_A_FIELD.fullmatch(field):
        return match[0]
    letters = re.sub(r"[\W_]", "", field.lower())
    return slot(next((name for words, name in _SLOTS if words.search(letters)), "detail"))
