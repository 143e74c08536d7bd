"""Finding a drafted reply's paragraphs in the composer's text, whatever was typed or undone."""

from collections.abc import Mapping, Sequence
from difflib import SequenceMatcher
from itertools import groupby
from typing import NamedTuple

from eed_assist.language.letters import GAP
from eed_assist.sentences import paragraphs
from eed_assist.suggest.results import Paragraph

Offers = Mapping[Paragraph, Paragraph]  # a text on offer, and the paragraph whose place it takes


class DraftPart(NamedTuple):
    start: int
    end: int
    text: str
    place: Paragraph | None  # the drafted one where it stands; None for the agent's own addition
    offered: Paragraph | None  # what it reads as; None once the agent has changed it


def draft_parts(text: str, drafted: Sequence[Paragraph], offers: Offers) -> list[DraftPart]:
    """Divide a draft into its paragraphs, each matched with the offered one that it came from.

    The list is empty if no offered paragraph is left in the draft. Earlier `offers` win over later
    ones.
    """
    places: dict[str, Paragraph] = {}
    for one, place in offers.items():
        for piece in paragraphs(one.text):
            places.setdefault(piece[0].rstrip(), place)
    pieces = paragraphs(text)
    now = [places.get(piece[0].rstrip()) for piece in pieces]
    if not any(now):
        return []
    # A piece that was changed stands where the one that is missing stood.
    was: list[Paragraph | None] = [one for one in drafted for _ in paragraphs(one.text)]
    for kind, first, last, start, end in SequenceMatcher(None, was, now, False).get_opcodes():
        changed = [at for at in range(start, end) if not now[at]] if kind == "replace" else []
        for at, missing in zip(changed, was[first:last], strict=False):
            now[at] = missing
    found = []
    for _, group in groupby(range(len(pieces)), lambda at: now[at] or at):
        run = list(group)
        start, end, owner = pieces[run[0]].start(), pieces[run[-1]].end(), now[run[0]]
        same = (one for one, at in offers.items() if at == owner and one.text == text[start:end])
        found.append(DraftPart(start, end, text[start:end], owner, next(same, None)))
    return found


def without_part(parts: Sequence[DraftPart], at: int) -> tuple[int, int]:
    """The stretch to delete, so that one blank line is left where the part stood."""
    if at + 1 < len(parts):
        return parts[at].start, parts[at + 1].start
    return parts[at - 1].end if at else 0, parts[at].end


def with_part(parts: Sequence[DraftPart], at: int, text: str) -> tuple[int, str]:
    """Where to insert an answer and what, so that it follows a part but never the closing."""
    place = parts[at].place
    if place and place.purpose == "closing":
        return parts[at].start, text + GAP
    return parts[at].end, GAP + text
