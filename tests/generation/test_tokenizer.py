from hypothesis import example, given
from hypothesis import strategies as st

from eed_assist.generation.tokenizer import AGENT, END, Tokenizer

TOKENIZER = Tokenizer.learn(["Hello {name}, your order is on its way."] * 5, 400)


@given(st.text())
@example("<end> <pad>  两个\t🙂\r\n")
def test_any_text_comes_back_whole_and_holds_no_control_token(text):
    tokens = TOKENIZER.encode(text)
    assert TOKENIZER.decode(tokens) == text
    assert all(token > END for token in tokens)


def test_a_slot_is_one_token():
    assert len(TOKENIZER.encode(" {name}")) == 1


def test_only_a_whole_message_ends():
    assert TOKENIZER.turn("agent", "Hello", 8) == [AGENT, *TOKENIZER.encode("Hello"), END]
    assert END not in TOKENIZER.turn("agent", "Hello " * 20, 8)
