"""What the assistant answers with."""

from typing import Literal

import msgspec

from eed_assist.article import Passage
from eed_assist.chat import Role, Source

ConfidenceLevel = Literal["likely", "possible", "guess"]
LIKELY, POSSIBLE = 0.75, 0.45  # the least probability for these two cues
UNANSWERED = 0.2  # if no answer is as likely as this, nothing answers the message
Purpose = Literal["opening", "answer", "unanswered", "closing"]
Stretches = tuple[tuple[int, int], ...]  # the start and end of each stretch of a text


class Exemplar(msgspec.Struct, frozen=True):
    """A past exchange, masked."""

    chat: str  # the chat's id
    context: str  # the message that the reply answered
    reply: str
    weight: float  # the weights of one answer sum to 1
    key: int  # the chat's key, for `Assistant.past_chat`
    position: int  # the reply's place in that chat
    reply_id: int  # pass it in `without` to rule this reply out
    time: str | None = None
    matches: tuple[tuple[int, int], ...] = ()  # spans of `context` shared with the current chat
    speaker: Role = "customer"  # who wrote `context`
    outdated: str = ""  # what an article or a saved reply now says in place of one of its figures


class Paragraph(msgspec.Struct, frozen=True):
    """One part of a reply that was put together from several."""

    text: str  # filled from the current chat
    purpose: Purpose
    template: str  # the same with every slot open
    source: Source = "history"
    question: str = ""  # the customer's words that it answers
    confidence: float = 0.0  # the estimated chance that they call for it
    title: str = ""  # of the article or saved reply that it was taken from
    unshared: Stretches = ()  # the stretches of `text` that too few customers share
    alternatives: tuple["Paragraph", ...] = ()  # what else could stand in its place, best first


class Suggestion(msgspec.Struct, frozen=True):
    text: str  # slots filled from the current chat; an open one reads {like_this}
    source: Source
    template: str  # the same with every slot open: what to save or block
    confidence: float  # the estimated chance that it answers, or, if routine, needs little editing
    cue: ConfidenceLevel
    check: str | None = None  # why the agent should read it before sending
    exemplars: tuple[int, ...] = ()  # places in `Answer.exemplars` of those that fed it
    chats: tuple[int, ...] = ()  # keys of the past chats that it was drawn from
    title: str = ""  # of the article that it was taken from
    paragraphs: tuple[Paragraph, ...] = ()  # its parts in order, if it was put together
    spare: tuple[Paragraph, ...] = ()  # further ones that the message may call for, best first
    unshared: Stretches = ()  # in a one-off, the stretches of `text` that too few customers share
    confirmed: int = 0  # how often agents have sent that one-off unedited


class Frame(msgspec.Struct, frozen=True):
    """What stands above and below the body of any reply to a mail. Either may be empty."""

    opening: str
    closing: str


class Answer(msgspec.Struct, frozen=True):
    suggestions: tuple[Suggestion, ...] = ()
    exemplars: tuple[Exemplar, ...] = ()
    weighed_by: Literal["model", "retrieval"] = "retrieval"
    familiar: bool = True  # False when nothing answers the message
    notice: str | None = None  # a sentence for the user, such as how to begin
    articles: tuple[Passage, ...] = ()  # up to three, best first; internal ones are only to read
    frame: Frame | None = None  # only for a mail
    record_warning: str = ""  # why no record is filled in, as a sentence for the agent


class SearchResult(msgspec.Struct, frozen=True):
    """A reply found by its content."""

    text: str  # filled from the current chat
    template: str
    source: Source
    title: str = ""
    uses: int = 0


class Status(msgspec.Struct, frozen=True):
    chats: int
    model: str | None  # the current bundle's name
    provider: str | None  # where ONNX Runtime really runs it
    encoder: str | None = None  # its name; without one, replies are found by words alone
    embedded: float | None = None  # the share done, while the history is being embedded
    articles: int = 0
