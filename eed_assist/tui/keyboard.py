"""Deciding what a key on the desk means.

Textual queues typed characters and bound keys separately, so an Enter can overtake the letters
before it. Here each key is handled in full before the next.
"""

import unicodedata

from textual import events

from eed_assist.desk.events import Notice
from eed_assist.tui.actions import Actions
from eed_assist.tui.keys import ACCEPTS, edits_text
from eed_assist.tui.screens.desk import DeskScreen


class Keyboard:
    def __init__(self, screen: DeskScreen, actions: Actions) -> None:
        self._screen, self._controller, self._actions = screen, screen.controller, actions
        self._digit = ""  # what the last key would have typed, had it not been an accept

    async def press(self, event: events.Key) -> None:
        self._controller.emit(Notice(""))
        digit, self._digit = self._digit, ""
        # Not `is_printable`, which leaves out joiners and no-break spaces.
        typed = "".join(c for c in event.character or "" if unicodedata.category(c) != "Cc")
        if digit and (typed or event.key == "backspace"):
            self._controller.replies.take_back(digit)
        if not self._run_action(event):
            if typed:
                self._screen.go(self._screen.composer)
                self._actions.type(typed)
            else:
                await self._run_fixed(event.key)
            self._screen.report_composer()

    def interrupt(self) -> None:
        """The agent went to another window, or used the mouse: the next key starts afresh."""
        self._digit = ""

    def _run_action(self, event: events.Key) -> bool:
        screen = self._screen
        typing = screen.scope == "composer" and edits_text(event.key)
        for action in screen.keymap.find(event.key, screen.scope):
            if typing and action.scope == "desk" and self._controller.chat.draft.text:
                continue
            if typing and action.id in ACCEPTS:
                if self._controller.chat.draft.role == "agent" and self._actions.run(action.id):
                    self._digit = event.character or ""
                    return True
            elif self._actions.run(action.id):
                return True
        return False

    @property
    def _is_at_untouched_body(self) -> bool:
        chat, composer = self._controller.chat, self._screen.composer
        is_there = composer.selection.is_empty and composer.cursor_index == chat.body_span[0]
        return is_there and not chat.draft.text

    async def _run_fixed(self, key: str) -> None:
        """Keys that move, select and delete, as in any text box or list."""
        screen = self._screen
        writing = screen.scope == "composer"
        if not writing and key in ("escape", "tab"):
            screen.go(screen.composer)
        elif writing and key in ("pageup", "pagedown"):
            rows = screen.conversation.size.height * (-1 if key == "pageup" else 1)
            screen.conversation.scroll_relative(y=rows, animate=False)
        elif writing and key in ("backspace", "ctrl+w") and self._is_at_untouched_body:
            return  # one press too many must not break the frame
        elif key == "ctrl+c":
            if text := screen.get_selected_text() or screen.composer.selected_text:
                self._controller.deliver(text, self._controller.copier)
            else:
                self._controller.emit(Notice("{quit} quits. Your chats and drafts are kept."))
        elif (found := screen.active_bindings.get(key)) and found.node is screen.focused:
            self._controller.chat.count_keys(writing)
            await screen.app.run_action(found.binding.action, found.node)
