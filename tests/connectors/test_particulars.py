"""What only one helpdesk does, and how a sync meets erasures, imports and kills."""

import json
import os
import signal
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from eed_assist.connectors import history
from eed_assist.connectors.sending.checks import words_digest
from eed_assist.connectors.vendors.escaping import as_html, as_markdown
from eed_assist.errors import UserError
from eed_assist.importers.markup import from_html, from_markdown
from eed_assist.settings import Home
from eed_assist.store.outbox import recorded
from tests.connectors import fakes
from tests.connectors.server import CUSTOMER, HOUR, ME, Answer
from tests.connectors.support import Window, command, everything_on_disk, link, pulled, stored
from tests.faults.forks import Fork
from tests.team.support import rows

MESSAGING = {"via": {"channel": "telegram"}, "from_messaging_channel": True}
PIECES = [*"*_`~#>-+=|[]()<>&\\!{}%1.:a \n", "{{", "    ", "https://a.example/x_y", "&amp;", "<b>"]


@pytest.fixture
def linked(opened):
    def linked(kind):
        link(fake := opened(kind()))
        return fake

    return linked


@given(st.lists(st.sampled_from(PIECES), min_size=1, max_size=20).map("".join).filter(str.strip))
def test_any_text_is_shown_as_typed_and_known_again(text):
    markdown, markup = fakes.filled(as_markdown(text)), fakes.filled(as_html(text))
    assert fakes.seen(fakes.MARKDOWN.render(markdown)).split() == text.split()
    assert fakes.seen(markup).split() == text.split()
    assert (
        words_digest(from_html(markup))
        == words_digest(from_markdown(markdown))
        == words_digest(text)
    )


def test_everyday_text_gets_no_backslashes():
    text = "Hi Ann - it's 5 * 3 = $15 (approx.)!\nSee https://shop.example/a_b_c#top & reply."
    assert as_markdown(text) == text


def test_chatwoot_reports_a_failed_delivery_and_a_closed_window_later(home, linked, opened):
    fake = linked(fakes.Chatwoot)
    talk, window = fake.add("Hello?", assignee=ME, open=True), opened(Window(home))
    assert window.send(window.poll()[0], "Hi *Noemi*").state == "sent"
    window.poll()
    talk.said[-1].failed, talk.extra = True, {"can_reply": False}
    (ticket,) = window.poll()
    reply = window.reports[-1]
    assert (reply.state, reply.detail, reply.text) == ("failed", "Number blocked", "Hi *Noemi*")
    with pytest.raises(UserError, match="no more replies"):
        window.send(ticket, "Hi")


def test_one_odd_conversation_hides_no_other(home, linked, opened):
    fake = linked(fakes.Chatwoot)
    fake.add("Odd", assignee=ME, open=True).extra = {"additional_attributes": 1}
    fake.add("Hello?", assignee=ME, open=True)
    ticket, status = opened(Window(home)).poll()
    assert ticket.id == "2" and "1 cannot be read" in status.problem
    assert pulled(home).findings.left_out["broken records"] == 1
    assert stored(home) == {"2": ["Hello?"]}


def test_zendesk_itself_stops_a_reply_that_was_overtaken_at_the_last_moment(home, linked, opened):
    fake = linked(fakes.Zendesk)
    talk, window = fake.add("Hello?", assignee=ME, open=True), opened(Window(home))
    fake.write_faults.append(lambda work: fake.say(talk, CUSTOMER, "Never mind") and work())
    assert window.send(window.read(talk.id), "Hi").state == "stopped"
    assert window.events[-1].entries[-1].text == "Never mind"


def test_zendesk_messaging_is_read_and_only_copied(home, linked, opened):
    fake = linked(fakes.Zendesk)
    fake.add("Hello?", "Hi!", assignee=ME, open=True).extra = MESSAGING
    ticket = opened(Window(home)).poll()[0]
    assert [(turn.role, turn.text) for turn in ticket.turns] == [
        ("customer", "Hello?"),
        ("agent", "Hi!"),
    ]
    assert "copied" in ticket.cannot_reply and not ticket.cannot_note


def test_zendesk_polls_many_chats_in_few_requests_and_misses_no_message(home, linked, opened):
    fake = linked(fakes.Zendesk)
    talks = [fake.add("Hello?", assignee=ME, open=True, extra=MESSAGING) for _ in range(10)]
    window = opened(Window(home))
    window.poll(), window.poll()
    fake.log.clear()
    assert window.poll() == [] and len(fake.log) == 7
    before = talks[3].updated
    fake.say(talks[3], CUSTOMER, "Anyone?")
    talks[3].updated = before
    assert [ticket.turns[-1].text for ticket in window.poll() + window.poll()] == ["Anyone?"]


def test_zendesks_ccs_are_shown_and_a_new_one_stops_the_reply(home, linked, opened):
    fake = linked(fakes.Zendesk)
    talk = fake.add("Hello?", assignee=ME, open=True, extra={"email_cc_ids": [901]})
    window = opened(Window(home))
    ticket = window.read(talk.id)
    assert ticket.copies == ("user901@mail.example",)
    talk.extra["email_cc_ids"].append(902)
    assert window.send(ticket, "Hi").detail == "The recipients have changed meanwhile."
    assert window.send(window.read(talk.id), "Hi").state == "sent"


def test_intercoms_reply_to_and_group_are_shown(home, linked, opened):
    fake = linked(fakes.Intercom)
    fake.add("Hello?", extra={"source": {"reply_to": [{"email": "office@mail.example"}]}})
    fake.add("Hello?", extra={"group": [901]})
    window = opened(Window(home))
    assert [(ticket.address, ticket.copies) for ticket in map(window.read, (1, 2))] == [
        ("office@mail.example", ()),
        ("noemi@mail.example", ("user901@mail.example",)),
    ]


@pytest.mark.parametrize("channel", ["Channel::Api", "Channel::Sms", "Channel::Email"])
def test_chatwoots_customers_see_no_backslashes_on_any_channel(home, linked, opened, channel):
    fake, text = (
        linked(fakes.Chatwoot),
        "Do this:\n1. Write to ann_b@shop.example\n2. Type {{code}}",
    )
    fake.channel, talk, window = channel, fake.add("Hello?"), opened(Window(home))
    window.send(window.read(talk.id), text)
    assert talk.said[-1].text.replace("\N{WORD JOINER}", "") == text


def test_chatwoot_is_read_by_page_when_its_changes_are_too_many(home, linked, pauses):
    fake = linked(fakes.Chatwoot)
    pulled(home)
    fake.most_unpaged = 2
    for n in range(3):
        fake.add(f"Question {n}")
    assert (pulled(home).stored.new, pauses) == (3, [])


def test_intercom_never_writes_as_the_tokens_owner_by_default(home, opened):
    fake = opened(fakes.Intercom())
    assert "--user" in command("connect", "intercom", fake.url)
    assert "--user" in opened(Window(home)).poll()[0].problem


def test_old_conversations_are_read_again_a_few_at_a_time(home, linked, monkeypatch):
    fake = linked(fakes.HelpScout)
    talks = [fake.add(f"Question {n}") for n in range(3)]
    fake.now += HOUR
    pulled(home)
    talks[0].extra, talks[1].deleted = {"merged_into": 3}, True
    assert pulled(home).deleted == 0
    monkeypatch.setattr(history, "_RECHECK_SECONDS", 0)
    monkeypatch.setattr(history, "_RECHECKS", 1)
    assert [pulled(home).deleted for _ in range(3)] == [1, 1, 0]
    assert list(stored(home)) == ["3"]


def test_an_export_that_was_imported_before_counts_once(home, linked, tmp_path):
    fake = linked(fakes.Intercom)
    talk = fake.add("Where is my tent? It is late.", "It left our warehouse today.", "Oops")
    (tmp_path / "export.json").write_text(json.dumps([fake.conversation(None, talk.id)]))
    command("import", str(tmp_path / "export.json"))
    del talk.said[2]
    fake.say(talk, CUSTOMER, "Thanks!")
    assert pulled(home).stored.updated == 1
    assert stored(home) == {"1": [said.text for said in talk.said]}


def test_two_helpdesks_that_count_alike_stay_apart(home, linked):
    shops = [linked(fakes.Chatwoot) for _ in range(2)]
    shops[0].add("Where is my tent?", "It left today.")
    shops[1].add("Is the cafe open?", "Until six.")
    shops[1].talks[1].said[0].id, shops[1].talks[1].said[1].id = 500_001, 500_002
    command("sync")
    shops[1].say(shops[1].talks[1], CUSTOMER, "Thanks!")
    command("sync")
    assert sorted(rows(home, "SELECT json_array_length(turns) FROM chats")) == [(2,), (3,)]


def test_what_was_forgotten_stays_out_and_leaves_the_outbox(home, linked, opened):
    fake = linked(fakes.Chatwoot)
    talk = fake.add("I am Zebulon Quill", "Hello!", assignee=ME, open=True)
    fake.add("Open today?", "Until six.")
    fake.canned = {"Him": "Ask Zebulon Quill."}
    pulled(home)
    fake.write_faults.append(lambda work: Answer(422))
    window = opened(Window(home))
    window.send(window.read(talk.id), "Dear Zebulon, your card 4111 1111 1111 1111 is fine.")
    assert b"4111" not in everything_on_disk(home)
    command("forget", "--matching", "Zebulon Quill", "--yes")
    fake.canned["Him"] += " Please."
    assert pulled(home, full=True).stored.erased == 1
    assert (list(stored(home)), recorded(home)) == (["2"], [])
    assert b"Zebulon" not in everything_on_disk(home)


def pull_in_small_batches():
    history.BATCH = 3
    pulled(Home.locate())


@pytest.mark.skipif(sys.platform == "win32", reason="it forks")
def test_a_killed_sync_is_resumed(home, linked):
    fake = linked(fakes.Chatwoot)
    for n in range(10):
        fake.add(f"Question {n}")
    fake.faults.extend([None] * 9 + [lambda work: os.kill(fork.process.pid, signal.SIGKILL)])
    fork = Fork(home, pull_in_small_batches)
    assert fork.wait().code == -signal.SIGKILL
    assert (len(stored(home)), pulled(home).stored.new) == (6, 4)


@pytest.mark.parametrize(
    ("kind", "extra"),
    [
        (fakes.Chatwoot, {"custom_attributes": {"Order status": "sent"}}),
        (fakes.Intercom, {"custom_attributes": {"Order status": "sent"}}),
        (fakes.Zendesk, {"custom_fields": [{"id": 7, "value": "sent"}, {"id": 8, "value": None}]}),
    ],
)
def test_a_ticket_hands_over_its_fields(home, linked, opened, kind, extra):
    linked(kind).add("Hello?", assignee=ME, open=True).extra = extra
    (ticket,) = opened(Window(home)).waiting()
    assert ticket.turns[-1].record["order_status"] == "sent"
