"""The app without its widgets. It takes commands, and emits events for a screen to draw."""

import webbrowser
from collections.abc import Callable, Iterable

from eed_assist.connectors.protocol import LiveConnector
from eed_assist.desk.channels import ClipboardChannel
from eed_assist.desk.clipboard import Clipboard, has_desktop
from eed_assist.desk.controllers.inbox import InboxController
from eed_assist.desk.controllers.lookups import LookupController
from eed_assist.desk.controllers.mail import MailController
from eed_assist.desk.controllers.paragraphs import ParagraphController
from eed_assist.desk.controllers.pasting import PasteController
from eed_assist.desk.controllers.records import RecordController
from eed_assist.desk.controllers.replying import ReplyController
from eed_assist.desk.controllers.spelling import SpellingController
from eed_assist.desk.controllers.suggesting import SuggestionController
from eed_assist.desk.controllers.waiting import WaitingController
from eed_assist.desk.events import Notice, Signal
from eed_assist.desk.session import Session
from eed_assist.desk.state.ticket_chat import TicketChat
from eed_assist.desk.workers.assistant_worker import AssistantLoader
from eed_assist.desk.workers.worker import CoalescingWorker
from eed_assist.errors import UserError
from eed_assist.settings import Home


class DeskController(Session):
    def __init__(
        self,
        home: Home,
        load: AssistantLoader,
        schedule: Callable[..., object],
        connectors: Iterable[LiveConnector] = (),
    ) -> None:
        super().__init__(home, load, schedule)
        clipboard, worker = Clipboard(), CoalescingWorker("clipboard", self.report_error)
        self.copier = ClipboardChannel(clipboard, worker)
        self.inbox = InboxController(self, connectors)
        self.suggestions = SuggestionController(self)
        self.paragraphs = ParagraphController(self, self.suggestions)
        self.replies = ReplyController(self, self.suggestions, self.copier, self.inbox)
        self.waiting = WaitingController(self, self.inbox)
        self.mail = MailController(self, self.inbox, self.waiting, self.replies)
        self.lookups = LookupController(self, self.suggestions, self.replies)
        self.records = RecordController(self, self.suggestions, self.replies, self.copier)
        self.spelling = SpellingController(self)
        self.pastes = PasteController(self, clipboard, worker)

    def start(self) -> None:
        self.assistant.start()
        self.inbox.start()
        for chat in self.desk.chats:
            self.suggestions.find_name(chat)

    def check(self) -> None:
        """Pick up what other programs have changed. Call it every few seconds."""
        self.assistant.check()
        self.writer.check()
        self.emit(Signal.STATUS)

    def shutdown(self) -> None:
        """Save the last keys, and end the threads."""
        self.listeners.clear()
        for chat in self.desk.chats:
            self.desk.save(chat)
        self.copier.worker.close(2)
        self.waiting.close()
        self.mail.worker.close(2)
        self.inbox.close()
        self.writer.close()
        self.assistant.close()

    def new_chat(self) -> None:
        self.desk.new_chat()
        self.emit(Signal.FOCUS_COMPOSER, Signal.CHAT)

    def step(self, by: int) -> None:
        self.desk.step(by)
        self.emit(Signal.FOCUS_COMPOSER, Signal.CHAT)

    def close_chat(self) -> None:
        chat = self.chat
        if self.mail.put_away("archive"):
            return
        if isinstance(chat, TicketChat):
            chat.refuse_if_sending()
        self.desk.close()
        self.emit(Signal.FOCUS_COMPOSER, Signal.CHAT)
        if isinstance(chat, TicketChat) and not chat.left:
            self.emit(Notice("Hidden until it changes: it stays open in the helpdesk."))
        elif chat.turns:
            self.emit(Notice("Closed, and added to the history. {undo} reopens it."))

    def undo(self) -> None:
        if what := self.desk.undo():
            self.emit(Signal.CHAT, Notice(f"Undid the {what}."))
        elif self.chat.mode == "send" and any(turn.outcome for turn in self.chat.turns[-1:]):
            self.emit(Notice("Too late: the reply has left.", "warning"))
        else:
            self.emit(Notice("There is nothing to undo in this chat."))

    def toggle_sending(self) -> None:
        self.change_settings(copy_only=not self.settings.copy_only)
        for chat in self.inbox.chats:
            chat.copying = self.settings.copy_only
        how = "copied" if self.settings.copy_only else "sent"
        self.emit(Signal.NAMES, Signal.SUGGESTIONS, Notice(f"Replies in the inbox are now {how}."))

    def open_in_browser(self) -> bool:
        """Open the ticket's page, or copy its link if there is no desktop.

        It returns False for a pasted chat, which has no page.
        """
        if not isinstance(chat := self.chat, TicketChat):
            return False
        url = chat.ticket.url if chat.ticket else ""
        if not url.startswith(("https://", "http://")):
            raise UserError("This conversation has no web page.")
        if has_desktop():
            self.copier.worker.submit("browser", lambda: webbrowser.open(url))
        else:
            self.deliver(url, self.copier)
        return True
