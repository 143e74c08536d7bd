"""Reading the history's latest questions, each with the answer that it was given."""

from collections.abc import Iterator, Sequence, Set
from dataclasses import dataclass, replace
from datetime import date
from itertools import islice

from eed_assist.chat import Turn, digest
from eed_assist.language.clauses import clauses
from eed_assist.language.letters import split_letter
from eed_assist.language.likeness import differ_in_subject
from eed_assist.language.message import read_message
from eed_assist.language.quantities import figures
from eed_assist.language.questions import SEARCHED_TURNS, SUBJECT_WORDS, question, sections
from eed_assist.language.words import (
    CLOSINGS,
    DEFERRAL,
    YES_OR_NO,
    YES_OR_NO_QUESTION,
    holds_answer,
    subject_stems,
    subject_words,
)
from eed_assist.privacy.fields.in_view import quoted_fields
from eed_assist.privacy.slots import CONTACTS, IDS, MOMENTS, SLOT, UNFILLED
from eed_assist.progress import Report, counted, silent
from eed_assist.retrieval.index import Index
from eed_assist.retrieval.vectors.embeddings import meanings
from eed_assist.retrieval.vectors.examples import aligned
from eed_assist.retrieval.vectors.index import VectorIndex

RECENT = 1500  # questions, which bounds the time that reading and grouping take
_IDENTIFYING = IDS | CONTACTS | {"full_name"}
FIGURE_SLOTS = MOMENTS | {"new_date", "new_time", "amount", "quoted_amount"}


@dataclass(frozen=True)
class PastQuestion:
    """Its texts are masked."""

    chat: int  # the key
    position: int  # of the answer in the chat, or of the question if it got none
    text: str
    answer: str = ""  # without its greeting and closing
    day: str = ""
    follows_answer: bool = False  # so it may make no sense by itself
    in_app: bool = False  # an agent had the chat in the app
    typed: bool = False  # and wrote this answer there without a suggestion
    looked_up: bool = False  # the customer had to say who they are before they were answered
    short_answer: str = ""  # in place of an answer, a reply such as "No, sorry." or "It is £68."

    @property
    def reply(self) -> str:
        return self.answer or self.short_answer

    @property
    def is_about_one_case(self) -> bool:
        return self.looked_up or not IDS.isdisjoint(SLOT.findall(f"{self.text} {self.reply}"))

    @property
    def lost_a_figure(self) -> bool:
        """Whether masking took a date or a price out of a typed answer that may be news."""
        masked = not FIGURE_SLOTS.isdisjoint(SLOT.findall(self.reply))
        return self.typed and masked and not self.is_about_one_case

    def is_news_beside(self, text: str, title: str = "") -> bool:
        """Whether an agent's answer is about something else than a text that means much the same.

        It is if it changes that text's subject, or was typed and repeats a word of the question
        that the text lacks.
        """
        if self.typed:
            repeated = subject_stems(self.text) & subject_stems(self.answer)
            if not repeated <= subject_stems(f"{title} {text}"):
                return True
        return self.in_app and differ_in_subject(self.answer, text)

    @property
    def id(self) -> int:
        """It stays the same when the helpdesk's copy of a chat replaces the app's."""
        return digest(self.text, self.answer, self.day)


def recent_questions(
    index: Index,
    vectors: VectorIndex,
    report: Report = silent,
    since: date | None = None,
    until: date | None = None,
) -> list[PastQuestion]:
    """Newest first. Those that were answered from one customer's record are left out."""
    keys = index.latest_chats(RECENT, since, until)
    chats = ((key, index.chat(key)) for key in counted(keys, "Reading questions", None, report))
    whole = (one for key, chat in chats if chat for one in _in_chat(key, chat.turns, index.stock))
    parts = (part for one in whole for part in _by_section(one, vectors))
    return list(islice((one for one in parts if not quoted_fields(one.answer)), RECENT))


def _in_chat(key: int, turns: Sequence[Turn], stock: Set[int]) -> Iterator[PastQuestion]:
    """A question waits through the agent's own questions, until a reply tells something.

    A short answer counts only if no fuller one follows.
    """
    waiting: PastQuestion | None = None
    in_app, answered = any(turn.outcome for turn in turns), False
    for position, turn in enumerate(turns):
        if turn.role == "agent":
            if not waiting:
                continue
            body, typed = split_letter(turn.text, stock).body, turn.outcome == "typed"
            if any(map(_identifies, turns[position + 1 : position + 2])):
                waiting = replace(waiting, looked_up=True, short_answer="", typed=False)
            elif holds_answer(body):
                yield replace(waiting, position=position, answer=body, short_answer="", typed=typed)
                waiting, answered = None, True
            elif DEFERRAL.search(body):
                waiting = replace(waiting, short_answer="", typed=False)
            elif _is_short_answer(body, waiting):
                waiting = replace(waiting, position=position, short_answer=body, typed=typed)
        elif position + 1 == len(turns) or turns[position + 1].role == "agent":
            before = turns[max(0, position + 1 - SEARCHED_TURNS) : position + 1]
            if _asks(text := question(before), before, is_first=not (waiting or answered)):
                if waiting and waiting.typed:
                    yield waiting
                waiting = PastQuestion(
                    key, position, text, "", (turn.time or "")[:10], answered, in_app
                )
    if waiting:
        yield waiting


def _is_short_answer(reply: str, asked: PastQuestion) -> bool:
    """Whether it gives a figure or a masked value, or is the first reply to say yes or no."""
    stated = " ".join(one.text for one in clauses(reply) if not one.asks)
    if figures(stated) or (UNFILLED | FIGURE_SLOTS).intersection(SLOT.findall(stated)):
        return True
    if asked.short_answer or (reply.endswith("?") and not YES_OR_NO.match(stated)):
        return False
    is_polar = any(YES_OR_NO_QUESTION.match(one.text) for one in clauses(asked.text))
    return bool(YES_OR_NO.match(stated) or (is_polar and subject_words(stated)))


def _identifies(turn: Turn) -> bool:
    """Whether a customer gives an id and little else, which shows that they were asked for it."""
    if turn.role == "agent" or _IDENTIFYING.isdisjoint(SLOT.findall(turn.text)):
        return False
    return not holds_answer(turn.text) and not CLOSINGS.search(turn.text.casefold())


def _asks(text: str, turns: Sequence[Turn], is_first: bool) -> bool:
    """What a customer comes about may be a statement, but a later one mostly answers the agent."""
    if is_first:
        return bool(subject_words(text)) and read_message(turns, turns).asks
    return len(subject_words(text)) >= SUBJECT_WORDS and any(one.asks for one in clauses(text))


def _by_section(whole: PastQuestion, vectors: VectorIndex) -> list[PastQuestion]:
    """Several questions that got a paragraph each are so many questions."""
    paragraphs = list(filter(holds_answer, split_letter(whole.answer).paragraphs))
    asked = [one.text for one in sections(whole.text) if one.asks] if len(paragraphs) > 1 else []
    if len(asked) < 2:
        return [whole]
    rows, columns = (meanings(list(map(vectors.vector, side))) for side in (asked, paragraphs))
    by_id = {digest(paragraph): paragraph for paragraph in paragraphs}
    pairs = zip(asked, aligned(rows @ columns.T, paragraphs), strict=True)
    return [replace(whole, text=text, answer=by_id[reply]) for text, reply in pairs if reply]
