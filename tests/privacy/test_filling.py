from pathlib import Path

import pytest

from eed_assist.privacy.lexicon import Lexicon
from eed_assist.privacy.masker import Masker
from tests.privacy.support import parsed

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
        (["c 4:30 in the evening"], "At {time}.", "At 4:30 pm."),
        (["c 3pm", "a 15:00 it is"], "At {time}.", "At 3 pm."),
        (["c 3pm", "c no, 4pm"], "At {time}.", "At {time}."),
        (["c I can't do 3pm"], "At {time}.", "At {time}."),
        (["c 3pm won't work"], "At {time}.", "At {time}."),
        (["c Bitte nicht um 15:00"], "Um {time}.", "Um {time}."),
        (["c on 2 June"], "{start_date} to {date}", "{start_date} to {date}"),
        (["c order 4455667 has not come"], "Order {order_id} left.", "Order 4455667 left."),
        (["c order number 482913 or 482931"], "Sent {order_id}", "Sent {order_id}"),
        (["c order 4455667", "c sorry, typo"], "Order {order_id} left.", "Order {order_id} left."),
        (["c order 4455667", "c no, my other order"], "Sent {order_id}", "Sent {order_id}"),
        (["c 订单号4455667不是我的"], "订单{order_id}", "订单{order_id}"),
        (["c ov@example.org is not mine"], "Sent to {email}.", "Sent to {email}."),
        (["c my old mail was ov@example.org"], "Sent to {email}.", "Sent to {email}."),
        (
            ["c hi", "a It is $80.", "a Post is $6."],
            "I took {quoted_amount}.",
            "I took {quoted_amount}.",
        ),
        (["c I'm Diabetic"], "Thanks, {name}!", "Thanks!"),
        (["c Hallo, ich bin Vegetarier."], "Danke, {name}!", "Danke!"),
        (["c I'm Kwame"], "Thanks, {name}!", "Thanks, Kwame!"),
        (["c I'm Sarah"], "Thanks, {name}!", "Thanks, Sarah!"),
        (["c my name is Ida", "c sorry, my name is Oda"], "Thanks, {name}!", "Thanks!"),
        (["c hi"], "Dear Ms. {surname},\nIt left.", "Hello,\nIt left."),
        (["c hi"], "Sehr geehrte Frau {surname},\ngern.", "Guten Tag,\ngern."),
        (["c hi"], "We will look. ^{agent_name}", "We will look."),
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


def test_a_masked_chat_knows_what_the_customer_gave(talk):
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


def test_an_open_slot_has_its_candidates_with_the_latest_first(talk):
    chat = masker.read(talk("c Move order 4455667 to 8pm instead of 6pm", "c and order 4455668"))
    assert chat.slots.candidates["order_id"] == ("4455668", "4455667")
    unlabelled = masker.read(talk("c Orders 482913 and 730164 are late"))
    assert unlabelled.slots.candidates["order_id"] == ("730164", "482913")
    assert chat.slots.candidates["time"] == chat.slots.candidates["new_time"] == ("6 pm", "8 pm")


MEANT = (Path(__file__).with_name("cases") / "meant.txt").read_text(encoding="utf-8")


@pytest.mark.parametrize("line", MEANT.splitlines()[1:])
def test_a_value_that_may_not_be_the_one_meant_is_listed_and_not_filled(line):
    expected, slot, text = line.replace("\\n", "\n").split(" ", 2)
    chat = masker.read(parsed(text))
    assert chat.slots.candidates[slot]
    assert ("open" if "{" in chat.fill(f"It is for {{{slot}}} now.") else "filled") == expected


def test_a_fee_fills_a_reply_about_the_fee():
    chat = masker.read(parsed("c: And? || a: There is a $15 restocking fee."))
    assert chat.fill("I waived the fee of {quoted_amount}.") == "I waived the fee of $15."
