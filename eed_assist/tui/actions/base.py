from typing import TYPE_CHECKING

from eed_assist.desk.chats import LiveChat

if TYPE_CHECKING:
    from eed_assist.tui.screens.desk import DeskScreen


class Actions:
    """Each `do_…` method handles the action of that name in `tui.keys`."""

    def __init__(self, screen: "DeskScreen") -> None:
        self.screen = screen

    @property
    def chat(self) -> LiveChat:
        return self.screen.chat

    def key(self, action: str) -> str:
        return self.screen.keymap.label(action) or "The command palette"
