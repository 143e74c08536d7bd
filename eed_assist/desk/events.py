"""What the controller tells its listeners. Events are delivered in order, on the UI's thread."""

from dataclasses import dataclass
from enum import Enum, auto
from typing import Literal


class Signal(Enum):
    CHAT = auto()  # another chat is in front, or its turns changed
    NAMES = auto()  # a customer's name was found
    DRAFT = auto()
    SUGGESTIONS = auto()
    STATUS = auto()  # of the assistant, the database, the clipboard or the last delivery
    FOCUS_COMPOSER = auto()
    LOADED = auto()  # the assistant is ready
    RELOADED = auto()  # its index, model or rules changed


@dataclass(frozen=True)
class Notice:
    """A sentence for the agent. An action's name in braces stands for its key."""

    text: str
    kind: Literal["", "warning", "error"] = ""


@dataclass(frozen=True)
class Completed:
    draft: str
    continuation: str


@dataclass(frozen=True)
class DraftReplaced:
    text: str


@dataclass(frozen=True)
class TextInserted:
    """The text belongs at the cursor. Whoever has the cursor reports back with `Session.write`."""

    text: str


Event = Signal | Notice | Completed | DraftReplaced | TextInserted
