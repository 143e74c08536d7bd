"""Holding a past reply against the articles that answer the questions it was sent for."""

from collections.abc import Iterable

from eed_assist.chat import digest
from eed_assist.language.quantities import quantities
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
    articles = filter(None, (catalog.answering(*use) for use in uses))
    return next(filter(None, (catalog.facts.conflict(text, one) for one in articles)), None)
