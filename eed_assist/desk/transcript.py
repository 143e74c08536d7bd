"""Reading pasted text: one message, or a transcript with its speakers' names."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from eed_assist.chat import Role, Turn
from eed_assist.text import folded

OTHER: dict[Role, Role] = {"agent": "customer", "customer": "agent"}

_ROLE_WORDS: dict[Role, str] = {
    "agent": "agent you me support operator assistant advisor rep bot helpdesk staff "
    "agente berater conseiller 客服 坐席",
    "customer": "customer visitor user client guest caller cliente kunde kundin "
    "客户 用户 顾客 访客",
}
_ROLES = {word: role for role, words in _ROLE_WORDS.items() for word in words.split()}
# Customers fill in forms ("Name: …", "Order: …"), and those labels name no speaker.
_FIELDS = re.compile(
    r"\b(?:name|username|e-?mail|phone|tel|mobile|address|street|city|state|country|zip|postcode"
    r"|order|account|id|number|no|code|pin|password|date|time|item|product|size|colou?r|model"
    r"|quantity|qty|price|total|amount|subject|from|to|cc|re|sent|note|ps|step|error|warning|info"
    r"|issue|problem|question|reason|status|level|tracking|reference|ref|link|url|version|os"
    r"|browser|device|expected|actual|update|edit|example|option|details|membership|method"
    r"|today|tomorrow|yesterday|(?:mon|tues|wednes|thurs|fri|satur|sun)day|departure|arrival)\b"
    r"|姓名|电话|地址|订单|邮箱"
)
_OFFERS_HELP = re.compile(r"\b(?:can|may) (?:i|we) (?:help|assist|do for)|for contacting", re.I)

_DATE = r"\d{1,4}[./-]\d{1,2}[./-]\d{1,4}"
_CLOCK = r"\d{1,2}:\d\d(?::\d\d)?(?:\s?[AaPp]\.?[Mm]\.?)?"
_STAMP = rf"(?P<stamp>[\[(]?(?:{_DATE},?[ T])?{_CLOCK}[\])]?)"
_NAME = r"(?P<name>[^\W\d_][\w.'’-]{0,24}(?: [\w.'’()-]{1,24}){0,3}?)"
_COLON = r"(?::(?:\s+|$)|：\s*)"
_LABELS = [
    re.compile(pattern)
    for pattern in (
        rf"{_STAMP}\s+(?:- )?{_NAME}{_COLON}",  # [10:02] Maya: text
        rf"{_NAME}\s{{1,4}}(?:[·•|,-] |at )?{_STAMP}{_COLON}",  # Maya (10:02): text
        rf"{_NAME}\s{{1,4}}(?:[·•|,-] |at )?{_STAMP}$",  # Maya 10:02, with the text below
        rf"(?:{_STAMP}\s+)?<{_NAME}>\s+",  # <maya> text
        rf"{_NAME}{_COLON}",  # Maya: text
    )
]


@dataclass(frozen=True)
class _Line:
    whole: str
    name: str = ""
    rest: str = ""
    stamped: bool = False


def read_transcript(text: str, known: Sequence[Turn] = (), agent_name: str = "") -> list[Turn]:
    """The turns of a transcript, or none if the text is one plain message.

    `known` is the chat so far, which shows who is who.
    """
    lines = [_read_line(line) for line in text.strip().splitlines()]
    roles = _named_roles({line.name for line in lines if line.name}, known, agent_name)
    starts = _starts(lines, roles)
    said = []
    for start, end in zip(starts, [*starts[1:], len(lines)], strict=False):
        body = "\n".join([lines[start].rest, *(line.whole for line in lines[start + 1 : end])])
        if body.strip():
            said.append((lines[start].name, body.strip()))
    if not said:
        return []
    _infer_roles(said, roles, known)
    turns = [
        Turn(roles[name], body, author=None if folded(name) in _ROLES else name)
        for name, body in said
    ]
    # A copy that began in the middle of a message has lost its first label.
    if head := "\n".join(line.whole for line in lines[: starts[0]]).strip():
        turns.insert(0, Turn(OTHER[turns[0].role], head))
    return turns


def _read_line(line: str) -> _Line:
    bare = line.strip()
    for pattern in _LABELS:
        if match := pattern.match(bare):
            name = match["name"]
            if _FIELDS.search(name.casefold()) or not _could_be_name(name):
                break
            return _Line(line, name, bare[match.end() :], bool(match.groupdict().get("stamp")))
    return _Line(line)


def _could_be_name(label: str) -> bool:
    """Tells "Maya de Vries" and "maya92" from "It says" and "see you"."""
    *first, last = label.split()
    return not first or not last[0].islower() or all(map(_ROLES.get, label.casefold().split()))


def _named_roles(names: set[str], known: Sequence[Turn], agent_name: str) -> dict[str, Role]:
    """The sides that the labels themselves give away."""
    authors = {folded(turn.author): turn.role for turn in known if turn.author}
    mine = folded(agent_name).split()
    roles: dict[str, Role] = {}
    for name in names:
        words = re.findall(r"\w+", name.casefold())
        role = authors.get(folded(name)) or next(
            (_ROLES[word] for word in reversed(words) if word in _ROLES), None
        )
        if role:
            roles[name] = role
        elif mine and all(a == b for a, b in zip(folded(name).split(), mine, strict=False)):
            roles[name] = "agent"
    return roles


def _starts(lines: list[_Line], roles: dict[str, Role]) -> list[int]:
    """The lines on which someone starts to speak."""
    stamped = [place for place, line in enumerate(lines) if line.stamped]
    if stamped:
        # "Tomorrow at 10:30" has the shape of a name and a time, so one such line is not enough.
        first = lines[stamped[0]]
        if len(stamped) > 1 or (stamped == [0] and (first.rest or first.name in roles)):
            return stamped
    counts = Counter(line.name for line in lines if line.name and not line.stamped)
    speakers = {name for name, count in counts.items() if name in roles or count > 1}
    if len(counts) == 2 and lines[0].name:
        speakers = set(counts)
    elif len(speakers) == 1 and len(counts) > 1:
        speakers.add(next(name for name in counts if name not in speakers))
    if len(speakers) < 2 and not (lines and lines[0].name in roles):
        return []
    if not lines[0].name and not speakers & roles.keys() and counts.total() < 4:
        return []
    return [place for place, line in enumerate(lines) if line.name in speakers]


def _infer_roles(
    said: list[tuple[str, str]], roles: dict[str, Role], known: Sequence[Turn]
) -> None:
    """Give the other speakers a side: by words already in the chat, else by who is left."""
    sides = {folded(turn.text): turn.role for turn in known}
    for name, body in sorted(said, key=lambda each: -len(each[1])):
        if role := sides.get(folded(body)):
            roles.setdefault(name, role)
    for name, body in said:
        if name not in roles:
            helps = "agent" not in roles.values() and _OFFERS_HELP.search(body)
            roles[name] = "agent" if helps or "customer" in roles.values() else "customer"
