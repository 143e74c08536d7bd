import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from eed_assist.retrieval.lexical import char_ngrams

TEXTS = st.lists(st.text("abc é好,", max_size=30), min_size=1, max_size=4)


@given(TEXTS, TEXTS)
def test_overlaps_are_the_vectors_products(queries, texts):
    idf = char_ngrams.inverse_frequencies(texts)
    asked, known = ([char_ngrams.vectorise(t, idf) for t in some] for some in (queries, texts))
    lengths = [char_ngrams.length(text, idf) for text in texts]
    expected = [char_ngrams.dots(query.dense(), known) for query in asked]
    # An n-gram across the end of a text may share a bucket with a query's.
    assert np.allclose(char_ngrams.overlaps(asked, texts, idf) / lengths, expected, atol=0.05)
