"""Splitting a transcript into messages, whether it was pasted or comes as a file."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from eed_assist.importers.reading import EVENT, NOTE
from eed_assist.importers.roles import role_of
from eed_assist.importers.vocabulary import any_of, bare, word_lists
from eed_assist.text import printable

_WORDS = word_lists("transcripts")
_CLOCK = r"(?:[\d/.-]{6,10},?[T\s]?)?\d{1,2}:\d\d(?::\d\d)?(?:\s?[AaPp]\.?[Mm]\.?)?(?: ?Z| UTC)?"
_TIME = rf"[(\[]?(?P<time>{_CLOCK})[)\]]?"
_NAME = r"(?P<name>[^\W_][^:：\n.,!?]{0,40}?(?:\.[^:：\n.,!?]{0,20}?){0,2})"
_TIME_AFTER = rf"\s{{1,4}}(?:[·•|,-] |at )?{_TIME}"
_TIME_FIRST = re.compile(rf"{_TIME}\s+(?:[-|] )?")  # [10:02] Maya: text
_LABEL = re.compile(rf"{_NAME}(?:{_TIME_AFTER})?(?: ?:(?:\s+|$)|：)")  # Maya (10:02): text
_NICKNAME = re.compile(r"<(?P<name>\w[\w .'’-]{0,40})>\s+")  # <maya> text
_HEADING = re.compile(rf"{_NAME}{_TIME_AFTER}$")  # Maya 10:02, with the text below
_RULE = re.compile(r"([-=_*#])\1{2,}(?:[^*]{1,80}[-=_#]{3})?")
_MARKED_NOTE = re.compile(rf"[(\[*<]+ ?{any_of(_WORDS['note_marks'])}\b", re.IGNORECASE)
_FIELD = re.compile(rf"\b{any_of(_WORDS['fields'])}\b|{any_of(_WORDS['unspaced_fields'])}")
_MAIL_HEADERS = {
    bare(word) for key in ("from", "sent", "date", "subject") for word in word_lists("quotes")[key]
}
# A horizontal rule counts as this many blank lines, so that it always separates two chats.
_RULE_GAP = 1000


class TranscriptLine(NamedTuple):
    whole: str
    name: str = ""  # its label, which may be a speaker's
    rest: str = ""
    time: str = ""
    is_heading: bool = False
    left_out: str = ""  # the reason, if the line starts a note or an event

    @property
    def named(self) -> bool:
        """Whether the label is a speaker's, as "Maya de Vries" is and "Order number" is not."""
        words = self.name.split()
        if not words or _FIELD.search(self.name.casefold()) or bare(self.name) in _MAIL_HEADERS:
            return False
        capitalised = len(words) <= 5 and not words[-1][0].islower()
        return len(words) == 1 or capitalised or bool(role_of(self.name))


StartsMessage = Callable[[TranscriptLine], bool]


@dataclass
class TranscriptEntry:
    """A message, or with no name in `first`, text that stands outside the messages."""

    number: int  # of its first line
    gap: int  # blank lines above it
    first: TranscriptLine
    lines: list[str]

    @property
    def text(self) -> str:
        return "\n".join(self.lines).strip()

    @property
    def role(self) -> str | None:
        """The role that its label states, or the reason to leave it out."""
        marked = NOTE if _MARKED_NOTE.match(self.lines[0]) else None
        return self.first.left_out or marked or role_of(self.first.name)


def parse_line(whole: str) -> TranscriptLine:
    line, time = printable(whole).strip(), ""
    if stamp := _TIME_FIRST.match(line):
        line, time = line[stamp.end() :], stamp["time"]
    if _MARKED_NOTE.match(line):
        return TranscriptLine(whole, time=time, left_out=NOTE)
    if line.startswith("***") and line.endswith("***") and line.strip("*"):
        return TranscriptLine(whole, time=time, left_out=EVENT)
    if label := _LABEL.match(line) or _NICKNAME.match(line) or _HEADING.match(line):
        time = time or label.groupdict().get("time") or ""
        found = TranscriptLine(
            whole, label["name"], line[label.end() :].lstrip(), time, label.re is _HEADING
        )
        if not found.is_heading or found.named:
            return found
    return TranscriptLine(whole, time=time if stamp else "")


def by_time(lines: Sequence[TranscriptLine]) -> StartsMessage:
    """Where messages have times, only a line with a time in the usual place starts one."""
    timed = [line.is_heading for line in lines if line.name and line.time]
    headings = sum(timed) * 2 > len(timed)
    return lambda line: (
        bool(line.time) and line.is_heading == headings and (bool(line.name) or not headings)
    )


def entries(lines: Iterable[TranscriptLine], starts: StartsMessage) -> Iterator[TranscriptEntry]:
    entry, gap = None, 0
    for number, line in enumerate(lines, 1):
        text = line.whole.rstrip()
        if not text or _RULE.fullmatch(text.lstrip()):
            gap += _RULE_GAP if text else 1
            continue
        begins = line.left_out or starts(line)
        if entry and not begins and gap < _RULE_GAP:
            entry.lines += [""] * bool(gap) + [text]
        else:
            if entry:
                yield entry
            first = line if begins else TranscriptLine(text)
            entry = TranscriptEntry(number, gap, first, [line.rest if first.name else text])
        gap = 0
    if entry:
        yield entry
