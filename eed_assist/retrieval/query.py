"""The BM25 query for a chat, the same in training, evaluation and serving."""

from collections.abc import Sequence, Set
from typing import Literal

import tantivy
from tantivy import Occur, Query

from eed_assist.chat import Turn
from eed_assist.retrieval.terms import fields

QueryName = Literal["paper", "fields"]
WEIGHTS: dict[QueryName, dict[str, float]] = {
    "paper": {"last": 2.0, "context": 1.0},
    "fields": {"last": 1.0, "previous": 0.45, "context": 0.2},
}
# Common terms cost the most and say the least. Taking the most telling terms until their postings
# reach a budget bounds the time of a search. A long history gets up to four times as much.
POSTINGS, STYLE_POSTINGS = 250_000, 10_000
MIN_TERMS, MAX_TERMS = 3, 128


def context_query(
    searcher: tantivy.Searcher, schema: tantivy.Schema, context: Sequence[Turn], name: QueryName
) -> Query:
    found = fields(context)
    weighted = [(field, set(found[field]), weight) for field, weight in WEIGHTS[name].items()]
    return selective_query(
        searcher, schema, weighted, min(max(searcher.num_docs, POSTINGS), 4 * POSTINGS)
    )


def style_query(searcher: tantivy.Searcher, schema: tantivy.Schema, phrases: Set[str]) -> Query:
    return selective_query(searcher, schema, [("style", phrases, 1.0)], STYLE_POSTINGS)


def within(schema: tantivy.Schema, query: Query, chats: Sequence[int]) -> Query:
    """The same query with the same scores, over some chats only."""
    among = Query.const_score_query(Query.term_set_query(schema, "chat", list(chats)), 0)
    return Query.boolean_query([(Occur.Must, among), (Occur.Must, query)])


def selective_query(
    searcher: tantivy.Searcher,
    schema: tantivy.Schema,
    weighted: Sequence[tuple[str, Set[str], float]],
    budget: int,
) -> Query:
    """Any of the most telling terms, from each field's terms and weight."""
    known = sorted(
        (count / weight**2, count, field, term, weight)
        for field, words, weight in weighted
        for term in words
        if (count := searcher.doc_freq(field, term))
    )
    clauses: list[tuple[Occur, Query]] = []
    postings = 0
    for _, count, field, term, weight in known[:MAX_TERMS]:
        postings += count
        if postings > budget and len(clauses) >= MIN_TERMS:
            break
        clause = Query.term_query(schema, field, term, "freq")
        clauses.append((Occur.Should, Query.boost_query(clause, weight)))
    return Query.boolean_query(clauses)


def typed_query(schema: tantivy.Schema, words: Sequence[str]) -> Query:
    """Replies that hold the words, as typed or nearly so. The last word may be unfinished."""
    clauses = []
    for word in words:
        typos = (len(word) > 3) + (len(word) > 7)
        near = Query.fuzzy_term_query(schema, "text", word, typos, prefix=word == words[-1])
        exact = Query.term_query(schema, "text", word, "freq")
        clauses += [(Occur.Should, Query.const_score_query(near, 10)), (Occur.Should, exact)]
    return Query.boolean_query(clauses)
