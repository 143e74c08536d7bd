"""Finding saved and past replies by their own words, and by what they answer."""

from collections.abc import Iterator, Sequence
from itertools import islice

from eed_assist.language.terms import terms
from eed_assist.suggest import weights
from eed_assist.suggest.candidates import PAST, SAVED, Candidate
from eed_assist.suggest.catalog import RuledReply
from eed_assist.suggest.context import SuggestionContext
from eed_assist.suggest.guards import hard_rules as guards
from eed_assist.suggest.guards.conflicts import conflict_of
from eed_assist.suggest.results import SearchResult
from eed_assist.suggest.sources.saved import meant_words

LEAST_COSINE, LEAST_SCORE = 0.4, 0.1  # of a match by meaning


def search(context: SuggestionContext, query: str, limit: int) -> list[SearchResult]:
    """Saved replies first, then past ones. With no query, the saved ones and the commonest."""
    wanted, catalog = terms(query)[:16], context.catalog
    index, titles = catalog.index, catalog.rules.saved
    replies = index.containing(query, 5 * limit) if wanted else index.commonest(5 * limit)
    saved = catalog.saved.holding(wanted, 5 * limit)
    found: list[tuple[float, Candidate]] = [(len(wanted), Candidate(one, SAVED)) for one in saved]
    past = sorted(map(catalog.ruled, replies), key=lambda ruled: -ruled.reply.chats)
    found += [(_held(r.folded, wanted), _candidate(r)) for r in past if r.offered]
    found += [(len(wanted) - weights.MEANING_MATCH, one) for one in _by_meaning(context, query)]
    ordered = (one for _, one in sorted(found, key=lambda pair: -pair[0]))
    filled = guards.filled(context, ordered)
    current = (o for o in filled if not conflict_of(catalog, o.template))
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
    for reply in sorted(close, key=lambda reply: -matches[reply].score):
        if saved := context.catalog.saved.text_of(reply):
            yield Candidate(saved, SAVED)
        yield from (_candidate(r) for r in context.catalog.replies([reply]) if r.offered)


def _candidate(ruled: RuledReply) -> Candidate:
    return Candidate(ruled.offered or "", PAST, reply=ruled.reply)


def _held(text: str, wanted: Sequence[str]) -> float:
    return sum(_holds(terms(text), word) for word in wanted)


def _holds(words: tuple[str, ...], typed: str) -> bool:
    return any(word.startswith(typed) for word in words) or bool(meant_words(typed, words))
