"""Getting the customer's words in: by paste, from the watched clipboard, or from the demo."""

from textual.content import Content
from textual.timer import Timer

from eed_assist.desk.chats import cleaned
from eed_assist.desk.transcript import read_transcript
from eed_assist.tui import words
from eed_assist.tui.actions.base import Actions
from eed_assist.tui.screens.dialogs import Pick

WATCH_SECONDS = 0.7
_UNREADABLE = "This terminal's clipboard cannot be read from here: use the terminal's own paste."


class Pasting(Actions):
    _timer: Timer | None = None
    _offer = ""  # watched text; it is stored nowhere until the agent takes it
    _in_draft: tuple[str, str] | None = None  # a paste that went into the draft, and the result

    def pasted(self, text: str) -> None:
        """Into a draft if one is being written, else into the chat. A transcript always does."""
        text, composer = cleaned(text), self.screen.composer
        if not text.strip():
            return
        self.screen.on_clipboard(Content())
        self._withdraw_offer()
        if not composer.text or len(read_transcript(text, self.chat.turns, self._agent)) > 1:
            self._add(text)
            return
        cleaned(composer.text + text)
        self.screen.go(composer)
        composer.history.checkpoint()
        composer.type(text)
        composer.history.checkpoint()
        self.chat.count_keys(len(text))  # the assistant did not save these
        self._in_draft = text, composer.text
        if self.chat.draft.role == "agent":
            self.screen.say(f"Pasted into your reply. {self.key('switch_side')} if it is theirs.")

    def do_paste(self) -> None:
        def paste(text: str | None) -> None:
            if text is None:
                self.screen.say(_UNREADABLE, "warning")
            else:
                self.screen.paste(text)

        screen = self.screen
        screen.copier.submit("read", lambda: screen.soon(paste)(screen.clipboard.read()))

    def do_switch_side(self) -> None:
        composer, last, self._in_draft = self.screen.composer, self._in_draft, None
        self.screen.do("back")
        if last and last[1] == composer.text and self.chat.draft.role == "agent":
            composer.undo()
            self.chat.write(composer.text)
            self.chat.count_keys(-len(last[0]))
            self._add(last[0])
        else:
            self.chat.switch_draft()
            self.screen.draft_changed()

    def do_move_paste(self) -> None:
        self.screen.desk.move_paste(self._agent)
        self.screen.show_chat()
        self.screen.say(f"Moved the paste here. {self.key('move_paste')} moves it on.")

    def do_watch(self) -> None:
        screen = self.screen
        if self._timer:
            self._timer.stop()
            self._timer = None
            self._withdraw_offer()
            self._show_watching()
            return

        def started(possible: bool) -> None:
            if not possible:
                screen.say(_UNREADABLE, "warning")
            elif not self._timer:
                self._timer = screen.set_interval(WATCH_SECONDS, self._look)
                self._show_watching()

        screen.copier.submit(
            "watch", lambda: screen.soon(started)(screen.clipboard.start_watching())
        )

    def do_take_offer(self) -> None:
        if text := self._offer:
            self._withdraw_offer()
            self._add(cleaned(text))
        elif samples := self.screen.samples:
            picker = Pick("Try a customer's message", samples)
            self.screen.app.push_screen(picker, self.do_sample)
        else:
            self.screen.say(
                f"Nothing new was copied. {self.key('watch')} turns watching on or off."
            )

    def do_sample(self, place: int | None) -> None:
        if place is not None and place < len(self.screen.samples):
            self._add(self.screen.samples[place])

    @property
    def _agent(self) -> str:
        return self.screen.settings.agent_name

    def _add(self, text: str) -> None:
        before = self.chat.turns
        added = self.screen.desk.paste(text, self._agent)
        self.screen.do("back")
        self.screen.show_chat()
        if added > 1:
            self.screen.say(f"Added {added} messages. {self.key('conversation')} corrects one.")
        elif self.chat.turns is before:
            self.screen.say("Nothing new: the chat has that already.")

    def _look(self) -> None:
        def look() -> None:
            if text := self.screen.clipboard.news():
                self.screen.soon(self._show_offer)(text)

        self.screen.copier.submit("look", look)

    def _show_offer(self, text: str) -> None:
        if self._timer:
            self._offer = text
            self.screen.on_clipboard(Content())
            take = words.button("Add to this chat", self.key("take_offer"), "take_offer", main=True)
            line = Content.assemble(take, " ", words.plain(text[:400]))
            self.screen.offer.show(words.one_line(line, 400))

    def _withdraw_offer(self) -> None:
        self._offer = ""
        self.screen.offer.show(Content())

    def _show_watching(self) -> None:
        self.screen.status.watching = self._timer is not None
        self.screen.status.refresh()
