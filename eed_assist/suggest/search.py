"""Finding replies and passages by their own words, and by what they answer."""

from collections.abc import Sequence
from itertools import islice

from eed_assist.article import Passage
from eed_assist.chat import Source
from eed_assist.language.terms import terms
from eed_assist.suggest.catalog import RuledReply
from eed_assist.suggest.context import SuggestionContext
from eed_assist.suggest.guards.conflicts import conflict_of
from eed_assist.suggest.ranking.ranked import WORTH_READING, RankedPool
from eed_assist.suggest.results import SearchResult
from eed_assist.suggest.sources.saved import meant_words
from eed_assist.text import folded

MEANING_MATCH = 0.5  # a reply that answers the query ranks as if it lacked this many of its words
READ_AHEAD = 5  # times the limit, since rules leave some out


def search(
    context: SuggestionContext, query: str, asked: RankedPool | None, limit: int
) -> list[SearchResult]:
    """Saved replies first, then past ones. With no query, the saved ones and the commonest.

    `asked` is the pool for the query, as if a customer had written it. One-offs are found too, and
    the app opens them with their unshared words marked.
    """
    wanted, catalog, many = terms(query)[:16], context.catalog, READ_AHEAD * limit
    replies = catalog.index.containing(query, many) if wanted else catalog.index.commonest(many)
    past = map(catalog.body_of, sorted(replies, key=lambda reply: -reply.chats))
    # Each with its rank, its template, and the past reply that it is, unless it is a saved one.
    found: list[tuple[float, str | None, RuledReply | None]]
    found = [(len(wanted), text, None) for text in catalog.saved.holding(wanted, many)]
    found += [(_held(ruled.folded, wanted), ruled.offered, ruled) for ruled in past]
    for row in asked.order if asked else ():
        if asked and asked.probabilities[row] >= WORTH_READING:
            one, rank = asked[row], len(wanted) - MEANING_MATCH
            found += [(rank, catalog.saved.text_of(reply), None) for reply in one.ids]
            found += [(rank, one.ruled.offered, one.ruled)] if one.ruled else []
    results: dict[str, SearchResult] = {}
    for _, template, ruled in sorted(found, key=lambda one: -one[0]):
        if len(results) < limit and template and not conflict_of(catalog, template):
            text, title = context.masked.fill(template), catalog.rules.saved.get(template, "")
            source: Source = "history" if ruled else "saved"
            uses = ruled.reply.uses if ruled else 0
            results.setdefault(folded(text), SearchResult(text, template, source, title, uses))
    return list(results.values())


def search_passages(
    context: SuggestionContext, query: str, asked: RankedPool | None, limit: int
) -> list[Passage]:
    """Those that answer a query, then those that hold its words. With no query, the first few."""
    if not (index := context.catalog.articles):
        return []
    if not asked:
        return index.passages(range(min(limit, index.metadata.passages)))
    answering = [passage for passage, chance in asked.passages if chance >= WORTH_READING]
    typed = index.passages(list(index.containing(query, limit)))
    return list(islice(dict.fromkeys(answering + typed), limit))


def _held(text: str, wanted: Sequence[str]) -> float:
    return sum(_holds(terms(text), word) for word in wanted)


def _holds(words: tuple[str, ...], typed: str) -> bool:
    return any(word.startswith(typed) for word in words) or bool(meant_words(typed, words))
