"""Deciding which of a message's sections need an answer of their own."""

from typing import NamedTuple

from eed_assist.retrieval.vectors.embeddings import meanings
from eed_assist.suggest.ranking.ranked import WORTH_READING
from eed_assist.suggest.ranking.selection import CandidateSelection

# The least probability at which a further answer is added: for any section, and for one that asks
# about another subject. They were chosen on long tickets and on the invented teams.
FURTHER_ANSWER = 0.35, 0.12
OWN_SUBJECT = 0.3  # a section with a lower cosine to each answered one is on another subject
ALTERNATIVES = 4


class Part(NamedTuple):
    query: int  # its place among the queries, where the whole message comes first
    row: int | None  # of its answer in the pool, or None where there is none
    probability: float


class Composition(NamedTuple):
    parts: list[Part]  # in the order of the message
    confidence: float  # that all its answers are right, and that no other is needed
    spare: list[Part]  # answers that were not likely enough to be added


def compose(selection: CandidateSelection, first: int) -> Composition:
    """`first` is the row of the best answer. Others are added for the sections that it leaves."""
    ranked = selection.ranked
    queries, chances = ranked.evidence.queries, ranked.by_query
    confidence = float(ranked.probabilities[first])
    if len(queries) < 3 or first not in ranked.features.answers.places:
        return Composition([Part(0, first, confidence)], confidence, [])
    parts = [Part(1 + int(chances[1:, first].argmax()), first, confidence)]
    best = {query: alternatives(selection, query)[:1] for query in range(1, len(queries))}
    spare, answered = [], queries[parts[0].query].section
    message = ranked.evidence.context.message
    vectors = meanings([ranked.evidence.context.catalog.vectors.vector(q.text) for q in queries])
    for query in sorted(best, key=lambda query: -chances[query, best[query]].sum()):
        if query == parts[0].query:
            continue
        row, section = next(iter(best[query]), None), queries[query].section
        chance = 0.0 if row is None else float(chances[query, row])
        used = [part.row for part in parts if part.row is not None]
        if chances[query, used].max() >= max(chance / 2, WORTH_READING):  # it is answered already
            continue
        apart = max(float(vectors[query] @ vectors[part.query]) for part in parts) < OWN_SUBJECT
        if chance >= FURTHER_ANSWER[bool(apart and section and section.asks)]:
            parts.append(Part(query, row, chance))
            confidence *= chance
        elif apart and all(map(message.is_own_question, (section, answered))):
            parts.append(Part(query, None, chance))
            confidence *= chance
        else:
            confidence *= 1 - chance * apart
            spare += [Part(query, row, chance)] * (chance >= WORTH_READING)
    return Composition(sorted(parts), confidence, spare)


def alternatives(selection: CandidateSelection, query: int) -> list[int]:
    """The rows of the best answers to one query that may be offered, best first."""
    ranked, chances = selection.ranked, selection.ranked.by_query[query]
    answers = (row for row in selection.rows if row in ranked.features.answers.places)
    found: list[int] = []
    for row in sorted(answers, key=lambda row: -ranked.scores[query, row]):
        if len(found) <= ALTERNATIVES and (len(found) < 2 or chances[row] >= WORTH_READING / 3):
            repeats = any(ranked[other].text in ranked[row].text for other in found)
            found += [row] * (not repeats and selection.allowed(row))
    return found
