"""What every connector to a web API must do, against a fake of that API."""

import threading
from contextlib import closing

import pytest

from eed_assist.connectors import history, http
from eed_assist.connectors.inbox import LinkStatus, TicketLeft
from eed_assist.connectors.protocol import HelpdeskError, Unreachable
from eed_assist.store.articles import all_articles
from eed_assist.store.database import connect
from eed_assist.store.rules import all_rules
from tests.connectors import fakes
from tests.connectors.server import COLLEAGUE, CUSTOMER, HOUR, ME, SECRET, Answer
from tests.connectors.support import Window, command, everything_on_disk, link, pulled, stored

TRICKY = (
    "Use *#06# or 2*3*4, not <b>this</b> & _that_.\n# 1 rule\n1. First\n1. Again\n\n"
    "Type {{contact.name}} or {% raw %} at https://shop.example/a_b?c=1&d=2 `now`\n"
    "[here](x) C:\\temp\\*.log &amp; ~~no~~ Grüße 🙂"
)


def fill(fake, count):
    for n in range(count):
        fake.add(f"Where is parcel {n}?", f"Parcel {n} left today.")
        fake.now += HOUR


def truth(fake):
    return {str(t.id): [said.text for said in t.said if not said.note] for t in fake.present()}


def limited(**headers):
    return lambda work: Answer(429, {}, [(k.replace("_", "-"), v) for k, v in headers.items()])


def test_the_whole_history_comes_through_pages_and_nothing_is_written(home, fake):
    fill(fake, 102 if fake.kind == "freshdesk" else 27)
    long = fake.add(*(f"Message number {n}." for n in range(45)))
    fake.say(long, COLLEAGUE, "INTERNAL remark", note=True)
    assert pulled(home).stored.new == len(fake.talks)
    assert stored(home) == truth(fake)
    assert b"INTERNAL" not in everything_on_disk(home)
    assert not any(fake.is_write(request) for request, _ in fake.log)


def test_a_later_sync_asks_only_for_what_changed(home, fake):
    def cost():
        fake.now += HOUR
        fake.say(fake.talks[1], CUSTOMER, f"Any news at {fake.now}?")
        fake.now += HOUR
        fake.log.clear()
        assert pulled(home).stored.updated == 1
        return len(fake.log)

    assert pulled(home).stored.new == 0  # an empty helpdesk
    costs = []
    for more in (3, 30):
        fill(fake, more)
        pulled(home)
        costs.append(cost())
    assert costs[0] == costs[1]
    assert stored(home) == truth(fake)


def test_deleted_and_redacted_text_goes(home, fake):
    fill(fake, 2)
    talk = fake.add("I live at Plumtree Lane", "Noted.", "My cat is Zanzibar", "Sweet.")
    pulled(home)
    talk.said[0].text = "I live at [redacted]"
    del talk.said[2]
    fake.touch(talk)
    fake.delete(fake.talks[1])
    listed = type(fake) in (fakes.Zendesk, fakes.Intercom, fakes.Freshdesk)
    assert pulled(home).deleted == listed
    command("sync", *["--full"] * (not listed))
    assert stored(home) == truth(fake)
    assert not any(word in everything_on_disk(home) for word in (b"Plumtree", b"Zanzibar"))


def test_a_sync_that_was_cut_off_goes_on_where_it_stopped(home, fake, monkeypatch):
    monkeypatch.setattr(history, "BATCH", 4)
    fill(fake, 12)
    fake.faults.extend([None] * 10 + [lambda work: None] * 7)
    with pytest.raises(HelpdeskError, match="did not answer"):
        pulled(home)
    assert 0 < (before := len(stored(home))) < 12
    second = pulled(home).stored
    assert (second.new, second.unchanged) == (12 - before, 0)
    assert stored(home) == truth(fake)


# The other two list by cursor, and a cursor does not shift.
PAGED = [kind for kind in fakes.ALL if kind not in (fakes.Intercom, fakes.ZendeskForAgents)]


@pytest.mark.parametrize("fake", PAGED, ids=lambda kind: kind.__name__, indirect=True)
def test_pages_that_shift_lose_nothing(home, fake):
    def shift(work):
        fake.say(fake.talks[2], CUSTOMER, "One more thing.")
        fake.delete(fake.talks[1])
        return work()

    fill(fake, 102 if fake.kind == "freshdesk" else 27)
    fake.faults.extend([None] * 8 + [shift])
    pulled(home)
    pulled(home)
    assert stored(home).items() >= truth(fake).items()


def test_limits_errors_and_time_outs_are_waited_out(home, fake, pauses, monkeypatch):
    def nearly_spent(work):
        return work()._replace(headers=[("X-RateLimit-Remaining", 2), ("ratelimit-reset", 50)])

    monkeypatch.setattr(http, "TIMEOUT_SECONDS", 0.3)
    fill(fake, 3)
    over = threading.Event()
    fake.faults.extend([limited(Retry_After=40), limited(X_RateLimit_Reset=fake.now + 30)])
    fake.faults.extend([nearly_spent, lambda work: Answer(503), lambda work: over.wait() and None])
    pulled(home)
    over.set()
    assert sorted(round(seconds, -1) for seconds in pauses)[-5:] == [0, 0, 30, 40, 50]
    assert stored(home) == truth(fake)


def test_a_helpdesk_that_is_down_from_the_start_is_soon_given_up(home, fake, pauses):
    fake.close()
    with pytest.raises(Unreachable, match="cannot be reached"):
        pulled(home)
    assert pauses == [1, 2]


def test_a_wrong_or_expired_secret_is_explained_and_never_shown(home, fake):
    assert "as Robin Ash <robin@shop.example>" in link(fake)
    fake.secret = "another"
    for attempt in (lambda: command("sync"), lambda: link(fake)):
        with pytest.raises(Exception, match=r"refused|does not know") as caught:
            attempt()
        assert SECRET not in str(caught.value)
    assert SECRET.encode() not in everything_on_disk(home, but="secrets")


def test_canned_replies_and_articles_are_mirrored(home, fake):
    def held():
        with closing(connect(home)) as db:
            return {r.title: r.text for r in all_rules(db)}, [a.text for a in all_articles(db)]

    fake.canned = {"Hi": "Hello {{contact.first_name}}!", "Bye": "Take care."}
    fake.pages = {n: (f"Page {n}", f"Returns take {n} days.", n != 2) for n in (1, 2, 3)}
    pulled(home)
    assert held() == (
        {"Hi": "Hello {name}!", "Bye": "Take care."},
        ["Returns take 1 days.", "Returns take 3 days."],
    )
    fake.canned, fake.pages = {"Hi": "Hello there!"}, {3: ("Page 3", "Returns are free.", True)}
    pulled(home)
    assert held() == ({"Hi": "Hello there!"}, ["Returns are free."])


def test_many_absent_chats_and_an_empty_library_are_kept_until_asked(home, fake):
    def held():
        with closing(connect(home)) as db:
            return len(stored(home)), len(all_rules(db)), len(all_articles(db))

    fill(fake, 6)
    fake.canned, fake.pages = {"Bye": "Take care."}, {1: ("Returns", "They are free.", True)}
    pulled(home)
    fake.talks, fake.canned, fake.pages = {}, {}, {}
    for _ in range(2):
        lines = pulled(home, full=True).lines
        assert held() == (6, 1, 1) and sum("--remove-absent" in line for line in lines) == 3
    assert "now here: 6" in command("sync", "--remove-absent")
    assert held() == (0, 0, 0)


@pytest.mark.parametrize("kind", [fakes.Zendesk, fakes.Intercom, fakes.Freshdesk])
def test_announced_deletions_apply_however_many(home, opened, kind):
    link(fake := opened(kind()))
    fill(fake, 6)
    fake.pages = {n: (f"Page {n}", f"Returns take {n} days.", True) for n in range(1, 6)}
    pulled(home)
    for talk in fake.present():
        fake.delete(talk)
    fake.pages = {n: (title, text, False) for n, (title, text, _) in fake.pages.items()}
    result = pulled(home)
    assert (result.deleted, result.lines) == (
        6,
        ["Articles: 0 new or changed, 5 removed, 0 in all"],
    )


def test_sync_names_an_article_that_lost_a_sentence_with_a_template(home, opened):
    link(fake := opened(fakes.Zendesk()))
    fake.pages = {1: ("Fees", "It costs {{dc.fee}} a month. Cancel any time.", True)}
    assert "hold a template or code: 1\n  Fees (1)" in command("sync")


def test_the_inbox_holds_the_agents_open_conversations_only(live, window):
    live.add("Not mine", assignee=COLLEAGUE, open=True)
    live.add("Solved", assignee=ME)
    talk = live.add("My tent leaks.", assignee=ME, open=True)
    live.say(talk, CUSTOMER, "", files=["tent.jpg"])
    live.say(talk, COLLEAGUE, "Third time this week.", note=True)
    ticket, status = window.poll()
    assert status == LinkStatus(ticket.connection, "")
    assert (ticket.customer, ticket.address) == ("Noemi Varga", "noemi@mail.example")
    assert ticket.url.startswith(live.url) and ticket.url.endswith("/3")
    assert [(e.kind, e.text, e.attachments) for e in ticket.entries] == [
        ("customer", "My tent leaks.", ()),
        ("customer", "", ("tent.jpg",)),
        ("note", "Third time this week.", ()),
    ]
    assert [turn.text for turn in ticket.turns] == ["My tent leaks."]
    assert ticket.waiting_since == ticket.entries[0].time
    live.log.clear()
    assert window.poll() == [] and len(live.log) <= 2
    talk.open = False
    assert window.poll() == [TicketLeft(ticket.key)]


@pytest.mark.parametrize("note", [False, True])
def test_the_text_arrives_as_typed_and_as_this_agent(live, window, note):
    talk = live.add("Hello?", assignee=ME, open=True)
    reply = window.send(window.read(talk.id), TRICKY, note=note)
    assert [(s.author, s.text, s.note) for s in talk.said[1:]] == [(ME, TRICKY, note)]
    assert (reply.state, reply.message_id) == ("sent", str(talk.said[1].id))


def test_a_reply_whose_answer_timed_out_is_found_not_repeated(live, window, monkeypatch):
    monkeypatch.setattr(http, "TIMEOUT_SECONDS", 1)
    talk, over = live.add("Hello?", assignee=ME, open=True), threading.Event()
    live.write_faults.append(lambda work: work() and over.wait() and None)
    window.send(window.read(talk.id), TRICKY)
    over.set()
    assert [reply.state for reply in window.reports] == ["held", "sending", "unknown", "sent"]
    assert len(talk.said) == 2


def test_a_message_that_came_meanwhile_stops_the_reply(live, window):
    talk = live.add("Hello?", assignee=ME, open=True)
    ticket = window.read(talk.id)
    live.say(talk, CUSTOMER, "Found it, never mind.")
    reply = window.send(ticket, "I'll send another.")
    assert (reply.state, reply.detail) == ("stopped", "Noemi Varga has written meanwhile.")
    assert window.events[-1].entries[-1].text == "Found it, never mind."
    assert len(talk.said) == 2


def test_with_the_helpdesk_down_the_reply_fails_and_keeps_its_text(home, live, opened):
    with closing(Window(home)) as first:
        ticket = first.read(live.add("Hello?", assignee=ME, open=True).id)
    live.close()
    window = opened(Window(home))
    assert "cannot be reached" in window.poll()[0].problem
    reply = window.send(ticket, "Hi!")
    assert (reply.state, reply.text) == ("failed", "Hi!")


def test_the_app_asks_nothing_while_it_is_limited(live, window):
    live.faults.append(limited(Retry_After=90))
    live.log.clear()
    assert "limits requests" in window.poll()[0].problem
    window.poll()
    assert live.log == []
