"""Replies that are filled from the customer's own record, and from nobody else's."""

import os
import random
import time
from contextlib import closing
from datetime import UTC, date, datetime

import pytest

from eed_assist import Assistant, Turn, UserError
from eed_assist.ingest import ingest
from eed_assist.privacy.slots import SLOT
from eed_assist.records.choosing import SEVERAL, UNCONFIRMED
from eed_assist.records.following import add_table
from eed_assist.review.rule_edits import checked_rule
from eed_assist.store.database import connect
from eed_assist.store.export import own_chats
from eed_assist.store.rules import Rule
from eed_assist.suggest.drafting.replies import NEEDS_RECORD
from eed_assist.suggest.explanation import HELD_BACK
from tests.records.support import PAST, QUESTION, asking, order, past_chat, write_table
from tests.support import texts

SHIPPED = "Your parcel has left our warehouse, and its tracking number is {}."


@pytest.fixture
def assistant(home, table):
    with Assistant(home) as assistant:
        yield assistant


def test_the_state_chooses_the_reply_and_the_record_fills_it(assistant):
    (shipped,) = (s for s in assistant.suggest([asking(20)]).suggestions if s.source == "history")
    assert (shipped.text, shipped.check) == (SHIPPED.format(order(20)[5]), None)
    day, waiting = date.fromisoformat(order(21)[6]), texts(assistant.suggest([asking(21)]))
    assert waiting[0].endswith(f"we expect to send it on {day.day} {day:%B}.")
    assert not any("tracking" in text for text in waiting)


def test_a_value_is_completed_unless_the_record_needs_a_check(assistant):
    draft = SHIPPED.removesuffix(" {}.")
    assert order(20)[5] in assistant.complete([asking(20)], draft)
    assert "TK" not in assistant.complete([Turn("customer", f"{QUESTION} SH7020")], draft)


def test_the_callers_record_is_taken_on_their_word(assistant):
    answer = assistant.suggest([asking(21)], record={"Tracking": "ZZ123456", "status": "shipped"})
    assert texts(answer)[0] == SHIPPED.format("ZZ123456")


@pytest.mark.parametrize(
    ("named", "warning"),
    [("SH7022", "SH7022 belongs to another address"), ("SH7999", "SH7999 is not in the records")],
)
def test_an_id_that_is_not_theirs_warns_and_fills_nothing(assistant, named, warning):
    answer = assistant.suggest([asking(20, f"{QUESTION} It is {named}.")], one_offs=True)
    assert answer.record_warning.startswith(warning)
    assert "TK" not in "".join(texts(answer))


def test_a_chat_with_no_address_and_an_old_table_earn_a_check(assistant, table):
    first = assistant.suggest([Turn("customer", f"{QUESTION} SH7020")]).suggestions[0]
    assert (first.text, first.check) == (SHIPPED.format(order(20)[5]), UNCONFIRMED)
    os.utime(table, (0, time.time() - 3 * 86_400 - 60))
    assert assistant.reload()
    first = assistant.suggest([asking(20)]).suggestions[0]
    assert first.check == "rests on a record that is 3 days old"


def test_of_several_records_the_id_the_item_or_the_agent_picks_one(assistant, table):
    second = [order(22)[0], *order(20)[1:3], *order(22)[3:]]
    write_table(table, [*map(order, range(21)), second])
    assistant.reload()
    for said in "It is sh7022.", "It is order no. 7022.", "I mean the rug.":
        assert assistant.records([asking(20, f"{QUESTION} {said}")]).fields["id"] == "SH7022"
    choice = assistant.records(chat := [asking(20)])
    assert (choice.fields, choice.warning) == ({}, SEVERAL)
    assistant.records(chat, choice.records[1])
    assert texts(assistant.suggest(chat))[0] == SHIPPED.format(order(22)[5])


def test_a_saved_reply_names_fields_and_is_withheld_where_one_is_empty(home, table):
    ingest(home, [], [Rule("saved", "Follow your order with {record.tracking}.", "", QUESTION)])
    with Assistant(home) as assistant:
        offered = [texts(assistant.suggest([asking(n)], source="saved")) for n in (20, 21)]
        assert offered == [[f"Follow your order with {order(20)[5]}."], []]
        saved = assistant.template([asking(20)], f"It is {order(20)[5]}.")
        assert saved == "It is {record.tracking}."


def test_with_no_past_reply_only_the_value_that_was_asked_for_is_offered(home, tmp_path):
    add_table(home, write_table(tmp_path / "o.csv", [order(0)]))
    with Assistant(home) as assistant:
        asked = assistant.suggest([asking(0, "Could I have the tracking, please?")])
        assert texts(asked) == [f"Tracking: {order(0)[5]}."]
        assert texts(assistant.suggest([asking(0, "Do you sell gift vouchers?")])) == []


def test_only_a_reply_as_recent_as_the_table_keeps_its_record(home, table):
    ingest(home, [past_chat(20, datetime.now(UTC).isoformat()), past_chat(22)])
    with closing(connect(home)) as db:
        kept = {chat.id: chat.turns[1].record for chat in own_chats(db)}
    assert kept["chat-20"]["status"] == "shipped" and kept["chat-22"] is None


def test_no_value_reaches_the_index(home, table):
    held = b"".join(path.read_bytes() for path in home.indexes.rglob("*") if path.is_file()).lower()
    assert b"{record.tracking}" in held
    assert not any(order(n)[5].lower().encode() in held for n in range(0, PAST, 2))


def test_no_value_of_one_customers_record_is_offered_to_another(assistant):
    draw = random.Random(26)
    for _ in range(60):
        own, other = draw.sample(range(40), 2)  # the last ten have no record
        hint = draw.choice(["", *order(other)[:4], f"{order(own)[0]} or {order(other)[0]}"])
        question = draw.choice([QUESTION, "What is the tracking?", "When is it expected?"])
        chat = [asking(own, f"{question} {hint}")]
        answer = assistant.suggest(chat, one_offs=True)
        shown = [*texts(answer), *(exemplar.reply for exemplar in answer.exemplars)]
        shown += [result.text for result in assistant.search("tracking", chat)]
        shown += [assistant.complete(chat, SHIPPED.removesuffix(" {}."))]
        for *_, tracking, expected in (order(n) for n in range(30) if n != own):
            day = expected and date.fromisoformat(expected)
            value = tracking or f" {day.day} {day:%B}"
            assert not any(value in text for text in shown)


def test_with_no_record_a_slot_names_its_field_and_is_never_completed(assistant):
    stranger = [Turn("customer", QUESTION, address="new@mail.example")]
    offered = assistant.suggest(stranger).suggestions
    slots = {slot for one in offered for slot in SLOT.findall(one.text)}
    assert slots and slots <= {"record.expected", "record.tracking"}
    assert {(one.check, one.cue == "likely") for one in offered} == {(NEEDS_RECORD, False)}
    assert assistant.complete(stranger, SHIPPED.removesuffix(" {}.")) == ""


def test_a_reply_for_another_state_is_not_called_a_one_off(assistant, table):
    write_table(table, [*map(order, range(20)), [*order(20)[:4], "cancelled", "", ""]])
    assistant.reload()
    answer = assistant.suggest([asking(20)])
    assert not any("{record." in text for text in texts(answer)) and answer.notice != HELD_BACK


def test_the_value_that_was_asked_for_is_offered_beside_guesses(home, tmp_path):
    ingest(home, map(past_chat, range(PAST)))
    with Assistant(home) as assistant:
        chat = [asking(20, "What was the total of my order?")]
        assert "Total: 52.50." in texts(assistant.suggest(chat, record={"total": "52.50"}))


def test_a_saved_reply_with_a_misspelt_field_is_refused():
    with pytest.raises(UserError, match="misspelt"):
        checked_rule("saved", "Follow it with {record.Tracking code}.")
