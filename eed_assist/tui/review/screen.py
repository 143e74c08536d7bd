"""The review's one screen: a searchable list, what is marked in it, and the keys that rule."""

import sqlite3
from collections.abc import Callable, Sequence
from functools import partial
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
from eed_assist.review.session import ReviewSession
from eed_assist.review.topic_list import OpenTopic, Task, TopicList
from eed_assist.store.rules import Rule
from eed_assist.tui import words
from eed_assist.tui.review import rows, topic_rows
from eed_assist.tui.review.listing import Listing
from eed_assist.tui.review.ruling_actions import RulingActions
from eed_assist.tui.review.topic_actions import TopicActions
from eed_assist.tui.widgets.bars import KeyBar, NoticeBar

Row = Task | ReplyGroup | Rule
VIEWS = "Topics", "Replies", "To review", "Held back", "Conflicts", "Rules"
TOPICS, ALL, UNRULED, HELD_BACK, OUTDATED, RULES = VIEWS
_ROOMY_TABS = 90  # cells from which the tabs fit with gaps between them
_KEYS = {
    "a": ("Approve", "approve"),
    "r": ("Reword", "reword"),
    "b": ("Block", "block"),
    "d": ("", "dismiss_row"),
    "n": ("", "next_wording"),
    "A": ("", "approve_all"),
    "c": ("Clear", "clear"),
    "p": ("Phrase", "phrase"),
    "u": ("Undo", "undo"),
    "/": ("Search", "search"),
    "o": ("Open chat", "open"),
    "m": ("Mode", "mode"),
    "q": ("Quit", "quit"),
}
_RELABELLED = {
    TOPICS: dict.fromkeys("bcpm", "")
    | {"a": "Save", "r": "Edit", "d": "Dismiss", "n": "Next wording", "A": "Save all ready"},
    OUTDATED: {"a": "Both are right", "r": "Update", "c": "", "m": ""},
    RULES: {"r": "Edit", "c": "Delete", "a": "", "b": "", "o": ""},
}


class ReviewScreen(Screen[None]):
    AUTO_FOCUS = "#rows"
    BINDINGS: ClassVar[list[BindingType]] = [
        *(Binding(key, action, label) for key, (label, action) in _KEYS.items()),
        Binding("delete", "clear"),
        Binding("space", "read_on"),
        Binding("ctrl+z", "undo"),
        Binding("ctrl+f", "search"),
        Binding("escape", "back"),
        Binding("down", "step(1)"),
        Binding("up", "step(-1)"),
        Binding("tab", "turn(1)"),
        Binding("shift+tab", "turn(-1)"),
    ]

    def __init__(self, review: ReviewSession, topics: TopicList) -> None:
        super().__init__()
        self.review, self.topics, self.view = review, topics, TOPICS
        self.search = Input(id="query", max_length=200)
        self.listing = Listing(self._row)
        self.detail, self.note = Static(), NoticeBar()
        self._detail_box = VerticalScroll(self.detail, id="detail", can_focus=False)
        self._views, self._columns, self._keys = Static(id="views"), Static(id="columns"), KeyBar()

    def compose(self) -> ComposeResult:
        yield from (self._views, self.search, self._columns, self.listing)
        yield from (self._detail_box, self.note, self._keys)

    def on_mount(self) -> None:
        advancing = partial(self._change, advance=True)
        self._rulings = RulingActions(self.app, self.review, self._change, advancing)
        self._on_topics = TopicActions(self.app, self.review, self.topics, self._change)
        self._show()

    def on_resize(self) -> None:
        self.set_class(self.size.height >= 34, "-tall")
        self._show_bars()

    def _row(self, item: Row, width: int) -> Content:
        if isinstance(item, Task):
            return topic_rows.task_row(item, self.topics, width)
        if isinstance(item, Rule):
            return rows.rule_row(item, width)
        return rows.reply_row(item, self.review.status(item), width)

    def _show(self, place: int = 0) -> None:
        review = self.review
        lists: dict[str, Callable[[str], Sequence[Row]]] = {
            TOPICS: self.topics.holding,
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
        self.set_class(self.view == TOPICS, "-topics")
        self.search.placeholder = "/ searches" + "; typos are fine" * (self.view != TOPICS)
        self._show_detail()
        self._show_bars()

    def _show_detail(self) -> None:
        item = self.listing.marked
        if isinstance(item, Task):
            text = self._on_topics.proposed(item)
            if isinstance(item, OpenTopic):
                text += "\n" + topic_rows.past_exchanges(item)
        elif isinstance(item, ReplyGroup):
            text = rows.reply_detail(item, self.review.status(item), self.review.last_use(item))
        elif item:
            text = rows.rule_detail(item)
        elif self.listing.sifting:
            text = words.plain("Looking through the replies…")
        elif self.search.value:
            text = words.plain("Nothing has those words.")
        elif self.view == TOPICS:
            text = topic_rows.ending(self.topics)
        else:
            nothing = {
                ALL: "There are no replies yet: run `eed-assist import FILE` first.",
                UNRULED: "No reply is left without a ruling.",
                HELD_BACK: "Every reply's wording is shared or trusted.",
                OUTDATED: "Nothing contradicts a newer article or saved reply.",
                RULES: "There are no rules yet. Rule on a reply, or press p for a phrase.",
            }[self.view]
            text = words.plain(nothing)
        self.detail.update(text)
        self._detail_box.scroll_y = 0

    def _show_bars(self) -> None:
        roomy = self.size.width >= _ROOMY_TABS
        tabs = Content(" " * roomy).join(
            words.clickable(
                Content.styled(
                    f" {view} ",
                    "bold $background on $primary" if view == self.view else "on $panel",
                ),
                f"turn({place - VIEWS.index(self.view)})",
            )
            for place, view in enumerate(VIEWS)
        )
        mode = words.hint("m", "Approved-only off " if roomy else "Mode ", "mode")
        if self.review.book.approved_only:
            badge = Content.styled(" APPROVED ONLY ", "bold $background on $warning")
            mode = words.clickable(badge, "mode")
        tabs += " " + words.hint("Tab", "", "turn(1)")
        self._views.update(words.spread(tabs, mode, self.size.width))
        if self.view == TOPICS:
            self._columns.update(topic_rows.progress(self.topics, self.size.width))
        else:
            self._columns.update(rows.RULE_COLUMNS if self.view == RULES else rows.REPLY_COLUMNS)
        self._show_keys()

    def _show_keys(self) -> None:
        labels = _RELABELLED.get(self.view, {})
        if isinstance(item := self.listing.marked, Task):
            labels = labels | topic_rows.key_labels(item)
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
        self._show_keys()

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
        # In the other lists, the next row moves up by itself.
        self._show((self.listing.highlighted or 0) + (advance and self.view == ALL))

    def action_approve(self) -> None:
        if isinstance(item := self.listing.marked, Task):
            box = self._detail_box.scrollable_content_region
            lines = self._on_topics.proposed(item).wrap(max(box.width, 1))
            self._on_topics.accept(item, len(lines) <= box.height and not self._detail_box.scroll_y)
        elif isinstance(item, ReplyGroup):
            self._rulings.rule_on(item, "approve", "Approved.")

    def action_approve_all(self) -> None:
        tasks = self.topics.holding(self.search.value)
        if self.view == TOPICS and not self._on_topics.accept_clean(tasks):
            self.note.show(
                words.plain("No reply here is free of marks and doubts: take them singly.")
            )

    def action_block(self) -> None:
        if isinstance(item := self.listing.marked, ReplyGroup):
            self._rulings.rule_on(item, "block", "Blocked.")
        elif isinstance(item, Task):
            self.note.show(words.plain("d dismisses this row. To block a reply, Tab to Replies."))

    def action_reword(self) -> None:
        if isinstance(item := self.listing.marked, Task):
            self._on_topics.edit(item)
        elif item:
            self._rulings.reword(item)

    def action_next_wording(self) -> None:
        if isinstance(item := self.listing.marked, Task):
            self._on_topics.next_wording(item)
            self._show_detail()

    def action_dismiss_row(self) -> None:
        if isinstance(item := self.listing.marked, Task):
            self._on_topics.dismiss(item)

    def action_clear(self) -> None:
        if isinstance(item := self.listing.marked, ReplyGroup | Rule):
            self._rulings.clear(item)

    def action_open(self) -> None:
        if isinstance(item := self.listing.marked, Task):
            self._on_topics.open(item)
        elif isinstance(item, ReplyGroup):
            self._rulings.open(item)

    def action_read_on(self) -> None:
        box = self._detail_box
        at_end = box.scroll_y >= box.max_scroll_y
        box.scroll_y = 0 if at_end else box.scroll_y + max(box.size.height - 1, 1)

    def action_phrase(self) -> None:
        self._rulings.phrase(self.listing.marked, self.search.value.strip())

    def action_undo(self) -> None:
        self._change(self.review.undo, "Undone.")

    def action_mode(self) -> None:
        self._rulings.switch_mode()
