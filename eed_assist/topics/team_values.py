"""The phone numbers, addresses, links and codes that trusted text shows to be the team's."""

from collections.abc import Iterable, Set

from sqlite_utils import Database

from eed_assist.privacy.detectors.numbers import number_key
from eed_assist.privacy.detectors.values import KnownNumbers, Span, find_values
from eed_assist.privacy.masker import hide_pattern
from eed_assist.privacy.slots import CONTACTS, SLOT, slot
from eed_assist.retrieval.index import Index
from eed_assist.store.articles import current_articles

_KINDS = CONTACTS | {"postcode", "link", "code", "token"}
_SHORTEST = 5  # characters, since a shorter value may equal a customer's by chance


def team_values(db: Database, index: Index, replies: Iterable[str]) -> set[str]:
    """The keys of the values in these replies, in public articles and in `keep` phrases."""
    articles = (one.text for one in current_articles(db) if not one.internal)
    texts = *replies, *articles, *index.metadata.keep
    return {span.key for text in texts for span in _spans(text, index) if _is_shared(span, text)}


def with_team_values(masked: str, written: str, known: Set[str], index: Index) -> str:
    """A masked answer, with each slot filled in where the agent had `written` a `known` value."""
    spans = _spans(written, index, KnownNumbers(Span(0, 0, "phone", key) for key in known))
    values = [written[span.start : span.end] for span in spans if span.key in known]
    parts = SLOT.split(masked)  # the words between slots, and the slots' names, by turns
    for place in range(1, len(parts), 2):
        before, after = parts[place - 1], parts[place + 1]
        fitting = (value for value in values if before + value + after in written)
        parts[place] = next(fitting, slot(parts[place]))
    return "".join(parts)


def _spans(text: str, index: Index, known: KnownNumbers | None = None) -> list[Span]:
    return find_values(text, list(map(hide_pattern, index.metadata.hide)), known)[0]


def _is_shared(span: Span, text: str) -> bool:
    """Whether a value is of a kind that a team gives out, as a phone number without spaces is."""
    written = text[span.start : span.end]
    dialled = span.kind == "reference" and number_key(written) != written
    return (span.kind in _KINDS or dialled) and len(span.key) >= _SHORTEST
