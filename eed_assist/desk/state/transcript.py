"""Reading pasted text: one message, or a transcript with its speakers' names."""

import re
from collections import Counter
from collections.abc import Sequence

from eed_assist.chat import Role, Turn
from eed_assist.importers.mail.pastes import header_lines
from eed_assist.importers.reading import BOT, NOTE
from eed_assist.importers.roles import role_of
from eed_assist.importers.transcripts import (
    StartsMessage,
    TranscriptLine,
    by_time,
    entries,
    parse_line,
)
from eed_assist.importers.vocabulary import any_of, word_lists
from eed_assist.text import folded

OTHER: dict[Role, Role] = {"agent": "customer", "customer": "agent"}

_ROLES = {word: role for role in OTHER for word in word_lists("roles")[role]}
_OFFERS_HELP = re.compile(any_of(word_lists("transcripts")["offers_help"]), re.IGNORECASE)


def read_transcript(text: str, known: Sequence[Turn] = (), agent_name: str = "") -> list[Turn]:
    """The turns of a transcript, or none if the text is one plain message.

    `known` is the chat so far, which shows who is who.
    """
    if header_lines(text.strip().split("\n")):  # "From:" and "Sent:" are no speakers
        return []
    lines = list(map(parse_line, text.strip().splitlines()))
    roles = _named_roles({line.name for line in lines if line.named}, known, agent_name)
    if not (starts := _message_starts(lines, roles)):
        return []
    found = [e for e in entries(lines, starts) if e.text and e.role in (None, *OTHER)]
    said: list[tuple[str, str]] = []
    for entry in found:
        if entry.first.name:
            said.append((entry.first.name, entry.text))
        elif said:  # a paste is one chat, so what follows a rule still belongs to a message
            said[-1] = said[-1][0], f"{said[-1][1]}\n{entry.text}"
    if not said:
        return []
    _infer_roles(said, roles, known)
    turns = [
        Turn(roles[name], body, author=None if folded(name) in _ROLES else name)
        for name, body in said
    ]
    # A copy that began in the middle of a message has lost its first label.
    if not found[0].first.name:
        turns.insert(0, Turn(OTHER[turns[0].role], found[0].text))
    return turns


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


def _message_starts(lines: list[TranscriptLine], roles: dict[str, Role]) -> StartsMessage | None:
    """How to tell the lines on which someone starts to speak, if there are any."""
    timed = [line for line in lines if line.name and line.time]
    # "Tomorrow at 10:30" has the shape of a name and a time, so one such line is not enough.
    if timed[1:] or (
        timed
        and timed[0] is lines[0]
        and timed[0].named
        and (timed[0].rest or timed[0].name in roles)
    ):
        return by_time(lines)
    counts = Counter(line.name for line in lines if line.named and not line.time)
    # A lone "Note:" is more often part of a message than a note about it.
    unseen = {
        name for name in counts if role_of(name) == BOT or (role_of(name) == NOTE and " " in name)
    }
    speakers = {name for name, count in counts.items() if name in roles or count > 1} | unseen
    if (
        len(counts) == 2
        and lines[0].named
        and not any(role_of(name) and name not in speakers for name in counts)
    ):
        speakers = set(counts)
    elif len(speakers) == 1:
        speakers.update([name for name in counts if name not in speakers and not role_of(name)][:1])
    if len(speakers) < 2 and not (lines and lines[0].name in roles):
        return None
    if not lines[0].named and not speakers & roles.keys() and counts.total() < 4:
        return None
    return lambda line: line.name in speakers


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
