"""Stage 5, guards: where a template becomes text to offer, or is refused."""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache

from msgspec.structs import replace

from eed_assist.generation.wellformed import broken
from eed_assist.language.terms import terms
from eed_assist.privacy.repair import MENTION, repaired
from eed_assist.privacy.slots import SLOT
from eed_assist.privacy.wording import sentence_keys
from eed_assist.suggest import weights
from eed_assist.suggest.candidates import Candidate
from eed_assist.suggest.context import SuggestionContext
from eed_assist.suggest.evidence import Evidence
from eed_assist.suggest.guards import checks
from eed_assist.text import folded

_PLAIN = re.compile(r"[a-z' ]+")
_folded = lru_cache(maxsize=8192)(folded)  # the likely replies of one chat are often the next's


def filled(context: SuggestionContext, candidates: Iterable[Candidate]) -> list[Candidate]:
    """Each with this chat's values. Any that come to read the same are merged, weights added.

    These may still hold one-off wording. They are evidence, and only `offered` lets one out.
    """
    distinct: dict[str, Candidate] = {}
    for candidate in candidates:
        if _fill(context, candidate).folded:
            first = distinct.setdefault(candidate.folded, candidate)
            if first is not candidate:
                first.weight += candidate.weight
    return list(distinct.values())


def _fill(context: SuggestionContext, candidate: Candidate) -> Candidate:
    candidate.text = context.masked.fill(candidate.template)
    candidate.folded = _folded(candidate.text)
    return candidate


def offered(context: SuggestionContext, candidates: Iterable[Candidate]) -> Iterator[Candidate]:
    """Of filled candidates, what is trusted, stands in this chat or is shared by past chats."""
    for candidate in candidates:
        if one := candidate if candidate.kind.trusted else _shared_part(context, candidate):
            is_open = "{" in one.text and SLOT.search(one.text)
            yield replace(one, boost=one.boost * weights.OPEN_SLOT) if is_open else one


def _shared_part(context: SuggestionContext, candidate: Candidate) -> Candidate | None:
    masked, catalog = context.masked, context.catalog
    template = candidate.template
    unshared = catalog.wording.unshared(template, masked.words)
    if not unshared and MENTION not in candidate.text:
        return candidate
    # A decoded reply that needs mending is no longer what beam search produced.
    if candidate.kind.generated or not (mended := repaired(template, unshared, masked.fill)):
        return None
    # The lead may have ruled on what is left.
    if not (template := catalog.rules.for_sending(mended.template) or ""):
        return None
    factor = weights.SHORTENED if mended.shortened else 1.0
    if mended.opened:
        slip = any(_PLAIN.fullmatch(candidate.template, *stretch) for stretch in unshared)
        factor *= weights.UNSHARED_WORD if slip else weights.UNSHARED_VALUE
    boost = candidate.boost * factor
    return _fill(
        context, replace(candidate, template=template, boost=boost, shortened=mended.shortened)
    )


def passes(evidence: Evidence, candidate: Candidate, *, asked_for: bool) -> bool:
    """Checks too slow to run on every candidate: selection asks just before it takes one."""
    context, template = evidence.context, candidate.template
    if not asked_for and checks.asks_again(template, context.masked.given):
        return False
    if evidence.outdated(template):
        return False
    if candidate.kind.generated:
        sources = [turn.text for turn in context.turns]
        sources += [pair.reply for pair in evidence.exemplars]
        if broken(template) or not checks.grounded(template, sources):
            return False
        if not _may_compose(evidence) and not _in_known_sentences(evidence, template):
            return False
        if evidence.ranked.language and not _in_language(evidence, template):
            return False
    return True


def _may_compose(evidence: Evidence) -> bool:
    """Where questions call for set answers, a new sentence is a splice of two, and may be false."""
    matches = evidence.ranked.matches
    return not (matches.meaning and matches.asks and matches.meaning_weight >= 1)


def _in_known_sentences(evidence: Evidence, template: str) -> bool:
    return all(map(evidence.context.catalog.index.customers_told, sentence_keys(template)))


def _in_language(evidence: Evidence, template: str) -> bool:
    """The ranked replies are in the chat's language, so a reply in it is made of their words."""
    unknown = set(terms(template))
    for ruled in evidence.ranked.replies:
        unknown.difference_update(terms(ruled.reply.text))
        if not unknown:
            return True
    return False
