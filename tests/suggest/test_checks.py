import pytest

from eed_assist.suggest.checks import asks_again, commitment, grounded


@pytest.mark.parametrize(
    ("text", "allowed"),
    [
        ("It costs $40.", True),
        ("It costs $4.", False),
        ("See shop.example/help", True),
        ("See shop.example/refund", False),
        ("Run sudo apt upgrade", False),
        ("No figures here.", True),
    ],
)
def test_numbers_links_and_commands_need_a_source(text, allowed):
    assert grounded(text, ["That is $40, see shop.example/help.", "sudo apt update"]) == allowed


@pytest.mark.parametrize(
    ("text", "flagged"),
    [
        ("I've gone ahead and cancelled it.", True),
        ("You will receive it tomorrow.", True),
        ("已为您退款。", True),
        ("Has your order been shipped?", False),
        ("Let me look at that.", False),
    ],
)
def test_claims_and_promises(text, flagged):
    assert bool(commitment(text)) == flagged


def test_confirming_a_detail_is_not_asking_for_it():
    assert asks_again("What is your email?", {"email"})
    assert not asks_again("Is your email {email}?", {"email"})
    assert not asks_again("What is your email?", {"name"})
