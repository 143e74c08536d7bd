"""WhatsApp's "Export chat", from Android and iOS."""

import re
from collections.abc import Iterator

from eed_assist.importers.files.documents import Document
from eed_assist.importers.reading import (
    DELETED,
    EVENT,
    NO_TEXT,
    Conversation,
    ParseContext,
    Reader,
    source_from,
)
from eed_assist.importers.roles import role_of
from eed_assist.importers.times import BEFORE_CLOCK, CLOCK
from eed_assist.importers.vocabulary import any_of, word_lists

_MARKS = dict.fromkeys(map(ord, "\u200e\u200f\u202a\u202c\ufeff"))
_WORDS = {key: any_of(words) for key, words in word_lists("whatsapp").items()}
_MONTH = r"[^\W\d]{3,10}\.?"
_DATE = (
    r"\d{1,4}[-/.年년]\s?\d{1,2}(?:[-/.月월]\s?\d{1,4})?[.日일]?"
    rf"|(?:\d{{1,2}}\.?[ -](?:de )?{_MONTH}|{_MONTH} \d{{1,2}})"
    r"(?:,?[ -](?:de )?\d{2,4}(?![:.]\d))?"
)
# A word that is not listed among the parts of the day still must not hide a message.
_ANY_CLOCK = r"(?:[^\W\d]{1,4}\s?)?\d\d?:\d\d(?::\d\d)?(?:\s[^\s\d:\]-]{1,12}(?=\]| - ))?"
_CLOCK = f"(?P<clock>{CLOCK}|{_ANY_CLOCK})"
_STAMPS = (f"(?P<date>{_DATE}){BEFORE_CLOCK}{_CLOCK}", f"{_CLOCK},? (?P<date>{_DATE})")
# A file keeps to one layout, so a line of another one is text that someone pasted.
_LAYOUTS = [
    re.compile(rf"\s*{layout}", re.IGNORECASE)
    for stamp in _STAMPS
    for layout in (rf"\[{stamp}\]:?\s(?:-\s)?", rf"{stamp}\s[-–]\s", rf"{stamp}:\s")
]
# With nothing between the time and the author, only seconds tell a stamp from other text.
_LAYOUTS.append(re.compile(rf"\s*(?P<date>{_DATE}),?\s(?P<clock>\d\d?:\d\d:\d\d)\s(?=[^:]+:\s)"))
# A colon between quotes belongs to a group's name in a notice, not to an author.
_AUTHOR = re.compile(
    r'((?:[^:"“”„«»\n]|["“„«][^:"“”„«»\n]{0,40}["“”»]){1,80}):(?:\s|$)', re.MULTILINE
)
_ATTACHMENT = re.compile(
    rf"[^\n]{{1,200}}\.\w{{2,5}} \({_WORDS['attached']}\)$"
    r"|[^\n]{1,200}\.\w{2,5} <[^<>@\d\n]{2,30}>$"  # price-list.pdf <attached>, in any language
    r"|[A-Z]{3}-\d{8}-WA\d+\.\w{0,5} \([^()\n]{2,30}\)$"  # WhatsApp's own names, in any language
    r"|(?:[^\n<]{1,200} • [^\n<]{1,30})?<[^<>:\n]{2,30}: [^<>@/\n]{1,200}\.\w{2,5} ?>"
    r"|<(?:[^\W\d]+ [^<>@\d\n]{2,40}|[^\x00-\x7f]{2,20})>$"  # <Media omitted>
    r"|(?:image|video|audio|sticker|GIF|document|Contact card) omitted$|null$"
    r"|[^\W\d]{2,15}: https://maps\.google\.com/\?q=-?[\d.]+,-?[\d.]+$",  # a shared location
    re.MULTILINE,
)
_DELETED = re.compile(rf"{_WORDS['deleted']}\.?")
_NOTICE = re.compile(
    rf"(?i:{_WORDS['notices']})\.?\s*$|{_WORDS['notice_starts']}|{_WORDS['polls']}:\n"
)
_EDITED = re.compile(f" <[^<>]{{0,30}}{_WORDS['edited']}[^<>]{{0,20}}>$")


def _first_lines(document: Document) -> list[str]:
    return [line for line in document.head[:5000].translate(_MARKS).split("\n") if line.strip()]


def _layout(lines: list[str]) -> re.Pattern[str] | None:
    return next((layout for line in lines[:3] for layout in _LAYOUTS if layout.match(line)), None)


def _recognises(document: Document) -> bool:
    lines = _first_lines(document)
    if not (layout := _layout(lines)):
        return False
    names = (_AUTHOR.match(line, m.end()) for line in lines if (m := layout.match(line)))
    # Lines that name both roles are a helpdesk's transcript, which may also hold notes.
    return not {"customer", "agent"} <= {role_of(name[1]) for name in names if name}


def _entries(document: Document) -> Iterator[tuple[int, str, list[str]]]:
    """Each dated line's number and time, with the undated lines that continue it."""
    entry, layout, numbers = None, _layout(_first_lines(document)) or _LAYOUTS[0], 0
    for number, line in enumerate(document.lines(), 1):
        line = line.rstrip()
        plain = line if line.isascii() else line.translate(_MARKS)
        match = layout.match(plain)
        # In a file whose dates have a year, "14 March, 10:00 - we open" is text and not a time
        # stamp.
        if match and (count := len(re.findall(r"\d+", match["date"]))) >= numbers:
            if entry:
                yield entry
            # iOS starts whatever it wrote itself with a left-to-right mark.
            notice = "\u200e" * _starts_with_mark(line, plain[match.end() :])
            entry, numbers = (
                (number, f"{match['date']} {match['clock']}", [notice + plain[match.end() :]]),
                count,
            )
        elif entry:
            entry[2].append(plain)
    if entry:
        yield entry


def _starts_with_mark(line: str, after_stamp: str) -> bool:
    return "\u200e" in line and line.split(": ", line.count(": ") - after_stamp.count(": ") + 1)[
        -1
    ].startswith("\u200e")


def _content(text: str, notice: bool) -> tuple[str, str]:
    if _DELETED.fullmatch(text.strip()):
        return DELETED, ""
    if attachment := _ATTACHMENT.match(text):
        caption = text[attachment.end() :]
        return "speaker" if caption.strip() else NO_TEXT, caption
    if notice or _NOTICE.match(text):
        return EVENT, ""
    return "speaker", _EDITED.sub("", text.rstrip())


def _read(document: Document, context: ParseContext) -> Iterator[Conversation]:
    messages = []
    for number, time, lines in _entries(document):
        whole = "\n".join(lines)
        notice, whole = whole.startswith("\u200e"), whole.removeprefix("\u200e")
        author = _AUTHOR.match(whole)
        role, text = _content(whole[author.end() :], notice) if author else (EVENT, "")
        name = author[1] if author else ""
        try:
            # Someone who is not in the phone's contacts is shown by their number.
            message = context.message(role, text, time, name, handle=name[:1] == "+" and name)
        except ValueError as error:
            context.broken(document, f"line {number}", error)
            continue
        if message:
            messages.append(message)
    # A long chat's export loses its oldest messages, so it is known by who takes part.
    source = source_from("whatsapp", sorted({message.author or "" for message in messages}))
    yield Conversation(document.path.stem, messages, source, in_order=True)


READER = Reader("whatsapp", "WhatsApp", _recognises, _read)
