from hypothesis import given, settings
from hypothesis import strategies as st

from eed_assist.desk.state.marks import mark_pattern, phrases_at, remaining

PIECES = "Ann", "5", "kg", " ", "\n", "(", ".*", "水壶", "कि", "{name}", "é", "-"


@settings(derandomize=True, deadline=None, max_examples=300)
@given(st.lists(st.sampled_from(PIECES), min_size=1, max_size=8), st.data())
def test_every_unshared_piece_is_found_again_as_a_gap(pieces, data):
    index = data.draw(st.integers(0, len(pieces) - 1))
    text, start = "".join(pieces), len("".join(pieces[:index]))
    phrases = phrases_at(text, [(start, start + len(pieces[index]))])
    assert remaining(text, phrases) == phrases
    assert bool(phrases) == (pieces[index] not in (" ", "\n", "{name}"))


def test_a_phrase_is_not_found_inside_another_word():
    assert mark_pattern(("Ann",)).findall("Annual, for Joanne and MaryAnn") == []
