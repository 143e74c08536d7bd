"""The rules of `same_chat` that no test of importing reaches. Each case needs its own rule."""

import pytest

from eed_assist.chat import Chat, Turn
from eed_assist.store.identity.comparing import same_chat
from eed_assist.store.identity.fingerprints import LIVE, fingerprint

ASKED, TOLD = "The glaze on my teapot has cracked", "We will fire a new teapot for you"
NAMED = "The glaze on my Marlowe teapot has cracked"
CIRCULAR = Turn("agent", "Our kiln is closed for repairs until spring", id="circular@pots.example")


def chat(asked=ASKED, told=TOLD, *, id="7", source="", time=None, author=None, ids=(None, None)):
    customer = Turn("customer", asked, time, author, id=ids[0])
    return Chat(id, (customer, Turn("agent", told, time, id=ids[1])), source)


def answer_to_circular(address):
    return Chat("7", (CIRCULAR, Turn("customer", "Thanks", id=f"re-{address}", address=address)))


MESSAGE_IDS = "asked@mail.example", "told@pots.example"
AT_TEN = "2026-03-02T10:00:00Z"
CASES = {
    "a live chat keeps its id while it is rewritten": (
        chat(source=LIVE),
        chat("Hello", "Good morning", source=LIVE),
        True,
    ),
    "two customers answer one circular": (
        answer_to_circular("ann@mail.example"),
        answer_to_circular("bo@mail.example"),
        False,
    ),
    "two exports name one thread differently": (
        chat(ids=MESSAGE_IDS),
        chat(id="8", ids=MESSAGE_IDS),
        True,
    ),
    "an export gives a personal chat the date of the export": (
        chat(NAMED, time=AT_TEN),
        chat(NAMED, time="2026-06-20T08:11:00Z"),
        True,
    ),
    "a reply was corrected in the helpdesk": (
        chat(time=AT_TEN, author="Ann Lee"),
        chat(told="We will fire a new lid for you", time=AT_TEN, author="Ann Lee"),
        True,
    ),
    "no time zone explains seven minutes": (
        chat(time=AT_TEN),
        chat(time="2026-03-02T10:07:00Z"),
        False,
    ),
    "a file is read again with another order of day and month": (
        chat(time=AT_TEN),
        chat(time="2026-02-03T10:00:00Z"),
        True,
    ),
}


@pytest.mark.parametrize(("old", "new", "is_same"), CASES.values(), ids=CASES)
def test_same_chat(old, new, is_same):
    assert same_chat(fingerprint(old), fingerprint(new)) is is_same
