"""Replies on their way to a helpdesk.

They have a database of their own, so that recording one never waits for an import.
"""

import sqlite3
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from typing import Literal

import msgspec

from eed_assist.chat import Turn
from eed_assist.errors import UserError
from eed_assist.privacy.secrets.certain import scrub
from eed_assist.settings import Home

SendState = Literal["held", "sending", "sent", "failed", "stopped", "unknown", "filing"]
FolderRole = Literal["sent", "drafts", "archive", "junk", "inbox"]


class MailEnvelope(msgspec.Struct, frozen=True):
    """All that a mail needs besides its text."""

    sender: str
    to: str
    subject: str
    references: tuple[str, ...]  # Message-IDs, ending with that of the mail that it answers
    answers: int  # that mail's key in the mailbox
    copies: tuple[str, ...] = ()  # in Cc
    name: str = ""  # the sender's display name
    signature: str = ""
    quote: str = ""  # of the mail that it answers, without its secrets


class Outgoing(msgspec.Struct, frozen=True):
    """A reply or a note. `held` can still be taken back; `failed` and `stopped` never left.

    In the state `filing`, nothing is sent: it is a draft or a move that waits for the mailbox.
    """

    id: str
    connection: str
    ticket: str
    text: str  # on disk without its secrets, and only until it is sent and filed
    note: bool = False
    state: SendState = "held"
    detail: str = ""  # why it was not sent, as a sentence for the agent
    seen: frozenset[str] = frozenset()  # the ids of the entries that came before it
    message_id: str = ""  # its entry in the conversation, once sent
    wording: int = 0  # a digest of its words
    window: str = ""  # This names the running app that is responsible for it.
    time: float = 0.0  # of its last change
    recipients: int = 0  # a digest of the addresses that the agent was shown
    envelope: MailEnvelope | None = None  # a mail's, from its sending until it is filed
    folder: FolderRole = "sent"  # where it is filed, or where its `mails` are moved
    mails: tuple[int, ...] = ()  # the keys of the conversation's mails that lay in INBOX

    @property
    def key(self) -> tuple[str, str]:
        return self.connection, self.ticket


@contextmanager
def _transaction(home: Home) -> Iterator[sqlite3.Connection]:
    try:
        path = home.folder(home.outbox) / "outbox.db"
        if not path.exists():
            path.touch(mode=0o600)
        with closing(sqlite3.connect(path, timeout=30)) as db, db:
            db.execute("PRAGMA secure_delete = ON")
            db.execute(
                "CREATE TABLE IF NOT EXISTS outbox (id TEXT PRIMARY KEY, reply TEXT NOT NULL)"
            )
            yield db
    except (sqlite3.OperationalError, OSError) as error:
        raise UserError(
            f"The outbox cannot be written ({error}): make room on the disk, or copy the reply."
        ) from None


def record(home: Home, reply: Outgoing) -> None:
    """When this returns, the reply's state is on disk."""
    is_done = reply.state == "sent" and not reply.envelope
    (turn,) = scrub([Turn("agent", "" if is_done else reply.text)])
    kept = msgspec.structs.replace(reply, text=turn.text)
    with _transaction(home) as db:
        db.execute(
            "INSERT INTO outbox VALUES (?, ?) ON CONFLICT DO UPDATE SET reply = excluded.reply",
            [reply.id, msgspec.json.encode(kept).decode()],
        )


def recorded(home: Home) -> list[Outgoing]:
    """Every reply in the outbox, oldest first."""
    if not home.outbox.exists():
        return []
    with _transaction(home) as db:
        rows = db.execute("SELECT reply FROM outbox ORDER BY rowid").fetchall()
    return [msgspec.json.decode(row, type=Outgoing) for (row,) in rows]


def discard(home: Home, chosen: Callable[[Outgoing], bool]) -> None:
    if ids := [(reply.id,) for reply in recorded(home) if chosen(reply)]:
        with _transaction(home) as db:
            db.executemany("DELETE FROM outbox WHERE id = ?", ids)
