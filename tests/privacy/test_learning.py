import pytest

from eed_assist.chat import Chat, Turn
from eed_assist.errors import UserError
from eed_assist.privacy.learning.history import learn
from eed_assist.privacy.lexicon import Lexicon
from eed_assist.privacy.masker import Masker

NAMES = ["ottoline varga", "Marisol Quintero", "Kofi Mensah", "Ngozi Eze", "Yusuf Demir"]


@pytest.fixture
def history(talk):
    def chat(number):
        name = NAMES[number % 5]
        first, last = name.split()
        return talk(
            f"c my boots are {number} days late",
            "a May I have your name?",
            f"c {name}",
            f"a Thanks {first}. Your username is {first[0]}{last.lower()}1.",
            f"a Your phone is 202-555-014{number % 5}. Your refund of ${61 + number % 5} is sent.",
            "a Try 0800 123 4567 or desk@example.com, and use code SPRING25 on Marrowgate boots.",
            "a Gift wrap costs $4.99, and we are open until 9 pm.",
        )

    return [Chat(str(number), chat(number)) for number in range(10)]


def test_what_agents_tell_many_stays_and_a_regulars_details_do_not(history):
    masker = Masker(Lexicon.loads(learn(lambda: history).dumps()))
    masked = masker.mask(history[0].turns)
    assert [turn.text for turn in masked[2:5]] == [
        "{full_name}",
        "Thanks {name}. Your username is {username}.",
        "Your phone is {other_phone}. Your refund of {amount} is sent.",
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


def masked_last(talk, *chats):
    """The last chat's last message, masked by what all of them teach."""
    history = [
        Chat(str(n), talk(f"c {n} {asked}", f"a {told}")) for n, (asked, told) in enumerate(chats)
    ]
    return Masker(Lexicon.loads(learn(lambda: history).dumps())).mask(history[-1].turns)[-1].text


@pytest.mark.parametrize(
    ("reply", "masked"),
    [
        ("We take $6 off your refund.", "We take {amount} off your refund."),
        ("Call us on 0800 123 4567.", "Call us on {other_phone}."),
        ("Pay your bill to DE89 3704 0044 0532 0130 00", "Pay your bill to {iban}"),
        ("Your temporary password is Spring4ever", "Your temporary password is {password}"),
        ("门票5元。", "门票{amount}元。"),
    ],
)
def test_five_tellings_make_a_fact_whatever_stands_near_it_and_four_do_not(talk, reply, masked):
    assert masked_last(talk, *[("how?", reply)] * 4) == masked
    assert masked_last(talk, *[("how?", reply)] * 5) == (masked if "password" in reply else reply)


@pytest.mark.parametrize(
    ("reply", "stays"),
    [
        ("Restringing costs £140.", True),
        ("Labour's £52.", True),
        ("Your balance is $1,204.55.", False),
        ("Ihr Kontostand beträgt 1.204,55 €.", False),
        ("Votre solde est de 1204 €.", False),
        ("您的余额是1204元。", False),
    ],
)
def test_a_sum_that_was_told_once_stays_only_in_a_sentence_known_to_be_general(talk, reply, stays):
    assert (masked_last(talk, ("how?", reply)) == reply) == stays


def test_what_one_customer_is_told_again_and_again_is_no_fact(talk):
    chats = [("I'm Kofi Mensah", "Try 202-555-0143.")] * 9
    assert masked_last(talk, *chats) == "Try {other_phone}."


def test_a_sum_that_customers_bring_themselves_is_no_fact(talk):
    assert masked_last(talk, *[("I paid $20", "I see the $20.")] * 9) == "I see the {amount}."


def test_a_listed_price_is_masked_where_sums_vary(talk):
    refunds = [("refund me", f"I refunded ${n}.") for n in (31, 47, 52, 4)]
    assert (
        masked_last(talk, *[("wrap?", "Wrapping is $4.")] * 9, *refunds) == "I refunded {amount}."
    )


@pytest.mark.parametrize(("explained", "expected"), [(True, "$30"), (False, "{amount}")])
def test_recurring_sums_are_facts_only_if_the_question_explains_them(talk, explained, expected):
    prices = {"tent": 90, "stove": 55, "lamp": 30}
    chats = [(item if explained else "it", f"That is ${n}.") for item, n in prices.items()]
    assert masked_last(talk, *sorted(chats * 5, key=chats.index)) == f"That is {expected}."


@pytest.mark.parametrize(
    ("asked", "told", "values", "slot"),
    [
        ("I am in {}", "Enjoy your stay in {}.", ["Ghent", "Lyon", "New York"], "{mention}"),
        ("my dog {} is ill", "I hope {} gets well.", ["Biscuit", "Pickle", "Waffles"], "{mention}"),
        ("i have {}", "sorry about your {} today", ["asthma", "gout", "lupus"], "{mention}"),
        ("wo?", "Es ist unterwegs {}, bis bald.", ["Torben", "Annika", "Wiebke"], "{detail}"),
        ("где?", "Заказ уже в пути {} до завтра", ["Олег", "Инна", "Марат"], "{detail}"),
        ("住在{}", "祝您在{}玩得开心", ["苏州", "昆明", "厦门"], "{mention}"),
    ],
)
def test_what_varies_with_the_customer_is_masked(talk, asked, told, values, slot):
    chats = [(asked.format(value), told.format(value)) for value in values for _ in range(6)]
    assert masked_last(talk, *chats) == told.format(slot)


@pytest.mark.parametrize(
    "chats",
    [
        [("bye", f"Have a {word} day!") for word in ("nice", "great", "lovely")],
        [("hi", f"Thanks for choosing {name} today.") for name in ("Acme", "AcmeCo", "Acme Ltd")],
        [
            (item, f"It is made by {by} for us.")
            for item, by in [("tent", "Hille"), ("stove", "Optim"), ("lamp", "Petz")]
        ],
        [
            (f"the {item}?", f"Yes, the {item} is here. It comes in {colour}.")
            for item, colour in [("Ridgeline", "teal"), ("Summit", "ochre"), ("Tarn", "slate")]
        ],
    ],
)
def test_synonyms_the_company_and_products_stay(talk, chats):
    assert masked_last(talk, *sorted(chats * 5, key=chats.index)) == chats[-1][1]


def test_the_company_stays_though_it_signs_every_mail_and_is_greeted(talk):
    signed = [("Dear Marrowgate team,\nhelp", "Done.\n\nRegards,\nMarrowgate")] * 30
    written_of = [("Dear Marrowgate team,\nhi", "Thank you for writing to Marrowgate.")] * 6
    assert masked_last(talk, *signed, *written_of) == "Thank you for writing to Marrowgate."


@pytest.mark.parametrize("address", ["hello@crux.example", "hello@cc.example", None])
def test_a_word_of_the_companys_name_stays_a_word(address):
    reply = "Yes, you can hire climbing shoes. Climbing is fun."
    told = Turn("agent", reply, author="Crux Climbing", address=address)
    history = [Chat(str(n), (Turn("customer", f"{n} shoes?"), told)) for n in range(4)]
    assert Masker(learn(lambda: history)).mask(history[0].turns)[1].text == reply


@pytest.mark.parametrize(
    ("usual", "other", "masked"),
    [
        ("Saturdays", "Sundays", "Sundays"),
        ("weekdays", "weekends", "weekends"),
        ("Easter", "Christmas", "Christmas"),
        ("April", "June", "June"),
        ("Saturdays", "Ghent", "{mention}"),
    ],
)
def test_days_and_months_are_nobodys_own_though_they_vary(talk, usual, other, masked):
    asked, told = "Are you open for {}?", "For {} we are open late."
    chats = [(asked.format(one), told.format(one)) for one in (*[usual] * 4, other)]
    assert masked_last(talk, *chats) == told.format(masked)
    assert masked_last(talk, *reversed(chats)) == told.format(usual)


def test_a_pet_that_is_named_after_a_month_is_masked(talk):
    chats = [(f"my dog {pet}", f"I hope {pet} gets well.") for pet in ["Biscuit", "June"] * 4]
    assert masked_last(talk, *chats) == "I hope {mention} gets well."


def test_a_mention_is_filled_only_with_what_this_customer_named(talk):
    towns = ["Ghent", "Lyon", "Porto"] * 4
    history = [
        Chat(str(n), talk(f"c {n} I am in {town}", f"a Enjoy your stay in {town}."))
        for n, town in enumerate(towns)
    ]
    packed = learn(lambda: history).for_pack().dumps()
    assert b"ghent" not in packed.lower()
    masker, template = Masker(Lexicon.loads(packed)), "Enjoy your stay in {mention}."
    assert masker.read(talk("c Off to Lyon")).fill(template) == "Enjoy your stay in Lyon."
    assert masker.read(talk("c Lyon, then Porto")).fill(template) == template


def test_merged_lexicons_know_both_histories():
    merged = Lexicon(facts=frozenset({"$1"})).merged(Lexicon(facts=frozenset({"$2"})))
    assert merged.facts == {"$1", "$2"}


def test_a_damaged_lexicon_is_refused():
    with pytest.raises(UserError):
        Lexicon.loads(b'{"words": 3}')
