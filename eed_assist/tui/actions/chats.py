"""Tabs, corrections to the conversation, and undo."""

from eed_assist.tui.actions.base import Actions
from eed_assist.tui.screens.dialogs import EditText


class Chats(Actions):
    def do_new_chat(self) -> None:
        self.screen.desk.new_chat()
        self._switched()

    def do_next_chat(self) -> None:
        self.screen.desk.step(1)
        self._switched()

    def do_previous_chat(self) -> None:
        self.screen.desk.step(-1)
        self._switched()

    def do_go_to(self, place: int) -> None:
        desk = self.screen.desk
        desk.step(place - desk.chats.index(desk.chat))
        self._switched()

    def do_close_chat(self) -> None:
        worth_keeping = bool(self.chat.turns)
        self.screen.desk.close()
        self._switched()
        if worth_keeping:
            self.screen.say(f"Closed, and added to the history. {self.key('undo')} reopens it.")

    def do_undo(self) -> None:
        screen = self.screen
        if screen.scope == "composer" and screen.composer.history.undo_stack:
            screen.composer.undo()
            return
        what = screen.desk.undo()
        if what:
            screen.show_chat()
        screen.say(f"Undid the {what}." if what else "There is nothing to undo in this chat.")

    def do_conversation(self) -> None:
        if self.screen.scope == "conversation" or not self.chat.turns:
            self.screen.do("back")
        else:
            self.screen.go(self.screen.conversation)
            self.screen.conversation.action_last()

    def do_turn_edit(self) -> None:
        chat, place = self.chat, self._place

        def edited(text: str | None) -> None:
            if text and chat is self.chat:
                chat.rewrite(place, text)
                self.screen.turns_changed()

        self.screen.app.push_screen(EditText("Edit the message", chat.turns[place].text), edited)

    def do_turn_side(self) -> None:
        self.chat.switch_side(self._place)
        self.screen.turns_changed()

    def do_turn_delete(self) -> None:
        self.chat.delete(self._place)
        self.screen.turns_changed()

    def do_swap_speakers(self) -> None:
        self.chat.switch_speakers()
        self.screen.turns_changed()

    @property
    def _place(self) -> int:
        place = self.screen.conversation.highlighted
        return len(self.chat.turns) - 1 if place is None else place

    def _switched(self) -> None:
        self.screen.do("back")
        self.screen.show_chat()
