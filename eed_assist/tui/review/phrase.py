"""The window for a rule about a phrase."""

from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import VerticalScroll
from textual.content import Content
from textual.widgets import Input, Label, Static

from eed_assist.errors import UserError
from eed_assist.review.phrase_preview import PhrasePreview
from eed_assist.review.rule_edits import MAX_PHRASE, checked_rule
from eed_assist.store.rules import Kind, Rule
from eed_assist.tui import words
from eed_assist.tui.review.confirm import differences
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
    heading, verb = "A rule about a phrase", "Preview"

    def __init__(self, phrase: str, rule: Rule | None = None) -> None:
        super().__init__()
        self._kind: Kind = rule.kind if rule else "block_phrase"
        self._phrase = Input(phrase, "30-day returns", max_length=MAX_PHRASE)
        self._new = Input(rule.replacement if rule else "", "New words", max_length=MAX_PHRASE)
        about = "Only in replies about… (optional, as in: returns, refund)"
        self._subject = Input(rule.title if rule else "", about, max_length=MAX_PHRASE)
        self._choices = Static()
        self._remark = Label(words.plain("↑↓ choose, Tab goes to the next field", words.MUTED))

    def body(self) -> ComposeResult:
        yield from (self._phrase, self._remark, self._choices, self._new, self._subject)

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

    def action_confirm(self) -> None:
        if self._new.visible and not self._new.value and self.focused is self._phrase:
            self.set_focus(self._new)
            return
        try:
            new = self._new.value if self._new.visible else ""
            self.finish(checked_rule(self._kind, self._phrase.value, new, self._subject.value))
        except UserError as error:
            self._remark.update(words.plain(str(error), "$warning"))


class ConfirmPhrase(Dialog[bool]):
    verb = "Apply"

    def __init__(self, rule: Rule, preview: PhrasePreview) -> None:
        super().__init__(classes="-large")
        self.heading, self._preview = f"{_CHOICES[rule.kind]}?", preview

    def body(self) -> ComposeResult:
        counts, *spellings = self._preview.summary()
        parts = [words.plain(counts, "bold"), *map(words.plain, spellings), Content()]
        parts += (words.plain("· ") + differences(new, old) for old, new in self._preview.examples)
        yield VerticalScroll(Static(words.lines(parts)), id="changes")

    def action_confirm(self) -> None:
        self.finish(True)
