"""Finding saved and past replies by their own words."""

from rapidfuzz import fuzz
from rapidfuzz.process import extractOne

from eed_assist.privacy.masker import Reading
from eed_assist.retrieval.terms import terms
from eed_assist.suggest.pool import Library
from eed_assist.suggest.results import SearchResult
from eed_assist.text import folded

MATCH = 75  # of 100: how near a typed word must be to a saved reply's


def search(library: Library, reading: Reading, query: str, limit: int) -> list[SearchResult]:
    """Saved replies first, then past ones. With no query, the saved ones and the commonest."""
    wanted, index = terms(query)[:16], library.index
    found = [
        SearchResult(reading.fill(text), text, "saved", title)
        for text, title in library.rules.saved.items()
        if all(_holds(terms(f"{title} {text}"), word) for word in wanted)
    ]
    replies = index.containing(query, 5 * limit) if wanted else index.commonest(5 * limit)
    entries = [library.entry(reply) for reply in replies]
    # Of those that hold as many of the words, the most used come first.
    entries.sort(
        key=lambda e: (-sum(_holds(terms(e.folded), word) for word in wanted), -e.reply.chats)
    )
    found += [
        SearchResult(reading.fill(entry.offered), entry.offered, "history", uses=entry.reply.uses)
        for entry in entries
        if entry.offered
    ]
    distinct: dict[str, SearchResult] = {}
    for one in found:
        if len(distinct) < limit and reading.allows(one.text, written=True):
            distinct.setdefault(folded(one.text), one)
    return list(distinct.values())


def _holds(words: tuple[str, ...], typed: str) -> bool:
    if any(word.startswith(typed) for word in words):
        return True
    return len(typed) > 3 and bool(extractOne(typed, words, scorer=fuzz.ratio, score_cutoff=MATCH))
