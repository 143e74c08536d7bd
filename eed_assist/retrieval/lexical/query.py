"""The BM25 query for a chat, the same in training, evaluation and serving."""

from collections.abc import Sequence, Set
from functools import lru_cache
from typing import Literal

import tantivy
from tantivy import Occur, Query

from eed_assist.chat import Turn
from eed_assist.language.terms import fields

QueryName = Literal["paper", "fields"]
WEIGHTS: dict[QueryName, dict[str, float]] = {
    "paper": {"last": 2.0, "context": 1.0},
    "fields": {"last": 1.0, "previous": 0.45, "context": 0.2},
}
# Common terms cost the most and say the least. Taking the most telling terms until their postings
# reach a budget bounds the time of a search. A long history gets up to four times as much.
POSTINGS, STYLE_POSTINGS = 250_000, 10_000
MIN_TERMS, MAX_TERMS = 3, 128
CACHED_TERMS = 16_384


class QueryBuilder:
    """For one snapshot of an index, whose counts never change. Chats repeat most of their terms."""

    def __init__(self, index: tantivy.Index) -> None:
        self.searcher, self._schema = index.searcher(), index.schema
        self.count = lru_cache(CACHED_TERMS)(self.searcher.doc_freq)

    def context(self, context: Sequence[Turn], name: QueryName) -> Query:
        found = fields(context)
        weighted = [(field, set(found[field]), weight) for field, weight in WEIGHTS[name].items()]
        return self.selective(weighted, min(max(self.searcher.num_docs, POSTINGS), 4 * POSTINGS))

    def style(self, phrases: Set[str]) -> Query:
        return self.selective([("style", phrases, 1.0)], STYLE_POSTINGS)

    def within(self, query: Query, chats: Sequence[int]) -> Query:
        """The same query with the same scores, over some chats only."""
        among = Query.const_score_query(Query.term_set_query(self._schema, "chat", list(chats)), 0)
        return Query.boolean_query([(Occur.Must, among), (Occur.Must, query)])

    def selective(self, weighted: Sequence[tuple[str, Set[str], float]], budget: int) -> Query:
        """Any of the most telling terms, from each field's terms and weight."""
        known = sorted(
            (count / weight**2, count, field, term, weight)
            for field, words, weight in weighted
            for term in words
            if (count := self.count(field, term))
        )
        clauses: list[tuple[Occur, Query]] = []
        postings = 0
        for _, count, field, term, weight in known[:MAX_TERMS]:
            postings += count
            if postings > budget and len(clauses) >= MIN_TERMS:
                break
            clause = Query.term_query(self._schema, field, term, "freq")
            boosted = clause if weight == 1 else Query.boost_query(clause, weight)
            clauses.append((Occur.Should, boosted))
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
