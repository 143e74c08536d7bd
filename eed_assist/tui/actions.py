"""What each key and button does: a call to the controller, a cursor's move, or a dialog."""

from collections.abc import Callable
from functools import partial
from typing import Any

from textual.screen import Screen

from eed_assist.chat import Chat
from eed_assist.desk.chats import LiveChat, first_word
from eed_assist.desk.events import Notice
from eed_assist.errors import UserError
from eed_assist.suggest.results import Exemplar, SearchResult
from eed_assist.tui.keys import ACCEPTS
from eed_assist.tui.screens import dialogs
from eed_assist.tui.screens.desk import DeskScreen
from eed_assist.tui.screens.help import Help
from eed_assist.tui.screens.search import Search
from eed_assist.tui.screens.start import Start
from eed_assist.tui.screens.stats import StatsScreen
from eed_assist.tui.themes import DARK, LIGHT


class Actions:
    """A handler for each action in `tui.keys`. One that returns False passes its key on."""

    def __init__(self, screen: DeskScreen) -> None:
        self._screen, self._composer = screen, screen.composer
        self._controller = controller = screen.controller
        replies, pastes, suggestions = controller.replies, controller.pastes, controller.suggestions
        self.handlers: dict[str, Callable[..., object]] = {
            **{action: partial(self._accept, n) for action, n in ACCEPTS.items()},
            **{f"edit_{n + 1}": partial(replies.edit, n) for n in range(3)},
            "send": self._send,
            "previous": partial(self._move_mark, -1),
            "next": partial(self._move_mark, 1),
            "tab": self._tab,
            "take_all": lambda: self.type(self._composer.ghost),
            "take_word": lambda: self.type(first_word(self._composer.ghost)),
            "fix_typo": controller.spelling.fix_last,
            "new_line": partial(self.type, "\n"),
            "clear": replies.clear,
            "undo": self._undo,
            "copy_again": self._copy_again,
            "paste": lambda: pastes.read_clipboard(partial(self.run, "pasted")),
            "switch_side": pastes.switch_side,
            "move_paste": pastes.move,
            "watch": pastes.toggle_watching,
            "take_offer": self._take_offer,
            "new_chat": controller.new_chat,
            "next_chat": partial(controller.step, 1),
            "previous_chat": partial(controller.step, -1),
            "close_chat": controller.close_chat,
            "search": self._search,
            "save_reply": lambda: controller.reply_template(self._save_reply),
            "block": self._block,
            "sign_off": self._sign_off,
            "conversation": self._conversation,
            "turn_edit": self._edit_turn,
            "turn_side": lambda: self._correct(LiveChat.switch_side, self._turn),
            "turn_delete": lambda: self._correct(LiveChat.delete, self._turn),
            "swap_speakers": partial(self._correct, LiveChat.switch_speakers),
            "exemplars": self._exemplars,
            "exemplar_use": partial(self._on_exemplar, controller.use_exemplar),
            "exemplar_chat": partial(self._on_exemplar, self._past_chat),
            "exemplar_out": partial(self._on_exemplar, suggestions.rule_out),
            "exemplars_back": suggestions.restore_exemplars,
            "help": lambda: self._open(Help(screen.keymap)),
            "palette": lambda: screen.app.action_command_palette(),
            "stats": lambda: self._open(StatsScreen(controller.home)),
            "switch_theme": self._switch_theme,
            "profile": self._profile,
            "start": self._start,
            "quit": lambda: screen.app.exit(),
            # These have no key of their own.
            "pasted": pastes.paste,
            "sample": lambda index: pastes.add(screen.samples[index]),
            "mark": suggestions.mark,
            "step": controller.step,
            "back": partial(screen.go, screen.composer),
        }
        self._start_after_profile = False

    def run(self, action: str, *arguments: object) -> bool:
        """False if the action does not apply now."""
        self._say("")
        try:
            handled = self.handlers[action](*arguments) is not False
        except UserError as error:
            self._controller.emit(Notice(str(error), "warning"))
            handled = True
        self._controller.write(self._composer.text)
        return handled

    def type(self, text: str) -> bool:
        if text:
            self._controller.chat.count_keys()
            self._composer.type(text)
        return bool(text)

    def start_when_free(self) -> None:
        """Show how to begin, after the first run's questions if those are still open."""
        self._start_after_profile = not self._screen.is_active
        self._start()

    def _say(self, text: str) -> None:
        self._controller.emit(Notice(text))

    def _open(self, dialog: Screen[Any], then: Callable[[Any], object] = lambda _: None) -> None:
        """`then` gets the dialog's result, unless it was cancelled."""
        if self._screen.is_active:
            self._screen.app.push_screen(dialog, lambda result: result is None or then(result))

    def _accept(self, index: int) -> None:
        if self._screen.suggestions.samples:
            self.run("sample", index)
        else:
            self._controller.replies.accept(index)

    def _send(self) -> None:
        marked, replies = self._controller.suggestions.marked, self._controller.replies
        if marked is not None and (replies.suggestion(marked) or self._screen.suggestions.samples):
            self._accept(marked)
        elif not replies.send():
            self._composer.next_slot()

    def _tab(self) -> None:
        if self._composer.next_slot():
            self._controller.chat.count_keys()
        elif not self.type(self._composer.ghost):
            self._controller.replies.edit(self._controller.suggestions.marked)

    def _move_mark(self, by: int) -> bool:
        """Step through the suggestions and, when it holds a draft, the composer below them."""
        count, state = self._screen.suggestions.count, self._controller.suggestions
        if not count or (state.marked is None and not self._composer.at_edge(by)):
            return False
        stops: list[int | None] = [*range(count), *([None] if self._composer.text else [])]
        at = stops.index(state.marked) if state.marked in stops else -1
        state.mark(stops[(at + by) % len(stops)])
        self._controller.chat.count_keys()
        return True

    def _undo(self) -> None:
        typing = self._screen.scope == "composer" and self._composer.history.undo_stack
        (self._composer if typing else self._controller).undo()

    def _copy_again(self) -> None:
        replies = [turn.text for turn in self._controller.chat.turns if turn.outcome]
        if not replies:
            return self._say("There is no reply in this chat to copy yet.")
        self._controller.deliver(replies[-1], self._controller.copier)
        if self._screen.status.by_terminal:
            self._open(dialogs.CopyByHand(replies[-1]))

    def _take_offer(self) -> None:
        if self._screen.samples and not self._controller.pastes.offer:
            picker = dialogs.Pick("Try a customer's message", self._screen.samples)
            self._open(picker, partial(self.run, "sample"))
        else:
            self._controller.pastes.take_offer()

    def _search(self) -> None:
        controller, turns = self._controller, self._controller.chat.turns

        def chosen(choice: tuple[SearchResult, int]) -> None:
            if controller.chat.turns is turns:
                controller.replies.open(choice[0].text, choice[0].source, choice[1])

        self._open(Search(controller), chosen)

    def _save_reply(self, template: str) -> None:
        self._open(dialogs.SaveReply(template), self._controller.save_reply)

    def _block(self) -> None:
        marked = self._controller.replies.suggestion(self._controller.suggestions.marked)
        if marked is None:
            return self._say("Mark a suggestion with {next} first, then block it.")
        question = "Never suggest this again?"
        confirm = dialogs.Confirm(question, marked.template, "Block")
        self._open(confirm, lambda _: self._controller.block(marked.template))

    def _sign_off(self) -> None:
        if text := self._controller.settings.sign_off:
            self._controller.replies.open(text, "saved")
        else:
            self._profile()

    def _conversation(self) -> None:
        if self._screen.scope == "conversation" or not self._controller.chat.turns:
            self._screen.go(self._composer)
        else:
            self._screen.go(self._screen.conversation)
            self._screen.conversation.action_last()

    @property
    def _turn(self) -> int:
        index = self._screen.conversation.highlighted
        return len(self._controller.chat.turns) - 1 if index is None else index

    def _correct(self, change: Callable[..., object], *arguments: object) -> None:
        change(self._controller.chat, *arguments)
        self._controller.turns_changed()

    def _edit_turn(self) -> None:
        chat, index = self._controller.chat, self._turn

        def edited(text: str) -> None:
            if text and chat is self._controller.chat:
                self._correct(LiveChat.rewrite, index, text)

        self._open(dialogs.EditText("Edit the message", chat.turns[index].text), edited)

    def _exemplars(self) -> None:
        if self._screen.scope == "exemplars":
            self._screen.go(self._composer)
        elif self._screen.exemplars.answer.exemplars or self._controller.chat.without:
            self._screen.go(self._screen.exemplars)
            self._screen.exemplars.action_first()
        else:
            self._say("Exemplars appear once there is a message to answer.")

    def _on_exemplar(self, handle: Callable[[Exemplar], None], index: int | None = None) -> None:
        panel = self._screen.exemplars
        index = (panel.highlighted or 0) if index is None else index
        if index < len(panel.answer.exemplars):
            handle(panel.answer.exemplars[index])

    def _past_chat(self, exemplar: Exemplar) -> None:
        def show(chat: Chat | None) -> None:
            if chat is None:
                self._say("That chat is no longer in the history.")
            else:
                self._open(dialogs.PastChat(chat, exemplar.position))

        self._controller.ask("past chat", lambda it: it.past_chat(exemplar.key), show)

    def _switch_theme(self) -> None:
        app = self._screen.app
        app.theme = (LIGHT if app.current_theme.dark else DARK).name

    def _profile(self) -> None:
        def answered(profile: tuple[str, str] | None) -> None:
            name, sign_off = profile or (settings.agent_name, settings.sign_off)
            self._controller.change_settings(agent_name=name, sign_off=sign_off, welcomed=True)
            if self._start_after_profile:
                self._screen.app.call_later(self.start_when_free)

        settings = self._controller.settings
        self._screen.app.push_screen(dialogs.Profile(settings), answered)

    def _start(self) -> None:
        if self._screen.samples:
            self._say("The demo keeps nothing. Quit, and run eed-assist to use your own chats.")
        elif self._controller.status:
            self._open(Start(self._controller.status))
