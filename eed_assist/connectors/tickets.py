"""An open conversation, as an agent sees it in the helpdesk."""

from collections.abc import Collection
from typing import Literal, NamedTuple

import msgspec

from eed_assist.chat import Turn, digest
from eed_assist.privacy.fields.values import EMAIL
from eed_assist.store.outbox import MailEnvelope

EntryKind = Literal["customer", "agent", "note", "bot"]
MORE_FILES = "perhaps more"  # ends the file names of a mail that is too large to fetch whole


class TicketEntry(msgspec.Struct, frozen=True):
    id: str
    kind: EntryKind
    text: str  # without quotes and signature; "" where only a file was sent
    time: str | None = None  # ISO 8601
    author: str | None = None
    address: str | None = None
    attachments: tuple[str, ...] = ()  # file names
    mine: bool = False  # written by the connected agent
    error: str = ""  # why the helpdesk could not deliver it
    whole: str = ""  # the text before quotes and signature were cut


class SetAside(NamedTuple):
    """Mail in a mailbox's inbox folder that is not shown as waiting."""

    reason: str
    label: str  # its sender and subject
    ticket: str = ""  # the id of its conversation, if that can be opened
    number: int = 1  # of mails
    is_routine: bool = False  # it is answered or old, so it needs no look


class TicketPreview(NamedTuple):
    """What a listing tells of a conversation that waits, before it is fetched."""

    customer: str
    subject: str
    waiting_since: str  # ISO 8601


class Attachment(NamedTuple):
    name: str  # as its sender gave it, so not fit to be a file's
    data: bytes


class Ticket(msgspec.Struct, frozen=True):
    connection: str
    id: str
    entries: tuple[TicketEntry, ...]  # oldest first
    subject: str = ""
    customer: str = ""  # their name
    address: str = ""  # where a reply goes
    url: str = ""  # its page in the helpdesk
    cannot_reply: str = ""  # why a reply can only be copied
    cannot_note: str = ""
    version: str = ""  # the helpdesk's stamp of its last change
    copies: tuple[str, ...] = ()  # everyone else who gets a reply
    sender: str = ""  # the alias from which a reply comes, if any
    doubt: str = ""  # what the agent must confirm before a reply is sent
    channel: str = ""  # the helpdesk's name for the way to the customer
    envelope: MailEnvelope | None = None  # of a reply by mail
    former_ids: tuple[str, ...] = ()  # under which a draft or a reply may have been stored
    to: tuple[str, ...] = ()  # the addresses in the To of the customer's last mail
    cc: tuple[str, ...] = ()  # and in its Cc
    others: tuple[str, ...] = ()  # those of both who get a reply only if the agent adds them
    inbox_mails: tuple[int, ...] = ()  # the keys of its mails that lie in INBOX
    drafted: bool = False  # the mailbox's Drafts folder holds a reply
    fields: dict[str, str] = {}  # the helpdesk's own, of the contact and of the conversation

    @property
    def key(self) -> tuple[str, str]:
        return self.connection, self.id

    def was_named(self, key: tuple[str, str], seen: Collection[str]) -> bool:
        """Whether this is the conversation in which the entries `seen` stood under another key.

        Release 0.2 gave one id to everyone who answered a circular, so the id is not enough. If an
        entry that was seen is not here, the text may have been meant for another customer.
        """
        is_former = key[0] == self.connection and key[1] in self.former_ids
        return is_former and bool(seen) and {entry.id for entry in self.entries}.issuperset(seen)

    @property
    def recipients(self) -> int:
        """A digest of everyone who gets a reply."""
        return digest(self.address, *sorted(self.copies))

    @property
    def said(self) -> list[TicketEntry]:
        """What the customer and the agents have said to each other."""
        return [e for e in self.entries if e.kind in ("customer", "agent") and not e.error]

    @property
    def turns(self) -> tuple[Turn, ...]:
        """What suggestions may draw on, which notes never are.

        The customer's last message has the helpdesk's fields, and any other address for the reply.
        """
        turns = [
            Turn(role, e.text, e.time, e.author, id=e.id, address=e.address)
            for e in self.said
            for role in ("customer", "agent")
            if e.kind == role and e.text
        ]
        for place in [n for n, turn in enumerate(turns) if turn.role == "customer"][-1:]:
            elsewhere = "@" in self.address and self.address != turns[place].address
            record = self.fields | ({EMAIL: self.address} if elsewhere else {})
            turns[place] = msgspec.structs.replace(turns[place], record=record or None)
        return tuple(turns)

    @property
    def waiting_since(self) -> str | None:
        """When the first of the customer's unanswered messages came; None if there are none."""
        since = None
        for entry in self.said:
            since = (since or entry.time or "") if entry.kind == "customer" else None
        return since
