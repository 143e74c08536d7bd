"""WhatsApp's "Export chat", from Android and iOS."""

import re
from collections.abc import Iterator

from eed_assist.importers.documents import Document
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
from eed_assist.importers.times import STAMP
from eed_assist.importers.vocabulary import any_of, word_lists

_MARKS = dict.fromkeys(map(ord, "\u200e\u200f\u202a\u202c\ufeff"))
_LINE = re.compile(rf"\s*\[?(?P<time>{STAMP})(?:\]:?\s(?:-\s)?|\s[-–]\s)", re.IGNORECASE)
_AUTHOR = re.compile(r'([^:"“„«\n]{1,80}):(?:\s|$)', re.MULTILINE)
_ATTACHMENT = re.compile(
    r"[^\n]{1,200}\.\w{2,5} \([^\d()\n]{4,30}\)$"  # IMG-1.jpg (file attached)
    r"|(?:[^\n<]{1,200} • [^\n<]{1,30})?<[^<>:\n]{2,30}: [^<>\n]{1,200}\.\w{2,5}>"
    r"|<(?:[^\W\d]+ [^<>@\d\n]{2,40}|[^\x00-\x7f]{2,20})>$"  # <Media omitted>
    r"|(?:image|video|audio|sticker|GIF|document|Contact card) omitted$|null$",
    re.MULTILINE,
)
_WORDS = {key: any_of(words) for key, words in word_lists("whatsapp").items()}
_DELETED = re.compile(rf"{_WORDS['deleted']}\.?")
_NOTICE = re.compile(f"{_WORDS['notices']}$|{_WORDS['notice_starts']}")
_EDITED = re.compile(f" <[^<>]{{0,30}}{_WORDS['edited']}[^<>]{{0,20}}>$")


def _recognises(document: Document) -> bool:
    lines = [line for line in document.head[:5000].translate(_MARKS).split("\n") if line.strip()]
    names = (_AUTHOR.match(line, m.end()) for line in lines if (m := _LINE.match(line)))
    roles = {role_of(name[1]) for name in names if name}
    # Lines that name both roles are a helpdesk's transcript, which may also hold notes.
    return any(map(_LINE.match, lines[:3])) and not {"customer", "agent"} <= roles


def _entries(document: Document) -> Iterator[tuple[int, str, list[str]]]:
    """Each dated line's number and time, with the undated lines that continue it."""
    entry = None
    for number, line in enumerate(document.lines(), 1):
        line = line.rstrip()
        plain = line if line.isascii() else line.translate(_MARKS)
        if match := _LINE.match(plain):
            if entry:
                yield entry
            # iOS starts whatever it wrote itself with a left-to-right mark.
            notice = "\u200e" * line.partition(": ")[2].startswith("\u200e")
            entry = number, match["time"], [notice + plain[match.end() :]]
        elif entry:
            entry[2].append(plain)
    if entry:
        yield entry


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
