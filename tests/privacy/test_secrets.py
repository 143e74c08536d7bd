import pytest
from hypothesis import given
from hypothesis import strategies as st
from stdnum import luhn

from eed_assist.chat import Turn
from eed_assist.privacy.secrets import scrub


@pytest.mark.parametrize(
    ("lines", "expected"),
    [
        (["c 4111 1111 1111 1111 12 27, cvv 123"], ["{card} 12 27, cvv {code}"]),
        (
            ["c my password is hunter2.", "a hunter2?"],
            ["my password is {password}.", "{password}?"],
        ),
        (["a Your new password is sunshine"], ["Your new password is {password}"]),
        (["a A new password:", "a 9ab1ikq7"], ["A new password:", "{password}"]),
        (["a What is your password?", "c Tr0ub4dor"], ["What is your password?", "{password}"]),
        (["c 我的密码是abc123，帮我看看"], ["我的密码是{password}，帮我看看"]),
        (["c mein Passwort ist Som3r!x"], ["mein Passwort ist {password}"]),
    ],
)
def test_secrets_are_masked_once_and_for_all(talk, lines, expected):
    clean = scrub(talk(*lines))
    assert [turn.text for turn in clean] == expected
    assert scrub(clean) == clean


@pytest.mark.parametrize(
    "lines",
    [
        ["c 4111 1111 1111 1112"],
        ["a Type your password.", "c done", "a Now paste the output of: lsb_release2"],
        ["c my order number is 4111111111111111"],
        ["c my password is wrong", "a The password is expired."],
        ["c I forgot my password, my username is ovarga7"],
        ["a A password must be 8-characters long. See /etc/passwd: root2"],
        ["a To reset your password, what is your username?", "c ovarga77"],
    ],
)
def test_the_original_is_kept_where_there_is_no_secret(talk, lines):
    assert scrub(talk(*lines)) == talk(*lines)


@given(st.text("0123456789", min_size=14, max_size=14), st.sampled_from(["", " ", "-"]))
def test_every_valid_card_is_masked(digits, gap):
    number = f"4{digits}{luhn.calc_check_digit('4' + digits)}"
    written = gap.join(number[at : at + 4] for at in range(0, 16, 4))
    assert scrub([Turn("customer", f"use {written}, ok")])[0].text == "use {card}, ok"
