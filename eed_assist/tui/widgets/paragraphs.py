"""A drafted reply as a list of its paragraphs, each under its source and its question."""

from textual.content import Content

from eed_assist.desk.controllers.paragraphs import ParagraphController
from eed_assist.desk.state.draft_layout import DraftPart
from eed_assist.desk.state.marks import mark_pattern
from eed_assist.suggest.results import LIKELY
from eed_assist.tui import words
from eed_assist.tui.widgets.panel import Panel
from eed_assist.tui.widgets.suggestions import cut, share

_GUTTER = 2


def caption(state: ParagraphController, part: DraftPart) -> Content:
    """Where a paragraph comes from, and what it answers."""
    place, offered = part.place, part.offered
    if not place or not offered:
        label = words.plain("edited" if place else "your own", words.MUTED)
    elif offered.purpose == "unanswered":
        label = words.plain("no answer found", "bold $warning")
    elif offered.purpose == "answer":
        label = words.plain(": ".join(filter(None, [offered.source, offered.title])), "$primary")
        if offered.confidence < LIKELY:
            label += words.plain(" · may not fit", "$warning")
    else:
        label = words.plain(offered.purpose, words.MUTED)
    choices = state.choices(part)
    if part == state.part and offered in choices and len(choices) > 1:
        label += words.plain(f" · {choices.index(offered) + 1} of {len(choices)}", words.MUTED)
    if place and place.question:
        label += words.plain(f" · “{place.question}”", f"italic {words.MUTED}")
    return label


class Paragraphs(Panel, inherit_bindings=False):
    """It stands in for the composer while it has the focus."""

    def __init__(self, state: ParagraphController, key: str) -> None:
        super().__init__("paragraphs", key)
        self._state, self._room = state, 0

    def fit(self, rows: int) -> int:
        """Shorten the unmarked paragraphs to about so many rows, and say how many it takes."""
        self._room = rows - self.gutter.height
        self.redraw()
        self.highlighted = self._state.marked if self._state.parts else None
        self.styles.height = height = min(self.wanted_rows, rows)
        return height

    def rows(self, width: int) -> list[Content]:
        state, room = self._state, max(width - _GUTTER, 8)
        gaps = mark_pattern(state.unshared)
        bodies = [words.with_slots(part.text, gaps=gaps).wrap(room) for part in state.parts]
        bodies = [[line for line in body if line.plain.strip()] for body in bodies]
        shares = share([*map(len, bodies)], self._room - len(bodies), state.marked)
        rows = []
        for place, part in enumerate(state.parts):
            edge = Content.styled("▌ " if place == state.marked else "  ", "$primary")
            lines = [words.one_line(caption(state, part), room)]
            lines += cut(bodies[place], shares[place], room)
            row = words.lines(edge + line for line in lines)
            rows.append(words.clickable(row, "paragraph_mark", place))
        return rows
