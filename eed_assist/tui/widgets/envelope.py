"""The line above a conversation from the inbox: who is on the mail, and the keys for it."""

from textual.content import Content
from textual.geometry import Size
from textual.widget import Widget

from eed_assist.connectors.tickets import MORE_FILES, Ticket
from eed_assist.text import plural
from eed_assist.tui import words
from eed_assist.tui.keys import Keymap

_MOST_ROWS = 3  # a mail may be copied to hundreds


class EnvelopeBar(Widget):
    ALLOW_SELECT = False

    def __init__(self, keymap: Keymap) -> None:
        super().__init__()
        self._keymap, self.display = keymap, False
        self._people = self._links = Content()

    def show(self, ticket: Ticket | None, *, is_mailbox: bool, is_writing: bool) -> None:
        self.display = ticket is not None
        if not ticket:
            return
        fields = {"To": ticket.to, "Cc": ticket.cc or ticket.copies}
        people = Content("  ").join(
            words.plain(f"{name} ", "bold") + words.plain(", ".join(addresses))
            for name, addresses in fields.items()
            if addresses
        )
        names = [name for entry in ticket.entries for name in entry.attachments]
        files = "Files" if MORE_FILES in names else plural(len(names), "file")
        is_cut = any(entry.whole not in ("", entry.text) for entry in ticket.entries)
        actions = {
            "attachments": files * (is_mailbox and bool(names)),
            "earlier": "Earlier",
            "junk": "Junk" * is_mailbox,
            "open_ticket": "Browser" if ticket.url else "Whole mail" * is_cut,
        }
        links = Content("  ").join(
            words.hint(self._keymap.label(action, short=True, empty=not is_writing), label, action)
            for action, label in actions.items()
            if label
        )
        if (people, links) != (self._people, self._links):
            self._people, self._links = people, links
            self.refresh(layout=True)

    def _lines(self, width: int) -> list[Content]:
        people, links = self._people.stylize_before(words.MUTED), self._links
        *above, last = people.wrap(max(width, 8)) or [Content()]
        if last.cell_length + links.cell_length + 2 > width:
            above, last = [*above, last], Content()
        if len(above) >= _MOST_ROWS:
            above, last = above[: _MOST_ROWS - 1], words.plain("…", words.MUTED)
        return [*above, words.spread(last, links, width)]

    def get_content_height(self, container: Size, viewport: Size, width: int) -> int:
        return len(self._lines(width))

    def render(self) -> Content:
        return words.lines(self._lines(self.size.width))
