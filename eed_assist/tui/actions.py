"""What each key and button does: a call to the controller, a cursor's move, or a dialog."""

from collections.abc import Callable
from functools import partial

from eed_assist.desk.events import Notice
from eed_assist.desk.state.chats import LiveChat, first_word
from eed_assist.desk.state.ticket_chat import TicketChat
from eed_assist.errors import UserError
from eed_assist.tui.inbox_actions import InboxActions
from eed_assist.tui.keys import ACCEPTS
from eed_assist.tui.lookup_actions import LookupActions
from eed_assist.tui.paragraph_actions import ParagraphActions
from eed_assist.tui.screens import dialogs
from eed_assist.tui.screens.desk import DeskScreen
from eed_assist.tui.screens.help import Help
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
            **{f"add_{n + 1}": partial(replies.add, n) for n in range(3)},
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
            **InboxActions(screen).handlers,
            "paste": lambda: pastes.read_clipboard(partial(self.run, "pasted")),
            "switch_side": pastes.switch_side,
            "move_paste": pastes.move,
            "watch": pastes.toggle_watching,
            "take_offer": self._take_offer,
            "new_chat": controller.new_chat,
            "next_chat": partial(controller.step, 1),
            "previous_chat": partial(controller.step, -1),
            "close_chat": controller.close_chat,
            "sign_off": self._sign_off,
            "conversation": self._conversation,
            "turn_edit": self._edit_turn,
            "turn_side": lambda: self._correct(LiveChat.switch_side, self._turn),
            "turn_delete": lambda: self._correct(LiveChat.delete, self._turn),
            "swap_speakers": partial(self._correct, LiveChat.switch_speakers),
            **LookupActions(screen).handlers,
            **ParagraphActions(screen, self._send).handlers,
            "help": lambda: screen.open(Help(screen.keymap, has_inbox=controller.inbox.connected)),
            "palette": lambda: screen.app.action_command_palette(),
            "stats": lambda: screen.open(StatsScreen(controller.home)),
            "switch_theme": self._switch_theme,
            "profile": self._profile,
            "start": self._start,
            "quit": lambda: screen.app.exit(),
            # These have no key of their own.
            "pasted": pastes.paste,
            "sample": lambda index: pastes.add(screen.samples[index]),
            "choose": self._accept,
            "mark": suggestions.mark,
            "step": controller.step,
            "back": partial(screen.go, screen.composer),
        }
        self._start_after_profile = False

    def run(self, action: str, *arguments: object) -> bool:
        """False if the action does not apply now."""
        self._say("")
        handled = self._controller.attempt(self.handlers[action], *arguments) is not False
        self._screen.report_composer()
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

    def _accept(self, index: int) -> bool:
        if self._controller.suggestions.slot_values:
            self._controller.replies.pick_value(index)
            if self._composer.selection.is_empty:
                self._composer.next_mark(slots_only=True)
        elif self._screen.suggestions.choices:
            self.run("sample", index)
        else:
            return not self._ask_if_arrived() and self._controller.replies.accept(index)
        return True

    def _ask_if_arrived(self) -> bool:
        """A reply whose fate is unknown is settled before another is sent."""
        chat = self._controller.chat
        if not (isinstance(chat, TicketChat) and chat.replies("unknown")):
            return False

        def settle(choice: int) -> None:
            if choice:
                self._controller.inbox.settle(chat, arrived=choice == 1)

        choices = (
            "I do not know yet",
            "It arrived",
            "It did not: put it back in the composer",
        )
        self._screen.open(dialogs.Pick("Did your last reply arrive?", choices), settle)
        return True

    def _send(self) -> None:
        marked, replies = self._controller.suggestions.marked, self._controller.replies
        if marked is not None and (replies.suggestion(marked) or self._screen.suggestions.choices):
            self._accept(marked)
        elif not self._ask_if_arrived() and not replies.send():
            self._composer.move_cursor(min(self._composer.selection))  # a selected slot stays so
            self._composer.next_mark(slots_only=True)

    def _tab(self) -> None:
        if self._controller.chat.draft.text and self._composer.next_mark():
            self._controller.chat.count_keys()
        elif not self.type(self._composer.ghost):
            self._controller.replies.edit(self._controller.suggestions.marked)

    def _move_mark(self, by: int) -> bool:
        """Step through the suggestions and, when it holds a draft, the composer below them."""
        count, state = self._screen.suggestions.count, self._controller.suggestions
        chat = self._controller.chat
        # In a mail the arrows lead on to the greeting and the closing, unless those are untouched.
        at_edge = not chat.draft.text or self._composer.at_edge(by)
        in_text = state.marked is None and not (state.slot_values or at_edge)
        if in_text or not count:
            return False
        stops: list[int | None] = [*range(count), *([None] if chat.draft.text else [])]
        at = stops.index(state.marked) if state.marked in stops else -1
        state.mark(stops[(at + by) % len(stops)])
        self._controller.chat.count_keys()
        return True

    def _undo(self) -> None:
        # Typing can still be undone later, and a send cannot.
        if self._controller.mail.bring_back() or self._controller.inbox.take_back():
            return
        typing = (
            self._screen.scope in ("composer", "paragraphs") and self._composer.history.undo_stack
        )
        (self._composer if typing else self._controller).undo()

    def _copy_again(self) -> bool | None:
        chat = self._controller.chat
        if isinstance(chat, TicketChat) and chat.others and chat.mode == "send":
            return False  # its key then replies to all
        replies = [turn.text for turn in self._controller.chat.turns if turn.outcome]
        if not replies:
            self._say("There is no reply in this chat to copy yet.")
            return None
        self._controller.deliver(replies[-1], self._controller.copier)
        if self._screen.status.by_terminal:
            self._screen.open(dialogs.CopyByHand(replies[-1]))
        return None

    def _take_offer(self) -> None:
        if self._screen.samples and not self._controller.pastes.offer:
            picker = dialogs.Pick("Try a customer's message", self._screen.samples)
            self._screen.open(picker, partial(self.run, "sample"))
        else:
            self._controller.pastes.take_offer()

    def _sign_off(self) -> None:
        if text := self._controller.settings.sign_off:
            self._controller.replies.insert(text, "saved", at_end=True)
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
        self._refuse_ticket()
        change(self._controller.chat, *arguments)
        self._controller.turns_changed()

    def _refuse_ticket(self) -> None:
        if isinstance(self._controller.chat, TicketChat):
            raise UserError("These messages come from the helpdesk, and cannot be changed here.")

    def _edit_turn(self) -> None:
        self._refuse_ticket()
        chat, index = self._controller.chat, self._turn

        def edited(text: str) -> None:
            if text and chat is self._controller.chat:
                self._correct(LiveChat.rewrite, index, text)

        self._screen.open(dialogs.EditText("Edit the message", chat.turns[index].text), edited)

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
            self._screen.open(Start(self._controller.status))
