"""What the controller tells its listeners. Events are delivered in order, on the UI's thread."""

from enum import Enum, auto
from typing import Literal, NamedTuple


class Signal(Enum):
    CHAT = auto()  # another chat is in front, or its turns changed
    TURNS = auto()  # the helpdesk changed the conversation in front; the draft is as it was
    NAMES = auto()  # a name was found, or other chats came, went or changed
    WAITING = auto()  # the list of those who wait, or how ready an answer is for one of them
    DRAFT = auto()
    FRAME = auto()  # a mail's greeting and closing have come into the composer, or left it
    TYPOS = auto()
    SUGGESTIONS = auto()
    PARAGRAPHS = auto()  # those of a drafted reply, the marked one, or its exemplars
    RECORDS = auto()  # of the customer in front
    STATUS = auto()  # of the assistant, the database, the clipboard or the last delivery
    FOCUS_COMPOSER = auto()
    LOADED = auto()  # the assistant is ready
    RELOADED = auto()  # its index, model or rules changed


class Notice(NamedTuple):
    """A sentence for the agent. An action's name in braces stands for its key."""

    text: str
    kind: Literal["", "warning", "error"] = ""


class Completed(NamedTuple):
    draft: str
    continuation: str


class DraftReplaced(NamedTuple):
    """Unlike `Signal.CHAT`, the agent can undo it in the composer."""

    text: str


class TextInserted(NamedTuple):
    """The text belongs at the cursor. Whoever has the cursor reports back with `Session.write`."""

    text: str


class ReplyInserted(NamedTuple):
    """Like `TextInserted`, but the text is set apart from its neighbours and may have slots."""

    text: str
    at_end: bool  # of the body


class WordReplaced(NamedTuple):
    start: int
    end: int
    text: str


class CursorPlaced(NamedTuple):
    offset: int


Event = (
    Signal
    | Notice
    | Completed
    | DraftReplaced
    | TextInserted
    | ReplyInserted
    | WordReplaced
    | CursorPlaced
)
