"""The past exchanges behind the suggestions."""

from contextlib import suppress
from datetime import date

from textual.content import Content

from eed_assist.suggest.results import Answer, Exemplar
from eed_assist.tui import words
from eed_assist.tui.widgets.panel import SourcePanel

_LINKS = {"use reply": "exemplar_use", "open chat": "exemplar_chat", "rule out": "exemplar_out"}
_FULL_CHARS = 400
_DATED = 56  # cells from which a brief row has room for its date


class Exemplars(SourcePanel):
    def __init__(self, key: str) -> None:
        super().__init__("exemplars", key)
        self.answer = Answer()
        self._ruled_out: int | None = None

    def show(self, answer: Answer, ruled_out: int = 0) -> None:
        if (answer, ruled_out) == (self.answer, self._ruled_out):
            return
        self.answer, self._ruled_out = answer, ruled_out
        title = "Exemplars"
        if answer.exemplars:
            weights = "the model's weights" if answer.weighed_by == "model" else "search scores"
            title += f" · {weights}" if answer.familiar else " · weak matches"
        self.set_title(title + (f" · {ruled_out} ruled out" if ruled_out else ""))
        self.redraw()

    def rows(self, width: int) -> list[Content]:
        draw = self._in_full if self.full else self._in_brief
        return [draw(place, each, width) for place, each in enumerate(self.answer.exemplars)]

    def _weight(self, place: int, exemplar: Exemplar, cells: int) -> Content:
        """The bar, the number, and the suggestions that this exemplar fed."""
        whole, half = divmod(round(exemplar.weight * cells * 2), 2)
        bar = "━" * whole + "╸" * half
        fed = [n for n, each in enumerate(self.answer.suggestions, 1) if place in each.exemplars]
        mark = f"→{','.join(map(str, fed))}" if fed else ""
        return Content.assemble(
            (bar, "$secondary" if self.answer.familiar else words.MUTED),
            ("─" * (cells - len(bar)), words.FAINT),
            (f"{exemplar.weight:5.0%} ", "bold"),
            (f"{mark:<4} ", "bold $primary"),
            ("≠ outdated " * bool(exemplar.outdated), "bold $warning"),
        )

    def _in_brief(self, place: int, exemplar: Exemplar, width: int) -> Content:
        left, context = self._weight(place, exemplar, 5).pad_left(1), _context(exemplar)
        day = Content.styled(_day(exemplar) if width >= _DATED else "", words.MUTED)
        reply = Content.styled(" ↳ ", "$primary") + words.plain(exemplar.reply, words.MUTED)
        if width < _DATED:  # with room for one of the two, only replies tell like questions apart
            left += reply[1:]
        elif (left := left + context).cell_length + day.cell_length + 12 < width:
            left += reply
        return words.spread(left, day, width - 1)

    def _in_full(self, place: int, exemplar: Exemplar, width: int) -> Content:
        head = self._weight(place, exemplar, min(max(width - 27, 5), 20)).pad_left(1)
        links = words.links(_LINKS, place)
        asked, answered = Content.styled(" ┃ ", "$accent"), Content.styled(" │ ", "$primary")
        asked = answered if exemplar.speaker == "agent" else asked
        context = words.one_line(_context(exemplar), _FULL_CHARS)
        reply = words.with_slots(exemplar.reply, "italic").stylize_before("$foreground 80%")
        return words.lines(
            [
                words.spread(head, Content.styled(_day(exemplar), words.MUTED), width - 1),
                *words.hanging(asked, asked, context, width - 1),
                *words.hanging(answered, answered, words.one_line(reply, _FULL_CHARS), width - 1),
                words.spread(Content(), links, width - 1),
                *([Content()] if self.roomy else []),
            ]
        )


def _context(exemplar: Exemplar) -> Content:
    content = words.with_slots(exemplar.context, "italic")
    for start, end in exemplar.matches:
        content = content.stylize("bold $accent", start, end)
    return content


def _day(exemplar: Exemplar) -> str:
    with suppress(ValueError):
        day = date.fromisoformat((exemplar.time or "")[:10])
        return f"{day.day} {day:%b %Y}"
    return ""
