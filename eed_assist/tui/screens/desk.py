"""The desk's widgets. The screen draws the controller's events, and decides nothing."""

from collections.abc import Callable, Sequence
from typing import Any

from msgspec.structs import replace
from textual import events, on
from textual.app import ComposeResult
from textual.containers import Container, Vertical
from textual.content import Content
from textual.message import Message
from textual.screen import Screen
from textual.widget import Widget
from textual.widgets import Static

from eed_assist.chat import unix_time
from eed_assist.desk.controller import DeskController
from eed_assist.desk.events import (
    Completed,
    CursorPlaced,
    DraftReplaced,
    Event,
    Notice,
    ReplyInserted,
    Signal,
    TextInserted,
    WordReplaced,
)
from eed_assist.desk.state.ticket_chat import TicketChat
from eed_assist.suggest.results import Answer
from eed_assist.tui import words
from eed_assist.tui.hints import composer_label, hints, opening_words, waiting_words
from eed_assist.tui.keys import Keymap, Scope
from eed_assist.tui.widgets.articles import Articles
from eed_assist.tui.widgets.bars import KeyBar, NoticeBar, StatusBar, TabBar
from eed_assist.tui.widgets.composer import Composer
from eed_assist.tui.widgets.conversation import ConversationPanel
from eed_assist.tui.widgets.envelope import EnvelopeBar
from eed_assist.tui.widgets.exemplars import Exemplars
from eed_assist.tui.widgets.paragraphs import Paragraphs, caption
from eed_assist.tui.widgets.record_bar import RecordBar
from eed_assist.tui.widgets.suggestions import Suggestions

WIDE = 110  # columns from which the exemplars stand beside the chat
BAR_ROWS = 3  # the tabs, the status and the keys
# Each pair is for a short terminal and for a tall one, and counts rows with their frames. This many
# are kept free for the conversation.
CONVERSATION_ROWS = 6, 14
BESIDE_A_DRAFT = 6, 8  # This many are kept for it while a drafted reply is worked on.
# These are the least and the most for the exemplars and articles, unless they stand beside the
# chat.
SOURCE_ROWS = (2, 4), (5, 7)


class DeskScreen(Screen[None], inherit_bindings=False):
    AUTO_FOCUS = "#composer"

    class Ready(Message):
        """The desk is drawn, and can take keys."""

    def __init__(self, controller: DeskController, samples: Sequence[str]) -> None:
        super().__init__()
        self.controller, self.samples = controller, samples
        self.keymap = keymap = Keymap(controller.settings.keys)
        self.tabs, self.key_bar = TabBar(), KeyBar()
        self.status = StatusBar(controller, keymap, demo=bool(samples))
        self.note, self.reminder, self.problems = NoticeBar(), NoticeBar(), NoticeBar()
        self.offer = NoticeBar(id="offer")
        self.opening = Static(
            opening_words(keymap, demo=bool(samples), inbox=controller.inbox.connected),
            id="opening",
        )
        self.conversation = ConversationPanel("conversation", keymap.label("conversation"))
        self.envelope = EnvelopeBar(keymap)
        self.exemplars = Exemplars(keymap.label("exemplars"))
        self.articles = Articles(keymap.label("articles"))
        self.sources = Container(self.exemplars, self.articles, id="sources")
        self.suggestions, self.composer = Suggestions(keymap), Composer()
        self.paragraphs = Paragraphs(controller.paragraphs, keymap.label("paragraphs"))
        self.record = RecordBar(controller, keymap.label("records"))
        self.caption = NoticeBar(id="caption")

    def compose(self) -> ComposeResult:
        yield self.tabs
        yield self.envelope
        with Vertical(id="body"):
            yield from (self.opening, self.conversation, self.sources, self.suggestions)
            yield self.record
            yield from (self.problems, self.offer, self.reminder, self.note)
            yield from (self.caption, self.composer, self.paragraphs)
        yield from (self.status, self.key_bar)

    def on_mount(self) -> None:
        self.screen_layout_refresh_signal.subscribe(self, lambda _: self._share_rows())
        self.controller.listeners.append(self.draw)
        self.controller.emit(Signal.CHAT)
        self.call_after_refresh(self.post_message, self.Ready())

    def on_unmount(self) -> None:
        self.controller.shutdown()

    @property
    def scope(self) -> Scope:
        if self.focused is self.conversation:
            return "conversation"
        if self.focused is self.paragraphs:
            return "paragraphs"
        if self.focused is self.articles:
            return "articles"
        return "exemplars" if self.focused is self.exemplars else "composer"

    def draw(self, event: Event) -> None:
        chat = self.controller.chat
        match event:
            case Signal.CHAT:
                if not chat.turns:
                    self.go(self.composer)
                self.composer.reset(chat.composer_text, chat.body_span[1])
                self.draw(Signal.NAMES)
            case Signal.FRAME if self.composer.text != chat.composer_text:
                self.composer.reset(chat.composer_text, chat.body_span[1])
                self._share_rows()
                self.report_composer()
            case Signal.NAMES | Signal.TURNS:
                self.draw(Signal.WAITING)
                self._draw_conversation()
                self._draw_draft()
            case Signal.WAITING:
                waiting = waiting_words(self.controller, self.keymap)
                self.tabs.show(self.controller.desk.chats, chat, waiting)
            case Signal.DRAFT | Signal.TYPOS:
                self._draw_draft()
            case Signal.SUGGESTIONS | Signal.PARAGRAPHS:
                self._draw_suggestions()
            case Signal.STATUS:
                self._draw_status()
            case Signal.FOCUS_COMPOSER:
                self.go(self.composer)
            case Notice(text, kind):
                self.note.show(words.plain(self.keymap.name_keys(text)), kind)
            case Completed(draft, continuation):
                self.composer.offer(draft, continuation)
            case DraftReplaced(text):
                self._draw_draft()
                self.composer.put(text, (0, 0), self.composer.document.end)
                self.composer.place_cursor(chat.body_span[1])
                self.composer.select_slot_within(0, len(chat.draft.text))
                self.report_composer()
            case ReplyInserted(text, at_end):
                self._draw_draft()
                self.composer.add(text, chat.body_span, at_end)
                self.report_composer()
            case WordReplaced(start, end, text):
                self.composer.replace_span(start, end, text)
                self.report_composer()
            case CursorPlaced(offset):
                self.composer.place_cursor(offset)
                self.report_composer()
            case TextInserted(text):
                self.composer.put(text, *self.composer.selection)
                self.report_composer()

    def report_composer(self) -> None:
        """Tell the controller what the composer holds, after anything that may have changed it."""
        self.controller.write(self.composer.text)
        self.controller.paragraphs.point(self.composer.cursor_index)
        if self.composer.selected_text != self.controller.suggestions.selected:
            self.controller.suggestions.select(self.composer.selected_text)
            self._draw_keys()

    def open(self, dialog: Screen[Any], then: Callable[[Any], object] = lambda _: None) -> None:
        """`then` gets the dialog's result, unless it was cancelled."""

        def closed(result: object) -> None:
            if result is not None:
                self.controller.attempt(then, result)

        if self.is_active:
            self.app.push_screen(dialog, closed)

    def go(self, widget: Widget) -> None:
        if self.focused is not widget:
            # The paragraphs are shown first, because a hidden widget cannot take the focus.
            self.set_class(widget is self.paragraphs, "-paragraphs")
            self.set_focus(widget, scroll_visible=False)

    @on(events.DescendantFocus)
    @on(events.Resize)
    def _arrange(self) -> None:
        wide, reading = self.size.width >= WIDE, self.scope in ("exemplars", "articles")
        self.set_class(wide, "-wide").set_class(reading and not wide, "-reading")
        self.set_class(self.conversation.roomy, "-tall")
        for panel in self.exemplars, self.articles:
            panel.full = wide or panel is self.focused
            panel.set_class(reading and not panel.full, "-aside").redraw()
        self._draw_keys()

    def _share_rows(self) -> None:
        """Divide the height among the composer, the suggestions and the chat, in that order."""
        tall, below = self.conversation.roomy, (self.problems, self.offer, self.reminder, self.note)
        room = self.size.height - BAR_ROWS
        room -= sum(bar.outer_size.height for bar in (self.envelope, *below) if bar.display)
        room -= self.record.display
        least, most = (0, 0) if self.has_class("-wide") else SOURCE_ROWS[tall]
        chat, drafted, rows = self.controller.chat, self.controller.paragraphs.parts, 0
        if (drafted or chat.unshared) and not tall:
            least = 0  # the mail and the reply to it come before the exemplars
        free = room - least - min(self.conversation.wanted_rows, BESIDE_A_DRAFT[tall])
        if drafted or chat.unshared:  # all that the agent confirms should be in view
            above = 1 if drafted else self.suggestions.gutter.height + self.suggestions.count
            rows = max(free - self.composer.gutter.height - above, self.composer.usual_rows)
        elif chat.frame and not chat.draft.text:
            rows = max(self.size.height // 3 - 5, 3)  # it leaves the room to the suggestions
        self.composer.set_limits(rows, completes_inside=bool(drafted or chat.frame))
        if self.scope == "paragraphs":
            room -= self.paragraphs.fit(free)
        else:
            room -= self.composer.outer_size.height + bool(drafted)
        kept = BESIDE_A_DRAFT if drafted else CONVERSATION_ROWS
        room -= min(self.conversation.wanted_rows, kept[tall])
        room -= self.suggestions.fit(room - least)
        if self.has_class("-wide") or self.has_class("-reading"):
            self.sources.styles.height = "100%" if self.has_class("-wide") else "1fr"
        else:
            self.sources.styles.height = (
                min(room, most) if room > self.exemplars.gutter.height else 0
            )

    def _draw_keys(self) -> None:
        demo, short = bool(self.samples), self.size.width < 150
        self.key_bar.show(hints(self.controller, self.keymap, self.scope, demo=demo, short=short))

    def _draw_conversation(self) -> None:
        chat = self.controller.chat
        title = words.one_line(words.plain(chat.subject), 36).plain or "Conversation"
        self.set_class(not (chat.turns or isinstance(chat, TicketChat)), "-empty")
        if isinstance(chat, TicketChat):
            if waited := words.waited(unix_time(chat.waiting_since)):
                title += f" · waiting {waited}"
            title += " · no longer in your inbox" * chat.left
            self.conversation.show_messages(chat.shown(), chat.name)
        else:
            self.conversation.show(chat.turns, chat.name)
        self.conversation.key = self.keymap.label("conversation") * (
            not isinstance(chat, TicketChat)
        )
        self.conversation.set_title(title)

    def _draw_draft(self) -> None:
        controller, chat = self.controller, self.controller.chat
        keys = self.keymap.label("switch_side"), self.keymap.label("reply_all")
        self.composer.label(composer_label(chat), *keys)
        mail = controller.mail
        self.envelope.show(
            mail.ticket, is_mailbox=bool(mail.mailbox), is_writing=bool(chat.draft.text)
        )
        typos = [(typo.start, typo.end) for typo in controller.spelling.typos]
        self.composer.highlight(chat.draft.unshared, typos)
        reminder = self.keymap.name_keys(controller.replies.reminder)
        self.reminder.show(words.plain(reminder), "warning")
        self._draw_keys()

    def _draw_suggestions(self) -> None:
        chat, state = self.controller.chat, self.controller.suggestions
        answering = bool(chat.turns or state.greeting)
        self.suggestions.display = answering or bool(self.samples)
        drafted = self.controller.paragraphs
        self._draw_paragraphs()
        if state.slot_values:
            slot = state.selected.strip("{}").replace("_", " ")
            self.suggestions.show_choices(
                f"Which {slot}? Pick one, or type it", state.slot_values, state.marked
            )
        elif drafted.parts:
            self.suggestions.show(Answer(), None, "", adding=False)
            self.suggestions.display = False
        elif chat.draft.note:
            self.suggestions.show(Answer(), None, "Nothing is suggested for a note.", adding=False)
        elif answering:
            verb = chat.mode.capitalize() if self.controller.inbox.connected else "Accept"
            message = self.controller.progress or self.keymap.name_keys(state.message)
            self.suggestions.show(
                state.answer, state.marked, message, adding=state.adding, verb=verb
            )
        else:
            self.suggestions.show_choices("Try a customer's message", self.samples, state.marked)
        sources = state.answer if chat.turns else Answer()
        if drafted.parts:  # no suggestion is on screen for an exemplar to point to
            sources = replace(drafted.answer or sources, suggestions=())
        self.exemplars.show(sources, len(chat.without))
        self.articles.show(sources)
        # A team with articles alone has no exemplars to make room for.
        self.exemplars.set_class(
            bool(sources.articles) and not (sources.exemplars or chat.without), "-unused"
        )
        if self.scope == "articles" and not sources.articles:
            self.go(self.composer)
        self._share_rows()
        self._draw_keys()

    def _draw_paragraphs(self) -> None:
        state = self.controller.paragraphs
        self.caption.show(caption(state, state.part) if state.part else Content())
        self.paragraphs.set_title(composer_label(self.controller.chat).title)
        if not state.parts and self.scope == "paragraphs":
            self.go(self.composer)

    def _draw_status(self) -> None:
        self.status.update()
        why, offer = self.controller.writer.error, self.controller.pastes.offer
        unsaved = why and f"Not in the database yet ({why}). Trying again."
        causes = dict.fromkeys(self.controller.inbox.problems.values())
        repeated = {each for each in causes for other in causes if each != other and each in other}
        problems = [f"{each} Trying again." for each in causes if each and each not in repeated]
        self.problems.show(words.plain(" ".join(filter(None, [unsaved, *problems]))), "warning")
        key = self.keymap.label("take_offer")
        take = words.button("Add to this chat", key, "take_offer", main=True)
        line = words.one_line(Content.assemble(take, " ", words.plain(offer[:400])), 400)
        self.offer.show(line if offer else Content())
