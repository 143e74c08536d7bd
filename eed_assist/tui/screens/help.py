"""All the keys, as they are mapped now."""

from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import VerticalScroll
from textual.content import Content
from textual.widget import Widget

from eed_assist.tui import words
from eed_assist.tui.keys import EVERYDAY, GROUPS, Keymap, key_name
from eed_assist.tui.screens.dialogs import Dialog

_PASTING = "Paste what the customer wrote, accept a suggestion, and paste it into your helpdesk. "
_SIGNS = "Digits, / ? & @ # ! ← and → are commands only while the composer is empty."


class _KeyTable(Widget):
    def __init__(self, keymap: Keymap, has_inbox: bool) -> None:
        super().__init__()
        self._keymap, self._has_inbox = keymap, has_inbox

    def _lines(self, width: int) -> list[Content]:
        lines = words.plain(_PASTING * (not self._has_inbox) + _SIGNS, words.MUTED).wrap(width)
        everyday = [self._keymap.actions[name] for name in EVERYDAY]
        first_groups = {"Enough for a day in the inbox": everyday} if self._has_inbox else {}
        for title, group in (first_groups | GROUPS).items():
            lines += [Content(), Content.styled(title, "bold $secondary")]
            for action in (self._keymap.actions[each.id] for each in group):
                keys = ", ".join(map(key_name, action.keys))
                if not keys and action.in_palette:
                    keys = f"via {self._keymap.label('palette')}"
                if keys:
                    indent = "  " * (action.scope not in ("desk", "composer"))
                    first = Content.styled(f"{indent + keys:<20} ", "bold $primary")
                    rest = Content(" " * first.cell_length)
                    lines += words.hanging(first, rest, Content(action.help), width)
        return lines

    def get_content_height(self, container: object, viewport: object, width: int) -> int:
        return len(self._lines(width))

    def render(self) -> Content:
        return words.lines(self._lines(self.size.width))


class Help(Dialog[None]):
    BINDINGS: ClassVar[list[BindingType]] = [Binding("question_mark,f12,q", "cancel", "Close")]
    heading = "Keys"

    def __init__(self, keymap: Keymap, *, has_inbox: bool) -> None:
        super().__init__(classes="-large")
        self._table = _KeyTable(keymap, has_inbox)

    def body(self) -> ComposeResult:
        with VerticalScroll():
            yield self._table
