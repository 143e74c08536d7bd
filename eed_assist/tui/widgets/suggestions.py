"""Up to three suggestions, each with its cue and its two buttons."""

from collections.abc import Sequence
from functools import lru_cache

from textual.content import Content

from eed_assist.desk.controllers.replying import needs_review
from eed_assist.desk.state.framing import body_parts
from eed_assist.suggest.results import Answer, Stretches, Suggestion
from eed_assist.text import plural
from eed_assist.tui import words
from eed_assist.tui.keys import ACCEPTS, Keymap
from eed_assist.tui.widgets.panel import Panel

_CUES = {
    "likely": ("●●● likely", "$success"),
    "possible": ("●●○ possible", "$foreground 80%"),
    "guess": ("●○○ guess", words.MUTED),
}
_CHECK_FIRST = Content.styled("! check first", "bold $warning")
_UNMARKED = "$foreground 75%"
_GUTTER = 3
_USUAL_ROWS = 6, 8  # The panel keeps this many rows, in a short terminal and in a tall one.
_ALL_BUTTONS = 76  # From this width in cells, Edit is shown beside Add.
_WORDY = 66  # cells from which "check first" leaves room for the cue's word


class Suggestions(Panel, can_focus=False):
    """The composer keeps the focus, so the mark is this widget's own."""

    def __init__(self, keymap: Keymap) -> None:
        super().__init__("suggestions")
        self._keymap = keymap
        self.answer = Answer()
        self.choices: Sequence[str] = ()
        self.marked: int | None = None
        self._message = Content()
        self._adding, self._verb = False, "Accept"
        self._room: int | None = None  # rows inside the frame, once they are shared out

    def show(
        self,
        answer: Answer,
        marked: int | None,
        message: str,
        *,
        adding: bool,
        verb: str = "Accept",
    ) -> None:
        """`adding`: there is a draft that they can be added to."""
        self._adding, self._verb = adding, verb
        self.answer, self.choices, self.marked = answer, (), marked
        self._message = words.plain(message, words.MUTED)
        unfamiliar = not answer.familiar and bool(answer.suggestions or not answer.notice)
        self.set_class(unfamiliar, "-unfamiliar")
        nothing = "Nothing answers this message" + ": these are the nearest" * bool(
            answer.suggestions
        )
        self.set_title(nothing if unfamiliar else "Suggestions")
        self.redraw()
        self.highlighted = marked  # scrolls it into view

    def show_choices(self, title: str, choices: Sequence[str], marked: int | None) -> None:
        """Something else to pick with the same keys: a slot's values, or the demo's messages."""
        self.answer, self.choices, self.marked, self._message = Answer(), choices, marked, Content()
        self.remove_class("-unfamiliar")
        self.set_title(title)
        self.redraw()
        self.highlighted = marked

    @property
    def count(self) -> int:
        return len(self.choices or self.answer.suggestions)

    def fit(self, rows: int) -> int:
        """Shorten the texts to about so many rows, and say how many it takes."""
        if (room := rows - self.gutter.height) != self._room:
            self._room = room
            self.redraw()
        # The height for three short ones holds for fewer too, so that nothing jumps as they change.
        usual = self.gutter.height + _USUAL_ROWS[self.roomy]
        wanted = min(self.wanted_rows, usual) if self.choices else self.wanted_rows  # those scroll
        self.styles.height = height = max(wanted, min(usual, rows))
        return height if self.display else 0

    def rows(self, width: int) -> list[Content]:
        indent, suggestions = Content("  "), self.answer.suggestions
        message = words.hanging(indent, indent, self._message, width) if self._message else []
        bodies = [_body(each, width - _GUTTER) for each in suggestions]
        room, marked = (self._room or 0) - len(message), self.marked
        gaps = (len(bodies) - 1) * self.roomy
        shares = share([*map(len, bodies)], room - len(bodies) - gaps, marked)
        # The marked one is read before it is sent, so the others give up their buttons for it.
        is_cut = any(
            place == marked and shares[place] < sum(bool(line.plain.strip()) for line in body)
            for place, body in enumerate(bodies)
        )
        is_tight = self._room is not None and (is_cut or room < 2 * len(bodies))
        rows = [self._choice(place, text, width) for place, text in enumerate(self.choices)]
        for place, (body, rows_left) in enumerate(zip(bodies, shares, strict=True)):
            if is_tight and place != marked:
                rows.append(self._one_line(place, body, width))
                continue
            rows_left = max(room - len(bodies) - self.roomy, 1) if is_tight else rows_left
            body = _shortened(suggestions[place], body, rows_left, width - _GUTTER)
            rows.append(self._card(place, body, width))
        return [*rows, words.lines(message)] if message else rows

    def _choice(self, place: int, text: str, width: int) -> Content:
        marked = place == self.marked
        key = self._keymap.label(f"accept_{place + 1}") if place in ACCEPTS.values() else ""
        edge = words.plain(f"{'▌' if marked else ' '}{key:<2} ", "bold $primary")
        row = words.one_line(edge + words.plain(text, "bold" * marked), width)
        return words.clickable(row, "choose", place)

    def _one_line(self, place: int, body: list[Content], width: int) -> Content:
        suggestion = self.answer.suggestions[place]
        facts = _CHECK_FIRST if suggestion.check else Content.styled(*_CUES[suggestion.cue])
        (text,) = cut(body, 1, width - _GUTTER - facts.cell_length - 1)
        line = Content.styled(f" {place + 1} ", "bold $primary") + text.stylize_before(_UNMARKED)
        return words.clickable(words.spread(line, facts, width), "mark", place)

    def _card(self, place: int, body: list[Content], width: int) -> Content:
        suggestion = self.answer.suggestions[place]
        number, marked = place + 1, place == self.marked
        edge = Content.styled("▌" if marked else " ", "$primary")
        first = edge + Content.styled(f"{number} ", "bold $primary")
        style = "" if marked else _UNMARKED  # only the customer's words are bold
        rows = [
            words.clickable(
                (edge + "  " if n else first) + line.stylize_before(style), "mark", place
            )
            for n, line in enumerate(body)
        ]
        cue, colour = _CUES[suggestion.cue]
        if suggestion.check and width < _WORDY:
            cue = cue.split()[0]
        facts = Content.assemble((cue, colour), (f" · {suggestion.source}", words.MUTED))
        if suggestion.unshared:
            facts += words.plain(" · one-off", words.MUTED)
        if (asked := sum(bool(part.question) for part in suggestion.paragraphs)) > 1:
            facts += words.plain(f" · {plural(asked, 'question')}", words.MUTED)
        if suggestion.title:
            facts += words.plain(f": {suggestion.title}", words.MUTED)
        accept, edit, add = f"accept_{number}", f"edit_{number}", f"add_{number}"
        verb = "Review" if self._verb != "Accept" and needs_review(suggestion) else self._verb
        buttons = words.button(verb, self._keymap.label(accept), accept, main=marked)
        if not self._adding or width >= _ALL_BUTTONS:
            buttons += " " + words.button("Edit", self._keymap.label(edit), edit)
        if self._adding:
            buttons += " " + words.button("Add", self._keymap.label(add, short=True), add)
        if suggestion.check:
            facts = _CHECK_FIRST + words.plain(" · ", words.MUTED) + facts
            reason = words.plain(f" · {suggestion.check}", words.MUTED)
            if facts.cell_length + reason.cell_length + buttons.cell_length + 4 <= width:
                facts += reason
        rows.append(words.spread(edge + "  " + facts, buttons, width))
        if self.roomy and number < self.count:
            rows.append(Content())
        return words.lines(rows)


@lru_cache(maxsize=32)
def _wrapped(text: str, marks: Stretches, width: int) -> list[Content]:
    return words.with_marks(text, marks).wrap(max(width, 8)) or [Content()]


def _body(suggestion: Suggestion, width: int) -> list[Content]:
    """A mail's greeting and closing are left out, since the composer shows them."""
    parts = (_wrapped(part.text, part.unshared, width) for part in body_parts(suggestion))
    return [line for part in parts for line in (Content(), *part)][1:]


def _shortened(
    suggestion: Suggestion, lines: list[Content], rows: int, width: int
) -> list[Content]:
    """Where a reply to several questions does not fit, the start of each answer is shown."""
    answers = [_wrapped(part.text, part.unshared, width) for part in body_parts(suggestion)]
    if not 1 < len(answers) <= rows < sum(bool(line.plain.strip()) for line in lines):
        return cut(lines, rows, width)
    shares = share([*map(len, answers)], rows, None)
    return [line for one, n in zip(answers, shares, strict=True) for line in cut(one, n, width)]


def share(wanted: list[int], rows: int, marked: int | None) -> list[int]:
    """Divide some rows among texts.

    Each gets one, the marked one gets all that it wants, and the others get the rest in turn.
    """
    shares = [1] * len(wanted)
    for _ in range(rows - len(wanted)):
        if short := [n for n, share in enumerate(shares) if share < wanted[n]]:
            shares[marked if marked in short else min(short, key=shares.__getitem__)] += 1
    return shares


def cut(lines: list[Content], rows: int, width: int) -> list[Content]:
    if len(lines) <= rows:
        return lines
    written = [line for line in lines if line.plain.strip()]
    if len(written) <= rows:
        return written
    more = words.plain(f" +{plural(len(written) - rows, 'line')}", f"italic {words.MUTED}")
    rest = Content(" ").join(line.rstrip() for line in written[rows - 1 :]) + "…"
    return [*written[: rows - 1], words.one_line(rest, width - more.cell_length) + more]
