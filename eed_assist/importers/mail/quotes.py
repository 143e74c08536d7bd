"""Separating a mail's own passages from what it quotes.

A quote is known by repeating an earlier message of the thread, or else by its shape.
"""

import re
from itertools import pairwise

from eed_assist.chat import MAX_MESSAGE_CHARS
from eed_assist.importers.mail.headings import (
    Heading,
    heading_above,
    heading_from,
    heading_on,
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
from eed_assist.importers.mail.thread import Thread, first_letters, letters

_ONE_MARK = re.compile(f"^(?:> ?|{QUOTE_MARK})")
_UNSURE = ("doubtful", "likely")
_SIGNATURE_LINES = 40  # A signature with its notices has at most this many lines.
_MESSAGE_LINES = 200  # So many lines are read to see whether they repeat a whole message.
_LOOKAHEAD = 10  # So many lines at the start of a possible quote are compared with the thread.
# Up to this many lines marked with ">" may be an error message or a command that the author set
# off.
_CITATION_LINES = 6
# A quoted line with this many characters may have been wrapped into an unmarked one.
_WRAPPED_AT = 55
# An earlier message with this many letters is a quote when it is repeated whole, even without a
# heading.
_WHOLE_MESSAGE = 25


def own_passages(text: str, thread: Thread, role: str) -> list[list[str]]:
    """The runs of lines that the author wrote for this mail."""
    lines = text.split("\n")
    if ":" in text:
        lines = [
            part for line in lines for part in (split_run_in(line) if ":" in line else (line,))
        ]
    return _QuoteCutter(lines, thread, role).passages()


def without_long_quote(text: str) -> str:
    """Cut the quotes from a mail at once, without its thread, since it is too long to be kept."""
    passages = own_passages(text[: 2 * MAX_MESSAGE_CHARS], Thread(), "")
    return "\n".join(line for passage in passages for line in passage)


class _QuoteCutter:
    """Reads from the top, and looks no further than it must: most of a mail is its last quote."""

    def __init__(self, lines: list[str], thread: Thread, role: str) -> None:
        self._lines, self._thread, self._role = lines, thread, role
        self._passages: list[list[str]] = []
        self._start = 0  # This is the first line of the passage that is being read.
        self._quoting = False  # once a mail has quoted, its other marked lines are quotes too
        self._forwarding = self._written = False

    def passages(self) -> list[list[str]]:
        at, lines = 0, self._lines
        while at < len(lines):
            if not lines[at].strip():
                at += 1
            elif heading := heading_on(lines, at, self._start):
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
        self._start = end
        return end

    def _next(self, at: int) -> int:
        """The first line from here on that is not blank."""
        while at < len(self._lines) and not self._lines[at].strip():
            at += 1
        return at

    def _above(self, at: int) -> str:
        upwards = (self._lines[n] for n in range(at - 1, self._start - 1, -1))
        return next(filter(str.strip, upwards), "")

    def _has_words(self, end: int) -> bool:
        """Whether the author has written more than a greeting and a signature above this line."""
        last = self._lines[self._start : min(end, self._start + _SIGNATURE_LINES)]
        passages = [*self._passages[:2], last]
        own = map(without_signature, passages)
        self._written = self._written or not all(map(is_greeting, own))
        return self._written

    def _is_quoted(self, at: int, end: int | None = None) -> bool:
        return self._thread.is_quoted(
            self._lines[at : min(end or len(self._lines), at + _LOOKAHEAD)]
        )

    def _under(self, heading: Heading) -> int:
        """Cut a heading and the quote under it, and return the line from which to read on."""
        lines, kinds = self._lines, {heading.kind}
        body = self._next(heading.end)
        while (
            body < len(lines)
            and not is_marked(lines[body])
            and (more := heading_from(lines, body))
            and more.kind not in _UNSURE
        ):
            if heading.end - heading.start > 2 and self._has_words(heading.start):
                return self._cut(heading.start, len(lines))  # the quoted mail starts with a quote
            kinds.add(more.kind)
            body = self._next(more.end)
        if "forward" in kinds and not self._forwarding and not self._has_words(heading.start):
            return self._forward(heading.start, body)
        if body < len(lines) and is_marked(lines[body]):
            self._quoting = True
            return self._cut(heading.start, body)
        if self._is_quoted(body):
            return self._unmarked(heading.start, body)
        unsure = heading.kind == "doubtful" or (heading.kind == "likely" and self._role != "agent")
        if unsure and (body < len(lines) or not self._has_words(heading.start)):
            return heading.end
        # With nothing of the author's above it, what follows is their answer or their forward.
        answers = kinds <= {"attribution", "likely"} or heading.kind == "marker"
        forwards = self._forwarding or not self._thread.messages
        is_own = (answers or forwards) and not self._has_words(heading.start)
        # If the attribution names an author in the thread, but none of the text below is from the
        # thread, that text is the author's own answer.
        named = any(
            name in " ".join(lines[heading.start : heading.end]) for name in self._thread.authors
        )
        if answers and named and not is_own:
            is_own = not any(map(self._thread.shares, lines[body : body + _SIGNATURE_LINES]))
        return self._cut(heading.start, body if is_own else len(lines))

    def _forward(self, start: int, body: int) -> int:
        """A mail that is forwarded with no remark is the message."""
        self._forwarding = True
        self._lines[body:] = [_ONE_MARK.sub("", line) for line in self._lines[body:]]
        return self._cut(start, body)

    def _repeat_start(self, at: int) -> int | None:
        """Where the quote starts, if an earlier message is repeated from this line on."""
        above = self._lines[at - 1].rstrip() if at else ""
        if above[-1:].isalpha() and ":" not in above and "：" not in above:
            return None  # in the middle of a sentence
        if not (message := self._thread.opened_by(self._lines[at : at + _LOOKAHEAD])):
            return None
        start = heading_above(self._lines, at, self._start, self._thread.authors)
        if start is not None and self._is_quoted(at):
            return start
        # Instructions may be sent again, and a customer's details may be read back to them.
        if message.role == self._role or introduces(self._above(at)):
            return None
        if len(message.own) < _WHOLE_MESSAGE or not any(
            map(is_prose, self._lines[at : at + _CITATION_LINES])
        ):
            return None
        rest = first_letters(self._lines[at : at + _MESSAGE_LINES], len(message.own) + 1)
        whole = rest.startswith(message.own) and (at > 0 or rest != message.own)
        return at if whole else None

    def _unmarked(self, start: int, body: int) -> int:
        """Cut an unmarked quote of the thread, but keep answers written into it or under it."""
        lines = self._lines
        self._cut(start, body)
        # Nearly always, all the rest is a quote.
        if self._thread.holds(letters("\n".join(lines[body:]))):
            return self._cut(body, len(lines))
        end = self._older_quote(body)
        said = [(at, text) for at in range(body, end) if (text := letters(lines[at]))]
        old, last_old = "", body - 1
        for (at, text), (_, below) in pairwise([*said, (end, "")]):
            if not old or self._thread.repeats(old, text, below):
                if any(letters(line) for line in lines[last_old + 1 : at]):
                    self._cut(at, at)
                old, last_old, self._start = text, at, at + 1
        # What is left may be a signature that the helpdesk had cut from the earlier message.
        rest = without_signature(lines[self._start : end])
        answered = any(is_prose(line) or line.rstrip().endswith(SENTENCE_ENDS) for line in rest)
        if rest and (answered or not self._has_words(self._start)):
            self._cut(end, end)
        self._start = len(lines)
        return len(lines)

    def _older_quote(self, body: int) -> int:
        """The line at which the quoted mail begins to quote an older one."""
        for at in range(body + 1, len(self._lines)):
            if heading := heading_on(self._lines, at, body + 1):
                return heading.start
            if is_marked(self._lines[at]):
                return at
        return len(self._lines)

    def _marked(self, start: int) -> int:
        lines, end = self._lines, start
        for at in range(start, len(lines)):
            if is_marked(lines[at]):
                end = at + 1
            elif lines[at].strip():
                if at > end or not self._spilt(at):
                    break
                end = at + 1
        if not (self._quoting or self._is_quoted(start, end)) and self._is_citation(start, end):
            return end
        self._quoting = True
        heading = heading_above(lines, start, self._start, self._thread.authors)
        return self._cut(start if heading is None else heading, end)

    def _is_citation(self, start: int, end: int) -> bool:
        """Whether the author marked these lines, as one does with a command or an error."""
        lines = self._lines
        block = [line.lstrip(f"> \t{QUOTE_MARK}") for line in lines[start:end] if line.strip()]
        if all(line.lstrip().startswith(">>> ") for line in lines[start:end]):
            return True  # This is Python's prompt, since no mail quotes only at the third level.
        headings = (heading_on(block, at, 0) for at in range(min(len(block), _LOOKAHEAD)))
        if any(heading and heading.kind not in _UNSURE for heading in headings):
            return False
        introduced, first = introduces(self._above(start)), not self._has_words(start)
        short, is_html = len(block) <= _CITATION_LINES, lines[start][0] == QUOTE_MARK
        if len(lines) - end > _SIGNATURE_LINES or without_signature(lines[end:]):
            # The author's words go on. An agent who starts with a quote, or quotes a question, is
            # answering it.
            answered = first or not short or block[-1].rstrip().endswith(("?", "？"))
            return introduced or not (answered and self._role == "agent")
        attached = start > 0 and bool(lines[start - 1].strip()) and not is_html
        attached = attached and heading_above(lines, start, self._start, ()) is None
        return (is_html and (first or introduced)) or (
            short and (introduced or first or (attached and len(block) < 3))
        )

    def _spilt(self, at: int) -> bool:
        """Whether an unmarked line is the end of the quoted line above, wrapped once more."""
        above, line = self._lines[at - 1].rstrip(), self._lines[at].strip()
        if not is_marked(above) or above[0] == QUOTE_MARK or heading_from(self._lines, at):
            return False
        if "://" in (link := above.split()[-1]) and self._thread.has_link(link + line.split()[0]):
            return True
        if (quoted := letters(above)) and self._thread.holds(quoted):
            return bool(letters(line)) and self._thread.holds(quoted + letters(line))
        below = self._lines[at + 1] if at + 1 < len(self._lines) else ""
        unfinished = len(above) >= _WRAPPED_AT and not above.endswith(SENTENCE_ENDS)
        return unfinished and bool(is_marked(below)) and (line[0].islower() or " " not in line)
