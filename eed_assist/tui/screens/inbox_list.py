"""Everyone who waits. Only the rows in view are drawn, since there may be thousands."""

from typing import ClassVar

from textual import events
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.content import Content
from textual.widget import Widget
from textual.widgets import Static

from eed_assist.desk.controller import DeskController
from eed_assist.desk.controllers.waiting import Readiness, WaitingController
from eed_assist.desk.events import Event, Signal
from eed_assist.desk.state.ticket_chat import TicketChat
from eed_assist.desk.state.waiting_rows import WaitingRow
from eed_assist.tui import words
from eed_assist.tui.screens.dialogs import Dialog

_DOTS = {"likely": "●●●", "possible": "●●○", "guess": "●○○", None: "   "}
_STYLES = {
    "ready": "bold $success",
    "review": "$success",
    "no answer": words.MUTED,
    "draft": "$primary",
    "in Drafts": "$primary",
    "not sent": "bold $error",
}
_WAITED_CELLS, _READINESS_CELLS = 8, 15
_KEYS = ("↑↓", "Choose"), ("Enter", "Open"), ("Tab", "Next with an answer")


class _WaitingTable(Widget):
    ALLOW_SELECT = False

    def __init__(self, waiting: WaitingController) -> None:
        super().__init__()
        self._waiting = waiting
        self.rows: list[WaitingRow] = []
        self.marked = self.top = 0

    def mark(self, place: int) -> None:
        """Scroll to it, and have the rows around it looked at, the nearest first."""
        height, last = self.size.height, len(self.rows) - 1
        self.marked = max(0, min(place, last))
        if not height:  # it is not laid out yet
            return
        self.top = max(0, min(self.top, self.marked, last - height + 1), self.marked - height + 1)
        near = range(self.top, min(self.top + height + 1, last + 1))
        by_distance = sorted(near, key=lambda each: abs(each - self.marked))
        self._waiting.look_at([self.rows[each] for each in by_distance])
        self.refresh()

    def on_resize(self) -> None:
        self.mark(self.marked)

    def render(self) -> Content:
        shown = enumerate(self.rows[self.top : self.top + self.size.height], self.top)
        lines = [self._line(row, is_marked=place == self.marked) for place, row in shown]
        return words.lines(lines) if lines else words.plain("Nobody is waiting.", words.MUTED)

    def _line(self, row: WaitingRow, *, is_marked: bool) -> Content:
        room = self.size.width - _WAITED_CELLS - _READINESS_CELLS - 1
        ticket = row.chat.ticket if isinstance(row.chat, TicketChat) else None
        has_files = ticket and any(entry.attachments for entry in ticket.entries)
        subject = words.plain(row.subject or "No subject")
        subject += words.plain(" &" * bool(has_files), words.MUTED)
        cells = [
            (words.plain("▌" * is_marked, "$primary"), 1),
            (words.plain(row.sender, "bold $accent"), room // 3),
            (subject, room - room // 3),
        ]
        line = Content().join(
            words.one_line(text, width - (width > 1)).truncate(width, pad=True)
            for text, width in cells
        )
        line += words.plain(f"{words.waited(row.since):>{_WAITED_CELLS}}  ", words.MUTED)
        line += _described(self._waiting.readiness(row))
        line = line.truncate(self.size.width, pad=True)
        return line.stylize_before("on $primary 22%") if is_marked else line


def _described(readiness: Readiness | None) -> Content:
    if not readiness:
        return words.plain(f"{_DOTS[None]} …", words.FAINT)
    return words.plain(f"{_DOTS[readiness.cue]} {readiness.state}", _STYLES[readiness.state])


class InboxList(Dialog[WaitingRow]):
    # Enter has priority in every dialog, and must not overtake the keys before it.
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding(key, action, priority=True)
        for key, action in {
            "up": "move(-1)",
            "down": "move(1)",
            "pageup": "page(-1)",
            "pagedown": "page(1)",
            "home": "end(-1)",
            "end": "end(1)",
            "tab": "next_answer",
            "ctrl+l": "cancel",
        }.items()
    ]

    def __init__(self, controller: DeskController) -> None:
        super().__init__(classes="-large")
        self._controller, self._waiting = controller, controller.waiting
        self._table = table = _WaitingTable(controller.waiting)
        table.rows = self._waiting.rows
        ids = [row.id for row in table.rows]
        wanted = controller.chat.id, *(row.id for row in self._waiting.following[:1])
        table.marked = next((ids.index(each) for each in wanted if each in ids), 0)

    def body(self) -> ComposeResult:
        yield self._table
        yield Static(words.hint_row(_KEYS))

    def on_mount(self) -> None:
        self._controller.listeners.append(self._follow)
        self._follow(Signal.WAITING)

    def on_unmount(self) -> None:
        if self._follow in self._controller.listeners:
            self._controller.listeners.remove(self._follow)
            self._waiting.look_at(())

    def _follow(self, event: Event) -> None:
        """The mark stays with its customer while others come and go."""
        if event in (Signal.WAITING, Signal.NAMES, Signal.TURNS, Signal.CHAT):
            table = self._table
            marked = table.rows[table.marked].id if table.rows else None
            table.rows = self._waiting.rows
            table.mark(next((n for n, r in enumerate(table.rows) if r.id == marked), table.marked))
            for box in self.query(".dialog"):
                box.border_title = f"{len(table.rows):,} waiting"

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return True  # Enter confirms, although there is no button

    def action_confirm(self) -> None:
        self.finish(self._table.rows[self._table.marked] if self._table.rows else None)

    def action_move(self, by: int) -> None:
        self._table.mark(self._table.marked + by)

    def action_page(self, by: int) -> None:
        self._table.top += by * self._table.size.height
        self.action_move(by * self._table.size.height)

    def action_end(self, by: int) -> None:
        self.action_move(by * len(self._table.rows))

    def action_next_answer(self) -> None:
        """Go to the next row with an answer, or to one whose readiness is not yet known."""
        table = self._table
        for place in (*range(table.marked + 1, len(table.rows)), *range(table.marked)):
            readiness = self._waiting.readiness(table.rows[place])
            if not readiness or readiness.cue:
                return table.mark(place)

    def on_mouse_scroll_down(self) -> None:
        self.action_move(1)

    def on_mouse_scroll_up(self) -> None:
        self.action_move(-1)

    def on_click(self, event: events.Click) -> None:
        place = self._table.top + event.screen_y - self._table.region.y
        if event.screen_offset in self._table.region and place < len(self._table.rows):
            self._table.mark(place)
            self.action_confirm()
