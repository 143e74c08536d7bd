"""The windows that show which wordings a ruling touches, before it applies."""

import re
from difflib import SequenceMatcher
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import VerticalScroll
from textual.content import Content
from textual.widgets import OptionList, Static
from textual.widgets.option_list import Option

from eed_assist.review.grouping import ReplyGroup
from eed_assist.review.session import RulingScope
from eed_assist.review.topic_list import CheckedText
from eed_assist.text import UNSPACED
from eed_assist.tui import words
from eed_assist.tui.screens.dialogs import Dialog

_TOKEN = re.compile(rf"[^\W{UNSPACED}]+|\S")
_CONTEXT_CHARS = 40  # shown on each side of a difference


def differences(text: str, original: str) -> Content:
    """A text with what differs from the original marked, and long equal stretches left out."""
    text = " ".join(text.split())
    tokens, old = list(_TOKEN.finditer(text)), _TOKEN.findall(original)
    starts = [*(token.start() for token in tokens), len(text)]
    lowered = [word.lower() for word in old], [token[0].lower() for token in tokens]
    parts: list[Content] = []
    for change, old_start, old_end, start, end in SequenceMatcher(None, *lowered).get_opcodes():
        part = text[starts[start] : starts[end]]
        if change == "delete":
            gone = " ".join(old[old_start:old_end])
            parts.append(words.plain(gone, f"strike {words.MUTED}") + " ")
        elif change != "equal":
            parts.append(words.plain(part.rstrip(), words.OPEN_SLOT) + " " * part.endswith(" "))
        elif len(part) > 3 * _CONTEXT_CHARS:
            parts.append(words.plain(f"{part[:_CONTEXT_CHARS]}…{part[-_CONTEXT_CHARS:]}"))
        else:
            parts.append(words.plain(part))
    return Content("").join(parts)


class ConfirmRuling(Dialog[list[ReplyGroup]]):
    """Gives the lookalikes that the lead ticked."""

    BINDINGS: ClassVar[list[BindingType]] = [Binding("space", "tick", "Tick")]

    def __init__(self, verb: str, text: str, scope: RulingScope) -> None:
        super().__init__(classes="-large")
        self.heading, self.verb = f"{verb} this reply?", verb
        self._text, self._scope = text, scope
        self._ticked: set[int] = set()
        self._list = OptionList(*self._options(), id="wordings")

    def body(self) -> ComposeResult:
        yield Static(words.with_slots(self._text, "italic").stylize_before("bold"), id="ruled")
        yield self._list

    def _options(self) -> list[Option]:
        same, lookalikes = self._scope
        options = []
        if same:
            options.append(Option(words.plain("The same, typed another way:", "$primary")))
            options += (Option(self._line("✓", reply.uses, reply.text)) for reply in same)
        if lookalikes:
            advice = "Alike, but may mean something else. Space includes one:"
            options.append(Option(words.plain(advice, "$primary")))
            options += (Option(self._lookalike(n), str(n)) for n in range(len(lookalikes)))
        return options

    def _lookalike(self, number: int) -> Content:
        group = self._scope.lookalikes[number]
        return self._line("✓" if number in self._ticked else "○", group.uses, group.text)

    def _line(self, mark: str, uses: int, text: str) -> Content:
        return words.plain(f"{mark} {uses:,}×  ", words.MUTED) + differences(text, self._text)

    def action_tick(self) -> None:
        if (option := self._list.highlighted_option) and option.id:
            self._ticked ^= {int(option.id)}
            self._list.replace_option_prompt(option.id, self._lookalike(int(option.id)))

    def on_option_list_option_selected(self) -> None:
        self.action_tick()

    def action_confirm(self) -> None:
        self.finish([self._scope.lookalikes[number] for number in sorted(self._ticked)])


class ConfirmSaving(Dialog[bool]):
    verb = "Save"

    def __init__(self, replies: list[CheckedText], left: int) -> None:
        super().__init__(classes="-large")
        self.heading = f"Save these for the whole team? ({len(replies):,})"
        self._replies, self._left = replies, left

    def body(self) -> ComposeResult:
        parts: list[Content] = []
        for one in self._replies:
            title = words.plain(f"{one.title}: " * bool(one.title), "bold")
            parts += title + words.with_slots(one.text, "italic"), Content()
        yield VerticalScroll(Static(words.lines(parts)), id="changes")
        if self._left:
            left = f"Left for you to read one by one: {self._left:,}"
            yield Static(words.plain(left, words.MUTED))

    def action_confirm(self) -> None:
        self.finish(True)
