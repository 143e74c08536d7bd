import pytest

from eed_assist.generation.wellformed import broken


@pytest.mark.parametrize(
    "text",
    [
        "",
        "What is your order number??",
        "I can help you with the",
        "Let me check let me check that",
        "A bus from New York to New York.",
        "Your id is {order_id",
        "好的\ufffd",
        "请稍等请稍等",
        "从北京南站到北京南站",
    ],
)
def test_cut_off_and_looping_replies_are_broken(text):
    assert broken(text)


@pytest.mark.parametrize(
    "text",
    [
        "Thanks, {name}!",
        "We go step by step.",
        "不客气！",
        "谢谢您，我再看看。",
        "早餐是30元，晚餐是80元。",
        "请您再考虑考虑。",
        "It costs 5.5 or 10.10.",
    ],
)
def test_whole_replies_are_not(text):
    assert not broken(text)
