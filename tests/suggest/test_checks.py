import pytest

from eed_assist.suggest.guards.checks import asks_again, commitment, grounded


@pytest.mark.parametrize(
    ("text", "allowed"),
    [
        ("It costs $40.", True),
        ("It costs $4.", False),
        ("See shop.example/help", True),
        ("See shop.example/refund", False),
        ("Run `apt upgrade`", False),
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
        ("I have unblocked it, is there anything else?", True),
        ("Did you get the mail I just sent?", True),
        ("Can you try again now that it has been reset?", True),
        ("It looks like the carrier lost it. Shall I resend?", True),
        ("Your parcel is still at the depot.", True),
        ("Ich habe die Rechnung erneut gesendet, sonst noch etwas?", True),
        ("Paczka {order_id} wyszła.", True),
        ("Once your parcel has been scanned, the link works.", False),
        ("Let me know if your order has arrived.", False),
        ("Refunds take five days.", False),
        ("The bloods came back clear.", True),
        ("I'm sorry your order is taking so long.", False),
        ("Make sure your card is unfrozen, with swipe payments enabled.", False),
        ("Has your order been shipped?", False),
        ("Let me look at that.", False),
        ("Hey Zoltan!\n\nYou can swap it within 45 days.\n\nKind regards,\nImogen", False),
        ("Good luck with the shoulder!", True),
    ],
)
def test_claims_and_promises(text, flagged):
    assert bool(commitment(text)) == flagged


def test_confirming_a_detail_is_not_asking_for_it():
    assert asks_again("What is your email?", {"email"})
    assert not asks_again("Is your email {email}?", {"email"})
    assert not asks_again("What is your email?", {"name"})
    assert asks_again("May I have your full name and order ID?", {"full_name"})
    assert asks_again("And your order number?", {"order_id"})


@pytest.mark.parametrize(
    "reply",
    [
        "Please check your email for the label.",
        "Did the link in the email work for you?",
        "You need the order number on the label.",
    ],
)
def test_mentioning_a_detail_is_not_asking_for_it(reply):
    assert not asks_again(reply, {"email", "order_id"})
