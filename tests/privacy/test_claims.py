import random

import pytest

from eed_assist.privacy.detectors.claim_features import tokens
from eed_assist.privacy.detectors.claims import claim_of


@pytest.mark.parametrize(
    ("sentence", "claim"),
    [
        ("I've cancelled the second booking for you.", "action"),
        ("Payment received.", "finding"),
        ("Your scooter is still at the depot.", "finding"),
        ("Invoice is for $425.00.", "finding"),
        ("It renews {new_date}.", "finding"),
        ("Down to go out 14 Dec", "finding"),
        ("I found 7 kennels near you.", "finding"),
        ("I'll send a new lid today.", "promise"),
        ("We don't normally, but I've waived the postage.", "concession"),
        ("Good luck with the harvest!", "remark"),
        ("You can return it within 45 days.", None),
        ("Labour's £52.", None),
        ("Our last post is Monday 21 December.", None),
        ("Text START to 60123.", None),
        ("Send a video and we'll repair it.", None),
        ("Great, have a wonderful evening.", None),
        ("Do you know your locker number?", None),
        ("Hey Zoltan!", None),
        ("Could I have your booking number?", None),
    ],
)
def test_english_sentences(sentence, claim):
    assert claim_of(sentence) == claim


@pytest.mark.parametrize(
    ("sentence", "claim"),
    [
        ("Ihr Account wurde gesperrt.", "action"),
        ("Nous allons vous rappeler.", "promise"),
        ("Die Rückgabe ist in 14 Tagen möglich.", None),
        ("No, abrimos a las 9.", None),
        ("Het is in de winkel.", None),
        ("Доставка стоит 300 рублей.", None),
    ],
)
def test_other_languages_are_judged_by_their_cues(sentence, claim):
    assert claim_of(sentence) == claim


@pytest.mark.parametrize(
    ("slot", "values"),
    [
        ("amount", ["$1,425.00", "£3", "40 dollars"]),
        ("new_date", ["May 11", "14 Dec", "January 19, 2027", "3rd of June", "2027-01-05"]),
        ("order_id", ["HL5482", "INV-23244", "7916676427"]),
        ("time", ["4 pm", "10:30"]),
        ("email", ["a.b@shop.example"]),
    ],
)
def test_a_value_reads_as_its_slot(slot, values):
    for value in values:
        assert tokens(f"It is {value}, sorry.") == tokens(f"It is {{{slot}}}, sorry.")


def test_any_text_gets_a_verdict():
    rng, pieces = random.Random(0), [*"?!,'{} \n-£1İ好", "it", "'s", "{name}", "May", "if"]
    for _ in range(2000):
        text = "".join(rng.choices(pieces, k=rng.randrange(8)))
        assert claim_of(text) in (None, "action", "finding", "promise", "concession", "remark")
