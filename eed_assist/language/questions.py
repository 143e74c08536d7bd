"""The part of a chat that retrieval by meaning reads: what the customer last wrote."""

from collections.abc import Sequence
from enum import IntEnum

from msgspec.structs import replace

from eed_assist.chat import Chat, Turn
from eed_assist.language.clauses import clauses
from eed_assist.language.terms import MAX_CHARS, terms
from eed_assist.text import folded

MESSAGES, SEARCHED_TURNS = 4, 12
FEWEST_TERMS = 4  # a shorter message is a name, a number or a courtesy
CHAT_CHARS = 240  # a longer message is left to the drafting of paragraphs
EMBEDDED_CHARS, END_CHARS = 1000, 160  # about what the encoder reads; and room for a question
PASTED_LINES = 15  # a log fills the encoder with fewer characters
SUBSTANTIAL = 5  # terms; a shorter message mostly answers what the agent asked


class Stage(IntEnum):
    """Where a chat stands. How much the customer's last words tell differs with it."""

    OPENING = 0  # the customer has written for the first time
    QUESTION = 1  # or has written again, at some length or with a question
    REMARK = 2  # or briefly
    FOLLOW_UP = 3  # the agent wrote last


def with_subject(turns: Sequence[Turn], subject: str) -> Sequence[Turn]:
    """The chat with its subject at the head of the customer's first message."""
    subject = subject.strip()[:MAX_CHARS]
    first = next((n for n, turn in enumerate(turns) if turn.role == "customer"), None)
    if first is None:
        return [Turn("customer", subject), *turns] if subject else turns
    if not subject or folded(subject) in folded(turns[first].text):
        return turns
    headed = replace(turns[first], text=f"{subject}\n\n{turns[first].text}")
    return [*turns[:first], headed, *turns[first + 1 :]]


def as_searched(chat: Chat) -> Chat:
    """A past chat as a request would put it. Its turns keep their positions."""
    if chat.subject and any(turn.role == "customer" for turn in chat.turns):
        return replace(chat, turns=tuple(with_subject(chat.turns, chat.subject)))
    return chat


def question(turns: Sequence[Turn], chars: int = MAX_CHARS) -> str:
    """The customer's latest messages in a row, or "" if they have been silent for long."""
    run: list[str] = []
    for turn in reversed(turns[-SEARCHED_TURNS:]):
        if turn.role == "customer":
            run.append(_ends(turn.text, chars))
        elif run:
            break
    return _ends("\n".join(reversed(run[:MESSAGES])).strip(), chars)


def _ends(text: str, chars: int) -> str:
    """What is asked stands before a pasted log, or after it."""
    return text if len(text) <= chars else f"{text[: chars - END_CHARS - 2]}\n\n{text[-END_CHARS:]}"


def subjects(asked: str) -> list[str]:
    """The texts to embed: the whole, or each subject, or also the question after a long paste."""
    if len(asked) > EMBEDDED_CHARS or asked.count("\n") > PASTED_LINES:
        return [asked, *[one.text for one in clauses(asked[-END_CHARS:]) if one.asks][-1:]]
    found = clauses(asked) if len(asked) <= CHAT_CHARS else []
    starts = [
        one.start for one in found if one.new_subject and len(terms(one.text)) >= FEWEST_TERMS
    ]
    if len(starts) < 2:
        return [asked]
    ends = [max(one.end for one in found if one.start < end) for end in (*starts[1:], len(asked))]
    return [asked[start:end] for start, end in zip(starts, ends, strict=True)]


def stage(turns: Sequence[Turn]) -> Stage:
    if turns[-1].role == "agent":
        return Stage.FOLLOW_UP
    first = next(place for place, turn in enumerate(turns) if turn.role == "customer")
    if all(turn.role == "customer" for turn in turns[first:]):
        return Stage.OPENING
    asked = question(turns)
    substantial = len(terms(asked)) >= SUBSTANTIAL or any(one.asks for one in clauses(asked))
    return Stage.QUESTION if substantial else Stage.REMARK
