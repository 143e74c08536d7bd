"""Stage 5, guards: where a template becomes text to offer, or is refused."""

from collections.abc import Iterable

from eed_assist.generation.wellformed import broken
from eed_assist.privacy.slots import SLOT
from eed_assist.retrieval.terms import terms
from eed_assist.suggest import checks, weights
from eed_assist.suggest.candidates import Candidate
from eed_assist.suggest.context import SuggestionContext
from eed_assist.suggest.evidence import Evidence
from eed_assist.text import folded


def offer(context: SuggestionContext, candidate: Candidate) -> Candidate | None:
    """The candidate with the text that the agent would get, or None if there is none to give.

    Suggestions, search and completion from approved replies all take their text from here.
    """
    text = context.masked.fill(candidate.template)
    if not text.strip():
        return None
    candidate.text, candidate.folded = text, folded(text)
    if "{" in text and SLOT.search(text):
        candidate.boost *= weights.OPEN_SLOT
    return candidate


def offer_all(context: SuggestionContext, candidates: Iterable[Candidate]) -> list[Candidate]:
    """Those that can be offered. Any that come to read the same are merged, weights added."""
    distinct: dict[str, Candidate] = {}
    for candidate in candidates:
        if offered := offer(context, candidate):
            first = distinct.setdefault(offered.folded, offered)
            if first is not offered:
                first.weight += offered.weight
    return list(distinct.values())


def allowed(context: SuggestionContext, candidate: Candidate) -> bool:
    """Whether each detail in an offered text is this chat's or the team's."""
    kind = candidate.kind
    return kind.trusted or context.masked.allows(candidate.text, written=not kind.generated)


def passes(evidence: Evidence, candidate: Candidate, *, asked_for: bool) -> bool:
    """Checks too slow to run on every candidate: selection asks just before it takes one."""
    context, template = evidence.context, candidate.template
    if not asked_for and checks.asks_again(template, context.masked.given):
        return False
    if candidate.kind.generated:
        sources = [turn.text for turn in context.turns]
        sources += [pair.reply for pair in evidence.exemplars]
        if broken(template) or not checks.grounded(template, sources):
            return False
        if evidence.ranked.language and not _in_language(evidence, template):
            return False
    return allowed(context, candidate)


def _in_language(evidence: Evidence, template: str) -> bool:
    """The ranked replies are in the chat's language, so a reply in it is made of their words."""
    unknown = set(terms(template))
    for ruled in evidence.ranked.replies:
        unknown.difference_update(terms(ruled.reply.text))
        if not unknown:
            return True
    return False
