"""Holding a past reply against the articles that answer the questions it was sent for."""

from collections.abc import Iterable, Iterator

from eed_assist.chat import digest
from eed_assist.language.quantities import quantities
from eed_assist.language.questions import question
from eed_assist.suggest.article_retriever import ranked_passages, without_greetings
from eed_assist.suggest.catalog import ReplyCatalog
from eed_assist.suggest.guards.figures import Conflict

USES = 4  # the latest of a reply, whose questions are read


def conflict_of(catalog: ReplyCatalog, text: str, article: str | None = None) -> Conflict | None:
    """What makes a reply outdated, whatever is asked now. `article` answers the present chat."""
    if not catalog.facts.known or not quantities(text):
        return None
    return catalog.facts.conflict(text, article) or conflict_in_uses(
        catalog, text, catalog.index.last_uses(digest(text), USES)
    )


def conflict_in_uses(
    catalog: ReplyCatalog, text: str, uses: Iterable[tuple[int, int]]
) -> Conflict | None:
    """`uses` are chat keys, each with the reply's place in that chat."""
    found = (catalog.facts.conflict(text, article) for article in _answering(catalog, uses))
    return next(filter(None, found), None)


def _answering(catalog: ReplyCatalog, uses: Iterable[tuple[int, int]]) -> Iterator[str]:
    """For each use, the article that best answers the latest or first question before it."""
    for use in uses if catalog.articles else ():
        if use not in catalog.answering:
            chat = catalog.index.chat(use[0])
            turns = chat.turns[: use[1]] if chat else ()
            asked = {without_greetings(t, t) for t in (question(turns), question(turns[:1])) if t}
            index = catalog.articles
            matches = [m for t in asked if index for m in ranked_passages(index, t, (), {}, 1)]
            best = max(matches, key=lambda match: match.score, default=None)
            catalog.answering[use] = best.passage.id if best else ""
        if article := catalog.answering[use]:
            yield article
