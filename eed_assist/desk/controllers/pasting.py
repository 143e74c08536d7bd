"""Getting the customer's words in, by paste or from the watched clipboard."""

from collections.abc import Callable

from eed_assist.desk.clipboard import Clipboard
from eed_assist.desk.events import Notice, Signal, TextInserted
from eed_assist.desk.session import Session
from eed_assist.desk.state.chats import cleaned
from eed_assist.desk.state.ticket_chat import TicketChat
from eed_assist.desk.state.transcript import read_transcript
from eed_assist.desk.workers.worker import CoalescingWorker

_UNREADABLE = Notice(
    "This terminal's clipboard cannot be read from here: use the terminal's own paste.", "warning"
)


class PasteController:
    def __init__(self, session: Session, clipboard: Clipboard, worker: CoalescingWorker) -> None:
        self._session, self._clipboard, self._worker = session, clipboard, worker
        self.watching = False
        self.offer = ""  # watched text; it is stored nowhere until the agent takes it
        self._in_draft = "", "", ""  # the last paste into a draft, and the draft before and after

    def paste(self, text: str) -> None:
        """Put pasted text into the draft, or add it to the chat as the customer's message.

        It goes into the draft if one is being written, or if a ticket is in front. A transcript
        always goes to the chat.
        """
        session, chat, text = self._session, self._session.chat, cleaned(text)
        if not text.strip():
            return
        self.offer, before = "", chat.draft.text
        session.set_delivery(None)
        transcript = len(read_transcript(text, chat.turns, session.settings.agent_name)) > 1
        if transcript or not (before or isinstance(chat, TicketChat)):
            self.add(text)
            return
        cleaned(before + text)
        session.emit(Signal.FOCUS_COMPOSER, TextInserted(text))
        chat.count_keys(len(text))  # pasted text must not count as keys that the assistant saved
        self._in_draft = text, before, chat.draft.text
        if isinstance(chat, TicketChat) and not (before or chat.draft.note):
            chat.caution = (
                "This text was pasted. If a customer wrote it, {switch_side} gives it a chat."
            )
            session.emit(Signal.DRAFT)
        elif isinstance(chat, TicketChat):
            self._in_draft = "", "", ""
        elif chat.draft.role == "agent":
            session.emit(
                Notice("Pasted into your reply. If the customer wrote it, press {switch_side}.")
            )

    def add(self, text: str) -> None:
        """Add a customer's message, or what is new in a transcript."""
        session, before = self._session, self._session.chat.turns
        added = session.desk.paste(text, session.settings.agent_name)
        session.emit(Signal.FOCUS_COMPOSER, Signal.CHAT)
        if added > 1:
            session.emit(Notice(f"Added {added} messages. {{conversation}} corrects one."))
        elif session.chat.turns is before:
            session.emit(Notice("Nothing new: the chat has that already."))

    def switch_side(self) -> None:
        """Give the paste just made to the customer, or else the whole draft to the other side."""
        chat, (text, before, after) = self._session.chat, self._in_draft
        self._in_draft = "", "", ""
        if text and after == chat.draft.text and chat.draft.role == "agent":
            chat.write(before)
            chat.count_keys(-len(text))
            self._session.desk.save(chat)
            self.add(text)
        else:
            body, frame = chat.body, chat.frame
            chat.switch_draft()
            if chat.frame != frame:
                chat.write_body(body)
                self._session.emit(Signal.FRAME)
            self._session.draft_changed()
            self._session.emit(Signal.FOCUS_COMPOSER, Signal.SUGGESTIONS)

    def move(self) -> None:
        self._session.desk.move_paste(self._session.settings.agent_name)
        self._session.emit(Signal.CHAT, Notice("Moved the paste here. {move_paste} moves it on."))

    def read_clipboard(self, then: Callable[[str], object]) -> None:
        emit = self._session.emit
        self._in_background(
            self._clipboard.read, lambda t: emit(_UNREADABLE) if t is None else then(t)
        )

    def toggle_watching(self) -> None:
        def started(possible: bool) -> None:
            self.watching = possible
            self._session.emit(Signal.STATUS if possible else _UNREADABLE)

        if self.watching:
            self.watching, self.offer = False, ""
            self._session.emit(Signal.STATUS)
        else:
            self._in_background(self._clipboard.start_watching, started)

    def poll_clipboard(self) -> None:
        def offer(text: str | None) -> None:
            if text and self.watching:
                self.offer = text
                self._session.set_delivery(None)

        if self.watching:
            self._in_background(self._clipboard.news, offer)

    def take_offer(self) -> None:
        text, self.offer = self.offer, ""
        if text:
            self._session.emit(Signal.STATUS)
            self.add(cleaned(text))
        else:
            self._session.emit(Notice("Nothing new was copied. {watch} turns watching on or off."))

    def _in_background(self, job: Callable[[], object], then: Callable[..., object]) -> None:
        self._worker.submit(job, lambda: self._session.on_ui_thread(then)(job()))
