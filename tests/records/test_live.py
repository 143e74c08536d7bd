"""A team's own system, and the fields that helpdesks hand over."""

import threading
from contextlib import closing

import pytest

from eed_assist import Assistant
from eed_assist.connectors.tickets import Ticket, TicketEntry
from eed_assist.errors import UserError
from eed_assist.language.questions import with_subject
from eed_assist.records.live import add_live_source
from tests.connectors.server import Answer, FakeServer, route
from tests.records.support import QUESTION, asking

ORDER = {"order_number": "SH7020", "email": "c20@mail.example", "shipment": {"tracking": "TK1"}}


class Shop(FakeServer):
    @route("GET", "/orders")
    def orders(self, request):
        """Like many a search, it also finds what was not asked for."""
        return {"count": 2, "orders": [ORDER, {"order_number": "SH1", "email": "x@mail.example"}]}


@pytest.fixture
def shop():
    with closing(Shop()) as server:
        yield server


def test_only_the_address_is_sent_and_only_its_records_are_taken(home, shop):
    add_live_source(home, shop.url + "/orders?email={email}", "s3cret")
    with Assistant(home) as assistant:
        choice = assistant.records([asking(20, f"{QUESTION} It is SH7020.")])
    assert (len(choice.records), choice.fields["shipment_tracking"], choice.check) == (1, "TK1", "")
    ((request, _),) = shop.log
    assert (request.query, request.raw) == ({"email": "c20@mail.example"}, b"")
    assert request.headers["authorization"] == "Bearer s3cret"
    assert b"s3cret" not in home.database.read_bytes()


def test_an_id_that_is_looked_up_must_belong_to_the_address(home, shop):
    add_live_source(home, shop.url + "/orders?id={id}")
    with Assistant(home) as assistant:
        assert assistant.records([asking(20, "Where is SH7020?")]).fields
        choice = assistant.records([asking(21, "Where is SH7020?")])
    assert not choice.fields and "another address" in choice.warning


def test_a_late_answer_holds_nothing_up_and_is_taken_by_a_reload(home, shop):
    add_live_source(home, shop.url + "/orders?email={email}")
    released = threading.Event()
    shop.faults.append(lambda work: released.wait(60) and work())
    with Assistant(home, lookup_seconds=0) as assistant:
        assert "not come yet" in assistant.records([asking(20)]).warning
        asking_threads = [one for one in threading.enumerate() if one.name == "records"]
        released.set()
        for thread in asking_threads:
            thread.join()
        assert assistant.reload() and assistant.records([asking(20)]).fields


def test_a_redirect_to_another_server_is_not_followed(home, shop):
    add_live_source(home, shop.url + "/orders?email={email}", "s3cret", "X-Key")
    with closing(Shop()) as other, Assistant(home) as assistant:
        shop.faults.append(lambda work: Answer(302, {}, (("Location", other.url + "/orders"),)))
        assert "could not be looked up" in assistant.records([asking(20)]).warning
        assert other.log == []


@pytest.mark.parametrize(
    "url",
    ["http://shop.example/{id}", "https://shop.example/orders", "https://{id}.shop.example/x"],
)
def test_an_unsafe_or_useless_address_is_refused(home, url):
    with pytest.raises(UserError):
        add_live_source(home, url)


def test_a_ticket_hands_over_its_fields_and_the_address_that_the_reply_goes_to(home, table):
    entry = TicketEntry("1", "customer", QUESTION, address="c20@mail.example")
    ticket = Ticket("desk", "1", (entry,), address="c22@mail.example", fields={"tier": "Gold"})
    with Assistant(home) as assistant:
        fields = assistant.records(with_subject(ticket.turns, "Hello")).fields
    assert (fields["tier"], fields["id"]) == ("Gold", "SH7022")


OTHER = {"order_number": "SH1", "email": "x@mail.example", "shipment": {"tracking": "TK2"}}


@pytest.mark.parametrize(
    ("answer", "trackings"),
    [
        ({"status": "success", "orders": [ORDER, OTHER]}, ["TK1"]),
        ({"code": 200, "message": "success", "data": [ORDER, OTHER]}, ["TK1"]),
        ({"errors": [], "meta": {"page": 1}, "orders": [ORDER]}, ["TK1"]),
        ({**ORDER, "lines": [{"id": 501, "title": "Stool"}]}, ["TK1"]),
        ({"status": "success", "data": []}, []),
        ({"request_id": "req-17", "orders": [ORDER, OTHER]}, []),
    ],
)
def test_a_wrapper_never_joins_two_customers_records(home, shop, answer, trackings):
    add_live_source(home, shop.url + "/orders?email={email}")
    shop.faults.append(lambda work: Answer(200, answer))
    with Assistant(home) as assistant:
        records = assistant.records([asking(20)]).records
    assert [one.fields.get("shipment_tracking") for one in records] == trackings
