"""Stage 7, explain: each suggestion's confidence and warning, and the exemplars behind it."""

from collections.abc import Sequence

from eed_assist.language.terms import content_terms, spans, terms
from eed_assist.privacy.slots import SLOT
from eed_assist.suggest import weights
from eed_assist.suggest.evidence import Evidence
from eed_assist.suggest.familiarity import familiar
from eed_assist.suggest.guards import checks
from eed_assist.suggest.paragraphs.drafting import doubt_about
from eed_assist.suggest.ranking.selection import Selected
from eed_assist.suggest.results import Answer, ConfidenceLevel, Exemplar, Suggestion
from eed_assist.suggest.sources.exemplars import PastPair, best_use, likeliest_pairs
from eed_assist.suggest.suitability import suitability
from eed_assist.text import folded, similarities

EXEMPLARS = 5  # shown when no model says how many
ARTICLES = 3
FED = 0.6  # an exemplar this like a suggestion is shown as having fed it
HIGHLIGHTED = 0.1  # a term in a larger share of past messages is not worth marking


def explain(evidence: Evidence, selected: Sequence[Selected], typing: bool = False) -> Answer:
    context, pairs = evidence.context, evidence.exemplars
    if evidence.decoder and pairs:
        shares = evidence.decoder.weights
    else:
        first = [reply.id for one in selected if (reply := one.candidate.reply)]
        pairs = likeliest_pairs(context, evidence.ranked, EXEMPLARS, first)
        shares = [pair.weight for pair in pairs]
    order = sorted(range(len(pairs)), key=lambda place: -shares[place])
    shown = {place: pairs[place] for place in order}
    known = familiar(context.catalog.index, evidence.ranked.matches, context.masked.turns[-1])
    matched = any(one.candidate.probability for one in selected)
    articles = [match.passage for match in evidence.passages[:ARTICLES]]
    several = sum(bool(p.question) for one in selected[:1] for p in one.candidate.paragraphs) > 1
    suggestions = [
        _suggestion(evidence, one, known, shown, bool(n) and several)
        for n, one in enumerate(selected)
    ]
    return Answer(
        tuple(suggestions if typing else _articles_before_guesses(suggestions)),
        tuple(_exemplar(evidence, pairs[place], shares[place]) for place in order),
        "model" if evidence.exemplars else "retrieval",
        known or matched or any(match.answers for match in evidence.passages),
        articles=context.catalog.ruled_passages(articles),
    )


def _articles_before_guesses(suggestions: list[Suggestion]) -> list[Suggestion]:
    """Selection goes by shares of the evidence, and a share of weak evidence can be large."""
    if not any(one.source == "article" and one.cue != "guess" for one in suggestions):
        return suggestions
    return sorted(suggestions, key=lambda one: one.cue == "guess" and not one.paragraphs)


def _suggestion(
    evidence: Evidence, selected: Selected, known: bool, shown: dict[int, PastPair], partial: bool
) -> Suggestion:
    """`shown` holds the exemplars in their order on screen, by their place in the model's input.

    It is `partial` where a draft ahead of it has found more than one question.
    """
    candidate, pairs = selected.candidate, shown.values()
    support = selected.support * evidence.ranked.matches.strength
    tuning = evidence.context.search.tuning
    confidence = min(tuning.probability(support), 1 if known else weights.UNFAMILIAR)
    if candidate.probability is not None:
        confidence = candidate.probability
    if one_off := _is_one_off(evidence, selected):
        confidence = min(confidence, weights.ONE_OFF)
    if partial:
        confidence = min(confidence, weights.ONE_OFF)
    alike = similarities([folded(candidate.template)], [folded(pair.reply) for pair in pairs])[0]
    fed = [n for n, place in enumerate(shown) if alike[n] >= FED or place == candidate.exemplar]
    chats = []
    if candidate.kind.generated and evidence.exemplars:
        chats, fed = [pair.key for pair in pairs], fed or [int(alike.argmax())]
    elif candidate.reply:
        use = best_use(evidence.context, evidence.ranked, candidate.reply.id)
        chats = [use[0]] if use else []
    answers = (part.source for part in candidate.paragraphs if part.purpose == "answer")
    return Suggestion(
        candidate.text,
        next(answers, candidate.kind.source),
        candidate.template,
        confidence,
        _level(confidence, tuning.usable),
        _reason_to_check(evidence, selected, one_off),
        tuple(fed),
        tuple(chats),
        support=support,
        title=candidate.title,
        paragraphs=candidate.paragraphs,
        spare=candidate.spare,
    )


def _level(confidence: float, usual: float) -> ConfidenceLevel:
    if confidence >= min(max(usual, weights.LIKELY), weights.ALWAYS_LIKELY):
        return "likely"
    return "possible" if confidence >= weights.POSSIBLE else "guess"


def _is_one_off(evidence: Evidence, selected: Selected) -> bool:
    """Whether a single past chat stands behind it, as behind a concession made once."""
    candidate = selected.candidate
    if candidate.kind.trusted or evidence.context.catalog.rules.approves(candidate.template):
        return False
    if candidate.reply and candidate.reply.id in evidence.ranked.own:
        return candidate.reply.chats < 2  # however like the team's usual reply it reads
    replies = {reply for one in (candidate, *selected.backers) if (reply := one.reply)}
    return sum(reply.chats for reply in replies) < 2


def _reason_to_check(evidence: Evidence, selected: Selected, one_off: bool) -> str | None:
    rules, candidate = evidence.context.catalog.rules, selected.candidate
    if found := rules.phrase_rules.found(candidate.text, "check"):
        return f'holds "{found[0].words}"'
    if doubt := doubt_about(candidate.paragraphs):
        return doubt
    if reason := checks.commitment(candidate.template):
        return reason
    if suitability(evidence).needs_care(candidate):
        return "may read as cold to an upset customer"
    if candidate.shortened or any(part.shortened for part in candidate.paragraphs):
        return "leaves out a sentence of the past reply"
    if not one_off:
        return None
    backed = any(one.reply for one in (candidate, *selected.backers))
    return "rests on one past chat" if backed else "is unlike any past reply"


def _exemplar(evidence: Evidence, pair: PastPair, weight: float) -> Exemplar:
    context, conflict = evidence.context, evidence.conflict(pair.reply)
    index, message = context.catalog.index, context.catalog.rules.redact(pair.context[-1].text)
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
