"""A help article, and the passages in which it is found and offered."""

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


class Passage(msgspec.Struct, frozen=True):
    """A part of an article that can be read alone."""

    id: str  # the article's
    title: str
    text: str
    url: str = ""
    heading: str = ""
    internal: bool = False
    figures_time: float = 0  # the article's
