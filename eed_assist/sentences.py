"""Cutting text into paragraphs and sentences, in any script."""

import re

_PARAGRAPH = re.compile(r"\S(?:.|\n(?![ \t]*\n))*")
# A full stop ends no sentence after "e.g.", a title such as "Dr." or the number of a list item.
_STOP = r"(?<!\b[a-z]\.[a-z])(?<!\b[DM]r)(?<!\bMrs)(?<!\bMs)(?<!^\d)(?<!^\d\d)"
# A line break ends a sentence, unless the line was wrapped by hand and goes on in lower case.
_SENTENCE = re.compile(
    rf"\S(?s:.*?)(?:(?=[.!?…]){_STOP}[.!?…]++[\"'”’)]*(?=\s)|[。！？؟।]+[」”）]?|(?=\n(?![a-z]))|\Z)",
    re.MULTILINE,
)


def paragraphs(text: str) -> list[re.Match[str]]:
    """The stretches of a text between its blank lines."""
    return list(_PARAGRAPH.finditer(text))


def sentences(text: str) -> list[re.Match[str]]:
    """The sentences of a text, without the white space between them."""
    return list(_SENTENCE.finditer(text))


def sentence_pieces(text: str) -> list[str]:
    """The sentences, each with the white space after it, so that joining them gives the text."""
    starts = [0, *(sentence.start() for sentence in sentences(text)[1:])]
    return [text[a:b] for a, b in zip(starts, [*starts[1:], len(text)], strict=True) if a < b]
