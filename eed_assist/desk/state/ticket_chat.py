"""A chat whose messages come from the helpdesk, joined with the replies written here."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import takewhile
from time import monotonic
from typing import NamedTuple

from msgspec.structs import replace
from rapidfuzz import fuzz

from eed_assist.chat import MAX_MESSAGE_CHARS, Source, Turn
from eed_assist.connectors.tickets import EntryKind, Ticket
from eed_assist.desk.state.chats import MAX_TURNS, LiveChat, ReplyMode
from eed_assist.errors import UserError
from eed_assist.importers.vocabulary import any_of, word_lists
from eed_assist.store.live import Draft
from eed_assist.store.outbox import Outgoing
from eed_assist.text import LETTER, folded

# The helpdesk's message is our reply if their similarity, out of 100, is at least this. It may have
# added a signature or changed the markup.
_SAME = 90
_ATTACHED = re.compile(
    rf"(?<!{LETTER}){any_of(word_lists('mail')['attached'])}(?!{LETTER})", re.IGNORECASE
)


class ShownMessage(NamedTuple):
    kind: EntryKind
    author: str | None  # None for the agent at this desk
    text: str
    remark: str = ""  # its attachments, or how far its delivery has come


@dataclass(eq=False)
class TicketChat(LiveChat):
    draft: Draft = field(default_factory=Draft)
    ticket: Ticket | None = None  # None until the helpdesk has answered
    left: bool = False  # it is no longer among the agent's open conversations
    copying: bool = False
    touched: bool = False  # nothing is stored until the agent writes in it
    changed_at: float = -1.0  # when something came into view that the agent did not ask for
    caution: str = ""  # why the next Enter only asks whether the draft should go
    confirmed: object = None  # the doubt, and the message, for which the agent has been asked
    confirmed_text: str = ""  # the draft whose missing file the agent has been told of
    replies_to_all: bool = False
    is_drafting: bool = False  # a reply is on its way into Drafts
    # These are the replies that the helpdesk does not show yet, by their ids.
    outgoing: dict[str, Outgoing] = field(default_factory=dict)

    @property
    def mode(self) -> ReplyMode:
        if self.draft.note:
            return "note"
        return "send" if self.ticket and not (self.ticket.cannot_reply or self.copying) else "copy"

    @property
    def subject(self) -> str:
        return self.ticket.subject if self.ticket else ""

    @property
    def blank(self) -> bool:
        return False

    @property
    def waiting_since(self) -> str | None:
        answered = self.turns and _only_here(self.turns[-1])
        return None if answered or self.left or not self.ticket else self.ticket.waiting_since

    @property
    def opening(self) -> str:
        unnamed = "(no subject)" if self.ticket else self.id
        return self.subject or (super().opening if self.turns else unnamed)

    @property
    def others(self) -> tuple[str, ...]:
        """The people whom the customer copied in."""
        return self.ticket.others if self.ticket else ()

    @property
    def copies(self) -> tuple[str, ...]:
        """Everyone who gets the reply besides the customer."""
        return (*self.ticket.copies, *self.others * self.replies_to_all) if self.ticket else ()

    def addressed(self) -> Ticket:
        """The ticket, with those whom the agent has added in its envelope."""
        assert self.ticket
        if not (envelope := self.ticket.envelope):
            return self.ticket
        return replace(self.ticket, envelope=replace(envelope, copies=self.copies))

    def missing_file(self, text: str) -> str:
        """A warning if a reply that would be sent speaks of a file, since none can be attached."""
        if self.mode != "send" or not (said := _ATTACHED.search(text)):
            return ""
        return (
            f"It says “{said[0]}”, but has no file: press {{finish_elsewhere}} to add it elsewhere."
        )

    def refuse_if_sending(self) -> None:
        if self.troubled or self.replies("held", "sending"):
            raise UserError("A reply in this chat has not gone out yet.")

    @property
    def cautions(self) -> list[str]:
        """What the agent must know before sending: who else gets it, and what is in doubt."""
        if not self.ticket or self.mode != "send":
            return []
        copies = f"It also goes to {', '.join(self.copies)}." * bool(self.copies)
        doubts = self.ticket.doubt, self.missing_file(self.draft.text), self.caution
        return list(filter(None, [*doubts, copies]))  # a long list would push the rest from view

    def take_caution(self) -> str:
        """Why this Enter only asks whether the reply should go. Each reason asks once."""
        caution, self.caution = self.caution, ""
        if self.ticket and self.ticket.doubt:
            asked = self.ticket.doubt, self.ticket.entries[-1].id
            if asked != self.confirmed:
                self.confirmed, caution = asked, f"{caution} {self.ticket.doubt}".strip()
        missing = self.missing_file(self.draft.text)
        if missing and self.confirmed_text != self.draft.text:
            self.confirmed_text, caution = self.draft.text, f"{caution} {missing}".strip()
        return caution

    def replies(self, *states: str) -> list[Outgoing]:
        return [each for each in self.outgoing.values() if each.state in states]

    @property
    def troubled(self) -> bool:
        return bool(self.replies("failed", "stopped", "unknown"))

    def update(self, ticket: Ticket, stored: Sequence[Turn] = ()) -> None:
        """Take the helpdesk's state. `stored` knows how earlier replies were written."""
        before, self.ticket, self.left = self.ticket, ticket, False
        turns = _combined(self.turns or stored, stored, ticket)
        if turns != self.turns:
            self.turns, self.without = turns, frozenset()
        self.name = ticket.customer or self.name
        self.is_drafting = False
        if before and before.others != ticket.others:
            self.replies_to_all = False
        seen = {entry.id for entry in before.entries} if before else {t.id for t in stored}
        news = [e for e in ticket.entries if e.id not in seen and not e.mine and e.kind != "bot"]
        if before and before.recipients != ticket.recipients and self.draft.text:
            self.caution = "The recipients have changed meanwhile."
        if news or not before or before.recipients != ticket.recipients:
            self.changed_at = monotonic()
        if news and self.draft.text:
            self.caution = f"{news[-1].author or 'Someone'} has written meanwhile."

    def take_over(self, stored: tuple[Turn, ...]) -> None:
        """Go on from the turns that another window stored, so that its replies are kept."""
        self.turns = _combined(stored, stored, self.ticket) if self.ticket else stored

    def leave(self) -> None:
        """Note that it left the inbox. If the customer still waited, someone else has taken it."""
        if self.waiting_since is not None:
            self.changed_at = monotonic()
            if self.draft.text:
                self.caution = "This conversation has left your inbox meanwhile."
        self.left = True

    def clear_draft(self) -> None:
        super().clear_draft()
        self.draft, self.caution = Draft(), ""

    def write(self, text: str) -> None:
        super().write(text)
        self.touched = True
        self.caution = self.caution if text else ""

    def start_from(self, text: str, source: Source) -> None:
        super().start_from(text, source)
        self.touched = True

    def switch_draft(self) -> None:
        """Step from sending to a note, to copying and round again, as the helpdesk allows."""
        ticket, mode = self.ticket, self.mode
        can_note = ticket is not None and not ticket.cannot_note
        note = can_note and (
            mode == "send" or (mode == "copy" and bool(ticket and ticket.cannot_reply))
        )
        self.copying = mode != "copy" and not note
        self.draft = replace(self.draft, note=note)
        if mode == "note" and self.draft.text:
            self.caution = "This was written as an internal note."

    def withdraw(self, text: str) -> Turn | None:
        """Remove the last reply with this text that the helpdesk has not shown."""
        turn = next(
            (t for t in reversed(self.turns) if _only_here(t) and _same(t.text, text)), None
        )
        if turn:
            self.turns = tuple(each for each in self.turns if each is not turn)
        return turn

    def return_to_composer(self, text: str, *, note: bool) -> None:
        """Take a reply or a note that did not go out from the chat, and make it the draft again."""
        self.restore(text, None if note else self.withdraw(text), note=note)

    def restore(self, text: str, turn: Turn | None, *, note: bool = False) -> None:
        """Put back in the composer what did not go out."""
        via = turn.via if turn else None
        basis = text if turn and turn.outcome == "accepted" else ""
        text = f"{text} {self.draft.text}" if self.draft.text else text
        unshared = *self.draft.unshared, *self.sent_unshared
        keys, adapted = (turn.keys or 0, turn.adapted) if turn else (0, False)
        self.draft = Draft(text, "agent", basis, via, keys, unshared, note, adapted)
        self.touched = True

    def undo(self) -> str | None:
        """Undo a reply that was copied. One that is being sent is taken back by the inbox."""
        last = self.turns[-1] if self.turns else None
        if not (last and _only_here(last)) or self.outgoing or self.mode != "copy":
            return None
        self.withdraw(last.text)
        if (last.keys or 0) > 1:
            self.restore(last.text, last)
        return "reply"

    def shown(self, *, uncut: bool = False) -> list[ShownMessage]:
        """The messages, with notes and unsent replies. `uncut` keeps quotes and forwards."""
        if not self.ticket:
            return [
                ShownMessage(t.role, None if t.outcome else t.author, t.text) for t in self.turns
            ]
        messages = []
        for entry in self.ticket.entries:
            remarks = [f"attached: {name}" for name in entry.attachments]
            remarks += [f"not delivered: {entry.error}"] if entry.error else []
            author = None if entry.mine else entry.author or ""
            text = entry.whole if uncut and entry.whole else entry.text
            messages.append(ShownMessage(entry.kind, author, text, " · ".join(remarks)))
        going = list(self.outgoing.values())
        for turn in filter(_only_here, self.turns):
            state = next((each.state for each in going if _same(turn.text, each.text)), "")
            messages.append(ShownMessage("agent", None, turn.text, _REMARKS.get(state, "copied")))
        notes = (each for each in going if each.note and each.state != "sent")
        return messages + [ShownMessage("note", None, n.text, _REMARKS[n.state]) for n in notes]

    def _change(self, what: str, turns: tuple[Turn, ...], used: Draft | None = None) -> None:
        """Add a reply. No undo step is kept, since the helpdesk may change the chat meanwhile."""
        self.turns, self.without, self.touched = turns, frozenset(), True
        self.clear_draft()


_REMARKS = {
    "held": "about to be sent",
    "sending": "sending…",
    "sent": "sent",
    "failed": "not sent",
    "stopped": "not sent",
    "unknown": "not known whether it arrived",
}


def _only_here(turn: Turn) -> bool:
    """Written at this desk, and not yet seen in the helpdesk."""
    return bool(turn.outcome and not turn.id)


def _same(ours: str, theirs: str) -> bool:
    ours, theirs = folded(ours)[:2000], folded(theirs)[:2000]
    return theirs.startswith(ours) or fuzz.ratio(ours, theirs) >= _SAME


def _combined(before: Sequence[Turn], stored: Sequence[Turn], ticket: Ticket) -> tuple[Turn, ...]:
    """The ticket's turns. Those written here keep their outcome, so that accepts teach nothing."""
    own = {turn.id: turn for turn in (*stored, *before) if turn.id and turn.outcome}
    seen, mine = {turn.id for turn in before}, {entry.id for entry in ticket.entries if entry.mine}
    unseen = [turn for turn in before if _only_here(turn)]
    turns = []
    for turn in ticket.turns[-MAX_TURNS:]:
        local = own.get(turn.id or "")
        if not local and turn.role == "agent" and turn.id not in seen:
            local = next((each for each in unseen if _same(each.text, turn.text)), None)
            if local:
                unseen.remove(local)
            elif turn.id in mine and unseen:  # copied, and changed in the helpdesk
                local = unseen.pop(0)
                local = replace(local, outcome="edited" if local.via else "typed")
        if local:
            turn = replace(local, text=turn.text, id=turn.id, address=turn.address)
        turns.append(replace(turn, text=turn.text[:MAX_MESSAGE_CHARS]))
    # A reply that is not shown yet stays before the customer's messages that came after it.
    earlier = {turn.id for turn in takewhile(lambda turn: turn not in unseen, before)}
    later = len(
        list(takewhile(lambda t: t.role == "customer" and t.id not in earlier, turns[::-1]))
    )
    end = len(turns) - later
    return *turns[:end], *unseen, *turns[end:]
