import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from eed_assist.desk.state.framing import body_span, framed
from eed_assist.suggest.results import Frame

FRAME = Frame("Hi {name},\n\nThanks for writing.", "Warmly\nCrewlark Support")
PIECES = "Yes", ",", ".", " ", "\n", "\n\n", "It ships today.", "水壶", "{date}"


@settings(derandomize=True, deadline=None, max_examples=300)
@given(
    st.lists(st.sampled_from(PIECES), max_size=6).map("".join),
    st.sampled_from([None, FRAME, Frame("Hello,", ""), Frame("", "-Marcus")]),
)
def test_a_body_is_found_again_in_its_frame(body, frame):
    text = framed(body, frame)
    assert text[slice(*body_span(text, frame))] == body


@pytest.mark.parametrize(
    "text",
    [
        "Dear Ms Strand,\n\nThanks for writing in.\n\nYes.\n\nCheers,\nSam",
        "Hi Imogen,\n\nYes.\n\nWarmly\nCrewlark",
        "Hi Imogen,\n\nYes.",
        "Yes.",
    ],
)
def test_the_agent_may_reword_or_delete_the_frame(text):
    assert text[slice(*body_span(text, FRAME))] == "Yes."
