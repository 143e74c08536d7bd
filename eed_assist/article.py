"""A help article, and the passages in which it is found and offered."""

from collections.abc import Callable

import msgspec

from eed_assist.chat import Origin


class Section(msgspec.Struct, frozen=True, array_like=True):
    heading: str  # with those above it, as in "Returns > Gifts"; "" for the article's opening
    text: str  # plain text, with an empty line between paragraphs


class Article(msgspec.Struct, frozen=True, omit_defaults=True):
    id: str
    title: str
    sections: tuple[Section, ...]
    url: str = ""
    internal: bool = False  # for agents to read, and never to send
    source: str = ""  # the file or helpdesk that it came from
    origin: Origin = "imported"
    figures_time: float = 0  # when its figures last changed; see store/figure_times.py

    @property
    def text(self) -> str:
        return "\n\n".join(part for s in self.sections for part in (s.heading, s.text) if part)

    def mentions(self, holds: Callable[[str], bool]) -> bool:
        """Whether `holds` is true of its text or of any of its names."""
        return any(map(holds, (self.id, self.title, self.text, self.url)))


class Passage(msgspec.Struct, frozen=True):
    """A part of an article that can be read alone."""

    id: str  # the article's
    title: str
    text: str
    url: str = ""
    heading: str = ""
    internal: bool = False
    figures_time: float = 0  # the article's
