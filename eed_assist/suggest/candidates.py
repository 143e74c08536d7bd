"""Stage 4, candidates: the templates that might be suggested, of each kind."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import islice

import msgspec

from eed_assist.chat import Source
from eed_assist.language.questions import question
from eed_assist.language.terms import content_terms, terms
from eed_assist.retrieval.index import Reply
from eed_assist.suggest import weights
from eed_assist.suggest.evidence import Evidence
from eed_assist.suggest.results import Paragraph
from eed_assist.suggest.sources.excerpts import reply_from
from eed_assist.suggest.sources.saved import best_rows, title_terms

CANDIDATES = 40  # of the likeliest past replies, or of those that match a draft
RARE = 0.05  # a term in a smaller share of past messages can call for a saved reply
NEAR_REPLIES = 20  # so can one of this many likeliest past replies, if it reads alike
SAVED_CANDIDATES = 12  # that are called for in each of the two ways
SAME_TITLE = 0.78  # a saved reply whose title overlaps the message this much was asked for
DRAFT_CHARS, DRAFT_TERMS = 200, 30
ARTICLE_CANDIDATES = 3


class Candidate(msgspec.Struct):
    template: str
    kind: "CandidateKind"
    weight: float = 0.0  # as evidence of what the agent will write
    boost: float = 1.0  # a factor on its score in selection
    reply: Reply | None = None  # the past reply that it is
    exemplar: int | None = None  # the one that it was decoded from
    shortened: bool = False  # the guards left a sentence out
    text: str = ""  # as it is offered; the guards set it
    folded: str = ""
    title: str = ""  # of the article that it comes from
    probability: float | None = None  # that it is right, if that is known without consensus
    paragraphs: tuple[Paragraph, ...] = ()  # that it was put together from,
    spare: tuple[Paragraph, ...] = ()  # and others that could be added


@dataclass(frozen=True)
class CandidateKind:
    source: Source
    propose: Callable[[Evidence], list[Candidate]]
    look_up: Callable[[Evidence, str], list[Candidate]] = lambda evidence, draft: []  # for a draft
    limit: int | None = None  # only this many can be suggested; the rest are evidence alone
    predicts: bool = True  # it is evidence even when another kind alone is asked for
    generated: bool = False  # no person wrote it. One such is among the suggestions if it can be
    trusted: bool = False  # a person chose it for reuse
    uses_model: bool = True  # when it alone is asked for


def past_replies(evidence: Evidence) -> list[Candidate]:
    own, probabilities = evidence.ranked.own, evidence.ranked.probabilities
    return [
        Candidate(
            ruled.offered,
            PAST,
            probabilities[ruled.reply.id],
            ruled.freshness * (weights.OWN_REPLY if ruled.reply.id in own else 1),
            ruled.reply,
        )
        for ruled in evidence.ranked.replies
        if ruled.offered
    ]


def past_replies_holding(evidence: Evidence, draft: str) -> list[Candidate]:
    catalog, language = evidence.context.catalog, evidence.ranked.language
    found = catalog.index.containing(draft[:DRAFT_CHARS], CANDIDATES)
    return [
        Candidate(ruled.offered, PAST, reply=ruled.reply)
        for ruled in catalog.replies([reply.id for reply in found])
        if ruled.offered and (not language or ruled.reply.language in ("", language))
    ]


def decoded_replies(evidence: Evidence) -> list[Candidate]:
    rules, model = evidence.context.catalog.rules, evidence.context.generator
    share = weights.DECODED_SHARE * model.influence if model else 0
    return [
        Candidate(one.text, DECODED, share * one.share, exemplar=one.exemplar)
        for one in evidence.decoded
        # What a rule has reworded is no longer what beam search produced.
        if (not rules.restricts or rules.for_sending(one.text) == one.text)
        and one.text not in evidence.ranked.outdated
    ]


def saved_replies(evidence: Evidence) -> list[Candidate]:
    """Those near a likely past reply, or whose own words or meaning match the customer's."""
    context = evidence.context
    index, saved, turns = context.catalog.index, context.catalog.saved, context.masked.turns
    if not saved.texts:
        return []
    common, message = max(RARE, 2 / max(index.pairs, 1)), turns[-1].text
    said = content_terms(set(terms(message)), message)
    rare = {term for term in said if index.document_frequency(term) < common}
    shared = saved.by_text.counts(rare) + weights.SAVED_TITLE * saved.by_title.counts(rare)
    counted = shared.clip(max=weights.SAVED_MAX_TERMS) * (shared >= weights.SAVED_MIN_TERMS)
    weight = weights.SAVED_PER_TERM * counted
    for reply in saved.rows.keys() & evidence.ranked.probabilities:
        weight[saved.rows[reply]] += evidence.ranked.probabilities[reply]
    overlap = saved.by_title.overlaps(title_terms(question(turns)))
    overlap *= overlap >= SAME_TITLE
    weight += weights.SAVED_ASKED * overlap**weights.SAVED_ASKED_SHARPNESS
    sure = weights.SAVED_ASKED_PROBABILITY * overlap**2
    likely = evidence.ranked.replies[:NEAR_REPLIES]
    near = dict.fromkeys(row for ruled in likely for row in saved.near(ruled.folded))
    return [
        Candidate(
            saved.texts[row],
            SAVED,
            float(weight[row]),
            weights.SAVED_REPLY,
            probability=float(sure[row]) or None,
        )
        for row in sorted({*best_rows(weight, SAVED_CANDIDATES), *islice(near, SAVED_CANDIDATES)})
    ]


def saved_replies_holding(evidence: Evidence, draft: str) -> list[Candidate]:
    words = terms(draft)[:DRAFT_TERMS]
    found = evidence.context.catalog.saved.like_draft(draft, words, CANDIDATES)
    return [Candidate(text, SAVED) for text in found]


def article_replies(evidence: Evidence) -> list[Candidate]:
    """The passages that answer the customer. Never repeated, each weighs what it is likely."""
    catalog, found = evidence.context.catalog, []
    for match in evidence.passages[:ARTICLE_CANDIDATES]:
        if catalog.articles and match.answers:
            passage, probability = match.passage, match.probability
            text = catalog.rules.for_display(reply_from(catalog.articles, passage, match.question))
            if text:
                weight = probability**weights.ARTICLE_SHARPNESS / (1 - probability)
                title = catalog.rules.redact(passage.title)
                found.append(
                    Candidate(
                        text,
                        ARTICLE,
                        weight,
                        weights.SAVED_REPLY,
                        title=title,
                        probability=probability,
                    )
                )
    return found


ARTICLE = CandidateKind("article", article_replies, predicts=False, trusted=True, uses_model=False)
SAVED = CandidateKind("saved", saved_replies, saved_replies_holding, predicts=False, trusted=True)
DECODED = CandidateKind("model", decoded_replies, generated=True)
PAST = CandidateKind("history", past_replies, past_replies_holding, CANDIDATES, uses_model=False)
