import random
import string
from datetime import date, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from eed_assist.chat import Chat, Turn
from eed_assist.evaluation.split import held_out

HAN = "".join(map(chr, range(0x4E00, 0x5000)))


def chat(seed, *, day=None, extra="", letters=string.ascii_lowercase + "    "):
    draw = random.Random(seed).choices
    time = None if day is None else str(date(2024, 1, 1) + timedelta(day))
    asked, answered = ("".join(draw(letters, k=120)) for _ in range(2))
    return Chat(str(seed), (Turn("customer", asked + extra), Turn("agent", answered, time)))


def history(size):
    return [(key, chat(key)) for key in range(size)]


@pytest.mark.parametrize(
    ("size", "held"), [(0, 0), (4, 0), (5, 1), (20, 4), (60, 5), (1000, 50), (6500, 300)]
)
def test_its_size(size, held):
    assert len(held_out(iter(history(size)))) == held


def test_recent_chats_are_held_but_not_only_those_of_the_last_days():
    chats = [(key, chat(key, day=key if key % 4 else None)) for key in range(300)]
    held = held_out(chats)
    assert 160 < min(held) < 250 < max(held)


def test_a_topic_with_one_long_answer_is_not_held_out_whole():
    def on_topic(key):
        asked, answered = chat(key).turns[0].text[:30], chat(f"topic {key // 5}").turns[1].text
        return Chat(str(key), (Turn("customer", asked), Turn("agent", answered + answered[::-1])))

    held = held_out((key, on_topic(key)) for key in range(300))
    assert len(held) == 15
    assert len({key // 5 for key in held}) >= 12


def test_a_few_dates_do_not_decide():
    chats = [(key, chat(key, day=key if key < 10 else None)) for key in range(200)]
    assert held_out(chats) == held_out(history(200))


def test_it_barely_changes_as_the_history_grows():
    before, after = held_out(history(1000)), held_out(history(1200))
    assert len(before & after) >= 0.8 * len(before)


def test_only_chats_with_a_reply_to_learn_from_count():
    unanswered = Chat("a", (Turn("agent", "Hello"), Turn("customer", "Anyone?")))
    accepted = Chat("b", (Turn("customer", "Hi"), Turn("agent", "Hello", outcome="accepted")))
    others = [(key, (unanswered, accepted)[key % 2]) for key in range(100, 400)]
    assert held_out(history(30) + others) == held_out(history(30))


@pytest.mark.parametrize("letters", [string.ascii_lowercase + "    ", HAN], ids=["latin", "han"])
def test_near_duplicates_stay_on_one_side(letters):
    chats = [(key, chat(key // 3, extra="!" * (key % 3), letters=letters)) for key in range(600)]
    held = held_out(chats)
    assert len(held) == 30
    assert held == {key // 3 * 3 + copy for key in held for copy in range(3)}


def test_a_common_question_is_on_both_sides():
    held = held_out((key, chat("same")) for key in range(100))
    assert len(held) == 5


def test_what_a_model_has_seen_is_passed_over_with_its_near_duplicates():
    chats = [(key, chat(key // 2, extra="!" * (key % 2))) for key in range(100)]
    before = held_out(chats)
    after = held_out(chats, seen={key for key in before if key % 2})
    assert after
    assert not after & before


@given(st.lists(st.text(max_size=12), max_size=40), st.randoms())
def test_any_history_gives_the_same_small_set_in_any_order(texts, shuffler):
    chats = [
        (key, Chat("", (Turn("customer", ""), Turn("agent", text))))
        for key, text in enumerate(texts)
    ]
    held = held_out(chats)
    shuffler.shuffle(chats)
    assert held == held_out(chats)
    assert len(held) <= len(chats) / 5
