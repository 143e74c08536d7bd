"""The part of a chat that is searched for: what the customer last wrote, and its sections."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from msgspec.structs import astuple, replace

from eed_assist.chat import Chat, Turn
from eed_assist.language.clauses import COMMA_AND, Clause, clauses
from eed_assist.language.letters import GAP, is_greeting_or_signature
from eed_assist.language.terms import MAX_CHARS
from eed_assist.language.words import subject_words
from eed_assist.sentences import paragraphs
from eed_assist.text import folded

MESSAGES, SEARCHED_TURNS = 4, 12  # the most messages in a row, and how far back they are sought
END_CHARS = 160  # of a message that is too long, since the question may follow a pasted log
MOST_SECTIONS, SECTION_CLAUSES = 8, 4  # these bound the time that a long mail takes to embed
SUBJECT_WORDS = 2  # a clause with fewer, such as "Why is that?", leans on what came before


class SubjectTurn(Turn, frozen=True):
    """A first message whose first paragraph is the subject line."""


class MessageSection(NamedTuple):
    """A stretch of a message that may be on a subject of its own."""

    text: str
    asks: bool  # it is worded as a question, a request or a complaint
    set_apart: bool  # a blank line or a word such as "also" stands before it


def with_subject(turns: Sequence[Turn], subject: str) -> Sequence[Turn]:
    """The chat with its subject at the head of the customer's first message."""
    subject = " ".join(subject[:MAX_CHARS].split())
    first = next((n for n, turn in enumerate(turns) if turn.role == "customer"), None)
    if first is None:
        return [Turn("customer", subject), *turns] if subject else turns
    turn = turns[first]
    if not subject or folded(subject) in folded(turn.text):
        return turns
    headed = replace(SubjectTurn(*astuple(turn)), text=subject + GAP + turn.text)
    return [*turns[:first], headed, *turns[first + 1 :]]


def as_searched(chat: Chat) -> Chat:
    """A past chat as a request would put it. Its turns keep their positions."""
    if chat.subject and any(turn.role == "customer" for turn in chat.turns):
        return replace(chat, turns=tuple(with_subject(chat.turns, chat.subject)))
    return chat


def latest_messages(turns: Sequence[Turn]) -> range:
    """The places of the customer's latest messages in a row. It is empty after a long silence."""
    earliest, end = max(0, len(turns) - SEARCHED_TURNS), len(turns)
    while end > earliest and turns[end - 1].role != "customer":
        end -= 1
    start = end
    while start > max(earliest, end - MESSAGES) and turns[start - 1].role == "customer":
        start -= 1
    return range(start, end)


def question(turns: Sequence[Turn], chars: int = MAX_CHARS) -> str:
    """The customer's latest messages, without their greetings and signatures."""
    texts = (_unframed(ends(turns[place].text, chars)) for place in latest_messages(turns))
    return ends("\n".join(texts).strip(), chars)


def ends(text: str, chars: int) -> str:
    """The text, or if it is longer than `chars`, its start and its end in exactly so many."""
    return text if len(text) <= chars else text[: chars - END_CHARS - 2] + GAP + text[-END_CHARS:]


def _unframed(text: str) -> str:
    if GAP not in text:
        return text
    found = (one[0] for one in paragraphs(text))
    return GAP.join(one for one in found if not is_greeting_or_signature(one)) or text


@lru_cache(maxsize=256)
def sections(message: str) -> list[MessageSection]:
    """Each question with what leads up to it, and each paragraph that has no question."""
    groups: list[list[Clause]] = []
    for clause in clauses(message):
        asked = groups and any(one.asks for one in groups[-1])
        moves_on = asked and _has_subject(clause.text) and not clause.refers_back
        if not groups or clause.new_subject or moves_on:
            groups.append([])
        groups[-1].append(clause)
    found: list[MessageSection] = []
    for group in groups:
        text = " ".join(message[group[-SECTION_CLAUSES:][0].start : group[-1].end].split())
        asks = any(one.asks or one.complains for one in group)
        # "What is the hot tub, and for one dog?" may be two questions, or only one.
        halves = COMMA_AND.split(text, 1) if asks else [text]
        for place, half in enumerate(halves if all(map(_has_subject, halves)) else [text]):
            found += [MessageSection(half, asks, group[0].new_subject and not place)] * bool(
                subject_words(half)
            )
    kept = sorted(found, key=lambda one: not one.asks)[:MOST_SECTIONS]
    return [one for one in found if one in kept]


def _has_subject(text: str) -> bool:
    return len(subject_words(text)) >= SUBJECT_WORDS
