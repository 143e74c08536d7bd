"""The passages of help articles that bear on the chat."""

from collections.abc import Sequence

from textual.content import Content

from eed_assist.article import Passage
from eed_assist.suggest.results import Answer
from eed_assist.tui import words
from eed_assist.tui.widgets.panel import SourcePanel

_TEXT_ROWS = 3


def passage_title(passage: Passage) -> Content:
    """A passage's title. "INTERNAL" stands before it, so that a narrow row never cuts that off."""
    mark = words.plain("INTERNAL", "bold reverse $warning") + " " if passage.internal else Content()
    title = " › ".join(dict.fromkeys(filter(None, (passage.title, passage.heading))))
    return mark + words.plain(title or "Article", "$secondary")


class Articles(SourcePanel):
    def __init__(self, key: str) -> None:
        super().__init__("articles", key)
        self.passages: Sequence[Passage] = ()
        self._suggested: set[str] = set()  # the titles of the articles that a suggestion quotes
        self.display = False

    def show(self, answer: Answer) -> None:
        """Each article is shown once, by its best passage."""
        best = {each.id: each for each in reversed(answer.articles)}
        passages = [each for each in answer.articles if best[each.id] is each]
        suggested = {each.title for each in answer.suggestions if each.source == "article"}
        if (passages, suggested) != (self.passages, self._suggested):
            self.passages, self._suggested, self.display = passages, suggested, bool(passages)
            self.set_title("Articles")
            self.redraw()

    def rows(self, width: int) -> list[Content]:
        return [self._row(index, each, width - 2) for index, each in enumerate(self.passages)]

    def _row(self, index: int, passage: Passage, width: int) -> Content:
        """A passage's row. Without the focus, only the best is in full, unless it is suggested."""
        title, text = passage_title(passage), words.plain(" ".join(passage.text.split()))
        if not self.has_focus and passage.title in self._suggested:
            return " " + words.one_line(title + words.plain(" is suggested", words.MUTED), width)
        if not (self.has_focus or (self.full and not index)):
            return " " + words.one_line(title + " " + text.stylize(words.MUTED), width)
        body = words.first_lines(text.stylize("$foreground 80%"), width, _TEXT_ROWS)
        actions = {"insert": "article_use"} if not passage.internal else {}
        actions["read"] = "article_read"
        if passage.url and not passage.internal:
            actions["link"] = "article_link"
        links = words.spread(Content(), words.links(actions, index), width)
        return words.lines(" " + line for line in (words.one_line(title, width), *body, links))
