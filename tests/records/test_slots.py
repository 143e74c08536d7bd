"""From a reply's values to slots, and back."""

from datetime import date

import pytest

from eed_assist.chat import Turn
from eed_assist.generation.tokenizer import with_record_turns
from eed_assist.privacy.fields.in_view import RecordInView, with_records_as_slots
from eed_assist.privacy.fields.states import LATER, FieldUsage, StateCounts
from eed_assist.privacy.fields.values import flat

USAGE = FieldUsage(
    {"plan": {"basic": 0.5, "plus": 0.5}, "status": {"active": 0.8, "past_due": 0.2}},
    {"price": ["credits"]},
)
THEN = {"id": "#A-1001", "plan": "Plus", "status": "active", "seats": "14", "price": "23"}
THEN |= {"total": "1170.00", "renews": "2027-03-09", "opens": "19:30", "item": "Tubus Logo rack"}
NOW = {"id": "#A-2002", "plan": "Basic", "status": "active", "seats": "3", "price": "40"}
NOW |= {"total": "52.50", "renews": "2027-09-21", "opens": "08:00", "item": "Brooks saddle"}


def view(fields, day=date(2027, 1, 5)):
    return RecordInView(fields, USAGE, day)


@pytest.mark.parametrize(
    ("then", "now"),
    [
        ("It renews on March 9, 2027.", "It renews on September 21, 2027."),
        ("It renews on Tuesday 9th March.", "It renews on Tuesday 21st September."),
        ("Renews 9 Mar, or 09/03/2027.", "Renews 21 Sep, or 21/09/2027."),
        ("A-1001 came to $1,170.00.", "A-2002 came to $52.50."),
        ("Job 1001, a1001 or A 1001.", "Job A-2002, A-2002 or A-2002."),
        ("Das macht 1.170,00 €.", "Das macht 52,50 €."),
        ("Doors open at 7:30 pm.", "Doors open at 8 am."),
        ("You have 14 seats on Plus.", "You have 3 seats on Basic."),
        ("That is 23 credits.", "That is 40 credits."),
        ("Your Tubus rack ships on 9 March.", "Your Brooks saddle ships on 21 September."),
    ],
)
def test_a_value_is_written_for_the_next_customer_as_the_team_wrote_it(then, now):
    assert view(NOW).fill(view(THEN).slotted(then)) == now


@pytest.mark.parametrize(
    "text",
    [
        "You have 14 days to pay.",
        "Plus is $4.50 a seat.",
        "Plus has a time clock.",
        "The account is active.",
        "A rack fits any frame with eyelets.",
        "The offer ended on 9 March 2024.",
    ],
)
def test_what_merely_equals_a_value_stays(text):
    assert view(THEN).slotted(text) == text


def test_a_coming_date_is_the_planned_one_and_is_never_filled_with_a_past_one():
    fields = {"sent": "2027-02-01", "estimated_dispatch": "2027-02-01"}
    template = view(fields).slotted("It leaves on 1 February.")
    assert template == "It leaves on {record.estimated_dispatch:day_month:coming}."
    assert view(fields, date(2027, 2, 2)).lacks_field(template)
    assert "{record.sent" in view(fields, date(2027, 2, 2)).slotted("It left on 1 February.")


def test_a_sum_is_not_given_another_currency():
    assert view({"total": "9.50", "currency": "EUR"}).lacks_field("That is £{record.total:sum}.")


def test_a_reply_claims_a_state_only_of_this_customers_case():
    assert view(NOW).claims_other_state("You are past due by ${record.total:sum}.")
    assert view(NOW).claims_other_state("You have {record.seats} seats on Plus.")
    assert not view(NOW).claims_other_state("Not past due: {record.total}.", [("status=active",)])
    overdue = view(NOW | {"status": "past_due"})
    assert overdue.claims_other_state("The account is active until {record.renews:day_month}.")
    assert not view(NOW).claims_other_state("Accounts that are past due become read-only.")


def test_a_reply_that_was_always_sent_in_one_state_needs_it_unless_a_later_export_says_so():
    overdue, active = ("plan=plus", "status=past_due"), ("plan=basic", "status=active")
    assert USAGE.rules_out([overdue] * 6, active, "Pay now.")
    assert not USAGE.rules_out([overdue] * 6, ("plan=basic", "status=past_due"), "Pay now.")
    assert not USAGE.rules_out([overdue] * 2, active, "Pay now.")
    assert USAGE.rules_out([("status=past_due",)], active, "It shows as Pastdue.")
    assert not USAGE.rules_out([(*overdue, LATER)] * 6, active, "Pay now.")


def test_the_state_holds_only_words_that_several_records_share():
    counts = StateCounts()
    for n in range(40):
        status = "lost" if n == 0 else ["Sent", "On hold"][n % 2]
        counts.add({"status": status, "town": f"Town {n}", "refund": f"{n % 2}.50", "item": "Hat"})
    assert {k: set(one) - {""} for k, one in counts.shares().items() if any(one)} == {
        "status": {"sent", "on_hold"}
    }


def test_a_model_reads_the_state_and_the_fields_names_and_no_value():
    chat = [Turn("customer", "When?"), Turn("agent", "On March 9.", record=THEN)]
    turns, _ = with_records_as_slots(chat, USAGE)
    assert [(place, turn.text) for place, turn in with_record_turns(turns)] == [
        (0, "When?"),
        (None, "<new> plan=plus status=active id item opens price renews seats total"),
        (1, "On {record.renews:month_day}."),
    ]


def test_any_object_becomes_flat_printable_fields_without_secrets():
    given = {"lineItems": [{"name": "Hat"}, {"name": "Cap\x1b[31m"}], "note": "{name}", "n": 3}
    given |= {"refunded": "0.00", "gone": None, "Password": "hunter2"}
    assert flat(given) == {"line_items_name": "Hat, Cap", "note": "(name)", "n": "3"}


@pytest.mark.parametrize(
    ("slot", "value", "filled"),
    [
        ("{record.x:cents}", "12.50, 30.00", None),
        ("{record.x:day_month}", "2027-03-09, 2027-03-11", None),
        ("{record.x:day_month}", "n/a", None),
        ("{record.x:day_month}", "March 9, 2027", "March 9, 2027"),
    ],
)
def test_what_is_not_one_sum_or_date_is_not_filled_in_as_one(slot, value, filled):
    assert view({"x": value}).fill(slot) == (filled or slot)
