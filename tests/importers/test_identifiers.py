"""Each reader keeps the subject, and each message's id and its author's address."""

import pytest

ANN = "ann@home.example"
PERSON = {"id": 5, "email": ANN}
EXPORTS = {
    "mail": f"From: Ann <{ANN}>\nTo: help@shop.example\nMessage-ID: <71>\n"
    "Subject: =?utf-8?q?Re=3A_AW=3A_L=C3=A4mp?=\n\nHi\n"
    "\nFrom - Fri Mar 14 09:00:00 2025\nFrom: help@shop.example\nTo: x@y.example\nSubject: x\n\nx",
    "table": f"Ticket,Comment id,Direction,From address,Subject,Body\n1,71,in,{ANN},RE: Lämp,Hi",
    "tickets": f"Ticket,Message id,Role,Customer email,Subject,Body\n1,71,user,{ANN},Lämp,Hi",
    "chats": {
        "subject": "Lämp",
        "turns": [{"role": "customer", "text": "Hi", "id": 71, "address": ANN}],
    },
    "zendesk": {
        "id": 1,
        "requester_id": 5,
        "subject": "Lämp",
        "comments": [
            {
                "id": 71,
                "author_id": 5,
                "body": "Hi",
                "via": {"channel": "email", "source": {"from": {"address": ANN}}},
            }
        ],
    },
    "intercom": {
        "id": 1,
        "source": {
            "id": "71",
            "subject": "<p>Lämp</p>",
            "body": "Hi",
            "author": PERSON | {"type": "user"},
        },
        "conversation_parts": [],
    },
    "chatwoot": {
        "id": 71,
        "conversation_id": 1,
        "message_type": 0,
        "content": "Hi",
        "content_attributes": {"email": {"subject": "Lämp"}},
        "sender": PERSON,
    },
    "freshdesk": {
        "id": 1,
        "requester_id": 5,
        "subject": "Lämp",
        "conversations": [
            {"id": 71, "incoming": True, "body": "Hi", "from_email": f'"Ann" <{ANN}>'}
        ],
    },
    "helpscout": {
        "id": 1,
        "number": 1,
        "subject": "Lämp",
        "threads": [{"id": 71, "type": "customer", "body": "Hi", "createdBy": PERSON}],
    },
}
EXPORTS["mail"] = "From - Fri Mar 14 09:00:00 2025\n" + EXPORTS["mail"]
CHATS = {
    "livechat": {
        "users": [PERSON | {"type": "customer"}],
        "thread": {
            "id": 1,
            "events": [{"id": 71, "type": "message", "author_id": 5, "text": "Hi"}],
        },
    },
    "zendesk-chat": {
        "id": 1,
        "visitor": PERSON,
        "history": [{"type": "chat.msg", "nick": "visitor", "msg": "Hi", "msg_id": 71}],
    },
    "twitter": f"tweet_id,author_id,inbound,text,in_response_to_tweet_id\n71,{ANN},True,Hi,",
}


@pytest.mark.parametrize("name", EXPORTS | CHATS)
def test_the_subject_id_and_address_are_kept(name, read):
    chat = read((EXPORTS | CHATS)[name], agents=("help@shop.example",))[0]
    assert [(turn.text, turn.id, turn.address) for turn in chat.turns] == [("Hi", "71", ANN)]
    assert chat.subject == ("Lämp" if name in EXPORTS else "")


def test_a_whatsapp_number_is_an_address(read):
    lines = "03/14/25, 10:01 - +44 7700 900123: Hi\n03/14/25, 10:02 - Sam: Hello"
    (chat,) = read(lines, agents=("Sam",))
    assert [turn.address for turn in chat.turns] == ["+44 7700 900123", None]
