from collections import Counter

from hypothesis import given
from hypothesis import strategies as st

from eed_assist.retrieval.lexical.ngrams import END, ORDER, START, NgramTable, words

replies = st.lists(st.lists(st.sampled_from("abc"), max_size=8).map(" ".join), min_size=1)


@given(st.text())
def test_words_join_to_the_text(text):
    assert "".join(words(text)) == text


@given(replies, st.data())
def test_it_finds_what_a_scan_finds(texts, data):
    book = NgramTable.of((text, 1) for text in texts)
    rows = [[START, *words(text), END] for text in texts]
    row = data.draw(st.sampled_from(rows))
    history = row[: data.draw(st.integers(1, len(row) - 1))]
    spans = list(book.following(history))
    assert len(spans) == min(len(history), ORDER)
    for length, span in enumerate(spans, 1):
        scanned = [
            row[place]
            for row in rows
            for place in range(length, len(row))
            if row[place - length : place] == history[-length:]
        ]
        assert Counter(book.vocabulary[n] for n in book.table[0, span]) == Counter(scanned)
