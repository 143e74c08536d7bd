"""The answers to one question: recurring paragraphs, past and saved replies, and articles."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from eed_assist.chat import Turn
from eed_assist.language.terms import terms
from eed_assist.privacy.slots import SLOT
from eed_assist.retrieval.pair_search import fuse
from eed_assist.retrieval.paragraphs.learning import OWN_NAMES
from eed_assist.retrieval.paragraphs.schema import PastQuestion
from eed_assist.retrieval.vectors.writer import EXAMPLE_CHATS, EXAMPLE_TERMS
from eed_assist.suggest.article_retriever import ranked_passages
from eed_assist.suggest.candidates import ARTICLE, PAST, SAVED, Candidate
from eed_assist.suggest.evidence import Evidence
from eed_assist.suggest.guards.hard_rules import filled, offered, passes
from eed_assist.suggest.paragraphs import weights
from eed_assist.suggest.paragraphs.asks import Ask
from eed_assist.suggest.paragraphs.library import ParagraphLibrary
from eed_assist.suggest.sources.excerpts import reply_from

CONSIDERED = 5  # from each source


class Option(NamedTuple):
    candidate: Candidate  # not yet guarded
    chance: float  # that it is the answer
    enough: bool  # to stand in the draft unasked
    asked: PastQuestion | None = None  # the nearest past sentence that got it


def options(evidence: Evidence, library: ParagraphLibrary, ask: Ask, text: str) -> list[Option]:
    """Best first. `text` is the ask's masked words."""
    found = list(_recurring(evidence, library, ask))
    if ask.asks:
        found += _from_articles(evidence, text, found[0].chance if ask.answered and found else 0)
        if not ask.answered:
            found += _whole_replies(evidence, library, text)
    return sorted(found, key=lambda option: (not option.enough, -option.chance))


def guarded(evidence: Evidence, candidate: Candidate) -> Candidate | None:
    """A paragraph is held to all that a whole reply is."""
    context = evidence.context
    if candidate.reply and candidate.reply.id in context.without:
        return None
    one = next(offered(context, filled(context, [candidate])), None)
    return one if one and passes(evidence, one, asked_for=False) else None


def _recurring(evidence: Evidence, library: ParagraphLibrary, ask: Ask) -> Iterator[Option]:
    bars, language = (
        weights.ASK_BARS[bool(evidence.context.search.vectors)],
        evidence.ranked.language,
    )
    best = float(np.interp(ask.certainty, (0, bars.least, bars.sure), (0, *weights.CHANCES)))
    total = sum(match.score for match in ask.matches[1:CONSIDERED]) + bars.least
    for place, match in enumerate(ask.matches[:CONSIDERED]):
        chance = min((1 - best) * match.score / total, best) if place else best
        enough = ask.answered and not place
        for row in dict.fromkeys(library.outdated.get(row, row) for row in match.rows):
            if saved := library.saved_at(row):
                title = evidence.context.catalog.rules.saved[saved]
                yield Option(Candidate(library.body(saved), SAVED, title=title), chance, enough)
                continue
            ruled = library.ruled(row)
            if ruled.offered and (not language or ruled.reply.language in ("", language)):
                candidate = Candidate(library.body(ruled.offered), PAST, reply=ruled.reply)
                yield Option(candidate, chance, enough, match.question)


def _from_articles(evidence: Evidence, text: str, precedent: float) -> Iterator[Option]:
    rules, index = evidence.context.catalog.rules, evidence.context.catalog.articles
    for match in ranked_passages(index, text, (), {}, precedent)[:CONSIDERED] if index else ():
        passage, chance = match.passage, match.probability
        if (
            index
            and match.answers
            and (reply := rules.for_display(reply_from(index, passage, text)))
        ):
            candidate = Candidate(reply, ARTICLE, title=rules.redact(passage.title))
            yield Option(candidate, chance, chance >= weights.ARTICLE_CHANCE)


def _whole_replies(evidence: Evidence, library: ParagraphLibrary, text: str) -> Iterator[Option]:
    """Those that state something, hold for any customer, and are no letter with its greeting."""
    search, catalog = evidence.context.search, evidence.context.catalog
    if search.vectors:
        scores, scale = {r: m.score for r, m in search.answers(text).items()}, weights.REPLY_SCORES
    else:
        found = search.find([Turn("customer", text)], widen=False)
        scores, scale = fuse([found.by_words], CONSIDERED), weights.REPLY_SHARES
    best = sorted(scores, key=lambda reply: -scores[reply])[:CONSIDERED]

    def option(candidate: Candidate, score: float) -> Option:
        chance = float(np.interp(score, (0, *scale), (0, *weights.CHANCES)))
        return Option(candidate, chance, score >= scale[0])

    for reply in best:
        if saved := catalog.saved.text_of(reply):
            title = catalog.rules.saved[saved]
            yield option(Candidate(library.body(saved), SAVED, title=title), scores[reply])
    for ruled in catalog.in_language(best, evidence.ranked.language):
        template = ruled.offered or ""
        if (
            ruled.reply.chats >= EXAMPLE_CHATS
            and len(terms(template)) >= EXAMPLE_TERMS
            and _states(template)
            and not library.is_framed(template)
            and ruled.reply.text not in evidence.ranked.outdated
        ):
            yield option(Candidate(template, PAST, reply=ruled.reply), scores[ruled.reply.id])


def _states(template: str) -> bool:
    return not template.endswith(("?", "？")) and OWN_NAMES.issuperset(SLOT.findall(template))
