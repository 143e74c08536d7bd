"""Reading the customer's latest message, once, for all the later stages of a suggestion."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum

from eed_assist.chat import Turn
from eed_assist.language import clauses
from eed_assist.language.letters import GAP, is_greeting_or_signature
from eed_assist.language.questions import (
    MessageSection,
    SubjectTurn,
    latest_messages,
    question,
    sections,
)
from eed_assist.language.reservations import Reservations, read_reservations
from eed_assist.language.terms import MAX_CHARS, terms
from eed_assist.language.words import CLOSINGS, THANKS_FOR, holds_answer, subject_words
from eed_assist.sentences import paragraphs

SUBSTANTIAL_TERMS = 5  # a shorter message that asks nothing mostly answers the agent's question
NEW_SUBJECT_WORDS = 3  # a statement with this many subject words asks for something, thanks or not
EARLIER_TURNS = 2  # that are read to understand a question such as "How much is it?"


class Stage(IntEnum):
    """Where a chat stands. How much the customer's last words tell differs with it."""

    OPENING = 0  # the customer has written for the first time
    QUESTION = 1  # or has written again, at some length or with a question
    REMARK = 2  # or briefly
    FOLLOW_UP = 3  # the agent wrote last


@dataclass(frozen=True)
class MessageReading:
    stage: Stage
    text: str  # masked, with its subject line, and without what the customer has taken back
    subject: str  # that line, or "" if this is not the first message of a mail
    sections: tuple[MessageSection, ...]  # of its body; none if they would only repeat the text
    open_question: str  # what still waits for an answer: this text, an earlier one, or ""
    earlier: str  # the turns before the open question
    is_mail: bool  # it has a subject line, a greeting or a signature
    reservations: Reservations

    @property
    def is_open(self) -> bool:
        """Whether these very words wait for an answer, however few they are."""
        return bool(self.text) and self.open_question.endswith(self.text)

    @property
    def asks(self) -> bool:
        """Whether the customer has just asked for something."""
        return self.stage <= Stage.QUESTION and self.is_open

    def is_own_question(self, section: MessageSection | None) -> bool:
        """Whether a section is one of several questions that the customer has set apart."""
        asking = [one for one in self.sections if one.asks and one.set_apart]
        return len(asking) > 1 and section in asking


def read_message(masked: Sequence[Turn], written: Sequence[Turn]) -> MessageReading:
    """`masked` and `written` are the same turns, with their details as slots and as typed."""
    places = latest_messages(masked)
    reservations = read_reservations(question(masked))
    text = reservations.text
    found = sections(read_reservations(body_text(masked, written)).text)
    open_question, before = _open_question(masked, places, text)
    earlier = (turn.text[:MAX_CHARS] for turn in masked[max(0, before - EARLIER_TURNS) : before])
    first = next((n for n, turn in enumerate(masked) if turn.role == "customer"), 0)
    framing = (
        [one[0] for one in paragraphs(masked[first].text[: clauses.MAX_CHARS])] if masked else []
    )
    is_mail = len(framing) > 1 and (
        isinstance(written[first], SubjectTurn) or any(map(is_greeting_or_signature, framing))
    )
    now = stage(masked)
    return MessageReading(
        Stage.QUESTION if now == Stage.REMARK and open_question == text != "" else now,
        text,
        framing[0] if first in places and isinstance(written[first], SubjectTurn) else "",
        tuple(found) if [one.text for one in found] != [" ".join(text.split())] else (),
        open_question,
        "\n".join(earlier),
        is_mail,
        reservations,
    )


def body_text(turns: Sequence[Turn], written: Sequence[Turn]) -> str:
    """The latest messages of `turns` without the subject line, which is no question of its own."""
    turns = list(turns)
    for place in latest_messages(turns):
        if isinstance(written[place], SubjectTurn):
            turns[place] = Turn("customer", turns[place].text.partition(GAP)[2])
    return question(turns, clauses.MAX_CHARS)


def stage(turns: Sequence[Turn]) -> Stage:
    if not turns or turns[-1].role == "agent":
        return Stage.FOLLOW_UP
    first = next(place for place, turn in enumerate(turns) if turn.role == "customer")
    if all(turn.role == "customer" for turn in turns[first:]):
        return Stage.OPENING
    asked = question(turns)
    asks = any(clause.asks for clause in clauses.clauses(asked))
    substantial = asks or len(terms(asked)) >= SUBSTANTIAL_TERMS
    return Stage.QUESTION if substantial else Stage.REMARK


def _open_question(turns: Sequence[Turn], places: range, text: str) -> tuple[str, int]:
    """What the customer wants to know, and the place where they asked it.

    A name, an id or a "yes" leaves the question before it open, until thanks or an answer ends it.
    """
    if any(holds_answer(turn.text) for turn in turns[places.stop :]):
        return "", 0
    brief = "", 0  # a few words such as "gift card", which stand if nothing before them is open
    while places:
        words, closing = subject_words(text), CLOSINGS.search(text.casefold())
        before = latest_messages(turns[: places.start])
        earlier = question(turns[: places.start])
        is_first = not before or any(
            holds_answer(t.text) for t in turns[before.stop : places.start]
        )
        if asking := [one.text for one in clauses.clauses(text) if one.asks]:
            leans = not is_first and not any(map(subject_words, asking))  # "How much is it?"
            return (f"{earlier}\n{text}", before.start) if leans else (text, places.start)
        # In "Thanks for writing, but …" the thanks close nothing.
        closes = bool(CLOSINGS.search(THANKS_FOR.sub(" ", text).casefold()))
        if len(words) >= NEW_SUBJECT_WORDS + closes:
            return text, places.start
        if words and not closing:
            brief = text, places.start
        if closing or is_first:
            break
        places, text = before, earlier
    return brief
