import pytest
from hypothesis import given
from hypothesis import strategies as st

from eed_assist.importers.placeholders import with_slots


@pytest.mark.parametrize(
    ("written", "read"),
    [
        ("#{ticket.customer.firstname}, #{ticket.number}.", "{name}, {reference}."),
        ("Ticket #{{ticket.id}} costs ${{order.total}}", "Ticket #{reference} costs {amount}"),
        ('{{ first_name | fallback: "there" }}', "{name}"),
        ("{%customer.firstName,fallback=there%} {%user.firstName%}", "{name} {agent_name}"),
        (
            "{!Contact.FirstName} {!Case.CaseNumber} {{{Case.Subject}}}",
            "{name} {reference} {detail}",
        ),
        ("${Cases.Contact Name}, ${number}", "{full_name}, {detail}"),
        ("%{ticket.name.first} %{ticket.number}", "{name} {reference}"),
        ("<OTRS_CUSTOMER_REALNAME> <OTRS_CURRENT_UserFirstname>", "{full_name} {agent_name}"),
        ("{$name} *|FNAME|* %%HESK_FIRST_NAME%% ##ticket.id##", "{name} {name} {name} {reference}"),
        ("Hi $RequesterName. See $ticket.id.", "Hi {full_name}. See {reference}."),
        ("(%customer-name%) %CUSTOMER_NAME%", "({name}) {name}"),
        ("[Customer Name], [[order_number]], [Your name]", "{name}, {order_id}, {agent_name}"),
        ("{customer.firstName} <<First Name>> {FirstName}", "{name} {name} {name}"),
    ],
)
def test_each_style_becomes_a_slot(written, read):
    assert with_slots(written) == read


@pytest.mark.parametrize(
    "text",
    [
        "Hi {name}, it is order #{order_id}.",
        "Press <Enter>, then [Settings] and [Update address].",
        "Run echo $HOME ${PATH} $USER or open %APPDATA% as %USERNAME%.",
        'Send {"id": 1} for $5, 10% or 20% off.',
        "See the [link](https://shop.example/a%20b%20c), or write to <help@shop.example>.",
    ],
)
def test_other_brackets_and_signs_stay(text):
    assert with_slots(text) == text


@given(st.lists(st.sampled_from(["{{user.name}}", "[Name]", "{x}", " ", "$5", "a", "%"])))
def test_slots_stay_slots(parts):
    once = with_slots(" ".join(parts))
    assert with_slots(once) == once


def test_a_field_in_capitals_is_no_variable_of_the_shell():
    assert with_slots("Hi %FIRSTNAME%, open %TEMP%") == "Hi {name}, open %TEMP%"
