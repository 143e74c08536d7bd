"""The value types that every other module speaks in."""

import hashlib
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from typing import Any, Literal

import msgspec

Role = Literal["customer", "agent"]
Outcome = Literal["accepted", "edited", "typed"]
Source = Literal["model", "history", "saved", "article", "record"]
Origin = Literal["imported", "live", "pack"]
# A record's state, in terms such as "status=on_hold", and "tracking_number" for any other value.
State = tuple[str, ...]

NEW_RECORD = "<new>"  # the first term of a state, if its record had not been in view before
MAX_MESSAGE_CHARS = 100_000
MAX_TURNS = 10_000  # of one chat that a suggestion is asked for
MAX_REPLY_CHARS = 8000  # about three pages; a longer reply is a pasted log or document


class Turn(msgspec.Struct, frozen=True, omit_defaults=True):
    """One message. `outcome`, `via` and `keys` exist only on replies that went through the app."""

    role: Role
    text: str
    time: str | None = None  # ISO 8601
    author: str | None = None
    outcome: Outcome | None = None
    via: Source | None = None  # where the accepted or edited suggestion came from
    keys: int | None = None  # keys pressed to write it
    id: str | None = None  # the message's own id in the system that it came from
    address: str | None = None  # the author's e-mail address, phone number or account there
    adapted: bool = False  # it was accepted, but slots were filled or offered texts were joined
    # On a reply, the customer's record as it then was. On a message, what a helpdesk handed over.
    record: dict[str, Any] | None = None
    state: State = ()  # in a masked chat, of the record that was in view for the next reply

    def __hash__(self) -> int:
        return hash((self.role, self.text, self.time))

    def anonymous(self, text: str) -> "Turn":
        """The turn with its masked text, and without the fields that point to a person."""
        return Turn(
            self.role, text, self.time, None, self.outcome, self.via, self.keys, state=self.state
        )

    def reworded(self, text: str) -> "Turn":
        """The turn with other words, which make an accepted suggestion an edited one."""
        outcome = "edited" if self.outcome == "accepted" else self.outcome
        return msgspec.structs.replace(self, text=text, outcome=outcome)


class Chat(msgspec.Struct, frozen=True, omit_defaults=True):
    """A conversation, identified by its source and its id there."""

    id: str
    turns: tuple[Turn, ...]
    source: str = ""
    subject: str = ""

    @property
    def key(self) -> int:
        """Stands for (source, id) in the store, the index, bundles and packs."""
        return digest(self.source, self.id)

    @property
    def time(self) -> str | None:
        """When its last dated message was written."""
        return next((turn.time for turn in reversed(self.turns) if turn.time), None)


class Record(msgspec.Struct, frozen=True):
    """A chat as the store keeps it. A pack's chats have lost their ids, so the key stands apart."""

    key: int
    origin: Origin
    chat: Chat


class Pair(msgspec.Struct, frozen=True):
    """An agent's reply at `position` in `turns`; the turns before it are its context."""

    turns: Sequence[Turn]
    position: int

    @property
    def reply(self) -> Turn:
        return self.turns[self.position]

    @property
    def context(self) -> Sequence[Turn]:
        return self.turns[: self.position]


def pairs(turns: Sequence[Turn]) -> Iterator[Pair]:
    """The replies worth learning from.

    An unedited accept is left out, or the assistant would teach itself its own habits. So is a
    reply that is too long for anyone to send again.
    """
    for position, turn in enumerate(turns):
        is_reply = position and turn.role == "agent" and len(turn.text) <= MAX_REPLY_CHARS
        if is_reply and turn.outcome != "accepted":
            yield Pair(turns, position)


def digest(*parts: str) -> int:
    """A stable 63-bit number for some texts; it fits SQLite's and Tantivy's integers."""
    data = "\0".join(parts).encode("utf-8", "replace")
    return int.from_bytes(hashlib.blake2b(data, digest_size=8).digest()) >> 1


def parse_time(time: str | None) -> datetime | None:
    """An ISO 8601 time in UTC, which is also assumed where it names no zone."""
    if not time:
        return None
    try:
        parsed = datetime.fromisoformat(time)
        return parsed.astimezone(UTC) if parsed.tzinfo else parsed.replace(tzinfo=UTC)
    except (ValueError, OverflowError):
        return None


def unix_time(time: str | None) -> float:
    """An ISO 8601 time in seconds since 1970, or 0 if it is missing or cannot be read."""
    return parsed.timestamp() if (parsed := parse_time(time)) else 0.0
