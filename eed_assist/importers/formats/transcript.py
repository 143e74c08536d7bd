"""Plain transcripts of `Name: text` lines, with or without times, such as Zendesk Chat's."""

import re
from collections import Counter
from collections.abc import Iterator

from eed_assist.importers.files.documents import Document
from eed_assist.importers.reading import EVENT, Conversation, Message, ParseContext, Reader
from eed_assist.importers.roles import role_of
from eed_assist.importers.transcripts import TranscriptLine, by_time, entries, parse_line


def _labelled(line: TranscriptLine) -> bool:
    return not line.is_heading and (line.named or bool(line.name and line.time))


def _sample(document: Document) -> tuple[list[TranscriptLine], list[TranscriptLine]]:
    """The first lines, and those of them that may start a message."""
    lines = list(map(parse_line, document.head[:50_000].split("\n")))
    return lines, [line for line in lines if line.is_heading or _labelled(line)]


def _recognises(document: Document) -> bool:
    lines, labelled = _sample(document)
    names = Counter(line.name for line in labelled)
    return len(names) >= 2 and (
        max(names.values()) >= 2
        or sum(bool(line.time or role_of(line.name)) for line in labelled) >= 2
        or (len(names) == 2 and labelled[0] is lines[0])
    )


def _read(document: Document, context: ParseContext) -> Iterator[Conversation]:
    lines, labelled = _sample(document)
    timed = sum(bool(line.time) for line in labelled) * 3 > len(labelled)
    starts = by_time(lines) if timed else _labelled
    gaps = [entry.gap for entry in entries(lines, starts) if entry.first.name]
    usual_gap = min(gaps[1:], default=0) + timed  # More blank lines than this start the next chat.
    messages: list[Message] = []
    number = 0

    def chat() -> Conversation:
        name = document.path.stem + (f"-{number}" if number > 1 else "")
        return Conversation(name, messages, has_id=False, in_order=True)

    for entry in entries(map(parse_line, document.lines()), starts):
        if entry.gap > usual_gap and messages:
            number += 1
            yield chat()
            messages = []
        name, time = entry.first.name, entry.first.time
        role, author = entry.role or ("speaker" if name else EVENT), None if entry.role else name
        try:
            if message := context.message(
                role, entry.text, re.match(r"\d+[/.-]", time) and time, author
            ):
                messages.append(message)
        except ValueError as error:
            context.broken(document, f"line {entry.number}", error)
    number += 1
    if messages:
        yield chat()


READER = Reader("transcript", "a plain transcript", _recognises, _read)
