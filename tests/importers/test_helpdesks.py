"""Shapes of each helpdesk's records that its sample does not show."""

import pytest


def comment(author, body, **more):
    return {"author_id": author, "body": body, "public": True} | more


def test_zendesk_tells_those_copied_in_from_agents(said):
    comments = [comment(1, "Help"), comment(2, "Me too"), comment(3, "On it"), comment(4, "Done")]
    ticket = {"id": 7, "requester_id": 1, "assignee_id": 4, "comments": comments}
    listed = ticket | {"collaborator_ids": [2]}
    assert said(listed) == [["c: Help", "c: Me too", "a: On it", "a: Done"]]
    assert said(ticket) == [["c: Help", "a: Done"]]
    assert said(ticket, agents=("3",)) == [["c: Help", "a: On it", "a: Done"]]
    other = {"id": 8, "requester_id": 9, "assignee_id": 3, "comments": [comment(9, "Hi")]}
    assert said([ticket, other])[0] == ["c: Help", "a: On it", "a: Done"]
    users = [{"id": 2, "role": "end-user"}, {"id": 3, "role": "admin"}]
    assert said({"tickets": [ticket], "users": users}) == said(listed)


def test_zendesk_takes_nested_people_and_a_description_of_its_own(said):
    ticket = {
        "id": 7,
        "requester": {"id": 1},
        "assignee": {"id": 4},
        "description": "It leaks.",
        "created_at": "2025-03-01T10:00:00Z",
        "comments": [{"author": {"id": 4}, "body": "**Sorry**", "created_at": "2025-03-01T11:00"}],
    }
    assert said(ticket) == [["c: It leaks.", "a: Sorry"]]


def test_zendesk_messaging_is_read_from_audits(said):
    history = [
        {"type": "ChatMessage", "actor_type": kind, "message": text}
        for kind, text in [("end-user", "Hi"), ("trigger", "Wait"), ("agent", "Hello")]
    ]
    events = [{"type": "ChatStartedEvent", "value": {"history": history}}, {"type": "Change"}]
    assert said({"audits": [{"ticket_id": 5, "events": events}]}) == [["c: Hi", "a: Hello"]]


def test_tickets_without_comments_are_counted(store, write):
    found = store(write({"tickets": [{"id": 1, "requester_id": 2, "description": "Hi"}]}))
    assert +found.left_out == {"tickets exported without their comments": 1}


def test_zendesk_chat_knows_a_trigger_under_an_agents_name(said):
    history = [
        {"type": "chat.msg", "name": name, "nick": nick, "msg": nick}
        for name, nick in [("V", "visitor"), ("Sam", "agent:trigger"), ("Sam", "agent:4")]
    ]
    chat = {"id": "a", "visitor": {"name": "Ann"}, "agent_names": ["Sam"], "history": history}
    assert said({"chats": [chat]}) == [["c: visitor", "a: agent:4"]]


@pytest.mark.parametrize(
    "part",
    [
        {"part_type": "note_and_reopen"},
        {"part_type": "conversation_summary"},
        {"author": {"type": "admin", "from_ai_agent": True}},
        {"author": {"type": "team"}},
    ],
)
def test_intercom_keeps_only_what_a_person_sent(part, said):
    campaign = {"body": "Sale!", "delivered_as": "automated", "author": {"type": "admin"}}
    parts = [
        {"part_type": "comment", "body": "a < b\nc", "author": {"type": "contact"}},
        {"part_type": "comment", "body": "INTERNAL", "author": {"type": "admin"}} | part,
    ]
    record = {"id": 1, "source": campaign, "conversation_parts": {"conversation_parts": parts}}
    assert said(record) == [["c: a < b\nc"]]


def test_chatwoot_pages_are_joined_and_overlap_once(said):
    def page(*numbers):
        fixed = {"conversation_id": 3, "private": False, "sender": {"type": "user"}}
        return {
            "payload": [
                fixed | {"id": n, "content": f"m{n}", "message_type": n % 2, "created_at": 1e9 + n}
                for n in numbers
            ]
        }

    assert said([page(3, 4), page(2, 3)]) == [["c: m2", "a: m3", "c: m4"]]


def test_freshdesk_entries_may_be_listed_apart(said):
    entry = {"ticket_id": 1, "incoming": False, "private": False, "user_id": 4}
    records = [
        {"id": 1, "description_text": "Help"},
        entry | {"body": "<div>Done</div><blockquote>Help</blockquote>"},
        entry | {"body": "INTERNAL to the supplier", "source": 8},
    ]
    assert said(records) == [["c: Help", "a: Done"]]


def test_livechat_threads_are_chats_and_bots_are_left_out(read):
    bot = "0123456789abcdef" * 2
    users = [{"id": "c", "type": "customer"}, {"id": bot, "type": "agent"}]
    events = [{"type": "message", "author_id": user["id"], "text": "Hi"} for user in users]
    chats = read({"users": users, "threads": [{"id": key, "events": events} for key in "AB"]})
    assert [(chat.id, len(chat.turns)) for chat in chats] == [("A", 1), ("B", 1)]


def test_helpscout_calls_and_forwards_are_internal(said):
    threads = [
        {"type": kind, "body": kind, "createdBy": {"type": "user"}}
        for kind in ("forwardparent", "phone", "beaconchat", "customer")
    ]
    assert said({"id": 1, "_embedded": {"threads": threads}}) == [["c: customer", "a: beaconchat"]]


def test_contact_lens_names_roles_apart_from_messages(read):
    record = {
        "CustomerMetadata": {"ContactId": "k"},
        "Participants": [{"ParticipantId": "p", "ParticipantRole": "AGENT"}],
        "Transcript": [{"ParticipantId": "p", "Content": "Hello"}],
    }
    assert [(chat.id, chat.turns[0].role) for chat in read(record)] == [("k", "agent")]


def test_openai_content_may_be_parts_or_null(said):
    messages = [
        {"role": "user", "content": [{"type": "text", "text": "Hi"}, {"type": "image_url"}]},
        {"role": "assistant", "content": None, "tool_calls": []},
        {"role": "tool", "content": "INTERNAL"},
        {"role": "assistant", "content": "INTERNAL", "private": True},
        {"role": "assistant", "content": "Hello"},
    ]
    assert said({"messages": messages}) == [["c: Hi", "a: Hello"]]


def test_zendesk_audits_show_who_is_who_in_any_order(said):
    def audit(minute, author, *fields):
        changes = [{"type": "Change", "field_name": name, "value": value} for name, value in fields]
        events = [{"type": "Comment", "body": f"m{minute}"}, *changes]
        time = f"2025-03-04T11:0{minute}:00Z"
        return {"ticket_id": 1, "author_id": author, "created_at": time, "events": events}

    audits = [audit(1, 5, ("requester_id", "5")), audit(2, 7, ("status", "pending")), audit(3, 5)]
    assert said(audits) == said(audits[::-1]) == [["c: m1", "a: m2", "c: m3"]]


def test_a_merge_notice_is_no_reply_but_a_word_about_merging_is(said):
    notice = 'This request was closed and merged into request #8 "Lamp".'
    comments = [comment(1, "Help"), comment(4, notice), comment(4, "I merged your two requests.")]
    ticket = {"id": 7, "requester_id": 1, "assignee_id": 4, "comments": comments}
    assert said(ticket) == [["c: Help", "a: I merged your two requests."]]


def test_a_reply_to_someone_else_is_internal(said):
    entry = {"incoming": False, "private": False, "user_id": 4}
    entries = [
        entry | {"body": "INTERNAL", "to_emails": ["depot@carrier.example"]},
        entry | {"body": "We got it.", "auto_response": True},
        entry | {"body": "Done", "to_emails": ["x@home.example"]},
    ]
    ticket = {"id": 1, "description_text": "Help", "conversations": entries}
    assert said(ticket) == said(ticket | {"requester": {"email": "x@home.example"}})
    assert said(ticket) == [["c: Help", "a: Done"]]
