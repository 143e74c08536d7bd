"""Accepting, editing and copying replies."""

from collections.abc import Callable
from time import monotonic

from textual.content import Content

from eed_assist.chat import Source, Turn
from eed_assist.desk.chats import LiveChat, first_word
from eed_assist.privacy.slots import SLOT
from eed_assist.suggest.results import Suggestion
from eed_assist.text import printable
from eed_assist.tui import words
from eed_assist.tui.actions.base import Actions
from eed_assist.tui.screens.dialogs import CopyByHand

# Nobody reads a new suggestion this fast: a second Enter so soon is the first one, bouncing.
BOUNCE_SECONDS = 0.25
# Whoever accepts turns to the helpdesk next. Typing on so soon means "1 moment, please".
TYPING_SECONDS = 0.6


class Replying(Actions):
    _sent_at = -1.0
    _sent_in: LiveChat | None = None
    _by_hand = False  # the last copy could not be confirmed

    def do_accept(self, place: int) -> None:
        if self.screen.suggestions.samples:
            self.screen.do(f"sample_{place + 1}")
        elif (suggestion := self._shown(place)) and not self._just_sent(BOUNCE_SECONDS):
            if suggestion.check or SLOT.search(suggestion.text):
                self.do_edit(place)
                return
            self.chat.count_keys()
            self._sent(self.chat.accept(suggestion, self._author, self._offered))

    def do_edit(self, place: int) -> None:
        if suggestion := self._shown(place):
            self.open(suggestion.text, suggestion.source)
            if suggestion.check:
                self.screen.say(f"Check first: {suggestion.check}", "warning")

    def do_mark(self, place: int) -> None:
        self.screen.suggestions.mark(place)

    def open(self, text: str, source: Source, keys: int = 1) -> None:
        """Put a reply in the composer, at its first open slot."""
        composer = self.screen.composer
        self.chat.count_keys(keys)
        composer.put(printable(text))
        self.chat.start_from(composer.text, source)
        composer.next_slot()
        self.screen.do("back")
        self.screen.draft_changed()
        self.screen.follow_composer()

    def do_send(self) -> None:
        draft, marked = self.chat.draft, self.screen.suggestions.marked
        if marked is not None and (self._shown(marked) or self.screen.suggestions.samples):
            self.do_accept(marked)
        elif not draft.text.strip():
            return
        elif draft.role == "customer":
            self.chat.add_message()
            self.screen.turns_changed()
        elif self.screen.composer.next_slot():
            self.screen.say("Fill in or delete the open slot first.", "warning")
        else:
            self.chat.count_keys()
            self._sent(self.chat.reply(self._author, self._offered))

    def do_previous(self) -> bool:
        return self._move_mark(-1, self.screen.composer.navigator.is_first_wrapped_line)

    def do_next(self) -> bool:
        return self._move_mark(1, self.screen.composer.navigator.is_last_wrapped_line)

    def do_tab(self) -> None:
        if self.screen.composer.next_slot():
            self.chat.count_keys()
        elif not self.do_take_all() and (marked := self.screen.suggestions.marked) is not None:
            self.do_edit(marked)

    def do_take_all(self) -> bool:
        return self._take(self.screen.composer.ghost)

    def do_take_word(self) -> bool:
        return self._take(first_word(self.screen.composer.ghost))

    def do_new_line(self) -> None:
        self.chat.count_keys()
        self.screen.composer.type("\n")

    def do_clear(self) -> None:
        if self.chat.draft.text:
            self.chat.count_keys()
            self.screen.composer.put("")
        else:
            self.chat.clear_draft()
            self.screen.draft_changed()

    def do_sign_off(self) -> None:
        if text := self.screen.settings.sign_off:
            self.open(text, "saved")
        else:
            self.screen.do("profile")

    def do_copy_again(self) -> None:
        reply = next((turn for turn in reversed(self.chat.turns) if turn.outcome), None)
        if reply is None:
            self.screen.say("There is no reply in this chat to copy yet.")
            return
        self.copy(reply.text)
        if self._by_hand:
            self.screen.app.push_screen(CopyByHand(reply.text))

    def take_back(self, digit: str) -> None:
        """The digit that just accepted a suggestion was the start of a typed reply."""
        if self._just_sent(TYPING_SECONDS) and self.chat.turns and self.chat.turns[-1].outcome:
            self.screen.do("undo")
            self.screen.say("")
            self.chat.count_keys()
            self.screen.composer.type(digit)

    def copy(self, text: str) -> None:
        screen, whose = self.screen, self.chat.name or f"“{_clipped(self.chat.title)}”"
        screen.on_clipboard(words.plain("Copying…", words.MUTED))

        def copied(known: bool) -> None:
            self._by_hand = not known
            if known:
                status = words.plain(f"✓ Copied for {whose}: ", "$success")
                screen.on_clipboard(status + words.plain(text, words.MUTED))
                return
            screen.app.copy_to_clipboard(text)
            key = screen.keymap.label("copy_again", short=True)
            remedy = words.hint(key, "if it won't paste", "copy_again")
            screen.on_clipboard(
                Content.assemble(words.plain(f"To terminal for {whose} · "), remedy)
            )

        screen.copier.submit("copy", lambda: screen.soon(copied)(screen.clipboard.copy(text)))

    @property
    def _author(self) -> str:
        return self.screen.settings.agent_name

    @property
    def _offered(self) -> tuple[Suggestion, ...]:
        return self.screen.suggestions.answer.suggestions

    def _shown(self, place: int) -> Suggestion | None:
        """A suggestion, unless the composer holds a customer's message that it would replace."""
        draft = self.chat.draft
        if place < len(self._offered) and not (draft.role == "customer" and draft.text):
            return self._offered[place]
        return None

    def _just_sent(self, seconds: float) -> bool:
        return self._sent_in is self.chat and monotonic() - self._sent_at < seconds

    def _sent(self, turn: Turn) -> None:
        self.copy(turn.text)
        self.screen.do("back")
        self.screen.turns_changed()
        self._sent_at, self._sent_in = monotonic(), self.chat

    def forget_sending(self) -> None:
        self._sent_in = None

    def _take(self, text: str) -> bool:
        if text:
            self.chat.count_keys()
            self.screen.composer.type(text)
        return bool(text)

    def _move_mark(self, by: int, at_edge: Callable[[tuple[int, int]], bool]) -> bool:
        """Step through the suggestions and, when it holds a draft, the composer below them."""
        panel, composer = self.screen.suggestions, self.screen.composer
        if not panel.count or (panel.marked is None and not at_edge(composer.cursor_location)):
            return False
        stops: list[int | None] = [*range(panel.count), *([None] if composer.text else [])]
        at = stops.index(panel.marked) if panel.marked in stops else -1
        panel.mark(stops[(at + by) % len(stops)])
        self.chat.count_keys()
        return True


def _clipped(title: str) -> str:
    return words.one_line(words.plain(title), 16).plain
