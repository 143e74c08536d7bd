"""A chat's messages, with who said each in a gutter."""

from collections.abc import Sequence
from functools import lru_cache

from textual.content import Content

from eed_assist.chat import Turn
from eed_assist.desk.state.ticket_chat import ShownMessage
from eed_assist.tui import words
from eed_assist.tui.widgets.panel import Panel

_GUTTER = 9  # The speaker's name gets this many cells.
# The colour, the bar, and the style of the text.
_LOOKS = {
    "customer": ("$accent", " ┃ ", ""),
    "agent": ("$primary", " │ ", "$foreground 80%"),
    "note": ("$warning", " ┊ ", "$warning"),
    "bot": (words.MUTED, " │ ", words.MUTED),
}


@lru_cache(maxsize=600)
def _row(message: ShownMessage, label: str, gap: bool, width: int, is_open: bool) -> Content:
    """One message. If it `is_open`, it waits for an answer and is drawn to catch the eye."""
    colour, edge, style = _LOOKS[message.kind]
    name = words.one_line(words.plain(label, f"bold {colour}"), _GUTTER - 1)
    bar = Content.styled(edge, colour)
    body = words.with_slots(message.text, "italic").stylize_before("bold" if is_open else style)
    if message.kind == "note":
        body = words.plain("Internal note: ", f"bold {colour}") + body
    if message.remark:
        body += words.plain(f"{' ' * bool(body)}({message.remark})", f"italic {words.MUTED}")
    first = name.pad_left(_GUTTER - name.cell_length) + bar
    rows = words.hanging(first, bar.pad_left(_GUTTER), body, width)
    if is_open:
        rows = [row.truncate(width, pad=True).stylize_before("on $accent 14%") for row in rows]
    return words.lines([Content(), *rows] if gap else rows)


class ConversationPanel(Panel):
    def __init__(self, id: str, key: str = "", agent: str = "You") -> None:
        super().__init__(id, key)
        self._messages: Sequence[ShownMessage] = ()
        self._agent, self._customer = agent, "Customer"

    def show(self, turns: Sequence[Turn], customer: str | None = None) -> None:
        self.show_messages([ShownMessage(turn.role, None, turn.text) for turn in turns], customer)

    def show_messages(self, messages: Sequence[ShownMessage], customer: str | None) -> None:
        if (shown := (messages, customer or "Customer")) != (self._messages, self._customer):
            self._messages, self._customer = shown
            self.redraw()
            self._follow()

    def rows(self, width: int) -> list[Content]:
        roomy = self.roomy
        rows, before = [], None
        kinds = [message.kind for message in self._messages]
        answered = max((n for n, kind in enumerate(kinds) if kind == "agent"), default=-1)
        for place, message in enumerate(self._messages):
            is_open = self.id == "conversation" and message.kind == "customer" and place > answered
            if is_open and not roomy:  # a mail's blank lines would take half of the few rows
                lines = filter(str.strip, message.text.split("\n"))
                message = message._replace(text="\n".join(lines))
            speaker = self._speaker(message)
            label = "" if (message.kind, speaker) == before else speaker
            rows.append(_row(message, label, bool(roomy and label and before), width, is_open))
            before = message.kind, speaker
        return rows

    def _speaker(self, message: ShownMessage) -> str:
        if message.kind == "customer":
            name = message.author or self._customer
        elif message.kind == "bot":
            name = "Bot"
        else:
            name = self._agent if message.author is None else message.author
        return next(iter(name.split()), "Agent")

    def on_resize(self) -> None:
        self.call_next(self._follow)

    def on_blur(self) -> None:
        if self.screen.focused is not self:  # and not merely behind a dialog
            self.highlighted = None
            self._follow()

    def _follow(self) -> None:
        if self.highlighted is None:
            self.call_after_refresh(self._show_last)
        else:
            self.scroll_to_highlight()

    def _show_last(self) -> None:
        """A message that is too long for the panel is shown from its start."""
        if self.highlighted is None:
            above = sum(row.plain.count("\n") + 1 for row in self._drawn[:-1])
            self.scroll_to(y=min(above, self.max_scroll_y), animate=False, immediate=True)
