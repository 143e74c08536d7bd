"""What the keys do in the lists of replies and rules, and the rulings that hold for all."""

from textual.app import App

from eed_assist.review.grouping import ReplyGroup
from eed_assist.review.rule_edits import checked_rule
from eed_assist.review.session import ReviewSession
from eed_assist.store.rules import ON_PHRASES, Kind, Rule
from eed_assist.tui.review import rows
from eed_assist.tui.review.confirm import ConfirmRuling
from eed_assist.tui.review.listing import ChangeMaker
from eed_assist.tui.review.phrase import ConfirmPhrase, PhraseRule
from eed_assist.tui.screens.dialogs import Confirm, EditText, PastChat


class RulingActions:
    def __init__(
        self, app: App, review: ReviewSession, change: ChangeMaker, rule: ChangeMaker
    ) -> None:
        """`rule` makes a change as `change` does, and then moves on to the next reply."""
        self._app, self._review, self._change, self._rule = app, review, change, rule

    def rule_on(self, group: ReplyGroup, kind: Kind, done: str, new: str = "") -> None:
        def apply(others: list[ReplyGroup] | None) -> None:
            if others is not None:
                groups = [group, *others]
                self._rule(lambda: self._review.rule_on(groups, kind, new), f"{done} u undoes it.")

        scope = self._review.scope(group.text)
        # An approval leaves nothing wrong behind if it misses a lookalike.
        if scope.same or (scope.lookalikes and kind != "approve"):
            self._app.push_screen(ConfirmRuling(kind.capitalize(), group.text, scope), apply)
        else:
            apply([])

    def reword(self, item: ReplyGroup | Rule) -> None:
        conflict = None
        if isinstance(item, ReplyGroup):
            before = self._review.book.for_display(item.text) or item.text
            conflict = self._review.status(item).conflict
            heading = "Reword this reply"
        elif item.kind in ON_PHRASES:
            return self._ask_phrase(item.text, item)
        elif item.kind in ("saved", "reword"):
            before, heading = item.replacement or item.text, "Change its wording"
        else:
            return None

        def reworded(text: str | None) -> None:
            if not text or text == before:
                return
            if isinstance(item, ReplyGroup):
                self.rule_on(item, "reword", "Reworded.", text)
            else:
                texts = (item.text, text) if item.replacement else (text, "")
                self._change(
                    lambda: self._review.add(
                        checked_rule(item.kind, *texts, item.title), instead_of=[item]
                    ),
                    "Changed.",
                )

        proposed = before.replace(conflict.old, conflict.new) if conflict else before
        self._app.push_screen(EditText(heading, proposed), reworded)

    def phrase(self, item: object, searched: str) -> None:
        if isinstance(item, ReplyGroup) and (conflict := self._review.status(item).conflict):
            self._ask_phrase(conflict.old, Rule("reword_phrase", conflict.old, conflict.new))
        else:
            self._ask_phrase(searched)

    def _ask_phrase(self, phrase: str, proposed: Rule | None = None) -> None:
        old = proposed if proposed in self._review.rules else None

        def apply(rule: Rule) -> None:
            self._change(
                lambda: self._review.add(rule, instead_of=[old] if old else []),
                rows.KINDS[rule.kind][2],
            )

        def chosen(rule: Rule | None) -> None:
            if rule:
                preview = ConfirmPhrase(rule, self._review.preview(rule))
                self._app.push_screen(preview, lambda sure: apply(rule) if sure else None)

        self._app.push_screen(PhraseRule(phrase, proposed), chosen)

    def clear(self, item: ReplyGroup | Rule) -> None:
        if isinstance(item, ReplyGroup):
            self._change(lambda: self._review.clear(item), "Its ruling is cleared.")
        else:
            self._change(lambda: self._review.remove([item]), "Deleted. u brings it back.")

    def open(self, group: ReplyGroup) -> None:
        if use := self._review.last_use(group):
            self._app.push_screen(PastChat(*use))

    def switch_mode(self) -> None:
        book = self._review.book
        if book.approved_only:
            question, verb = "Leave approved-only mode?", "Switch off"
            text = "Any reply that is not blocked may be suggested again."
        else:
            question, verb = "Suggest approved replies only?", "Switch on"
            text = f"Approved, reworded and saved replies so far: {len(book.approved()):,}"
        done = f"Approved-only mode is {'off' if book.approved_only else 'on'}."
        self._app.push_screen(
            Confirm(question, text, verb),
            lambda sure: self._change(self._review.switch_mode, done) if sure else None,
        )
