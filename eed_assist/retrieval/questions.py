"""The part of a chat that retrieval by meaning reads: what the customer last wrote."""

from collections.abc import Sequence
from enum import IntEnum

from eed_assist.chat import Turn
from eed_assist.retrieval.terms import MAX_CHARS, terms

MESSAGES, SEARCHED_TURNS = 4, 12
SUBSTANTIAL = 6  # terms; a shorter message mostly answers what the agent asked


class Stage(IntEnum):
    """Where a chat stands. How much the customer's last words tell differs with it."""

    OPENING = 0  # the customer has written for the first time
    QUESTION = 1  # or has written again, at some length
    REMARK = 2  # or briefly
    FOLLOW_UP = 3  # the agent wrote last


def question(turns: Sequence[Turn]) -> str:
    """The customer's latest messages in a row, or "" if they have been silent for long."""
    run: list[str] = []
    for turn in reversed(turns[-SEARCHED_TURNS:]):
        if turn.role == "customer":
            run.append(turn.text[:MAX_CHARS])
        elif run:
            break
    return "\n".join(reversed(run[:MESSAGES])).strip()[:MAX_CHARS]


def stage(turns: Sequence[Turn]) -> Stage:
    if turns[-1].role == "agent":
        return Stage.FOLLOW_UP
    first = next(place for place, turn in enumerate(turns) if turn.role == "customer")
    if all(turn.role == "customer" for turn in turns[first:]):
        return Stage.OPENING
    return Stage.QUESTION if len(terms(question(turns))) >= SUBSTANTIAL else Stage.REMARK
