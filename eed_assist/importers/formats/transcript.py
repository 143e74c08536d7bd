"""Plain transcripts of `Name: text` lines, with or without times, such as Zendesk Chat's."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from eed_assist.importers.documents import Document
from eed_assist.importers.reading import EVENT, NOTE, Conversation, Message, ParseContext, Reader
from eed_assist.importers.roles import role_of

_CLOCK = r"(?:[\d/.-]{6,10}[,T ] ?)?\d{1,2}:\d\d(?::\d\d)?(?:\s?[AaPp]\.?[Mm]\.?)?(?: ?Z| UTC)?"
_TIME = re.compile(rf"[(\[]?({_CLOCK})[)\]]?\s+(?:[-|] )?")
_SPEAKER = re.compile(
    rf"(?P<name>[^\W_][^:：\n.,!?]{{0,40}}?(?:\.[^:：\n.,!?]{{0,20}}?){{0,2}})"
    rf"(?: [(\[](?P<time>{_CLOCK})[)\]])?(?: ?:(?:\s+|$)|：)"
)
_RULE = re.compile(r"([-=_*#])\1{2,}(?:[^*]{1,80}[-=_#]{3})?")
_MARKED_NOTE = re.compile(r"[(\[*<]+ ?(?:internal|private|whisper|note)\b", re.IGNORECASE)
# Labels that stand inside a message, or in the heading above the first.
_FIELD = re.compile(
    r"(?:order|tracking|account|invoice|ticket|reference|ref|e-?mail|phone|tel|address|name|date"
    r"|time|subject|step|option|total|price|amount|error|code|link|url|website|ps|p\.s|tip|status"
    r"|example|important|warning|password|username|model|size|reason|please|chat|transcript"
    r"|conversation|started|duration|department|rating|tags|timestamp|served by)\b",
    re.IGNORECASE,
)


@dataclass
class _Entry:
    line: int
    gap: int  # blank lines above it; a rule counts as many
    name: str  # empty for an event
    time: str | None
    timed: bool
    text: list[str]


def _is_name(name: str) -> bool:
    words = name.split()
    if _FIELD.match(name):
        return False
    return bool(role_of(name)) or len(words) == 1 or (len(words) <= 5 and not words[-1].islower())


def _entries(lines: Iterable[str], timed: bool) -> Iterator[_Entry]:
    """In a transcript with times, only a line with a time starts a message."""
    entry, gap = None, 0
    for number, raw in enumerate(lines, 1):
        line = raw.strip()
        if not line or _RULE.fullmatch(line):
            gap += 1000 if line else 1
            continue
        clock = _TIME.match(line)
        rest = line[clock.end() :] if clock else line
        speaker = _SPEAKER.match(rest)
        time = clock[1] if clock else speaker and speaker["time"]
        if _MARKED_NOTE.match(rest):
            new = _Entry(number, gap, "note", None, bool(time), [])
        elif rest.startswith("***") and rest.endswith("***"):
            new = _Entry(number, gap, "", None, bool(time), [])
        elif speaker and (time or (not timed and _is_name(speaker["name"]))):
            dated = time if time and re.match(r"\d+[/.-]", time) else None
            new = _Entry(number, gap, speaker["name"], dated, bool(time), [rest[speaker.end() :]])
        elif gap >= 1000 or (clock and timed):
            new = _Entry(number, gap, "", None, False, [])
        else:
            if entry:
                entry.text += [""] * bool(gap) + [raw.rstrip()]
            gap = 0
            continue
        if entry:
            yield entry
        entry, gap = new, 0
    if entry:
        yield entry


def _sample(document: Document) -> list[_Entry]:
    return [entry for entry in _entries(document.head[:50_000].split("\n"), False) if entry.name]


def _recognises(document: Document) -> bool:
    entries = _sample(document)
    names = Counter(entry.name for entry in entries)
    return len(names) >= 2 and (
        max(names.values()) >= 2
        or sum(bool(entry.timed or role_of(entry.name)) for entry in entries) >= 2
        or (len(names) == 2 and entries[0].line == 1)
    )


def _read(document: Document, context: ParseContext) -> Iterator[Conversation]:
    sample = _sample(document)
    timed = sum(entry.timed for entry in sample) * 3 > len(sample)
    usual_gap = min(entry.gap for entry in sample[1:]) + timed  # a wider one starts the next chat
    messages: list[Message] = []
    number = 0

    def chat() -> Conversation:
        name = document.path.stem + (f"-{number}" if number > 1 else "")
        return Conversation(name, messages, has_id=False, in_order=True)

    for entry in _entries(document.lines(), timed):
        if entry.gap > usual_gap and messages:
            number += 1
            yield chat()
            messages = []
        stated = role_of(entry.name) if entry.name else EVENT
        text, author = "\n".join(entry.text), None if stated else entry.name
        stated = NOTE if _MARKED_NOTE.match(text) else stated
        try:
            if message := context.message(stated or "speaker", text, entry.time, author):
                messages.append(message)
        except ValueError as error:
            context.broken(document, f"line {entry.line}", error)
    number += 1
    if messages:
        yield chat()


READER = Reader("transcript", "a plain transcript", _recognises, _read)
