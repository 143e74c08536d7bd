import time

import pytest
from hypothesis import given
from hypothesis import strategies as st

from eed_assist.chat import Turn
from eed_assist.errors import UserError
from eed_assist.privacy.lexicon import Lexicon
from eed_assist.privacy.masker import Masker
from eed_assist.privacy.slots import SLOT

masker = Masker(Lexicon())

# Each chat, and what its last message becomes.
MASKED = [
    (["c my name is bill", "a Thanks, Bill! The bill is in."], "Thanks, {name}! The bill is in."),
    (["c I'm Grace", "a Grace, there is a grace period."], "{name}, there is a grace period."),
    (["c I'm Hope", "a Hope that helps, Hope."], "Hope that helps, {name}."),
    (["c I'm Will", "a Will that work? Thanks Will."], "Will that work? Thanks {name}."),
    (["a Your name?", "c sean o'brien", "a Found Sean O'Brien."], "Found {full_name}."),
    (["a Your name?", "c Ottoline Varga", "a Okay, Ms. Varga."], "Okay, Ms. {surname}."),
    (["a Your name?", "c Ottoline Varga", "a I see it now otoline"], "I see it now {name}"),
    (["a Your name?", "c Ottoline Varga", "a ovarga7, ovarga"], "{username}, {username}"),
    (["c hello", "a hey zoltan, one moment", "a I see zoltan paid"], "I see {name} paid"),
    (["c hello", "a It was signed for by Thaddeus Okonkwo."], "It was signed for by {person}."),
    (["c hello", "a Done.\nBest regards,\nTom Weaver"], "Done.\nBest regards,\n{agent_name}"),
    (["c Меня зовут Анна Петрова", "a Анна, заказ 5566778"], "{name}, заказ {order_id}"),
    (["c 我叫王小明", "a 王先生，已退款94元。"], "{surname}先生，已退款{amount}元。"),
    (["c 山田太郎と申します", "a 山田様、お客様の件です。"], "{surname}様、お客様の件です。"),
    (["c मेरा नाम राहुल है", "a धन्यवाद राहुल"], "धन्यवाद {name}"),
    (["c hi", "a IBAN DE89 3704 0044 0532 0130 00 then"], "IBAN {iban} then"),
    (["c hi", "a We ship to 14 Elm Street, Leeds LS1 4AB."], "We ship to {other_address}."),
    (["c hi", "a I will call you on +44 7700 900123."], "I will call you on {other_phone}."),
    (["c hi", "a Open https://a.example/r?token=k29 now"], "Open {link} now"),
    (["c hi", "a Your verification code is 482913."], "Your verification code is {code}."),
    (["c hi", "a The $61 has been sent."], "The {amount} has been sent."),
    (["c hi", "a I moved it to 20 January 2027."], "I moved it to {new_date}."),
    (["c hi", "a I moved it to 20th of January, 2027."], "I moved it to {new_date}."),
    (["c hi", "a I moved it to 20 Jan. 2027."], "I moved it to {new_date}."),
    (["c hi", "a I moved it to January 20, 2027."], "I moved it to {new_date}."),
    (["c am 20. Januar?", "a Ja, am 20. Januar 2027."], "Ja, am {date}."),
    (["c hola", "a Llega el 20 de enero de 2027."], "Llega el {new_date}."),
    (["c hi", "a You now leave at 7:06 pm."], "You now leave at {new_time}."),
    (["a Account ID?", "c QWRTPLKJHG", "a I have qwrtplkjhg."], "I have {account_id}."),
    (["a Which room number?", "c 316", "a On our way to 316."], "On our way to {reference}."),
    (["a Your mother's maiden name?", "c Quill", "a Quill it is."], "{detail} it is."),
    (["c It is under Ottoline Varga"], "It is under {full_name}"),
    (["c hi", "a I booked it under Ottoline Varga."], "I booked it under {person}."),
    (["c order 5566778, under ottoline varga"], "order {order_id}, under {full_name}"),
    (["c o@example.org, undre Ottoline Varga"], "{email}, undre {full_name}"),
    (["c I'm Ottoline", "a I think Ottoline Varga paid"], "I think {full_name} paid"),
    (["c hi", "a Can do. Teal, ochre, plum, grey."], "Can do. Teal, ochre, plum, grey."),
    (["c hi", "a £7 a skein, merino only, all aran."], "£7 a skein, merino only, all aran."),
    (["c hi", "a Only Dmitri Oyelaran can."], "Only {person} can."),
    (["c hi", "a Poor luggage Greta. *HRS"], "Poor luggage {person}. *{agent_name}"),
    (["c hi", "a We will look. ^JK 1/2"], "We will look. ^{agent_name} 1/2"),
    (["c hi", "a Thank you Ms. Varga"], "Thank you Ms. {surname}"),
    (["c hi", "a Your landlord is Mrs Quill."], "Your landlord is Mrs {person}."),
    (["c hi", "a Glad it helped! Zoltan"], "Glad it helped! {agent_name}"),
    (["c hi", "a Regards,\nIda Blom\nAdvisor"], "Regards,\n{agent_name}\nAdvisor"),
    (["c hi", "a Hey #NAME#, [PII] is wrong."], "Hey {name}, {detail} is wrong."),
    (["c hi", "a I'm <PERSON_1>. Write to __email__"], "I'm {agent_name}. Write to {other_email}"),
    (["c hi", "a It went to [NAME] on XXXX."], "It went to {person} on {detail}."),
    (["c hi", "a Thanks for choosing acme, Kofi."], "Thanks for choosing acme, {name}."),
]  # fmt: skip

UNCHANGED = [
    "It takes 5-7 business days, and we are here 24/7.",
    "Run sudo apt-get install libgtk2.0-0 python3.11 linux-image-2.6.22-14-generic",
    "Set 1920x1080 in v2.3.1 on x86_64 and read /var/log/dpkg.log",
    "See https://help.example.com/articles/360012345678-how-to-return for more.",
    "That is error code 0x80070057, or HTTP 404.",
    "The Quillfeather Deluxe is waterproof, and definately in stock at Marrowgate.",
    "Thanks again! Hope that helps. May I close the chat? Will do.",
    "Your password is case sensitive.",
    "Look under Account, then Details.",
    "Press [OK], then <Enter>, and see [the address book](https://example.org/help).",
    "Please send us a DM. OK",
    "地址在万达广场4层4205A。",
    "Dr. Okafor works on the 3rd floor.",
    "这家店的评分是4.5分，周边有798艺术区。",
]


@pytest.mark.parametrize(("lines", "expected"), MASKED)
def test_details_become_slots_and_masking_again_changes_nothing(talk, lines, expected):
    masked = masker.mask(talk(*lines))
    assert masked[-1].text == expected
    assert masker.mask(masked) == masked


@pytest.mark.parametrize("reply", UNCHANGED)
def test_other_text_stays(talk, reply):
    assert masker.mask(talk("c I'm Ottoline", f"a {reply}"))[1].text == reply


def test_a_surname_that_is_a_known_word_goes_with_its_first_name(talk):
    knowing = Masker(Lexicon(words=frozenset({"cotton"})))
    chat = talk("c Hello, this is Ottoline Cotton.", "a It is all cotton, Ms. Cotton.")
    masked = [turn.text for turn in knowing.mask(chat)]
    assert masked == ["Hello, this is {full_name}.", "It is all cotton, Ms. {surname}."]


def test_calling_me_a_taxi_is_no_introduction(talk):
    assert masker.read(talk("c 帮我叫下车，谢谢。")).name is None


def test_authors_name_people_and_are_dropped():
    turns = [
        Turn("customer", "it broke", "2025-01-01T10:00:00Z", "Varga, Ottoline"),
        Turn("agent", "I asked Priya for ottoline", author="Priya Nair", outcome="typed"),
        Turn("agent", "Support is here", author="Support"),
    ]
    assert masker.mask(turns) == (
        Turn("customer", "it broke", "2025-01-01T10:00:00Z"),
        Turn("agent", "I asked {agent_name} for {name}", outcome="typed"),
        Turn("agent", "Support is here"),
    )


def from_mailbox(author, address, reply):
    chat = [
        Turn("customer", "Can I hire shoes?"),
        Turn("agent", reply, None, author, address=address),
    ]
    return masker.mask(chat)[1].text


@pytest.mark.parametrize(
    ("author", "address", "reply"),
    [
        ("Crux Climbing", "hello@crux.example", "Climbing shoes are free at Crux Climbing."),
        ("Crux Climbing", "hello@crux.example", "Hire climbing shoes.\n\nRegards,\nCrux Climbing"),
        ("Crux Climbing", "cc1@mail.example", "You can hire climbing shoes."),
        ("Happy Paws", "info@happy-paws.example", "Paws are washed at Happy Paws."),
        ("Rose Garden", "shop@therosegarden.example", "The Rose Garden has a garden."),
        ("Sam's Bikes", "hi@samsbikes.example", "Bikes are mended here, even old bikes."),
        ("Blue Door Bakery", "orders@bdb.example", "The Blue Door Bakery has a blue door."),
    ],
)
def test_a_shared_mailboxs_name_is_no_agents(author, address, reply):
    assert from_mailbox(author, address, reply) == reply


@pytest.mark.parametrize(
    ("author", "address", "name"),
    [
        ("Priya at Crux Climbing", "hello@crux.example", "Priya"),
        ("Crux Climbing (Priya)", "hello@crux.example", "Priya"),
        ("Crux Climbing | Rowan", "hello@crux.example", "Rowan"),
        ("Wei Chen", "hello@crux.example", "Wei"),
        ("Rowan Fox", "rowan@rowanfox.example", "Rowan"),
        ("Ana Lopez", "hello@analopez.example", "Ana"),
    ],
)
def test_an_agent_who_writes_from_a_shared_mailbox_is_still_masked(author, address, name):
    masked = from_mailbox(author, address, f"{name} leads the climbing at Crux.")
    assert masked == "{agent_name} leads the climbing at Crux."


def test_a_lead_can_hide_and_keep(talk):
    tuned = Masker(Lexicon(), hide=[r"project \w+"], keep=["call 0800 123 4567", "Ottoline boots"])
    chat = talk(
        "c I'm Ottoline", "a Ottoline, Call 0800 123 4567 about Project Moth or Ottoline boots"
    )
    assert tuned.mask(chat)[1].text == "{name}, Call 0800 123 4567 about {detail} or Ottoline boots"


@pytest.mark.parametrize("pattern", ["(", "a*"])
def test_a_bad_pattern_is_a_users_mistake(pattern):
    with pytest.raises(UserError):
        Masker(Lexicon(), hide=[pattern])


def test_only_known_slots_match():
    assert SLOT.findall('${name} {{name}} {"name"} {other} {name} {order_id}') == [
        "name",
        "order_id",
    ]


BITS = st.sampled_from(
    [*"@/.,:-+$#{}\n\0'", " ", " ", "1", "12", "5550100", "İ", "ß", "王", "号", "先生", "Bill",
     "Thanks", "my name is", "password is", "order", "March", "pm", "{name}", "http://", "²", "٣"]
)  # fmt: skip


@given(st.lists(st.lists(BITS, max_size=25).map("".join) | st.text(), min_size=1, max_size=4))
def test_any_text_can_be_read(texts):
    turns = [Turn("agent" if at % 2 else "customer", text) for at, text in enumerate(texts)]
    reading = masker.read(turns)
    assert [turn.role for turn in reading.turns] == [turn.role for turn in turns]
    for text in texts:
        filled = reading.fill(reading.mask(text))
        assert len(reading.slots.blanked(filled)) == len(filled)


@pytest.mark.parametrize("unit", ["a", "1", "Aa ", "a@", "a.", "1-", "x1 ", "password ", " ", "王"])
def test_time_grows_no_faster_than_a_message(unit):
    def cost(count):
        start = time.process_time()
        masker.mask([Turn("agent", unit * count + "1号 Zed")])
        return time.process_time() - start

    assert cost(16_000) < 24 * cost(2_000) + 0.1


def test_a_customer_who_signs_after_thanks_is_not_taken_for_the_agent():
    chat = [
        Turn("customer", "My rotor has not come. Thank you, Tomasz", author="Tomasz Wieczorek"),
        Turn("agent", "Hello Tomasz, it left today."),
    ]
    masked = Masker(Lexicon()).read(chat)
    assert masked.turns[1].text == "Hello {name}, it left today."
    assert "Tomasz" not in masked.fill("Regards, {agent_name}")
