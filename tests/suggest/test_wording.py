import pytest
from hypothesis import given
from hypothesis import strategies as st

from eed_assist.language.words import wording_key


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("Could you send a photo?", "could you please send  a photo"),
        ("I'm sorry, we can’t do that.", "i am sorry we can not do that!!"),
        ("Log in with your e-mail", "Login with your email."),
        ("It is a 30-day trial", "It is a 30 day trial"),
        ("Senden Sie uns bitte ein Foto.", "senden Sie uns ein Foto"),
        ("好的，请稍等。", "好的 请稍等"),
    ],
)
def test_typing_makes_no_difference(one, other):
    assert wording_key(one) == wording_key(other)


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("Your card was charged", "Your card was changed"),
        ("It is now available", "It is not available"),
        ("We are able to help", "We are unable to help"),
        ("No, refunds are possible", "No refunds are possible"),
        ("From savings to checking", "From checking to savings"),
        ("It weighs 1.5 kg", "It weighs 15 kg"),
        ("It takes 3-5 days", "It takes 35 days"),
        ("Set it to -5", "Set it to 5"),
        ("It costs $5", "It costs £5"),
        ("Take 5% off", "Take 5 off"),
        ("Your {name} is wrong", "Your name is wrong"),
        ("Covered: ✅", "Covered: ❌"),
        ("Ihr Antrag ist genehmigt", "Ihr Antrag ist abgelehnt"),
        ("您的申请已批准", "您的申请未批准"),
        ("Take vitamin A daily", "Take a vitamin daily"),
        ("We have a few left", "We have few left"),
        ("Please", "?"),
    ],
)
def test_meaning_does(one, other):
    assert wording_key(one) != wording_key(other)


@given(st.lists(st.text("bcdёж", min_size=1), min_size=1, max_size=200), st.data())
def test_one_other_word_anywhere_is_another_reply(words, data):
    changed = list(words)
    changed[data.draw(st.integers(0, len(words) - 1))] += "x"
    assert wording_key(" ".join(words)) != wording_key(" ".join(changed))
    assert wording_key(" ".join(words)) == wording_key(", ".join(words).upper() + "!")
