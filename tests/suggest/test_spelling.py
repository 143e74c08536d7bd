import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from eed_assist.retrieval.lexical.ngrams import NgramTable
from eed_assist.suggest.completion.spelling import SpellChecker

REPLIES = {
    "Sorry for the delay, your order can arrive from Monday.": 900,
    "Please fill in the form.": 20,
    "Thanks for teh photo of the samovar.": 1,
    "Votre commande est expédiée.": 5,
}
CHECKER = SpellChecker(NgramTable.of(REPLIES.items()), ["Descale it monthly."])


def corrections(text, *chat):
    return [typo.correction for typo in CHECKER.typos(text, chat)]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Sory for teh dealy", ["Sorry", "the", "delay"]),
        ("Hi. Plaese descalle it", ["Please", "descale"]),
        ("votre comande est expediée", ["commande", "expédiée"]),
    ],
)
def test_a_slip_is_corrected_in_its_own_letter_case(text, expected):
    assert corrections(text) == expected


@pytest.mark.parametrize(
    "text",
    [
        "the form",  # the team's own word, though "from" is commoner
        "your orders arrived",
        "the cat has quinces",
        "ask Sory or TEH",
        "see shop.example/dealy, dealy@shop.example, dealy2 or {dealy}",
        "the samovra",  # one use makes no correction
        "水壶还没到",
    ],
)
def test_other_words_are_left_alone(text):
    assert corrections(text) == []


def test_a_word_of_this_chat_is_no_typo():
    assert corrections("Sory, your order", "My name is Sory") == []


@settings(derandomize=True, deadline=None)
@given(st.lists(st.text(max_size=6) | st.sampled_from(["teh", " ", "Sory", "\n"])).map("".join))
def test_a_typo_stands_where_it_is_said_to(text):
    assert all(text.startswith(typo.word, typo.start) for typo in CHECKER.typos(text, ()))
