"""Finding saved and past replies by their own words."""

from itertools import islice

from rapidfuzz import fuzz
from rapidfuzz.process import extractOne

from eed_assist.retrieval.terms import terms
from eed_assist.suggest import guards
from eed_assist.suggest.candidates import PAST, SAVED, Candidate
from eed_assist.suggest.context import SuggestionContext
from eed_assist.suggest.results import SearchResult

MATCH = 75  # of 100: how near a typed word must be to a saved reply's


def search(context: SuggestionContext, query: str, limit: int) -> list[SearchResult]:
    """Saved replies first, then past ones. With no query, the saved ones and the commonest."""
    wanted, catalog = terms(query)[:16], context.catalog
    index, titles = catalog.index, catalog.rules.saved
    found = [
        Candidate(text, SAVED)
        for text, title in titles.items()
        if all(_holds(terms(f"{title} {text}"), word) for word in wanted)
    ]
    replies = index.containing(query, 5 * limit) if wanted else index.commonest(5 * limit)
    # Of those that hold as many of the words, the most used come first.
    past = sorted(
        map(catalog.ruled, replies),
        key=lambda r: (-sum(_holds(terms(r.folded), word) for word in wanted), -r.reply.chats),
    )
    found += [Candidate(ruled.offered, PAST, reply=ruled.reply) for ruled in past if ruled.offered]
    filled = guards.filled(context, found)
    current = (
        one for one in filled if one.kind.trusted or not catalog.facts.conflict(one.template)
    )
    # One-offs are found too: the app opens them with their unshared words marked.
    return [
        SearchResult(
            one.text,
            one.template,
            one.kind.source,
            titles.get(one.template, ""),
            one.reply.uses if one.reply else 0,
        )
        for one in islice(current, max(limit, 0))
    ]


def _holds(words: tuple[str, ...], typed: str) -> bool:
    if any(word.startswith(typed) for word in words):
        return True
    return len(typed) > 3 and bool(extractOne(typed, words, scorer=fuzz.ratio, score_cutoff=MATCH))
