"""What an agent does with a conversation in the inbox, besides answering it."""

import webbrowser
from collections.abc import Callable
from typing import Literal, TypeVar

from eed_assist.chat import Chat
from eed_assist.connectors.protocol import MailConnector
from eed_assist.connectors.tickets import Attachment, Ticket
from eed_assist.desk import attachments
from eed_assist.desk.clipboard import has_desktop
from eed_assist.desk.controllers.inbox import InboxController
from eed_assist.desk.controllers.replying import ReplyController
from eed_assist.desk.controllers.waiting import WaitingController
from eed_assist.desk.earlier import earlier_conversations
from eed_assist.desk.events import Event, Notice, Signal
from eed_assist.desk.session import Session
from eed_assist.desk.state.ticket_chat import TicketChat
from eed_assist.desk.workers.worker import CoalescingWorker
from eed_assist.errors import UserError

T = TypeVar("T")

_DONE = {"archive": "Filed in the archive", "junk": "Moved to junk"}
_DRAFTED = "It goes into Drafts, and is not sent: finish it in your mail program."


class MailController:
    """A command returns False where it does not apply, so that its key can mean something else."""

    def __init__(
        self,
        session: Session,
        inbox: InboxController,
        waiting: WaitingController,
        replies: ReplyController,
    ) -> None:
        self._session, self._desk = session, session.desk
        self._inbox, self._waiting, self._replies = inbox, waiting, replies
        self.worker = CoalescingWorker("mail", session.report_error)
        self._put_away: list[TicketChat] = []  # since the agent last wrote or sent something
        self._delivered: object = None  # the chat and the text of the last reply
        session.listeners.append(self._follow)

    @property
    def ticket(self) -> Ticket | None:
        """The ticket of the chat in front, or None for a pasted chat."""
        return chat.ticket if isinstance(chat := self._desk.chat, TicketChat) else None

    @property
    def mailbox(self) -> MailConnector | None:
        """The mailbox of the chat in front."""
        connector = self._inbox.connectors.get(self.ticket.connection) if self.ticket else None
        return connector if isinstance(connector, MailConnector) else None

    def put_away(self, folder: Literal["archive", "junk"]) -> bool:
        """Move the mails that the agent has seen out of the inbox, and go to the next customer."""
        chat = self._desk.chat
        if not (isinstance(chat, TicketChat) and chat.ticket and self.mailbox):
            return False
        chat.refuse_if_sending()
        if not chat.ticket.inbox_mails:
            return False
        if chat.draft.text:  # a slip while typing would lose it, and send the rest to someone else
            raise UserError("Your reply has not been sent. Send it, or clear it with {clear}.")
        self._inbox.file(chat.ticket, folder)
        if following := self._waiting.following:
            self._waiting.go_to(following[0])
        if chat in self._desk.chats:
            self._desk.retire(chat)
        self._session.emit(Signal.FOCUS_COMPOSER, Signal.CHAT)
        self._put_away.append(chat)
        whose = f"{chat.name}’s mail" if chat.name else "the mail"
        self._session.emit(Notice(f"{_DONE[folder]}: {whose}. {{undo}} brings it back."))
        return True

    def bring_back(self) -> bool:
        """Undo the last `put_away`, unless a pasted chat in front has its own steps to undo."""
        front = self._desk.chat
        if not (self._put_away and (front.blank or isinstance(front, TicketChat))):
            return False
        old = self._put_away[-1]
        assert old.ticket
        self._inbox.file(old.ticket, "inbox")
        self._put_away.pop()
        self._desk.chat = chat = self._inbox.open(old.ticket.key)
        if not chat.ticket:  # unless the customer has written since, and it is back already
            chat.update(old.ticket, old.turns)
            chat.touched = old.touched
        if front.blank:
            self._desk.retire(front)
        self._session.turns_changed()
        self._session.emit(Signal.FOCUS_COMPOSER, Notice("It is back in the inbox."))
        return True

    def toggle_reply_all(self) -> bool:
        chat = self._desk.chat
        if not (isinstance(chat, TicketChat) and chat.others):
            return False
        chat.replies_to_all = not chat.replies_to_all
        self._session.emit(Signal.DRAFT)
        return True

    def finish_elsewhere(self) -> bool:
        """Hand the draft over, as a draft in the mailbox or as a note in the helpdesk."""
        chat = self._desk.chat
        if not (isinstance(chat, TicketChat) and chat.ticket):
            return False
        if not self.mailbox:
            if chat.ticket.cannot_note or not chat.body.strip():
                raise UserError(chat.ticket.cannot_note or "Write a reply first, or edit one.")
            self._replies.post_note()
        elif not chat.ticket.envelope:
            raise UserError(chat.ticket.cannot_reply)
        elif not chat.draft.text and (chat.ticket.drafted or chat.is_drafting):
            raise UserError("Drafts holds a reply to this mail already.")
        else:
            self._inbox.file(chat.addressed(), "drafts", chat.composer_text)
            chat.is_drafting = True
            if chat.draft.text:
                self._replies.clear()
            self._session.emit(Notice(_DRAFTED))
        return True

    def download(self, then: Callable[[list[Attachment]], object]) -> bool:
        """Fetch the files of the conversation in front. Nothing is written to the disk yet."""
        ticket, mailbox = self.ticket, self.mailbox
        if not (ticket and any(entry.attachments for entry in ticket.entries)):
            return False
        if not mailbox:
            raise UserError("{open_ticket} opens the conversation, with its files, in the browser.")
        self._in_background("Downloading…", lambda: mailbox.attachments(ticket.id), then)
        return True

    def save(self, attachment: Attachment, *, opening: bool) -> None:
        def save() -> None:
            path = attachments.save(attachment)
            said = f"Saved as {path}"
            if opening and path.suffix not in attachments.VIEWABLE:
                said += ", but not opened, since such a file may hold a program"
            elif opening and not (has_desktop() and webbrowser.open(path.as_uri())):
                said += ", but there is no desktop to open it on"
            say(Notice(said + "."))

        say = self._session.on_ui_thread(self._session.emit)
        self.worker.submit(object(), save)

    def find_earlier(self, then: Callable[[list[Chat]], object]) -> bool:
        def show(chats: list[Chat]) -> None:
            if not chats:
                raise UserError("No earlier conversation with this sender was found.")
            then(chats)

        if not (ticket := self.ticket):
            return False
        home, connector = self._session.home, self._inbox.connectors[ticket.connection]
        self._in_background(
            "Looking…", lambda: earlier_conversations(home, connector, ticket), show
        )
        return True

    def _in_background(self, doing: str, job: Callable[[], T], then: Callable[[T], object]) -> None:
        """The result is dropped if the agent has gone on, or a window would take their keys."""
        session, chat = self._session, self._desk.chat
        text = chat.draft.text

        def done(result: T) -> None:
            if session.chat is chat and chat.draft.text == text:
                session.emit(Notice(""))
                session.attempt(then, result)

        session.emit(Notice(doing))
        self.worker.submit(doing, lambda: session.on_ui_thread(done)(job()))

    def _follow(self, event: Event) -> None:
        """Forget what was put away once the agent writes or sends, as undo then means that."""
        last = self._session.delivery
        delivered = last and (last.chat, last.text)
        is_new = delivered and delivered != self._delivered
        if is_new or (event is Signal.DRAFT and self._desk.chat.draft.text):
            self._put_away.clear()
        self._delivered = delivered
