"""Finding saved and past replies by their own words, and by what they answer."""

from collections.abc import Iterator, Sequence
from itertools import islice

from rapidfuzz import fuzz
from rapidfuzz.process import extractOne

from eed_assist.chat import digest
from eed_assist.retrieval.terms import terms
from eed_assist.suggest import guards, weights
from eed_assist.suggest.candidates import PAST, SAVED, Candidate
from eed_assist.suggest.catalog import RuledReply
from eed_assist.suggest.conflicts import conflict_of
from eed_assist.suggest.context import SuggestionContext
from eed_assist.suggest.results import SearchResult

MATCH = 75  # of 100: how near a typed word must be to a saved reply's
LEAST_COSINE, LEAST_SCORE = 0.4, 0.1  # of a match by meaning


def search(context: SuggestionContext, query: str, limit: int) -> list[SearchResult]:
    """Saved replies first, then past ones. With no query, the saved ones and the commonest."""
    wanted, catalog = terms(query)[:16], context.catalog
    index, titles = catalog.index, catalog.rules.saved
    replies = index.containing(query, 5 * limit) if wanted else index.commonest(5 * limit)
    found = [
        (_held(f"{title} {text}", wanted), Candidate(text, SAVED)) for text, title in titles.items()
    ]
    found = [(held, one) for held, one in found if held == len(wanted)]
    past = sorted(map(catalog.ruled, replies), key=lambda ruled: -ruled.reply.chats)
    found += [(_held(r.folded, wanted), _candidate(r)) for r in past if r.offered]
    found += [(len(wanted) - weights.MEANING_MATCH, one) for one in _by_meaning(context, query)]
    ordered = (one for _, one in sorted(found, key=lambda pair: -pair[0]))
    filled = guards.filled(context, ordered)
    current = (o for o in filled if o.kind.trusted or not conflict_of(catalog, o.template))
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


def _by_meaning(context: SuggestionContext, query: str) -> Iterator[Candidate]:
    matches = context.search.answers(context.masked.mask(query.strip()))
    close = [
        reply for reply, m in matches.items() if m.cosine >= LEAST_COSINE and m.score >= LEAST_SCORE
    ]
    saved = {digest(text): text for text in context.catalog.rules.saved}
    for reply in sorted(close, key=lambda reply: -matches[reply].score):
        if reply in saved:
            yield Candidate(saved[reply], SAVED)
        yield from (_candidate(r) for r in context.catalog.replies([reply]) if r.offered)


def _candidate(ruled: RuledReply) -> Candidate:
    return Candidate(ruled.offered or "", PAST, reply=ruled.reply)


def _held(text: str, wanted: Sequence[str]) -> float:
    return sum(_holds(terms(text), word) for word in wanted)


def _holds(words: tuple[str, ...], typed: str) -> bool:
    if any(word.startswith(typed) for word in words):
        return True
    return len(typed) > 3 and bool(extractOne(typed, words, scorer=fuzz.ratio, score_cutoff=MATCH))
