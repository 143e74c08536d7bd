"""The BM25 query for a chat, the same in training, evaluation and serving."""

from collections.abc import Sequence
from typing import Literal

import tantivy
from tantivy import Occur, Query

from eed_assist.chat import Turn
from eed_assist.retrieval.terms import fields

QueryName = Literal["paper", "fields"]
WEIGHTS: dict[QueryName, dict[str, float]] = {
    "paper": {"last": 2.0, "context": 1.0},
    "fields": {"last": 1.0, "previous": 0.6, "context": 0.3},
}
# Common terms cost the most and say the least. Taking the most telling terms until their postings
# reach this number bounds the time of a search, however long the history is.
POSTINGS = 60_000
MIN_TERMS, MAX_TERMS = 3, 48


def context_query(
    searcher: tantivy.Searcher, schema: tantivy.Schema, context: Sequence[Turn], name: QueryName
) -> Query:
    found = fields(context)
    known = sorted(
        (count / weight**2, count, field, term, weight)
        for field, weight in WEIGHTS[name].items()
        for term in set(found[field])
        if (count := searcher.doc_freq(field, term))
    )
    clauses, postings = [], 0
    for _, count, field, term, weight in known[:MAX_TERMS]:
        postings += count
        if postings > POSTINGS and len(clauses) >= MIN_TERMS:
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
