"""Parting a mail's own passages from what it quotes: by its thread first, then by shape."""

import re
from functools import cached_property

from eed_assist.chat import MAX_MESSAGE_CHARS
from eed_assist.importers.mail.headings import (
    Heading,
    find_headings,
    heading_above,
    split_run_in,
)
from eed_assist.importers.mail.shapes import (
    QUOTE_MARK,
    SENTENCE_ENDS,
    introduces,
    is_greeting,
    is_marked,
    is_prose,
)
from eed_assist.importers.mail.signatures import without_signature
from eed_assist.importers.mail.thread import Thread, letters

_LOOKAHEAD = 10  # lines that are compared with the thread
_CITATION_LINES = 6  # an error message or a command that the author set off with ">"
_WRAPPED_AT = 55  # a quoted line this long may have spilt over into an unmarked one
_WHOLE_MESSAGE = 25  # letters of a message that is a quote even with no heading


def own_passages(text: str, thread: Thread, role: str) -> list[list[str]]:
    """The runs of lines that the author wrote for this mail."""
    lines = text.split("\n")
    if ":" in text:
        lines = [part for line in lines for part in (split_run_in(line) if ":" in line else [line])]
    return _QuoteCutter(lines, thread, role).passages()


def without_long_quote(text: str) -> str:
    """A mail that its quotes make too long for a message cannot wait for its thread."""
    passages = own_passages(text[: 2 * MAX_MESSAGE_CHARS], Thread(), "")
    return "\n".join(line for passage in passages for line in passage)


class _QuoteCutter:
    def __init__(self, lines: list[str], thread: Thread, role: str) -> None:
        self._lines, self._thread, self._role = lines, thread, role
        self._headings = find_headings(lines)
        self._passages: list[list[str]] = []
        self._start = 0  # of the passage being read
        self._quoting = False  # once a mail has quoted, its other marked lines are quotes too
        self._forwarding = False
        self._written = False  # whether an earlier passage holds more than a greeting

    @cached_property
    def _letters(self) -> list[str]:
        return list(map(letters, self._lines))

    def passages(self) -> list[list[str]]:
        at, lines = 0, self._lines
        while at < len(lines):
            if heading := self._headings.get(at):
                at = self._under(heading)
            elif is_marked(lines[at]):
                at = self._marked(at)
            elif self._thread.messages and (start := self._repeat_start(at)) is not None:
                at = self._unmarked(start, at)
            else:
                at += 1
        self._cut(len(lines), len(lines))
        return self._passages

    def _cut(self, start: int, end: int) -> int:
        """End the passage at `start`, and begin the next at `end`."""
        passage = [line.lstrip(QUOTE_MARK) for line in self._lines[self._start : start]]
        if any(map(str.strip, passage)):
            self._passages.append(passage)
            self._written = self._written or not is_greeting(
                without_signature(passage, alone=False)
            )
        self._start = end
        return end

    def _next(self, at: int) -> int:
        """The first line from here on that is not blank."""
        while at < len(self._lines) and not self._lines[at].strip():
            at += 1
        return at

    def _above(self, at: int) -> str:
        return next(
            (self._lines[n] for n in range(at - 1, self._start - 1, -1) if self._lines[n].strip()),
            "",
        )

    def _is_quoted(self, at: int, end: int | None = None) -> bool:
        return bool(self._thread.messages) and self._thread.is_quoted(
            self._letters[at : min(end or len(self._lines), at + _LOOKAHEAD)]
        )

    def _under(self, heading: Heading) -> int:
        lines, kinds = self._lines, {heading.kind}
        body = self._next(heading.end)
        while (more := self._headings.get(body)) and more.kind != "doubtful":
            kinds.add(more.kind)
            body = self._next(more.end)
        if "forward" in kinds and not self._forwarding and not self._has_words(heading.start):
            return self._forward(heading.start, body)
        if body < len(lines) and is_marked(lines[body]):
            self._quoting = True
            return self._cut(heading.start, body)
        if self._is_quoted(body):
            return self._unmarked(heading.start, body)
        if heading.kind == "doubtful":
            return heading.end
        # With nothing of the author's above it, what follows is their answer or their forward.
        answers = kinds == {"attribution"} or heading.kind == "marker"
        forwards = self._forwarding or not self._thread.messages
        is_own = (answers or forwards) and not self._has_words(heading.start)
        return self._cut(heading.start, body if is_own else len(lines))

    def _forward(self, start: int, body: int) -> int:
        """A mail that is forwarded with no remark is the message."""
        self._forwarding = True
        self._lines[body:] = [
            re.sub(r"^> ?", "", line).lstrip(QUOTE_MARK) for line in self._lines[body:]
        ]
        self._headings = find_headings(self._lines)
        return self._cut(start, body)

    def _has_words(self, end: int) -> bool:
        """Whether the author has written more than a greeting and a signature above this line."""
        return self._written or not is_greeting(
            without_signature(self._lines[self._start : end], alone=False)
        )

    def _repeat_start(self, at: int) -> int | None:
        """Where the quote starts, if an earlier message is repeated from this line on."""
        ahead = self._letters[at : at + _LOOKAHEAD]
        if not ahead[0] or not (message := self._thread.opened_by(ahead)):
            return None
        start = heading_above(self._lines, at, self._start, self._thread.authors)
        if start is not None and self._is_quoted(at):
            return start
        # Instructions may be sent again, and a customer's details may be read back to them.
        if (
            message.role == self._role
            or introduces(self._above(at))
            or len(message.own) < _WHOLE_MESSAGE
        ):
            return None
        rest = "".join(self._letters[at : at + len(message.own)])
        whole = rest.startswith(message.own) and (at > 0 or rest != message.own)
        return at if whole and any(map(is_prose, self._lines[at : at + _LOOKAHEAD])) else None

    def _unmarked(self, start: int, body: int) -> int:
        """Cut a quote that the thread confirms, but for answers written into it or under it."""
        lines = self._lines
        end = next(
            (
                at
                for at in range(body + 1, len(lines))
                if at in self._headings or is_marked(lines[at])
            ),
            len(lines),
        )
        said = [at for at in range(body, end) if self._letters[at]]
        old: list[int] = []
        for at, below in zip(said, [*(self._letters[at] for at in said[1:]), ""], strict=False):
            above = self._letters[old[-1]] if old else None
            if above is None or self._thread.repeats(above, self._letters[at], below):
                old.append(at)
        self._cut(start, body)
        old = old or [body]
        self._start = old[0]
        for at in old:
            if any(self._letters[self._start : at]):
                self._cut(at, at + 1)
            self._start = at + 1
        # What is left may be a signature that the helpdesk had cut from the earlier message.
        rest = without_signature(lines[self._start : end], alone=False)
        if (
            any(is_prose(line) or line.rstrip().endswith(SENTENCE_ENDS) for line in rest)
            or not self._written
        ):
            self._cut(end, end)
        self._start = len(lines)
        return len(lines)

    def _marked(self, start: int) -> int:
        lines, end = self._lines, start
        while (at := self._next(end)) < len(lines) and (
            is_marked(lines[at]) or (at == end and self._spilt(at))
        ):
            end = at + 1
        above, block = self._above(start), [line for line in lines[start:end] if line.strip()]
        inner = [line.lstrip(f"> \t{QUOTE_MARK}") for line in block]
        is_mail = any(
            heading.kind != "doubtful" for heading in find_headings(inner[:_LOOKAHEAD]).values()
        )
        if not (is_mail or self._quoting or self._is_quoted(start, end)):
            last = not any(without_signature(lines[end : end + 4 * _LOOKAHEAD], alone=False))
            attached = start > 0 and lines[start - 1].strip() and lines[start][0] != QUOTE_MARK
            short = len(block) <= _CITATION_LINES
            if not last or (
                short
                and (
                    introduces(above) or (attached and len(block) < 3) or not self._has_words(start)
                )
            ):
                return end
        self._quoting = True
        heading = heading_above(lines, start, self._start, self._thread.authors)
        return self._cut(start if heading is None else heading, end)

    def _spilt(self, at: int) -> bool:
        """Whether an unmarked line is the end of the quoted line above, wrapped once more."""
        above, line = self._lines[at - 1].rstrip(), self._lines[at].strip()
        if at in self._headings or not is_marked(above) or above[0] == QUOTE_MARK:
            return False
        if (
            self._thread.messages
            and (quoted := self._letters[at - 1])
            and self._thread.holds(quoted)
        ):
            return bool(self._letters[at]) and self._thread.holds(quoted + self._letters[at])
        below = self._lines[at + 1] if at + 1 < len(self._lines) else ""
        unfinished = len(above) >= _WRAPPED_AT and not above.endswith(SENTENCE_ENDS)
        return unfinished and is_marked(below) and (line[0].islower() or " " not in line)
