"""The app without its widgets. It takes commands, and emits events for a screen to draw."""

from collections.abc import Callable

from eed_assist.desk.assistant_worker import AssistantLoader
from eed_assist.desk.channels import ClipboardChannel
from eed_assist.desk.clipboard import Clipboard
from eed_assist.desk.events import Notice, Signal
from eed_assist.desk.pasting import PasteController
from eed_assist.desk.replying import ReplyController
from eed_assist.desk.session import Session
from eed_assist.desk.spelling import SpellingController
from eed_assist.desk.suggesting import SuggestionController
from eed_assist.desk.worker import CoalescingWorker
from eed_assist.settings import Home
from eed_assist.store.rules import Rule
from eed_assist.suggest.results import Exemplar, SearchResult


class DeskController(Session):
    def __init__(self, home: Home, load: AssistantLoader, schedule: Callable[..., object]) -> None:
        super().__init__(home, load, schedule)
        clipboard, worker = Clipboard(), CoalescingWorker("clipboard", self.report_error)
        self.copier = ClipboardChannel(clipboard, worker)
        self.suggestions = SuggestionController(self)
        self.replies = ReplyController(self, self.suggestions, self.copier)
        self.spelling = SpellingController(self)
        self.pastes = PasteController(self, clipboard, worker)

    def start(self) -> None:
        self.assistant.start()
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
        self.writer.close()
        self.assistant.close()

    def new_chat(self) -> None:
        self.desk.new_chat()
        self.emit(Signal.FOCUS_COMPOSER, Signal.CHAT)

    def step(self, by: int) -> None:
        self.desk.step(by)
        self.emit(Signal.FOCUS_COMPOSER, Signal.CHAT)

    def close_chat(self) -> None:
        worth_keeping = bool(self.chat.turns)
        self.desk.close()
        self.emit(Signal.FOCUS_COMPOSER, Signal.CHAT)
        if worth_keeping:
            self.emit(Notice("Closed, and added to the history. {undo} reopens it."))

    def undo(self) -> None:
        if what := self.desk.undo():
            self.emit(Signal.CHAT)
        self.emit(
            Notice(f"Undid the {what}." if what else "There is nothing to undo in this chat.")
        )

    def use_exemplar(self, exemplar: Exemplar) -> None:
        def use(text: str | None) -> None:
            if text is None:
                refusal = "That reply is not approved: use a suggestion, or search."
                self.emit(Notice(refusal, "warning"))
            else:
                self.replies.open(text, "history", keys=2)

        turns = self.chat.turns
        self.ask("use", lambda it: it.reuse(turns, exemplar.reply), use)

    def search(self, query: str, then: Callable[[list[SearchResult]], object]) -> None:
        turns, sign_off = self.chat.turns, self.settings.sign_off
        wanted = sign_off and query.casefold() in f"sign-off {sign_off.casefold()}"
        mine = [SearchResult(sign_off, "", "saved", "Your sign-off")] if wanted else []
        self.ask("search", lambda it: mine + it.search(query, turns), then)

    def reply_template(self, then: Callable[[str], object]) -> None:
        """The draft or else the last reply, with slots for this chat's details."""
        turns, draft = self.chat.turns, self.chat.draft
        replies = [turn.text for turn in turns if turn.role == "agent"]
        if text := (draft.text.strip() if draft.role == "agent" else "") or "".join(replies[-1:]):
            self.ask("template", lambda it: it.template(turns, text), then)
        else:
            self.emit(Notice("Write or send a reply first, then save it."))

    def save_reply(self, rule: Rule) -> None:
        self.writer.set_rule(rule)
        self.emit(Notice("Saved. {search} finds it, and it may be suggested."))

    def delete_reply(self, found: SearchResult) -> None:
        self.writer.set_rule(Rule("saved", found.template), present=False)

    def block(self, template: str) -> None:
        self.writer.set_rule(Rule("block", template))
        self.emit(Notice("Blocked: it will not be suggested again."))
