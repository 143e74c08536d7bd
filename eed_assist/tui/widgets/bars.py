"""The thin rows around the desk: tabs, a note, the status and the keys."""

from collections.abc import Sequence

from textual.content import Content
from textual.widget import Widget

from eed_assist.desk.channels import Delivery
from eed_assist.desk.controller import DeskController
from eed_assist.desk.controllers.inbox import UNDO_SECONDS
from eed_assist.desk.state.chats import LiveChat
from eed_assist.desk.state.ticket_chat import TicketChat
from eed_assist.text import plural
from eed_assist.tui import words
from eed_assist.tui.keys import Keymap

_NARROWEST_TAB = 16  # A tab is at least this many cells wide.
_ROOMY_KEY_BAR = 90  # cells from which the everyday keys fit with two spaces between them
_SEND_STATES = {
    "held": (f"leaves in {UNDO_SECONDS:.0f} s", ""),
    "sending": ("sending…", words.MUTED),
    "sent": ("✓ sent", "$success"),
    "failed": ("NOT SENT", "bold $error"),
    "stopped": ("NOT SENT", "bold $warning"),
    "unknown": ("not known whether it arrived", "bold $warning"),
}


class TabBar(Widget):
    ALLOW_SELECT = False
    _chats: Sequence[LiveChat] = ()
    _front = 0
    _inbox = Content()

    def show(self, chats: Sequence[LiveChat], front: LiveChat, inbox: Content) -> None:
        """`inbox` says how many wait, if a helpdesk is connected."""
        self._chats, self._front, self._inbox = list(chats), chats.index(front), inbox
        self.refresh()

    def render(self) -> Content:
        width = self.size.width
        brand = Content.styled("eed-assist ", f"bold {words.MUTED}") if width >= 100 else Content()
        brand = self._inbox or brand
        room = width - brand.cell_length - (4 if self._inbox else 7)
        shown = max(1, min(len(self._chats), room // _NARROWEST_TAB))
        first = max(0, min(self._front - shown // 2, len(self._chats) - shown))
        tabs = [
            self._tab(place, chat, min(room // shown, 30))
            for place, chat in enumerate(self._chats[first : first + shown], first)
        ]
        if (hidden := len(self._chats) - shown) and not self._inbox:
            tabs.append(words.clickable(Content.styled(f"…{hidden}", words.MUTED), "next_chat"))
        tabs.append(words.clickable(Content.styled(" + ", "bold $primary"), "new_chat"))
        return words.spread(Content().join(tabs), brand, width)

    def _tab(self, place: int, chat: LiveChat, width: int) -> Content:
        front = place == self._front
        waits = chat.waiting_since is not None
        mark = Content.styled("● ", "" if front else "$accent") if waits else Content()
        if isinstance(chat, TicketChat) and chat.troubled:
            mark = Content.styled("! ", "bold" if front else "bold $error")
        namesakes = chat.name and sum(each.name == chat.name for each in self._chats) > 1
        text = words.plain(f"{chat.name}: {chat.opening}" if namesakes else chat.title)
        title = words.one_line(mark + text, width - (5 if front else 3) - len(chat.suffix))
        title += chat.suffix
        tab = words.clickable(title.pad(1, 1), "step", place - self._front)
        if front:
            tab += words.clickable(Content("× "), "close_chat")
        colours = "bold $background on $primary" if front else "$foreground 80% on $panel"
        return tab.stylize_before(colours) + " "


class NoticeBar(Widget):
    """A sentence or two that takes room only while there is something to say."""

    ALLOW_SELECT = False
    text = Content()

    def show(self, text: Content, kind: str = "") -> None:
        if not text.is_same(self.text):
            self.text, self.display = text, bool(text)
            self.set_classes(f"-{kind}" if kind else "")
            self.refresh(layout=True)

    def render(self) -> Content:
        return self.text


class StatusBar(Widget):
    ALLOW_SELECT = False
    by_terminal = False  # the last copy was left to the terminal, which cannot confirm it
    _delivery: Delivery | None = None
    _shown: object = None
    _set_aside = 0  # mails that nobody has answered

    def __init__(self, controller: DeskController, keymap: Keymap, *, demo: bool) -> None:
        super().__init__()
        self._controller, self._keymap, self._demo = controller, keymap, demo

    def update(self) -> None:
        before, self._delivery = self._delivery, (delivery := self._controller.delivery)
        if delivery and delivery is not before and delivery.state in ("confirmed", "unconfirmed"):
            self.by_terminal = delivery.state == "unconfirmed"
            if self.by_terminal:
                self.app.copy_to_clipboard(delivery.text)
        self._set_aside = sum(not mail.is_routine for _, mail in self._controller.waiting.set_aside)
        shown = delivery, self._controller.status, self._controller.pastes.watching, self._set_aside
        if shown != self._shown:  # an idle app draws nothing
            self._shown = shown
            self.refresh()

    def _describe(self, delivery: Delivery) -> Content:
        chat = delivery.chat
        opening = words.one_line(words.plain(chat.opening), 16).plain
        whose = chat.addressee or f"“{opening}”{chat.suffix}"
        if delivery.state == "pending":
            return words.plain("Copying…", words.MUTED)
        if delivery.state == "confirmed":
            copied = words.plain(f"✓ Copied for {whose}: ", "$success")
            return copied + words.plain(delivery.text, words.MUTED)
        if delivery.state != "unconfirmed":
            return self._describe_sending(delivery, whose)
        key = self._keymap.label("copy_again", short=True)
        remedy = words.hint(key, "if it won't paste", "copy_again")
        return words.plain(f"To terminal for {whose} · ") + remedy

    def _describe_sending(self, delivery: Delivery, whose: str) -> Content:
        what = f"Note about {whose}" if delivery.note else f"Reply to {whose}"
        state, style = _SEND_STATES[delivery.state]
        line = words.plain(f"{what}: {state}", style)
        if delivery.state == "held":
            line += " · " + words.hint(
                self._keymap.label("undo", short=True), "takes it back", "undo"
            )
        return line

    def render(self) -> Content:
        width = self.size.width
        left = self._describe(self._delivery) if self._delivery else Content()
        flags = []
        if self._set_aside:
            aside = words.plain(f"· {self._set_aside:,} set aside", "$accent")
            flags.append(words.clickable(aside, "set_aside"))
        if self._controller.pastes.watching:
            badge = Content.styled(" WATCHING CLIPBOARD ", "bold $background on $warning")
            flags.append(words.clickable(badge, "watch"))
        facts = self._facts()
        while True:
            right = Content(" ").join([words.plain(" · ".join(facts), words.MUTED), *flags])
            if not facts or right.cell_length + min(left.cell_length, 64) < width:
                return words.spread(left, right, width)
            facts.pop()

    def _facts(self) -> list[str]:
        """What the bar says about the assistant, the most important first."""
        if (status := self._controller.status) is None:
            return ["loading…"]
        days = status.pack_days
        age = "from today" if days == 0 else f"{plural(days or 0, 'day')} old"
        return [
            *(["demo: invented chats"] if self._demo else []),
            *(["shares masked chats"] if status.shares else []),
            *([] if days is None else [f"pack {age}"]),
            *([] if status.embedded is None else [f"reading the history {status.embedded:.0%}"]),
            *([] if status.encoder else ["matching words only"]),
            "model on" if status.model else "history only" if status.chats else "no model",
            plural(status.chats, "chat"),
            *([plural(status.articles, "article")] if status.articles else []),
        ]


class KeyBar(Widget):
    """The keys that matter now. The last always shows, and the others as far as they fit."""

    ALLOW_SELECT = False
    _hints: Sequence[tuple[str, str, str]] = ()

    def show(self, hints: Sequence[tuple[str, str, str]]) -> None:
        if hints != self._hints:
            self._hints = hints
            self.refresh()

    def render(self) -> Content:
        if not self._hints:
            return Content()
        *hints, last = (words.hint(*each) for each in self._hints)
        line, gap = Content(), " " if self.size.width < _ROOMY_KEY_BAR else "  "
        for hint in hints:
            if line.cell_length + hint.cell_length + last.cell_length + len(gap) > self.size.width:
                break
            line += hint + gap
        return line.truncate(self.size.width - last.cell_length, pad=True) + last
