"""The text box, with gaps and typos highlighted and a completion in grey after the cursor."""

from time import monotonic
from typing import ClassVar, NamedTuple

from rich.segment import Segment
from rich.text import Text
from textual.binding import BindingType
from textual.content import Content
from textual.strip import Strip
from textual.widgets.text_area import Location

from eed_assist.desk.state.marks import mark_pattern
from eed_assist.language.letters import GAP
from eed_assist.privacy.slots import SLOT
from eed_assist.tui import words
from eed_assist.tui.widgets.editor import Editor

_MAX_ROWS = 6  # The composer grows to this many rows, or to a quarter of a taller terminal.
# A completion that grew within this time has not been read, so a key takes the earlier one.
READING_SECONDS = 0.2


class ComposerLabel(NamedTuple):
    kind: str  # the style of its frame
    title: str
    prompt: str
    switch: str  # what the switch key leads to
    others: str = ""  # who is left out of the reply, or that they were added


class Composer(Editor):
    COMPONENT_CLASSES = Editor.COMPONENT_CLASSES | {"composer--typo"}
    BINDINGS: ClassVar[list[BindingType]] = [
        ("ctrl+delete", "delete_word_right"),
        ("ctrl+home", "jump(False)"),  # Home and End stay within a wrapped row
        ("ctrl+end", "jump(True)"),
    ]

    def __init__(self) -> None:
        self._ghost = ""
        self._ghost_after = ""  # the text that the ghost continues
        self._overflow: list[str] = []  # TextArea would cut the ghost off at the right edge
        self._earlier = "", "", 0.0  # a text, the ghost it had, and when that was replaced
        self._rows = 1
        self._most_rows = 0  # 0 for the usual limit
        self._completes_inside = False
        self._typos: list[tuple[int, int]] = []
        self._label: ComposerLabel | None = None
        super().__init__(id="composer", highlight_cursor_line=False, max_checkpoints=30)
        self.cursor_blink = False  # an idle app draws nothing
        self.match_cursor_bracket = False
        self.disable_messages(self.Changed, self.SelectionChanged)

    @property
    def ghost(self) -> str:
        """The completion that the agent has read: not a longer one that came just now."""
        if not self.suggestion:
            return ""
        after, earlier, replaced = self._earlier
        unread = after == self._before_ghost and monotonic() - replaced < READING_SECONDS
        return earlier if unread and earlier and self._ghost.startswith(earlier) else self._ghost

    @property
    def cursor_index(self) -> int:
        return self._index(self.cursor_location)

    @property
    def _before_ghost(self) -> str:
        return self.text[: self.cursor_index] if self._completes_inside else self.text

    def set_limits(self, most_rows: int, *, completes_inside: bool) -> None:
        """A mail or a drafted reply is completed at the end of any line, other text at its end."""
        if (most_rows, completes_inside) != (self._most_rows, self._completes_inside):
            self._most_rows, self._completes_inside = most_rows, completes_inside
            self.update_suggestion()

    @property
    def usual_rows(self) -> int:
        return max(_MAX_ROWS, self.app.size.height // 4)

    def place_cursor(self, index: int) -> None:
        self.move_cursor(self._location(index))

    def select_slot_within(self, start: int, end: int) -> bool:
        if found := SLOT.search(self.text, start, end):
            self.select_span(*found.span())
        return bool(found)

    def label(self, label: ComposerLabel, switch_key: str, reply_all_key: str) -> None:
        if label != self._label:
            self._label = label
            self.set_classes(f"-{label.kind}")
            self.border_title, self.placeholder = (
                words.plain(label.title),
                words.plain(label.prompt),
            )
            switch = words.hint(switch_key, label.switch, "switch_side")
            if label.others:
                switch = words.clickable(words.plain(reply_all_key, "bold $primary"), "reply_all")
                switch += words.plain(f" {label.others}", "$accent")
            self.border_subtitle = switch if label.switch or label.others else ""

    def offer(self, after: str, ghost: str) -> None:
        self._earlier = after, self.ghost, monotonic()
        self._ghost_after, self._ghost = after, ghost.partition("\n")[0]
        self.update_suggestion()

    def type(self, text: str) -> None:
        self.replace(text, *self.selection, maintain_selection_offset=False)

    def put(self, text: str, start: Location, end: Location) -> None:
        """Replace some text, as one step that can be undone."""
        self.history.checkpoint()
        self.replace(text, start, end, maintain_selection_offset=False)
        self.history.checkpoint()

    def replace_span(self, start: int, end: int, text: str) -> None:
        """Replace some text as one step that can be undone, and leave the cursor where it is."""
        self.history.checkpoint()
        self.replace(text, self._location(start), self._location(end))
        self.history.checkpoint()

    def add(self, text: str, body: tuple[int, int], at_end: bool) -> None:
        """Insert a text into the body, set apart from its neighbours, and select its first slot."""
        start, end = sorted(map(self._index, self.selection))
        if at_end or start < body[0] or end > body[1]:
            start = end = body[1]
        before, after = self.text[body[0] : start], self.text[end : body[1]]
        space = GAP if not after and "\n" in self.text + text else " "
        lead = space if before[-1:].strip() and before[-1] not in "([“" else ""
        text = lead + text + " " * after[:1].isalnum()
        self.put(text, self._location(start), self._location(end))
        self.select_slot_within(start, start + len(text))

    def highlight(self, unshared: tuple[str, ...], typos: list[tuple[int, int]]) -> None:
        if (marks := (mark_pattern(unshared), typos)) != (self.gaps, self._typos):
            self.gaps, self._typos = marks
            self.notify_style_update()  # drops the lines that TextArea has drawn
            self.refresh()

    def reset(self, text: str, cursor: int) -> None:
        self._ghost = ""
        self.load_text(text)
        self.place_cursor(cursor)

    def at_edge(self, direction: int) -> bool:
        """The cursor is in the first row (-1) or the last (1)."""
        rows = self.navigator
        check = rows.is_first_wrapped_line if direction < 0 else rows.is_last_wrapped_line
        return check(self.cursor_location)

    def action_jump(self, to_end: bool) -> None:
        self.move_cursor(self.document.end if to_end else (0, 0))

    def next_mark(self, *, slots_only: bool = False) -> bool:
        """Select the gap after the cursor, or the first. Typing then replaces it."""
        gaps = SLOT if slots_only else self.gaps
        after = self._index(max(self.selection))
        if found := gaps.search(self.text, after) or gaps.search(self.text):
            self.select_span(*found.span())
        return bool(found)

    def get_line(self, line_index: int) -> Text:
        line = super().get_line(line_index)
        offset = sum(len(above) + 1 for above in self.document.lines[:line_index])
        for start, end in self._typos:
            if start >= offset:
                line.stylize(
                    self.get_component_rich_style("composer--typo"), start - offset, end - offset
                )
        return line

    def _index(self, location: Location) -> int:
        return len(self.get_text_range((0, 0), location))

    def update_suggestion(self) -> None:
        """Called after each edit: what was typed along the ghost is cut off its front."""
        text, whole = self._before_ghost, self._ghost_after + self._ghost
        along = text.startswith(self._ghost_after) and whole.startswith(text)
        self._ghost_after, self._ghost = text, whole[len(text) :] if along else ""
        head, overflow = "", []
        inside = self._completes_inside and self.cursor_at_end_of_line
        if self._ghost and self.selection.is_empty and (inside or self.cursor_at_end_of_text):
            column = self.wrapped_document.location_to_offset(self.cursor_location).x
            wrapped = Content("x" * column + self._ghost).wrap(max(self.wrap_width, 8))
            head, *overflow = (line.plain for line in wrapped)
            head = head[column:] or " "
            if not self.cursor_at_end_of_text:  # the rows below are taken
                self._ghost, overflow = head.rstrip(), []
        self.suggestion = head
        if overflow != self._overflow:
            self._overflow = overflow
            self.refresh()
        rows = min(
            self.wrapped_document.height + len(overflow),
            self._most_rows or self.usual_rows,
        )
        if rows != self._rows:
            self._rows = rows
            self.styles.height = rows + 2
            self.call_after_refresh(self._show_from_top)

    def _show_from_top(self) -> None:
        """Scroll no further than the cursor needs, so that a greeting stays in view."""
        self.scroll_to(y=0, animate=False, immediate=True)
        self.scroll_cursor_visible()

    def watch_selection(self) -> None:
        if self._ghost:
            self.update_suggestion()

    def on_resize(self) -> None:
        self.call_next(self.update_suggestion)

    def render_line(self, y: int) -> Strip:
        below = y + self.scroll_offset.y - self.wrapped_document.height
        if 0 <= below < len(self._overflow) and self.has_focus:
            style = self.get_component_rich_style("text-area--suggestion")
            strip = Strip([Segment(self._overflow[below], style)])
            return strip.adjust_cell_length(self.size.width, self.rich_style)
        return super().render_line(y)
