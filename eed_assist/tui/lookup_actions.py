"""The keys and links of the exemplars, the articles, search and saved replies."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from eed_assist.article import Passage
from eed_assist.chat import Chat
from eed_assist.desk.controllers.lookups import SearchItem
from eed_assist.desk.events import Notice
from eed_assist.language.letters import GAP
from eed_assist.suggest.results import Exemplar, Paragraph, Suggestion
from eed_assist.tui.screens.article import ArticleReader
from eed_assist.tui.screens.desk import DeskScreen
from eed_assist.tui.screens.dialogs import Confirm, PastChat, SaveReply
from eed_assist.tui.screens.records import open_records
from eed_assist.tui.screens.search import Search
from eed_assist.tui.widgets.panel import SourcePanel


class LookupActions:
    def __init__(self, screen: DeskScreen) -> None:
        self._screen, self._controller = screen, screen.controller
        lookups, suggestions = screen.controller.lookups, screen.controller.suggestions
        self._lookups = lookups
        on_exemplar = partial(_on_row, screen.exemplars, lambda: screen.exemplars.answer.exemplars)
        on_article = partial(_on_row, screen.articles, lambda: screen.articles.passages)
        self.handlers: dict[str, Callable[..., object]] = {
            "search": self._search,
            "save_reply": self._save,
            "block": self._block,
            "exemplars": self._exemplars,
            "exemplar_use": partial(on_exemplar, lookups.use_exemplar),
            "exemplar_chat": partial(on_exemplar, self._past_chat),
            "exemplar_out": partial(on_exemplar, suggestions.rule_out),
            "exemplars_back": suggestions.restore_exemplars,
            "records": partial(open_records, screen),
            "articles": self._articles,
            "article_use": partial(on_article, lookups.use),
            "article_read": partial(on_article, self._read),
            "article_link": partial(on_article, lookups.use_link),
        }

    def _search(self) -> None:
        chat = self._controller.chat

        def chosen(choice: tuple[SearchItem, int]) -> None:
            if self._controller.chat is chat:
                chat.count_keys(choice[1])
                self._lookups.use(choice[0])

        self._screen.open(Search(self._controller), chosen)

    def _save(self) -> None:
        lookups = self._lookups
        if self._controller.chat.draft.note:
            self._controller.emit(Notice("A note is not saved: customers could be offered it."))
        else:
            lookups.reply_template(
                lambda text, marked: self._screen.open(
                    SaveReply(text, unshared=marked), lookups.save_reply
                )
            )

    def _block(self) -> None:
        state = self._controller.suggestions
        marked: Suggestion | Paragraph | None
        marked = None if state.slot_values else self._controller.replies.suggestion(state.marked)
        if self._screen.scope == "paragraphs" and (part := self._controller.paragraphs.part):
            marked = part.offered
        if marked:
            # A rule on a whole draft, with its greeting and closing, would match none of its parts.
            parts = marked.paragraphs if isinstance(marked, Suggestion) else ()
            texts = [one.template for one in parts if one.purpose == "answer"] or [marked.template]
            confirm = Confirm("Never suggest this again?", GAP.join(texts), "Block")
            self._screen.open(confirm, lambda _: self._lookups.block(*texts))
        else:
            self._controller.emit(Notice("Mark a suggestion with {next} first, then block it."))

    def _exemplars(self) -> None:
        screen = self._screen
        if screen.exemplars.answer.exemplars or self._controller.chat.without:
            self._toggle(screen.exemplars)
        else:
            self._controller.emit(Notice("No past chat is shown for this message."))

    def _articles(self) -> None:
        if self._screen.articles.passages:
            self._toggle(self._screen.articles)
        else:
            self._controller.emit(Notice("No article fits this chat. {search} searches them all."))

    def _toggle(self, panel: SourcePanel) -> None:
        if self._screen.focused is panel:
            self._screen.go(self._screen.composer)
        else:
            panel.remove_class("-aside")
            self._screen.go(panel)
            panel.action_first()

    def _past_chat(self, exemplar: Exemplar) -> None:
        def show(chat: Chat | None) -> None:
            if chat is None:
                self._controller.emit(Notice("That chat is no longer in the history."))
            else:
                self._screen.open(PastChat(chat, exemplar.position))

        self._controller.ask("past chat", lambda it: it.past_chat(exemplar.key), show)

    def _read(self, passage: Passage) -> None:
        def show(article: list[Passage]) -> None:
            self._screen.open(ArticleReader(article, passage), self._lookups.use)

        self._lookups.article(passage, show)


def _on_row(
    panel: SourcePanel,
    items: Callable[[], Sequence[Any]],
    handle: Callable[[Any], object],
    index: int | None = None,
) -> None:
    """Act on the row whose link was clicked, or else on the highlighted one."""
    index = (panel.highlighted or 0) if index is None else index
    if index < len(items()):
        handle(items()[index])
