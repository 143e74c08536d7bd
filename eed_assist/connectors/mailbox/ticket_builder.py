"""A mailbox's conversation as a ticket: what was said, and how a reply would be addressed."""

from msgspec.structs import replace

from eed_assist.connectors.entries import EntryDetails, LiveContext
from eed_assist.connectors.mailbox.addressing import (
    ReplyRoute,
    copied_in,
    doubt_about_others,
    reply_route,
)
from eed_assist.connectors.mailbox.folders import INBOX
from eed_assist.connectors.mailbox.quoting import subject_and_quote
from eed_assist.connectors.mailbox.reading import attachment_names, first_subject
from eed_assist.connectors.mailbox.recent import RecentMail
from eed_assist.connectors.mailbox.threads import MailThread, thread_messages
from eed_assist.connectors.tickets import Ticket, TicketEntry
from eed_assist.importers.formats.mail import mail_headers, mail_ids
from eed_assist.importers.mail.participants import addresses
from eed_assist.importers.roles import Agents
from eed_assist.store.connections import Connection
from eed_assist.store.outbox import MailEnvelope

_DRAFTED = "The Drafts folder holds a reply to this mail."
_ANSWERED_ELSEWHERE = "This mail is marked as answered, but the answer is not in the mailbox."
CLAIMED = "Someone began to send a reply, which is not in Sent yet. It may have arrived."
_UNREADABLE = "(This mail cannot be shown here: open it in your mail program.)"


class TicketBuilder:
    def __init__(self, connection: Connection, recent: RecentMail, mine: set[int]) -> None:
        """`mine` holds digests of the ids of the mails that are sent from this app."""
        self._connection, self._recent, self._mine = connection, recent, mine
        self._agents = Agents(connection.staff)

    def stamp(self, thread: MailThread) -> str:
        claims = (each.id for each in self._claim_notes(thread))
        return " ".join([thread.stamp, *claims, *["drafted"] * self._recent.is_drafted(thread)])

    def _claim_notes(self, thread: MailThread) -> list[TicketEntry]:
        claims = (each for each in self._recent.claims_on(thread) if each.reply not in self._mine)
        names = dict.fromkeys(claim.entry_id for claim in claims)
        return [TicketEntry(name, "note", CLAIMED) for name in names]

    def ticket(
        self, ticket_id: str, thread: MailThread, data: dict[int, bytes], flagged: set[int]
    ) -> Ticket:
        """`data` holds the downloaded mails, and `flagged` the answered ones, by their keys."""
        recent, details = self._recent, {}
        whole = thread_messages(
            thread, data, LiveContext(), self._agents, recent.folders.of("sent")
        )
        for mail in (mail for mail in thread.mails if mail.key in data):
            is_mine = mail.links.own in self._mine  # the address is shared with colleagues
            details[mail.key] = EntryDetails(is_mine, attachment_names(data[mail.key]))
            if mail.key not in whole and (head := recent.heads[mail.key]):
                whole[mail.key] = replace(head, text=_UNREADABLE)
        entries = recent.entries(thread, whole, details)
        ticket = Ticket(
            self._connection.name,
            ticket_id,
            tuple(entries.values()),
            first_subject(whole[key] for key in entries),
            cannot_reply="No customer has written in this thread.",
            cannot_note="A mailbox has no notes.",
            inbox_mails=tuple(p.mail.key for p in thread.places if p.folder == INBOX),
            drafted=recent.is_drafted(thread),
            # Release 0.2 showed these conversations in one tab, whose draft may be for any of them.
            former_ids=thread.former_ids if thread.is_alone else (),
        )
        if not (keys := [key for key, entry in entries.items() if entry.kind == "customer"]):
            return ticket
        last, notes = entries[key := keys[-1]], self._claim_notes(thread)
        latest = next(entry for entry in reversed(ticket.entries) if entry.kind != "bot")
        if key in flagged and latest is last:  # a colleague files their mail elsewhere
            notes.append(TicketEntry(f"answered-{last.id}", "note", _ANSWERED_ELSEWHERE))
        headers, senders = mail_headers(data[key]), recent.senders
        route = reply_route(whole[key], headers, self._connection, senders)
        others = route.to and doubt_about_others(whole.values(), route.to, self._agents)
        doubts = *(note.text for note in notes[:1]), _DRAFTED * ticket.drafted, route.doubt, others
        to, cc = addresses(headers.get("to")), addresses(headers.get("cc"))
        outside = (each for each in (*to, *cc) if each not in senders)
        return replace(
            ticket,
            entries=(*ticket.entries, *notes),
            customer=last.author or "",
            address=route.to,
            sender=route.sender * (route.sender != self._connection.user),
            doubt=" ".join(filter(None, doubts)),
            cannot_reply=self._obstacle(route.to),
            envelope=self._envelope(ticket, last, key, headers, route),
            to=to,
            cc=cc,
            others=copied_in(outside, headers, route, self._agents),
        )

    def _envelope(
        self,
        ticket: Ticket,
        last: TicketEntry,
        key: int,
        headers: dict[str, str],
        route: ReplyRoute,
    ) -> MailEnvelope:
        """The envelope of a reply to the customer's `last` mail, given its key and headers."""
        own, earlier = mail_ids(headers)
        before = [turn for turn in ticket.turns if turn.id != last.id]
        subject, quote = subject_and_quote(ticket.subject, before, last)
        # Where agents send under their own names, none of these is the team's.
        usual, *more = self._recent.senders.get(route.sender.lower()) or [""]
        return MailEnvelope(
            route.sender,
            route.to,
            subject,
            (*dict.fromkeys(earlier), own),
            key,
            name=self._connection.display_name or ("" if more else usual),
            signature=self._connection.signature,
            quote=quote,
        )

    def _obstacle(self, address: str) -> str:
        if not self._connection.smtp:
            return "This mailbox was connected without --smtp, so replies are copied."
        if not address:
            return "The mail gives no address that takes a reply, so replies are copied."
        return ""
