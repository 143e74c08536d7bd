"""The past exchanges behind the suggestions."""

import re

from textual.content import Content

from eed_assist.sentences import sentences
from eed_assist.suggest.results import Answer, Exemplar
from eed_assist.tui import words
from eed_assist.tui.widgets.panel import SourcePanel

_LINKS = {"use reply": "exemplar_use", "open chat": "exemplar_chat", "rule out": "exemplar_out"}
_FULL_CHARS = 400  # An exemplar's question and its reply are each cut to this many cells.
_GLANCE_ROWS = 1, 3  # While the focus is elsewhere, its question and its reply get this many rows.
_SLIGHT = 0.05  # a smaller weight would draw less than one cell of its bar
_DATED = 76  # cells from which a brief row has room for its date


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
        exemplars = self.answer.exemplars  # heaviest first
        shown = len(exemplars) if self.has_focus else sum(e.weight >= _SLIGHT for e in exemplars)
        rows = [draw(place, each, width) for place, each in enumerate(exemplars[:shown])]
        if folded := len(exemplars) - shown:
            more = words.plain(f" +{folded} with hardly any weight", f"italic {words.MUTED}")
            rows.append(words.clickable(more, "exemplars"))
        return rows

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
        day = Content.styled(words.day(exemplar.time) if width >= _DATED else "", words.MUTED)
        reply = words.plain(" ".join(exemplar.reply.split()), words.MUTED)
        return words.spread(self._weight(place, exemplar, 5).pad_left(1) + reply, day, width - 1)

    def _in_full(self, place: int, exemplar: Exemplar, width: int) -> Content:
        """Until the agent comes here, the question is cut to its nearest sentence."""
        head = self._weight(place, exemplar, min(max(width - 27, 5), 20)).pad_left(1)
        asked, answered = Content.styled(" ┃ ", "$accent"), Content.styled(" │ ", "$primary")
        asked = answered if exemplar.speaker == "agent" else asked
        context = _context(exemplar) if self.has_focus else _nearest_sentence(exemplar)
        context = words.one_line(context, _FULL_CHARS).stylize_before(words.MUTED)
        reply = words.with_slots(exemplar.reply, "italic").stylize_before("$foreground 80%")
        reply = words.one_line(reply, _FULL_CHARS)
        most = (_FULL_CHARS, _FULL_CHARS) if self.has_focus else _GLANCE_ROWS
        day = Content.styled(words.day(exemplar.time), words.MUTED)
        return words.lines(
            [
                words.spread(head, day, width - 1),
                *(asked + line for line in words.first_lines(context, width - 4, most[0])),
                *(answered + line for line in words.first_lines(reply, width - 4, most[1])),
                words.spread(Content(), words.links(_LINKS, place), width - 1),
            ]
        )


def _context(exemplar: Exemplar) -> Content:
    content = words.with_slots(exemplar.context, "italic")
    for start, end in exemplar.matches:
        content = content.stylize("bold $accent", start, end)
    return content


def _nearest_sentence(exemplar: Exemplar) -> Content:
    """The one that shares most with this chat; failing that, a question, or else the longest."""

    def nearness(sentence: re.Match[str]) -> tuple[int, bool, int]:
        shared = sum(sentence.start() <= start < sentence.end() for start, _ in exemplar.matches)
        return shared, sentence[0].endswith(("?", "？")), len(sentence[0])

    best = max(sentences(exemplar.context), key=nearness, default=None)
    return _context(exemplar)[best.start() : best.end()] if best else Content()
