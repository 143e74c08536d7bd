"""The window for a rule about a phrase."""

from collections.abc import Callable
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.content import Content
from textual.widgets import Input, Label, Static

from eed_assist.errors import UserError
from eed_assist.review.rule_edits import MAX_PHRASE, checked_rule
from eed_assist.store.rules import Kind, Rule
from eed_assist.tui import words
from eed_assist.tui.screens.dialogs import Dialog

_CHOICES: dict[Kind, str] = {
    "block_phrase": "Block every reply that holds it",
    "reword_phrase": "Reword it wherever it stands",
    "check": 'Mark its replies "check first"',
}


class PhraseRule(Dialog[Rule]):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("up", "step(-1)", "Up"),
        Binding("down", "step(1)", "Down"),
    ]
    heading, verb = "A rule about a phrase", "Keep"

    def __init__(self, phrase: str, reach: Callable[[str], int], rule: Rule | None = None) -> None:
        super().__init__()
        self._reach = reach
        self._kind: Kind = rule.kind if rule else "block_phrase"
        self._phrase = Input(phrase, "30-day returns", max_length=MAX_PHRASE)
        self._new = Input(rule.replacement if rule else "", "New words", max_length=MAX_PHRASE)
        self._choices, self._remark = Static(), Label()

    def body(self) -> ComposeResult:
        yield from (self._phrase, self._remark, self._choices, self._new)

    def on_mount(self) -> None:
        self._choices.auto_links = False
        self.action_choose(list(_CHOICES).index(self._kind))
        self.set_focus(self._phrase)

    def action_step(self, by: int) -> None:
        self.action_choose(list(_CHOICES).index(self._kind) + by)

    def action_choose(self, place: int) -> None:
        self._kind = list(_CHOICES)[place % len(_CHOICES)]
        self._choices.update(
            words.lines(
                Content.styled(
                    f" {'●' if kind == self._kind else '○'} {label}",
                    "bold $primary" if kind == self._kind else "",
                ).stylize(f"@click=screen.choose({number})")
                for number, (kind, label) in enumerate(_CHOICES.items())
            )
        )
        self._new.visible = self._kind == "reword_phrase"
        self.set_focus(self._new if self._new.visible and self._phrase.value else self._phrase)

    def on_input_changed(self) -> None:
        found = self._reach(self._phrase.value)
        held = f"Listed replies that hold it: {found:,}. " if self._phrase.value else ""
        self._remark.update(words.plain(f"{held}↑↓ choose:", words.MUTED))

    def action_confirm(self) -> None:
        if self._new.visible and not self._new.value and self.focused is self._phrase:
            self.set_focus(self._new)
            return
        try:
            new = self._new.value if self._new.visible else ""
            self.finish(checked_rule(self._kind, self._phrase.value, new))
        except UserError as error:
            self._remark.update(words.plain(str(error), "$warning"))
