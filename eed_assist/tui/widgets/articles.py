"""The passages of help articles that bear on the chat."""

from collections.abc import Sequence

from textual.content import Content

from eed_assist.article import Passage
from eed_assist.tui import words
from eed_assist.tui.widgets.panel import SourcePanel

_TEXT_ROWS = 3


def passage_title(passage: Passage) -> Content:
    """The mark comes first, so that it is never cut off."""
    mark = words.plain("INTERNAL", "bold reverse $warning") + " " if passage.internal else Content()
    title = " › ".join(dict.fromkeys(filter(None, (passage.title, passage.heading))))
    return mark + words.plain(title or "Article", "bold $secondary")


class Articles(SourcePanel):
    def __init__(self, key: str) -> None:
        super().__init__("articles", key)
        self.passages: Sequence[Passage] = ()
        self.display = False

    def show(self, passages: Sequence[Passage]) -> None:
        if passages != self.passages:
            self.passages, self.display = passages, bool(passages)
            self.set_title("Articles")
            self.redraw()

    def rows(self, width: int) -> list[Content]:
        return [self._row(index, each, width - 2) for index, each in enumerate(self.passages)]

    def _row(self, index: int, passage: Passage, width: int) -> Content:
        title, text = passage_title(passage), words.plain(" ".join(passage.text.split()))
        if not self.full:
            return " " + words.one_line(title + " " + text.stylize(words.MUTED), width)
        body = text.stylize("$foreground 80%").wrap(max(width, 8))
        if len(body) > _TEXT_ROWS:
            body[_TEXT_ROWS - 1 :] = [words.one_line(body[_TEXT_ROWS - 1].rstrip() + "…", width)]
        actions = {"insert": "article_use"} if not passage.internal else {}
        actions["read"] = "article_read"
        if passage.url and not passage.internal:
            actions["link"] = "article_link"
        links = words.spread(Content(), words.links(actions, index), width)
        return words.lines(" " + line for line in (words.one_line(title, width), *body, links))
