"""The review's one screen: a searchable list, what is marked in it, and the keys that rule."""

import sqlite3
from collections.abc import Callable, Sequence
from typing import ClassVar

from textual import events
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import VerticalScroll
from textual.content import Content
from textual.screen import Screen
from textual.widgets import Input, Static

from eed_assist.errors import UserError
from eed_assist.review.grouping import ReplyGroup
from eed_assist.review.rule_edits import checked_rule
from eed_assist.review.session import ReviewSession
from eed_assist.store.rules import ON_PHRASES, Kind, Rule
from eed_assist.tui import words
from eed_assist.tui.review import rows
from eed_assist.tui.review.confirm import ConfirmRuling
from eed_assist.tui.review.listing import Listing
from eed_assist.tui.review.phrase import ConfirmPhrase, PhraseRule
from eed_assist.tui.screens.dialogs import Confirm, EditText, PastChat
from eed_assist.tui.widgets.bars import KeyBar, NoticeBar

VIEWS = "Replies", "To review", "Held back", "Conflicts", "Rules"
ALL, UNRULED, HELD_BACK, OUTDATED, RULES = VIEWS
_KEYS = {
    "a": ("Approve", "approve"),
    "r": ("Reword", "reword"),
    "b": ("Block", "block"),
    "c": ("Clear", "clear"),
    "p": ("Phrase", "phrase"),
    "u": ("Undo", "undo"),
    "/": ("Search", "search"),
    "o": ("Open chat", "open"),
    "m": ("Mode", "mode"),
    "q": ("Quit", "quit"),
}
_RELABELLED = {
    OUTDATED: {"a": "Both are right", "r": "Update", "c": "", "m": ""},
    RULES: {"r": "Edit", "c": "Delete", "a": "", "b": "", "o": ""},
}


class ReviewScreen(Screen[None]):
    AUTO_FOCUS = "#rows"
    BINDINGS: ClassVar[list[BindingType]] = [
        *(Binding(key, action, label) for key, (label, action) in _KEYS.items()),
        Binding("delete", "clear"),
        Binding("ctrl+z", "undo"),
        Binding("ctrl+f", "search"),
        Binding("escape", "back"),
        Binding("down", "step(1)"),
        Binding("up", "step(-1)"),
        Binding("tab", "turn(1)"),
        Binding("shift+tab", "turn(-1)"),
    ]

    def __init__(self, review: ReviewSession) -> None:
        super().__init__()
        self.review, self.view = review, ALL
        self.search = Input(placeholder="/ searches; typos are fine", id="query", max_length=200)
        self.listing = Listing(self._row)
        self.detail, self.note = Static(), NoticeBar()
        self._views, self._columns, self._keys = Static(id="views"), Static(id="columns"), KeyBar()

    def compose(self) -> ComposeResult:
        yield from (self._views, self.search, self._columns, self.listing)
        yield VerticalScroll(self.detail, id="detail", can_focus=False)
        yield from (self.note, self._keys)

    def on_mount(self) -> None:
        self._show()

    def on_resize(self) -> None:
        self.set_class(self.size.height >= 34, "-tall")
        self._show_bars()

    def _row(self, item: ReplyGroup | Rule, width: int) -> Content:
        if isinstance(item, Rule):
            return rows.rule_row(item, width)
        return rows.reply_row(item, self.review.status(item), width)

    def _show(self, place: int = 0) -> None:
        review = self.review
        lists: dict[str, Callable[[str], Sequence[ReplyGroup | Rule]]] = {
            RULES: review.rules_holding,
            OUTDATED: review.comparable,
        }
        find = lists.get(self.view, review.groups)
        wanted: dict[str, Callable[..., bool]] = {
            UNRULED: review.is_unruled,
            HELD_BACK: review.is_held_back,
            OUTDATED: review.is_outdated,
        }
        self.listing.show(find(self.search.value), wanted.get(self.view, bool), place)
        self._columns.update(rows.RULE_COLUMNS if self.view == RULES else rows.REPLY_COLUMNS)
        self._show_detail()
        self._show_bars()

    def _show_detail(self) -> None:
        item = self.listing.marked
        if isinstance(item, ReplyGroup):
            text = rows.reply_detail(item, self.review.status(item), self.review.last_use(item))
        elif item:
            text = rows.rule_detail(item)
        elif self.listing.sifting:
            text = words.plain("Looking through the replies…")
        else:
            nothing = {
                ALL: "There are no replies yet: run `eed-assist import FILE` first.",
                UNRULED: "No reply is left without a ruling.",
                HELD_BACK: "Every reply's wording is shared or trusted.",
                OUTDATED: "Nothing contradicts a newer article or saved reply.",
                RULES: "There are no rules yet. Rule on a reply, or press p for a phrase.",
            }[self.view]
            text = words.plain("Nothing has those words." if self.search.value else nothing)
        self.detail.update(text)

    def _show_bars(self) -> None:
        tabs = Content(" ").join(
            words.clickable(
                Content.styled(
                    f" {view} ",
                    "bold $background on $primary" if view == self.view else "on $panel",
                ),
                f"turn({place - VIEWS.index(self.view)})",
            )
            for place, view in enumerate(VIEWS)
        )
        mode = words.hint("m", "Approved-only off ", "mode")
        if self.review.book.approved_only:
            badge = Content.styled(" APPROVED ONLY ", "bold $background on $warning")
            mode = words.clickable(badge, "mode")
        tabs += " " + words.hint("Tab", "", "turn(1)")
        self._views.update(words.spread(tabs, mode, self.size.width))
        labels = _RELABELLED.get(self.view, {})
        hints = [(key, labels.get(key, label), action) for key, (label, action) in _KEYS.items()]
        if self.search.has_focus:
            hints = [("Enter", "Go to the list", "step(0)"), ("Esc", "Clear the search", "back")]
        self._keys.show([hint for hint in hints if hint[1]])

    def on_descendant_focus(self) -> None:
        self._show_bars()

    def on_input_changed(self) -> None:
        self._show()

    def on_input_submitted(self) -> None:
        self.action_step(0)

    def on_option_list_option_highlighted(self) -> None:
        self._show_detail()

    def on_listing_sifted(self) -> None:
        self._show_detail()

    async def on_click(self, event: events.Click) -> None:
        if action := event.style.meta.get("do"):
            await self.run_action(action)

    def action_step(self, by: int) -> None:
        self.set_focus(self.listing)
        self.listing.step(by)

    def action_turn(self, by: int) -> None:
        self.view = VIEWS[(VIEWS.index(self.view) + by) % len(VIEWS)]
        self.note.show(Content())
        self._show()

    def action_search(self) -> None:
        self.set_focus(self.search)

    def action_back(self) -> None:
        self.search.value = ""
        self.note.show(Content())
        self.set_focus(self.listing)

    def action_quit(self) -> None:
        self.app.exit()

    def _change(self, change: Callable[[], None], done: str, *, advance: bool = False) -> None:
        try:
            change()
        except (UserError, sqlite3.OperationalError) as error:
            self.note.show(words.plain(str(error)), "warning")
            return
        self.note.show(words.plain(done))
        # Among those still to review, the next one moves up by itself.
        self._show((self.listing.highlighted or 0) + (advance and self.view == ALL))

    def _rule_on_marked(self, kind: Kind, done: str, new: str = "") -> None:
        if not isinstance(group := self.listing.marked, ReplyGroup):
            return

        def apply(others: list[ReplyGroup] | None) -> None:
            if others is not None:
                groups = [group, *others]
                self._change(lambda: self.review.rule_on(groups, kind, new), done, advance=True)

        scope = self.review.scope(group.text)
        # An approval leaves nothing wrong behind if it misses a lookalike.
        if scope.same or (scope.lookalikes and kind != "approve"):
            self.app.push_screen(ConfirmRuling(kind.capitalize(), group.text, scope), apply)
        else:
            apply([])

    def action_approve(self) -> None:
        self._rule_on_marked("approve", "Approved. u undoes it.")

    def action_block(self) -> None:
        self._rule_on_marked("block", "Blocked. u undoes it.")

    def action_reword(self) -> None:
        item, conflict = self.listing.marked, None
        if isinstance(item, ReplyGroup):
            before = self.review.book.for_display(item.text) or item.text
            conflict = self.review.status(item).conflict
            heading = "Reword this reply"
        elif item and item.kind in ON_PHRASES:
            return self._ask_phrase(item.text, item)
        elif item and item.kind in ("saved", "reword"):
            before, heading = item.replacement or item.text, "Change its wording"
        else:
            return None

        def reworded(text: str | None) -> None:
            if not text or text == before:
                return
            if isinstance(item, ReplyGroup):
                self._rule_on_marked("reword", "Reworded. u undoes it.", text)
            else:
                texts = (item.text, text) if item.replacement else (text, "")
                self._change(
                    lambda: self.review.add(
                        checked_rule(item.kind, *texts, item.title), instead_of=item
                    ),
                    "Changed.",
                )

        proposed = before.replace(conflict.old, conflict.new) if conflict else before
        self.app.push_screen(EditText(heading, proposed), reworded)

    def action_phrase(self) -> None:
        item = self.listing.marked
        if isinstance(item, ReplyGroup) and (conflict := self.review.status(item).conflict):
            self._ask_phrase(conflict.old, Rule("reword_phrase", conflict.old, conflict.new))
        else:
            self._ask_phrase(self.search.value.strip())

    def _ask_phrase(self, phrase: str, proposed: Rule | None = None) -> None:
        old = proposed if proposed in self.review.rules else None

        def apply(rule: Rule) -> None:
            self._change(lambda: self.review.add(rule, instead_of=old), rows.KINDS[rule.kind][2])

        def chosen(rule: Rule | None) -> None:
            if rule:
                preview = ConfirmPhrase(rule, self.review.preview(rule))
                self.app.push_screen(preview, lambda sure: apply(rule) if sure else None)

        self.app.push_screen(PhraseRule(phrase, proposed), chosen)

    def action_clear(self) -> None:
        item = self.listing.marked
        if isinstance(item, ReplyGroup):
            self._change(lambda: self.review.clear(item), "Its ruling is cleared.")
        elif item:
            self._change(lambda: self.review.remove([item]), "Deleted. u brings it back.")

    def action_undo(self) -> None:
        self._change(self.review.undo, "Undone.")

    def action_open(self) -> None:
        if isinstance(group := self.listing.marked, ReplyGroup) and (
            use := self.review.last_use(group)
        ):
            self.app.push_screen(PastChat(*use))

    def action_mode(self) -> None:
        book = self.review.book
        if book.approved_only:
            question, verb = "Leave approved-only mode?", "Switch off"
            text = "Any reply that is not blocked may be suggested again."
        else:
            question, verb = "Suggest approved replies only?", "Switch on"
            text = f"Approved, reworded and saved replies so far: {len(book.approved()):,}"
        done = f"Approved-only mode is {'off' if book.approved_only else 'on'}."
        self.app.push_screen(
            Confirm(question, text, verb),
            lambda sure: self._change(self.review.switch_mode, done) if sure else None,
        )
