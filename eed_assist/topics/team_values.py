"""The phone numbers, addresses, links and codes that trusted text shows to be the team's."""

from collections.abc import Iterable, Iterator, Set

from sqlite_utils import Database

from eed_assist.privacy.detectors.values import find_values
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
    return {key for text in texts for key, _ in _values(text, index)}


def with_team_values(masked: str, written: str, known: Set[str], index: Index) -> str:
    """A masked answer, with each slot filled in where the agent had `written` a `known` value."""
    values = [value for key, value in _values(written, index) if key in known]
    parts = SLOT.split(masked)  # the words between slots, and the slots' names, by turns
    for place in range(1, len(parts), 2):
        before, after = parts[place - 1], parts[place + 1]
        fitting = (value for value in values if before + value + after in written)
        parts[place] = next(fitting, slot(parts[place]))
    return "".join(parts)


def _values(text: str, index: Index) -> Iterator[tuple[str, str]]:
    """Each value's key, which is the same however it is spelt, and its spelling here."""
    for span in find_values(text, list(map(hide_pattern, index.metadata.hide)))[0]:
        if span.kind in _KINDS and len(span.key) >= _SHORTEST:
            yield span.key, text[span.start : span.end]
