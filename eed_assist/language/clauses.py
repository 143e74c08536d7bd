"""Cutting a customer's message into the smallest parts that could each ask one thing."""

import re
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from eed_assist.sentences import paragraphs, sentences
from eed_assist.word_lists import read_word_lists

MAX_CHARS, MAX_CLAUSES = 6000, 48  # of one message; more is mostly a pasted log,
LAST_CLAUSES = 4  # after which the question may come
LONG_CHARS = 180  # a longer sentence is cut at a comma or an "and" as well
SHORTEST = 12  # characters on each side of a cut within a sentence

_WORDS = read_word_lists(__package__, "clauses")
_CUES = {key: f"(?:{'|'.join(entries)})" for key, entries in _WORDS.items()}
_NEW, _ASKS = _CUES["new_subject"], _CUES["asks"]
_JOINS = f"(?:{_CUES['and']}|{_CUES['other_joins']})"
_END = r"(?![a-zà-ÿа-я'’])"
_WITHIN = re.compile(
    rf"(?:[,;]| [-–—]| {_JOINS}) (?=(?:{_JOINS} )?{_NEW}{_END})"
    rf"|(?:;|,? {_JOINS}) (?=¿?{_ASKS}{_END})"
    rf"|, {_CUES['and']} (?=(?:(?:i|we) (?:was |were )?)?{_CUES['requests']}{_END})"
    rf"|[，；](?={_NEW})",
    re.IGNORECASE,
)
_PAUSE = re.compile(rf"(?:[,;]| [-–—]| {_JOINS}) |[，；]", re.IGNORECASE)
_TURNS = re.compile(rf"(?:(?:\d{{1,2}}[.)]|[-*•]) |(?:{_JOINS},? )*{_NEW}{_END})[\s,:.，-]*", re.I)
_ADDITION = re.compile(rf"(?:{_CUES['adds']}|{_CUES['and']}){_END}", re.IGNORECASE)
_UNFINISHED_LINE = re.compile(r"[\w}]\n")
COMMA_AND = re.compile(rf"[,;] {_CUES['and']} ", re.IGNORECASE)
_REFERENCE = re.compile(rf"\b{_CUES['refers']}\b", re.IGNORECASE)
_COMPLAINT = re.compile(rf"\b{_CUES['complaints']}\b", re.IGNORECASE)
_QUESTION = re.compile(
    rf"[?？؟][\W]*$|^(?:{_JOINS} )?{_ASKS}{_END}|(?<![a-z]){_CUES['requests']}{_END}", re.IGNORECASE
)


class Clause(NamedTuple):
    text: str  # without an "also" before it
    start: int
    end: int
    new_subject: bool  # its place or its first words say so

    @property
    def asks(self) -> bool:
        """Whether it is worded as a question or a request."""
        return bool(_QUESTION.search(self.text))

    @property
    def complains(self) -> bool:
        return bool(_COMPLAINT.search(self.text))

    @property
    def refers_back(self) -> bool:
        return not self.new_subject and bool(_REFERENCE.search(self.text))


@lru_cache(maxsize=8)  # several stages read one message
def clauses(message: str) -> list[Clause]:
    found = []
    for paragraph in paragraphs(message[:MAX_CHARS]):
        new_subject = True
        for sentence in sentences(paragraph[0]):
            span = (paragraph.start() + edge for edge in sentence.span())
            for start, end in _parts(message, *span):
                if turn := _TURNS.match(message, start, end):
                    start, new_subject = turn.end(), True
                text = message[start:end].rstrip()
                # A question below a line without a stop, as in a pasted log, stands by itself.
                stands_alone = start > 1 and _UNFINISHED_LINE.match(message, start - 2)
                new_subject |= bool(_ADDITION.match(text) or (stands_alone and text.endswith("?")))
                if any(map(str.isalpha, text)):
                    found.append(Clause(text, start, start + len(text), new_subject))
                    new_subject = False
    if len(found) > MAX_CLAUSES:
        first, *last = found[-LAST_CLAUSES:]
        found[MAX_CLAUSES - LAST_CLAUSES :] = first._replace(new_subject=True), *last
    return found


def _parts(message: str, start: int, end: int) -> list[tuple[int, int]]:
    edges = [start]
    for cut in _WITHIN.finditer(message, start, end):
        if min(cut.start() - edges[-1], end - cut.end()) >= SHORTEST:
            edges += cut.span()
    edges.append(end)
    return [part for span in list(pairwise(edges))[::2] for part in _halved(message, *span)]


def _halved(message: str, start: int, end: int) -> list[tuple[int, int]]:
    if end - start > LONG_CHARS:
        pauses = _PAUSE.finditer(message, start + 3 * SHORTEST, end - 3 * SHORTEST)
        if cut := min(pauses, key=lambda one: abs(2 * one.start() - start - end), default=None):
            return _halved(message, start, cut.start()) + _halved(message, cut.end(), end)
    return [(start, end)]
