import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from eed_assist.retrieval.lexical import char_ngrams

TEXTS = st.lists(st.text("abc é好,", max_size=30), min_size=1, max_size=4)


@given(TEXTS)
def test_no_text_is_nearer_to_a_text_than_itself(texts):
    idf = char_ngrams.inverse_frequencies(texts)
    vectors = [char_ngrams.vectorise(text, idf) for text in texts]
    cosines = char_ngrams.SparseMatrix(vectors).dots(vectors[0])
    assert np.all(cosines <= cosines[0] + 1e-5) and round(float(cosines[0]), 4) in (0, 1)
