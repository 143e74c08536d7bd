import random
from types import SimpleNamespace

import pytest

from eed_assist.privacy.lexicon import Lexicon
from eed_assist.privacy.masker import Masker
from eed_assist.topics import team_values

masker = Masker(Lexicon())
GAPS = [" ", "  ", ".", "-", " - ", " \u2013 ", "\u2014", "/", " / ", ". ", "\u00a0", "_", ") ("]


def exchange(talk, given, repeated):
    chat = talk(f"c Please ring me on {given} today.", f"a We will ring {repeated} today.")
    return [turn.text for turn in masker.mask(chat)]


MASKED = ["Please ring me on {phone} today.", "We will ring {phone} today."]


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("07700 900222", "07700  900  222"),
        ("(07700) 900-987", "07700.900.987"),
        ("(07700) 900-987", "07700 - 900 - 987"),
        ("07700 900666", "07700.900666"),
        ("+44 7700 900321", "0 7 7 0 0 9 0 0 3 2 1"),
        ("07700 900444", "077009 00444"),
        ("07700 900777", "07700 \u2013 900777"),
        ("07700.900.987", "0 7 7 0 0 9 0 0 9 8 7"),
        ("07700 900222", "07700900222"),
        ("07700 900222", "447700900222"),
        ("07700 900222", "07700, 900, 222"),
        ("07700 900222", "(+44) 7700 - 900 - 222"),
        ("07700 900222", "0044 (0) 7700.900.222"),
        ("(202) 555-0143", "202 - 555 - 0143"),
    ],
)
def test_a_phone_number_is_the_same_in_another_spacing(talk, one, other):
    assert exchange(talk, one, other) == exchange(talk, other, one) == MASKED


def respaced(digits, chance):
    share = chance.choice([0.15, 0.4, 1])
    gaps = chance.sample(GAPS, chance.choice([1, 2]))
    return digits[0] + "".join(
        chance.choice(gaps) * (chance.random() < share) + d for d in digits[1:]
    )


def test_any_spacing_of_a_phone_number_is_masked_whichever_side_wrote_it(talk):
    chance = random.Random(1)
    for _ in range(400):
        last = f"{chance.randrange(1000):03}"
        usual, digits = chance.choice(
            [
                (f"07700 900{last}", f"07700900{last}"),
                (f"+44 7700 900{last}", f"07700900{last}"),
                (f"(202) 555-0{last}", f"2025550{last}"),
            ]
        )
        other = respaced(digits, chance)
        assert exchange(talk, usual, other) == exchange(talk, other, usual) == MASKED, other


def test_an_id_is_the_same_in_another_spacing_in_the_next_reply_too(talk):
    chat = masker.read(talk("c My order number is 55667788."))
    assert chat.mask("I see 55 66 77 88 and 5566.7788.") == "I see {order_id} and {order_id}."


@pytest.mark.parametrize(
    "reply",
    [
        "Sizes are 0 2 4 6 8 10 12 14.",
        "The keys are 0 1 2 3 4 5 6 7 8 9.",
        "It comes in 0.5 1.0 1.5 2.0 2.5 litres.",
        "It fits 0-3 / 3-6 / 6-12 / 12-18 months.",
        "Bottles hold 250, 500, 1000 ml.",
        "Use version 0.12.3 - 0.14.10.",
        "We are open 0900 - 1730 and 09.00 - 12.30 / 14.00.",
        "It runs 01.02.27 - 05.02.27.",
        "A pass costs £7.70 - £9.00.",
    ],
)
def test_other_figures_stay_readable(talk, reply):
    chat = talk("c I am on 07700 900222. Is it 250 500 1000?", f"a {reply}")
    assert masker.mask(chat)[1].text == reply


@pytest.mark.parametrize("typed", ["01144960555", "0114.496.0555", "+44 114 - 496 - 0555"])
def test_the_teams_number_is_known_in_any_spacing(talk, monkeypatch, typed):
    chat = talk("c How do I reach you?", f"a Ring the desk on {typed} today.")
    for knowing in (
        Masker(Lexicon(), keep=["0114 496 0555"]),
        Masker(Lexicon(facts=frozenset({"1144960555"}))),
    ):
        assert knowing.mask(chat) == chat
    monkeypatch.setattr(team_values, "current_articles", lambda db: ())
    index = SimpleNamespace(metadata=SimpleNamespace(hide=(), keep=()))
    masked, written = masker.mask(chat)[1].text, chat[1].text
    assert masked != written
    for saved in ("0114 496 0555", "01144960555"):
        known = team_values.team_values(None, index, [f"We are on {saved}."])
        assert team_values.with_team_values(masked, written, known, index) == written
