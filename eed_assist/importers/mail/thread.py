"""The earlier messages of a thread, as evidence of what a later one quotes."""

import re
from collections import deque
from collections.abc import Iterable, Sequence
from functools import cached_property

from rapidfuzz.fuzz import partial_ratio

# Mail programs rewrite links, pictures and punctuation when they quote, and wrap lines anew.
_UNSTABLE = re.compile(
    r"<[^<>\s]*>|\[(?:cid|image|mailto|https?)[^\[\]\n]*\]|(?:https?://|mailto:)\S+"
)
_MARKS = re.compile(r"[\W_]+")
_ASCII_MARKS = bytes(code for code in range(128) if not chr(code).isalnum())
_MESSAGES = 12  # Only this many of the latest messages are kept, since a mail quotes those first.
_CHARS = 10_000  # So many characters of each are compared, which bounds the time of a search.
_DISTINCTIVE = 24  # A run of this many letters does not recur by chance.
_SHORT = 12  # A line with fewer letters than this is no evidence by itself.
# This is the score out of 100 from which a slightly changed line still counts as a quote.
_ALIKE = 85


def letters(text: str) -> str:
    """Only the letters and digits of a text, in lower case, which quoting leaves unchanged."""
    if "<" in text or "[" in text or ":" in text:
        text = _UNSTABLE.sub("", text)
    if text.isascii():
        return text.encode().translate(None, _ASCII_MARKS).decode().lower()
    return _MARKS.sub("", text).casefold()


def first_letters(lines: Iterable[str], count: int) -> str:
    """The letters of as many lines as it takes to reach `count`."""
    text = ""
    for line in lines:
        if len(text := text + letters(line)) >= count:
            break
    return text


class EarlierMessage:
    def __init__(self, role: str, author: str | None, text: str, own_words: str) -> None:
        self.role, self.author = role, author
        self.text, self._own_words = text, own_words

    @cached_property
    def whole(self) -> str:
        return letters(self.text[:_CHARS])

    @cached_property
    def own(self) -> str:
        return self.whole if self._own_words == self.text else letters(self._own_words[:_CHARS])


class Thread:
    def __init__(self) -> None:
        self.messages: deque[EarlierMessage] = deque(maxlen=_MESSAGES)

    def add(self, role: str, author: str | None, text: str, own_words: str) -> None:
        self.messages.append(EarlierMessage(role, author, text, own_words))

    @property
    def authors(self) -> list[str]:
        return [message.author for message in self.messages if message.author]

    def holds(self, text: str) -> bool:
        """Whether an earlier message has these letters."""
        return any(text in message.whole for message in self.messages)

    def has_link(self, link: str) -> bool:
        """Links are no part of a message's letters, so they are looked for as they stand."""
        return any(link in message.text for message in self.messages)

    def shares(self, line: str) -> bool:
        text = letters(line)
        return (
            self.holds(text[-_SHORT:])
            if len(text) >= _SHORT
            else any(text == m.own for m in self.messages if text)
        )

    def is_quoted(self, lines: Sequence[str]) -> bool:
        """Whether these lines start with a passage of the thread."""
        text = ""
        for line in filter(None, map(letters, lines if self.messages else ())):
            text += line
            if any(text == message.own for message in self.messages):
                return True
            if len(text) >= _DISTINCTIVE:
                break
        return len(text) >= _SHORT and self.holds(text[: 2 * _DISTINCTIVE])

    def opened_by(self, lines: Sequence[str]) -> EarlierMessage | None:
        """The message that starts as these lines do."""
        text = letters(lines[0])
        for message in self.messages:
            # Most lines fail the first test, which spares reading the ones below.
            opening = message.own[:_DISTINCTIVE]
            if (
                opening
                and text[:1] == opening[0]
                and first_letters(lines, _DISTINCTIVE).startswith(opening)
            ):
                return message
        return None

    def repeats(self, above: str, line: str, below: str) -> bool:
        """Whether a line inside a quote comes from the thread.

        A short line such as "Yes" is in most mails, so it must match together with the line above
        or below it.
        """
        if len(line) < _SHORT:
            pairs = [above and above[-_SHORT:] + line, below and line + below[:_SHORT]]
            return any(line == m.own for m in self.messages) or any(
                map(self.holds, filter(None, pairs))
            )
        return self.holds(line) or (
            len(line) >= _DISTINCTIVE
            and any(
                len(m.whole) >= len(line)
                and partial_ratio(line[:64], m.whole, score_cutoff=_ALIKE)
                and partial_ratio(line[-_DISTINCTIVE:], m.whole, score_cutoff=_ALIKE)
                for m in self.messages
            )
        )
