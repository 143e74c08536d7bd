"""The three suggestions, each with its cue and its two buttons."""

from collections.abc import Sequence

from textual.content import Content

from eed_assist.suggest.results import Answer, Suggestion
from eed_assist.tui import words
from eed_assist.tui.keys import Keymap
from eed_assist.tui.widgets.panel import Panel

_CUES = {
    "likely": ("●●● likely", "$success"),
    "possible": ("●●○ possible", "$foreground 80%"),
    "guess": ("●○○ guess", words.MUTED),
}
_WORDY = 66  # cells from which "check first" leaves room for the cue's word


class Suggestions(Panel, can_focus=False):
    """The composer keeps the focus, so the mark is this widget's own."""

    def __init__(self, keymap: Keymap) -> None:
        super().__init__("suggestions")
        self._keymap = keymap
        self.answer = Answer()
        self.samples: Sequence[str] = ()
        self.marked: int | None = None
        self._message = Content()

    def show(self, answer: Answer, marked: int | None, message: str = "") -> None:
        self.answer, self.samples, self.marked = answer, (), marked
        self._message = words.plain(message, words.MUTED)
        unfamiliar = not answer.familiar and bool(answer.suggestions or not answer.notice)
        self.set_class(unfamiliar, "-unfamiliar")
        self.set_title("Nothing similar seen: only guesses" if unfamiliar else "Suggestions")
        self.redraw()
        self.highlighted = marked  # scrolls it into view

    def show_samples(self, samples: Sequence[str], marked: int | None) -> None:
        self.answer, self.samples, self.marked, self._message = Answer(), samples, marked, Content()
        self.remove_class("-unfamiliar")
        self.set_title("Try a customer's message")
        self.redraw()

    @property
    def count(self) -> int:
        return len(self.samples or self.answer.suggestions)

    def rows(self, width: int) -> list[Content]:
        rows = [self._sample(place, text, width) for place, text in enumerate(self.samples)]
        rows += [self._card(n, each, width) for n, each in enumerate(self.answer.suggestions)]
        if self._message:
            indent = Content("  ")
            rows.append(words.lines(words.hanging(indent, indent, self._message, width)))
        return rows

    def _sample(self, place: int, text: str, width: int) -> Content:
        marked = place == self.marked
        row = words.plain("▌ " if marked else "  ", "$accent") + words.plain(text, "bold" * marked)
        return words.clickable(words.one_line(row, width), "sample", place)

    def _card(self, place: int, suggestion: Suggestion, width: int) -> Content:
        number, marked = place + 1, place == self.marked
        edge = Content.styled("▌" if marked else " ", "$primary")
        first = edge + Content.styled(f"{number} ", "bold $primary")
        body = words.with_slots(suggestion.text).stylize_before("bold" * marked)
        rows = [
            words.clickable(row, "mark", place)
            for row in words.hanging(first, edge + "  ", body, width)
        ]
        cue, colour = _CUES[suggestion.cue]
        if suggestion.check and width < _WORDY:
            cue = cue.split()[0]
        facts = Content.assemble((cue, colour), (f" · {suggestion.source}", words.MUTED))
        accept, edit = f"accept_{number}", f"edit_{number}"
        buttons = words.button("Accept", self._keymap.label(accept), accept, main=marked)
        buttons += " " + words.button("Edit", self._keymap.label(edit), edit)
        if suggestion.check:
            warning = words.plain("! check first", "bold $warning")
            facts = warning + words.plain(" · ", words.MUTED) + facts
            reason = words.plain(f" · {suggestion.check}", words.MUTED)
            if facts.cell_length + reason.cell_length + buttons.cell_length + 4 <= width:
                facts += reason
        rows.append(words.spread(edge + "  " + facts, buttons, width))
        if self.roomy and number < self.count:
            rows.append(Content())
        return words.lines(rows)
