import pytest

from eed_assist.privacy.lexicon import Lexicon
from eed_assist.privacy.masker import Masker

masker = Masker(Lexicon(facts=frozenset({"$99"}), styles={"time": "9 pm", "date": "March 9th"}))


@pytest.mark.parametrize(
    ("lines", "template", "expected"),
    [
        (
            ["c my name is ottoline varga"],
            "Hi {name} ({full_name})",
            "Hi Ottoline (Ottoline Varga)",
        ),
        (["c my name is Ottoline Varga"], "Thanks, Mr. {surname}.", "Thanks, Ottoline."),
        (["c I'm Jo Varga", "a Hi Ms. Varga"], "Bye, Mr. {surname}.", "Bye, Ms. Varga."),
        (["c order number 4455667"], "Order {order_id} left.", "Order 4455667 left."),
        (["c order 4455667 and order 4455668"], "Order {order_id} left.", "Order {order_id} left."),
        (["c I was charged $80"], "I refunded {amount}.", "I refunded {amount}."),
        (["c hi", "a You owe $80."], "I took {quoted_amount}.", "I took $80."),
        (["c 3pm", "c no, half past 4 in the evening"], "At {time}.", "At 4:30 pm."),
        (["c five in the evening"], "At {time}.", "At 5 pm."),
        (["c from 2 June to the 9th"], "{start_date} to {date}", "June 2nd to June 9th"),
        (["c June 2nd", "c make it tomorrow"], "On {date}.", "On {date}."),
        (["c on friday at 3pm"], "{day} at {new_time}", "Friday at {new_time}"),
        (["c I'm on 202-555-0143"], "Call them on {other_phone}.", "Call them on {other_phone}."),
        (["c hi"], "Thanks, {name}!", "Thanks!"),
        (["c hi"], "Okay. {name}, one moment.", "Okay. One moment."),
        (["c hi"], "Thank you Mr. {surname}. Bye", "Thank you. Bye"),
        (["c hi"], "您好，{surname}先生，请稍等", "您好，请稍等"),
        (["c hi"], "Bye.\nRegards,\n{agent_name}", "Bye.\nRegards"),
        (["c hi"], "I have {full_name} on file.", "I have {full_name} on file."),
        (["c hi"], "My name is {agent_name}.", "My name is {agent_name}."),
        (["c thanks verymuch"], "I am {agent_name}.", "I am {agent_name}."),
    ],
)
def test_a_slot_is_filled_dropped_or_left_open(talk, lines, template, expected):
    assert masker.read(talk(*lines)).fill(template) == expected


def test_a_reading_knows_what_the_customer_gave(talk):
    lines = "a Your name, order ID and email?", "c Ottoline Varga, 4455667788, ov@example.org"
    reading = masker.read(talk(*lines), agent_name="Priya")
    assert reading.name == "Ottoline Varga"
    assert reading.given == {"name", "full_name", "surname", "order_id", "email"}
    assert (
        reading.mask("Priya here, Ottoline: 4455667788") == "{agent_name} here, {name}: {order_id}"
    )
    assert reading.fill("I'm {agent_name}") == "I'm Priya"


@pytest.mark.parametrize("draft", ["Thanks fo", "Hello, Wel", "Thanks Ott"])
def test_a_half_typed_word_is_not_taken_for_a_name(talk, draft):
    assert masker.read(talk("c I'm Ottoline")).mask(draft) == draft


@pytest.mark.parametrize(
    ("text", "allowed"),
    [
        ("Thanks, Ottoline! Order 4455667 ships at 3 pm.", True),
        ("The plan costs $99, {name}.", True),
        ("Ask for Sam on 0800 123 4567. Thanks, Sam!", True),
        ("Thanks, Marisol!", False),
        ("Order 4455668 has shipped.", False),
        ("The plan costs $98.", False),
        ("I refunded $99.", False),
        ("It ships at 4 pm.", False),
        ("Your new password is q8x2mmv91z", False),
        ("Write to ov@example.org", False),
        ("It takes 37 days.", False),
        ("See https://example.org/made-up", False),
        ("您好张伟，请稍等", False),
    ],
)
def test_only_this_chats_details_and_team_facts_are_allowed(talk, text, allowed):
    kept = Masker(masker.lexicon, keep=["Ask for Sam on 0800 123 4567. Thanks, Sam!"])
    assert kept.read(talk("c I'm Ottoline, order 4455667, due 15:00")).allows(text) is allowed


def test_a_person_may_write_a_new_link_but_no_strangers_detail(talk):
    reading = masker.read(talk("c hi"))
    assert reading.allows("See https://example.org/new in 37 days", written=True)
    assert not reading.allows("Order 4455668 has shipped.", written=True)
