"""Putting the body of a reply into a mail's greeting and closing, and finding it there again."""

from rapidfuzz import fuzz

from eed_assist.language.letters import GAP, is_greeting_or_signature
from eed_assist.sentences import paragraphs
from eed_assist.suggest.results import Frame, Paragraph, Suggestion

# A paragraph is an edited part of the frame if its similarity to one, out of 100, is at least this.
# It was set by hand.
_REWORDED = 70


def framed(body: str, frame: Frame | None) -> str:
    if not frame:
        return body
    return (frame.opening and frame.opening + GAP) + body + (frame.closing and GAP + frame.closing)


def body_span(text: str, frame: Frame | None) -> tuple[int, int]:
    """The start and end of a draft's body. The agent may have reworded the frame around it."""
    start, end = 0, len(text)
    if not frame:
        return start, end
    found = [(one.start(), one[0].rstrip()) for one in paragraphs(text)]
    if count := _count_in([one for _, one in found], frame.opening):
        at, last = found[count - 1]
        start, found = at + len(last), found[count:]
        start = len(text) - len(text[start:].lstrip(" ").removeprefix("\n").removeprefix("\n"))
    if count := _count_in([one for _, one in reversed(found)], frame.closing):
        end = len(text[: found[-count][0]].removesuffix("\n").removesuffix("\n"))
    return start, max(start, end)


def _count_in(outermost_first: list[str], side: str) -> int:
    """How many of a draft's first or last paragraphs belong to that side of the frame."""
    own = [one[0].rstrip() for one in paragraphs(side)]
    for place, one in enumerate(outermost_first[: len(own)]):
        addresses = not place and one.split("\n")[0].endswith(",") and is_greeting_or_signature(one)
        if not (addresses or any(fuzz.ratio(one, each) >= _REWORDED for each in own)):
            return place
    return min(len(own), len(outermost_first))


def body_parts(suggestion: Suggestion) -> list[Paragraph | Suggestion]:
    """A suggestion without its greeting and closing. Each part has a `text` and its marks."""
    parts = [one for one in suggestion.paragraphs if one.purpose not in ("opening", "closing")]
    return [*parts] or [suggestion]
