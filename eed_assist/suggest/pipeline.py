"""The stages of a suggestion, in order. docs/architecture.md walks through them."""

from collections.abc import Iterator
from itertools import chain, islice

from eed_assist.suggest.candidates import ARTICLE, DECODED, PAST, SAVED, Candidate, CandidateKind
from eed_assist.suggest.context import SuggestionContext
from eed_assist.suggest.evidence import Evidence, with_model
from eed_assist.suggest.explanation import explain
from eed_assist.suggest.fusion import rank
from eed_assist.suggest.guards.hard_rules import filled, offered, passes
from eed_assist.suggest.paragraphs.drafting import COMPOSED
from eed_assist.suggest.paragraphs.weights import BEHIND, LEADING
from eed_assist.suggest.ranking.selection import (
    matching_draft,
    select,
    worth_showing,
    written_first,
)
from eed_assist.suggest.results import Answer
from eed_assist.suggest.retrievers import RETRIEVERS, look_up
from eed_assist.suggest.suitability import suitability

# Of two candidates that score the same, the earlier kind wins.
KINDS = COMPOSED, ARTICLE, SAVED, DECODED, PAST
BY_SOURCE = {kind.source: kind for kind in KINDS if kind is not COMPOSED}  # it mixes sources


def gather(context: SuggestionContext) -> Evidence:
    """Retrieve and fuse. No draft changes the result, so it is kept while the agent types."""
    found = look_up(context)
    rankings = [retrieve(context, found) for retrieve in RETRIEVERS]
    return with_model(context, rank(context, rankings, found.matches))


def answer(evidence: Evidence, draft: str = "", only: CandidateKind | None = None) -> Answer:
    """Propose candidates, guard them, select among them and explain the choice."""
    context, typing = evidence.context, bool(draft.strip())
    kinds = [only] if only else list(KINDS)
    proposed = {
        kind: filled(context, kind.propose(evidence))
        for kind in KINDS
        if kind in kinds or kind.predicts
    }
    reserves: dict[CandidateKind, Iterator[Candidate]] = {}
    if typing:
        found = [one for kind in kinds for one in proposed[kind]]
        found += [one for kind in kinds for one in filled(context, kind.look_up(evidence, draft))]
        candidates = predictions = matching_draft(offered(context, found), draft)
    else:
        led = any(one.weight >= LEADING for one in proposed.get(COMPOSED, ()))
        reserves = {kind: iter(proposed[kind]) for kind in kinds}
        candidates = [
            one for kind in kinds for one in islice(reserves[kind], BEHIND if led else kind.limit)
        ]
        predictions = [one for found in proposed.values() for one in found]
    first_leads = bool(only and only.generated and evidence.best_beam_leads)
    suits = suitability(evidence).suits

    def offer(one: Candidate) -> Candidate | None:
        """What may be offered of it, or else the next of its kind."""
        return one if typing else next(offered(context, chain([one], reserves[one.kind])), None)

    def guard(one: Candidate) -> bool:
        return passes(evidence, one, asked_for=typing) and (typing or suits(one))

    selected = select(candidates, predictions, context.turns, guard, first_leads, offer=offer)
    shown = selected if typing or only else written_first(worth_showing(selected))
    return explain(evidence, shown, typing)
