import pytest

from eed_assist.chat import Chat
from eed_assist.errors import UserError
from eed_assist.privacy.learning import learn
from eed_assist.privacy.lexicon import Lexicon
from eed_assist.privacy.masker import Masker

NAMES = ["ottoline varga", "Marisol Quintero", "Kofi Mensah"]


@pytest.fixture
def history(talk):
    def chat(number):
        name = NAMES[number % 3]
        first, last = name.split()
        return talk(
            "c my boots are late",
            "a May I have your name?",
            f"c {name}",
            f"a Thanks {first}. Your username is {first[0]}{last.lower()}1.",
            f"a Your phone is 202-555-014{number % 3}. Your refund of ${61 + number % 3} is sent.",
            "a Try 0800 123 4567 or desk@example.com, and use code SPRING25 on Marrowgate boots.",
            "a Gift wrap costs $4.99, and we are open until 9 pm.",
        )

    return [Chat(str(number), chat(number)) for number in range(30)]


def test_what_agents_tell_many_stays_and_a_regulars_details_do_not(history):
    masker = Masker(Lexicon.loads(learn(lambda: history).dumps()))
    masked = masker.mask(history[0].turns)
    assert [turn.text for turn in masked[2:5]] == [
        "{full_name}",
        "Thanks {name}. Your username is {username}.",
        "Your phone is {phone}. Your refund of {amount} is sent.",
    ]
    assert masked[5:] == history[0].turns[5:]


def test_the_stored_lexicon_holds_nothing_private_and_is_repeatable(history):
    stored = learn(lambda: history).dumps()
    assert stored == learn(lambda: reversed(history)).dumps()
    assert b"marrowgate" in stored
    for private in [*" ".join(NAMES).lower().split(), "555014", "$61"]:
        assert private.encode() not in stored


def test_a_name_from_other_chats_is_masked_where_nothing_else_shows_it(history, talk):
    masked = Masker(learn(lambda: history)).mask(talk("c hi", "a I think marisol wrote that"))
    assert masked[1].text == "I think {person} wrote that"


def test_a_value_that_is_a_listed_price_is_still_masked_as_a_refund(history, talk):
    masked = Masker(learn(lambda: history)).mask(talk("c hi", "a I refunded $4.99."))
    assert masked[1].text == "I refunded {amount}."


def test_what_one_customer_is_told_again_and_again_is_no_fact(talk):
    chats = [Chat(str(n), talk("c I'm Kofi Mensah", "a Try 202-555-0143.")) for n in range(9)]
    assert Masker(learn(lambda: chats)).mask(chats[0].turns)[1].text == "Try {other_phone}."


def test_one_chat_is_enough_for_a_price_and_the_teams_own_number(talk):
    chats = [Chat("1", talk("c hi", "a Shipping costs $6. Call us on 0800 123 4567."))]
    assert Masker(learn(lambda: chats)).mask(chats[0].turns) == chats[0].turns


@pytest.mark.parametrize(
    ("question", "reply", "expected"),
    [
        ("你有这个酒店的电话吗？", "电话是010-55550143。", "电话是010-55550143。"),
        ("好的", "门票5元，电话010-55550143。", "门票5元，电话010-55550143。"),
        ("好的", "门票已订好，您的电话是010-55550143。", "门票已订好，您的电话是{phone}。"),
        ("价格1000元以上的", "价格都在1000元以上。", "价格都在1000元以上。"),
        ("我付了1000元", "已退款1000元。", "已退款{amount}元。"),
    ],
)
def test_a_venues_phone_and_a_price_band_are_nobodys(talk, question, reply, expected):
    chats = [Chat("1", talk(f"c {question}", f"a {reply}"))]
    assert Masker(learn(lambda: chats)).mask(chats[0].turns)[1].text == expected


def test_merged_lexicons_know_both_histories():
    merged = Lexicon(facts=frozenset({"$1"})).merged(Lexicon(facts=frozenset({"$2"})))
    assert merged.facts == {"$1", "$2"}


def test_a_damaged_lexicon_is_refused():
    with pytest.raises(UserError):
        Lexicon.loads(b'{"words": 3}')
