"""The exemplars behind the suggestions, with their weights, and why nothing answers."""

from collections.abc import Sequence

from msgspec.structs import replace

from eed_assist.language.likeness import similarities
from eed_assist.language.questions import question
from eed_assist.language.terms import content_terms, spans, terms
from eed_assist.privacy.slots import SLOT
from eed_assist.retrieval.pair_search import WeightedUse
from eed_assist.retrieval.vectors.encoder import Encoder
from eed_assist.retrieval.vectors.examples import MESSAGE
from eed_assist.suggest.context import SuggestionContext
from eed_assist.suggest.drafting.replies import IN_ANOTHER_LANGUAGE
from eed_assist.suggest.guards.hard_rules import suits_record
from eed_assist.suggest.ranking.ranked import RankedPool
from eed_assist.suggest.ranking.selection import CandidateSelection
from eed_assist.suggest.results import POSSIBLE, Answer, Exemplar, Suggestion
from eed_assist.suggest.sources.exemplars import PastPair, past_pairs
from eed_assist.text import folded

ONLY_ENGLISH = (
    "The sentence encoder in use reads only English, and this message is in another language: "
    "run `eed-assist models download multilingual`."
)
ONLY_FOREIGN = (
    "The only answer is in another language: translate it, and it is learned once you send it."
)
HELD_BACK = (
    "The past reply that fits best is a one-off, so it is held back: open its exemplar to use it, "
    "or approve it in `eed-assist review`."
)
EXEMPLARS = 5  # shown when no model says how many
FED = 0.6  # an exemplar with this similarity to a suggestion is shown as having fed it
HIGHLIGHTED = 0.1  # a term in a larger share of past messages is not worth marking


def why_unanswered(ranked: RankedPool, found: Answer, encoder: Encoder | None) -> str | None:
    """Says why nothing answers in the customer's language, where something can be done about it."""
    language, context = ranked.evidence.past.language, ranked.evidence.context
    best = next((row for row in ranked.order if row in ranked.features.answers.places), None)
    if not found.familiar and encoder and encoder.english_only and language not in ("", "en"):
        return ONLY_ENGLISH
    if best is None or ranked.probabilities[best] < POSSIBLE:
        return None
    if any(one.check == IN_ANOTHER_LANGUAGE for one in found.suggestions[:1]):
        return ONLY_FOREIGN
    held = (ruled := ranked[best].ruled) and ruled.offered and not ranked[best].text
    is_one_off = held and suits_record(ranked.evidence, ranked[best])
    return HELD_BACK if is_one_off and not found.familiar and not context.one_offs else None


def weighed_pairs(
    selection: CandidateSelection, chosen: Sequence[int]
) -> list[tuple[PastPair, float]]:
    """Heaviest first: by the model if it has read some, and else by the odds that each is right."""
    ranked = selection.ranked
    evidence = ranked.evidence
    if evidence.decoder and evidence.exemplars:
        weighed = zip(evidence.exemplars, evidence.decoder.weights, strict=True)
    else:
        odds = ranked.overall / (1.001 - ranked.overall)
        uses = {
            use: (ruled, WeightedUse(ruled.reply.id, *use, float(odds[row]), ranked[row].section))
            for row in reversed([*chosen, *ranked.order])
            if (ruled := ranked[row].ruled) and (use := ranked[row].use)
        }
        order = dict.fromkeys(ranked[row].use for row in (*chosen, *ranked.order))
        found = (uses[use] for use in order if use in uses)
        pairs = past_pairs(evidence.context.catalog, found, EXEMPLARS)
        weighed = zip(pairs, [pair.weight for pair in pairs], strict=True)
    return sorted(weighed, key=lambda one: -one[1])


def with_exemplars(suggestion: Suggestion, pairs: Sequence[PastPair]) -> Suggestion:
    """The suggestion with the places of the exemplars that fed it."""
    answers = [one.template for one in suggestion.paragraphs if one.purpose == "answer"]
    texts = list(map(folded, answers or [suggestion.template]))
    alike = similarities(texts, [folded(pair.reply) for pair in pairs]).max(0, initial=0)
    fed = [n for n, pair in enumerate(pairs) if alike[n] >= FED]
    if suggestion.source == "model" and pairs:
        keys = tuple(pair.key for pair in pairs)
        return replace(suggestion, exemplars=tuple(fed or [int(alike.argmax())]), chats=keys)
    fed = fed or [n for n, pair in enumerate(pairs) if pair.key in suggestion.chats]
    return replace(suggestion, exemplars=tuple(fed))


def _answered(context: SuggestionContext, pair: PastPair) -> str:
    """The message before a past reply, without its greeting, or the section that it answered."""
    past = context.catalog.exchange(pair.key, pair.position) if pair.section > MESSAGE else None
    last = pair.context[-1]
    return past.section_text(pair.section) if past else question([last]) or last.text


def exemplar(selection: CandidateSelection, pair: PastPair, weight: float) -> Exemplar:
    context, conflict = selection.ranked.evidence.context, selection.vetoes.conflict(pair.reply)
    index, message = context.catalog.index, context.catalog.rules.redact(_answered(context, pair))
    shared = content_terms(set(terms(message)), SLOT.sub(" ", context.masked.turns[-1].text))
    return Exemplar(
        chat=pair.chat.id,
        context=message,
        reply=pair.reply,
        weight=weight,
        key=pair.key,
        position=pair.position,
        reply_id=pair.reply_id,
        time=pair.chat.time,
        speaker=pair.context[-1].role,
        matches=spans(message, (t for t in shared if index.document_frequency(t) < HIGHLIGHTED)),
        outdated=f"{conflict.source} says {conflict.new}, not {conflict.old}" if conflict else "",
    )
