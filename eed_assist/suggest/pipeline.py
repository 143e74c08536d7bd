"""The stages of a suggestion, in order. docs/architecture.md walks through them."""

from itertools import islice

from eed_assist.suggest.candidates import KINDS, Candidate, CandidateKind
from eed_assist.suggest.context import SuggestionContext
from eed_assist.suggest.evidence import Evidence, with_model
from eed_assist.suggest.explanation import explain
from eed_assist.suggest.fusion import rank
from eed_assist.suggest.guards import filled, offered, passes
from eed_assist.suggest.paragraphs.drafting import DRAFT
from eed_assist.suggest.paragraphs.weights import BEHIND, LEADING
from eed_assist.suggest.results import Answer
from eed_assist.suggest.retrievers import RETRIEVERS, look_up
from eed_assist.suggest.selection import matching_draft, select, worth_showing, written_first
from eed_assist.suggest.suitability import Suitability


def gather(context: SuggestionContext) -> Evidence:
    """Retrieve and fuse. No draft changes the result, so it is kept while the agent types."""
    with context.paragraphs().embedding_clauses(context.masked.turns):
        found = look_up(context)
    rankings = [retrieve(context, found) for retrieve in RETRIEVERS]
    return with_model(context, rank(context, rankings, found.matches))


def answer(evidence: Evidence, draft: str = "", only: CandidateKind | None = None) -> Answer:
    """Propose candidates, guard them, select among them and explain the choice."""
    context, typing = evidence.context, bool(draft.strip())
    every = [DRAFT, *KINDS.values()]
    kinds = [only] if only else every
    proposed = {
        kind: filled(context, kind.propose(evidence))
        for kind in every
        if kind in kinds or kind.predicts
    }
    if typing:
        found = [one for kind in kinds for one in proposed[kind]]
        found += [one for kind in kinds for one in filled(context, kind.look_up(evidence, draft))]
        candidates = predictions = matching_draft(offered(context, found), draft)
    else:
        led = any(one.weight >= LEADING for one in proposed.get(DRAFT, ()))
        candidates = [
            one
            for kind in kinds
            for one in islice(offered(context, proposed[kind]), BEHIND if led else kind.limit)
        ]
        predictions = [one for found in proposed.values() for one in found]
    first_leads = bool(only and only.generated and evidence.best_beam_leads)
    suitability = Suitability(evidence)

    def guard(one: Candidate) -> bool:
        return passes(evidence, one, asked_for=typing) and (typing or suitability.suits(one))

    selected = select(candidates, predictions, context.turns, guard, first_leads)
    return explain(evidence, selected if typing or only else written_first(worth_showing(selected)))
