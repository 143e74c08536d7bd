"""Chats with pasted logs, and homes with very many saved replies."""

import random

import pytest

from eed_assist import Assistant
from eed_assist.chat import MAX_MESSAGE_CHARS, Turn
from eed_assist.privacy.abridging import HEADS_CHARS, LATEST_CHARS, WHOLE_CHARS, abridged
from eed_assist.privacy.lexicon import Lexicon
from eed_assist.privacy.masker import Masker
from eed_assist.store.rules import Rule
from eed_assist.suggest.sources.pool import SAVED
from tests.suggest.support import rule, told
from tests.support import store, texts, turns

PROSE = "and then we waited for a while. " * 1000
LEXICON = Lexicon(frozenset(PROSE.replace(".", "").split()))
ORDERS = [(f"Where is my order {n}?", f"Order {n} is on its way.") for n in range(4410001, 4410009)]


def read(chat):
    short = abridged(chat, LEXICON.known)
    return " ".join(turn.text for turn in Masker(LEXICON).read(short.turns).turns)


def test_written_mails_are_read_whole_however_many():
    thread = turns(*[f"Dear Oyelaran, {PROSE[:3000]} Ref X9Z."] * 30)
    assert abridged(thread, LEXICON.known) == (list(thread), 0)


@pytest.mark.parametrize("piece", ["word ", "x", "文字。", "a=1 b=2\n", "\x1b[0m "])
def test_little_is_read_of_huge_messages(piece):
    chat = turns(*[(piece * MAX_MESSAGE_CHARS)[:MAX_MESSAGE_CHARS]] * 10, "Any news?")
    found = abridged(chat, LEXICON.known).turns
    assert sum(len(turn.text) for turn in found) < 2000
    assert [turn.role for turn in found] == [turn.role for turn in chat]
    assert found[-1].text == "Any news?"


@pytest.mark.parametrize(
    ("stated", "secret"),
    [
        ("my password is Kx7zq!m2p.", "Kx7zq"),
        ("password: zorblatquux\n", "zorblatquux"),
        ("my password is then&while!", "then&while"),
        ("the card is 4111 1111 1111 1111.", "1111"),
        ("my PIN is 739104.", "739104"),
    ],
)
def test_a_secret_stays_masked_wherever_a_cut_falls(stated, secret):
    chance, again = random.Random(0), f"I tried {stated.split(maxsplit=3)[-1]}"
    again = again if secret in again else f"I tried {secret}"
    cuts = [end - chance.randrange(40) for end in (HEADS_CHARS, LATEST_CHARS) for _ in range(8)]
    for place in 0, WHOLE_CHARS, *cuts:
        long = f"{PROSE[:place]}. {stated} {PROSE}"
        assert secret not in read(turns(long, "Sorry.", again))
        assert secret not in read(turns(again, "Sorry.", long))


def test_a_request_for_a_password_counts_from_an_unread_part():
    assert "Kx7zq" not in read(turns("Hi", f"{PROSE} Send your password. {PROSE}", "Kx7zq!m2p"))


@pytest.mark.parametrize(
    ("chat", "order"),
    [
        ((PROSE, "Yes?", "Where is my order 7720456?"), "7720456"),
        ((f"{PROSE} 404 {PROSE}", "Yes?", "Where is my order 7720456?"), "7720456"),
        (("My order is 7720456.", PROSE, "Where is my order?"), "7720456"),
        (("My order is 7720456.", "Yes?", f"{PROSE} Make that order 7720999."), "{order_id}"),
    ],
)
def test_a_slot_is_filled_unless_an_unread_part_may_have_replaced_its_value(home, chat, order):
    store(home, *ORDERS)
    with Assistant(home) as assistant:
        assert assistant.reuse(turns(*chat), "Order {order_id}.") == f"Order {order}."


def test_a_reply_is_saved_without_the_details_of_an_unread_part(home):
    store(home, *ORDERS)
    chat = [Turn("customer", f"{PROSE} My name is Oyelaran Quill. {PROSE}")]
    with Assistant(home) as assistant:
        assert "Oyelaran" not in assistant.template(chat, "We asked for oyelaran and Oyelaran.")


@pytest.fixture
def crowded(home):
    store(home, *told("Is it returnable?", "Yes, send it back within 30 days of delivery."))
    rule(
        home,
        *(Rule("saved", f"Plan {n} renews in {n} days.", title=f"Plan {n}") for n in range(300)),
        Rule("saved", "Gift wrapping is free on request.", title="Gift wrapping"),
        Rule("saved", "Yes, send it back within 14 days of delivery.", title="Returns"),
    )
    with Assistant(home) as assistant:
        yield assistant


def test_the_last_of_many_saved_replies_is_found_in_every_way(crowded):
    wrapping, other = "Gift wrapping is free on request.", turns("Hello")
    assert texts(crowded.suggest(turns("Do you do gift wrapping?")))[0] == wrapping
    assert texts(crowded.suggest(other, draft="free wrapp"))[0] == wrapping
    assert crowded.search("wraping gif")[0].text == wrapping
    assert crowded.complete(other, "Gift wrapping is").startswith(" free")


def test_many_saved_replies_still_outdate_a_past_figure(crowded):
    found = texts(crowded.suggest(turns("Is it returnable?")))
    assert found[0] == "Yes, send it back within 14 days of delivery."
    assert not any("30 days" in text for text in found)


def test_a_title_is_found_among_more_like_it_than_are_proposed(crowded):
    number = 20 * SAVED
    assert str(number) in texts(crowded.suggest(turns(f"Plan {number}")))[0]


def test_a_huge_past_reply_is_never_offered_nor_any_part_of_it(home):
    log = "The printer log says: " + PROSE
    store(home, *told("Why does the printer stop?", log), *ORDERS)
    with Assistant(home) as assistant:
        found = assistant.suggest(turns("Why does the printer stop?"), one_offs=True)
    assert not any("waited" in one.text for one in found.suggestions)
    assert not any("waited" in one.reply for one in found.exemplars)


def test_the_end_of_a_huge_past_message_is_still_found(home):
    answer = "Gift cards are valid for 24 months from the day of purchase."
    store(home, *told(PROSE + "\n\nHow long is a gift card valid?", answer), *ORDERS)
    with Assistant(home) as assistant:
        found = assistant.suggest(turns("How long is a gift card valid?"))
        past = assistant.past_chat(found.exemplars[0].key)
    assert texts(found)[0] == answer
    assert len(past.turns[0].text) < len(PROSE) / 3
