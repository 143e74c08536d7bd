"""The values of a JSON file, one at a time and with their lines, however large the file is."""

import json
import re
from collections.abc import Iterator
from typing import IO, Any

from eed_assist.errors import UserError
from eed_assist.importers.files.documents import Document
from eed_assist.importers.limits import MAX_RECORD_CHARS, MAX_WRAPPERS
from eed_assist.importers.reading import ParseContext

# The keys under which APIs list their records.
WRAPPERS = (
    *("tickets", "ticket", "audits", "chats", "chat", "conversations", "conversation", "results"),
    *("_embedded", "data", "payload", "record", "records", "items", "docs", "rows"),
)
_WINDOW = 1 << 20  # At least this many characters are read ahead of the place being parsed.
_DECODER = json.JSONDecoder(strict=False)
_GAP = re.compile(r"[\s,\ufeff]*")


def is_json(document: Document) -> bool:
    return bool(re.match(r'\s*(?:\{\s*["}]|\[\s*(?:[\[{\]]|$))', document.head)) or (
        document.path.suffix.lower() in (".json", ".jsonl", ".ndjson") and bool(document.head)
    )


def is_lines(document: Document) -> bool:
    """Whether the file has one JSON value a line.

    A few lines are tried, as the first may be broken.
    """
    lines = [line for line in document.head.lstrip().split("\n", 20)[:20] if line.strip()]
    for at, line in enumerate(lines):
        if line[0] in "[{" and (at == 0 or lines[0].rstrip()[-1] not in "[{"):
            try:
                _DECODER.decode(line)
            except (ValueError, RecursionError):
                continue
            return at == 0 or lines[0][0] != "["
    return False


def line_values(document: Document, context: ParseContext) -> Iterator[tuple[int, Any]]:
    for number, line in enumerate(document.lines(), 1):
        if line := line.strip().lstrip("\ufeff").removesuffix(","):
            try:
                value = _DECODER.decode(line)
            except (ValueError, RecursionError) as error:
                context.broken(document, f"line {number}", _cause(error))
            else:
                yield number, value


def streamed_values(document: Document) -> Iterator[tuple[int, Any]]:
    with document.text() as stream:
        scanner = _Scanner(document, stream)
        while scanner.peek():
            yield from scanner.values(0)


def _cause(error: Exception) -> str:
    if isinstance(error, json.JSONDecodeError):
        return f"it is not valid JSON ({error.msg.removesuffix(' at').removesuffix(' starting')})"
    return (
        "it is nested too deeply" if isinstance(error, RecursionError) else "a number is too long"
    )


class _Scanner:
    """Steps through lists and large outer objects, and gives each record to Python's decoder."""

    def __init__(self, document: Document, stream: IO[str]) -> None:
        self._document, self._stream = document, stream
        self._text, self._at, self._line, self._ended = "", 0, 1, False

    def peek(self) -> str:
        """The next character that matters; empty at the end of the file."""
        while True:
            self._advance(_GAP.match(self._text, self._at).end())  # type: ignore[union-attr]
            if self._ended or len(self._text) - self._at >= _WINDOW:
                return self._text[self._at : self._at + 1]
            self._read(2 * _WINDOW)

    def values(self, depth: int) -> Iterator[tuple[int, Any]]:
        if depth > MAX_WRAPPERS:
            raise self._refusal("it is nested too deeply")
        first, line = self.peek(), self._line
        if first == "[":
            self._advance(self._at + 1)
            while self.peek() != "]":
                yield from self.values(depth + 1)
            self._advance(self._at + 1)
        elif first != "{":
            yield line, self._value()
        elif (value := self._value(grow=False)) is not None:
            yield line, value
        else:
            yield from self._large_object(depth)

    def _large_object(self, depth: int) -> Iterator[tuple[int, Any]]:
        line, members, wraps = self._line, {}, False
        self._advance(self._at + 1)
        while self.peek() != "}":
            key = self._value()
            if not isinstance(key, str) or self.peek() != ":":
                raise self._refusal("it is not valid JSON (a name and a colon must stand here)")
            self._advance(self._at + 1)
            if self.peek() in ("[", "{") and key in WRAPPERS and "id" not in members:
                wraps = True
                yield from self.values(depth + 1)
            else:
                members[key] = self._value()
        self._advance(self._at + 1)
        if not wraps:
            yield line, members

    def _value(self, *, grow: bool = True) -> Any:
        """The next value. Without `grow`, it is None if more of the file would have to be read."""
        while True:
            try:
                value, end = _DECODER.raw_decode(self._text, self._at)
            except json.JSONDecodeError as error:
                cut = error.pos > len(self._text) - 10 or error.msg.startswith("Unterminated")
                if self._ended or not cut:
                    early = self._ended and error.pos >= len(self._text.rstrip())
                    self._advance(error.pos)
                    raise self._refusal("it ends too early" if early else _cause(error)) from error
                if not grow:
                    return None
                if len(self._text) - self._at > MAX_RECORD_CHARS:
                    raise self._document.too_long() from error
                self._read(len(self._text))
            except (ValueError, RecursionError) as error:
                raise self._refusal(_cause(error)) from error
            else:
                self._advance(end)
                return value

    def _read(self, size: int) -> None:
        more = self._stream.read(size)
        self._text, self._at, self._ended = self._text[self._at :] + more, 0, len(more) < size

    def _advance(self, to: int) -> None:
        self._line += self._text.count("\n", self._at, to)
        self._at = to

    def _refusal(self, cause: str) -> UserError:
        return UserError(
            f"{self._document.name}, line {self._line}: {cause}; correct it or export it again."
        )
