"""Every customer's mail is shown, and a reply goes to that customer alone."""

import random
from contextlib import ExitStack, closing
from email import message_from_bytes, policy

import pytest

from eed_assist.settings import Home
from tests.connectors.support import Window, command, pulled, stored

servers = pytest.importorskip("tests.connectors.mail_servers")
IDA, OLLE, PIA = "Ida <ida@home.example>", "Olle <olle@else.example>", "Pia <pia@work.example>"


@pytest.fixture
def window(home, mail, opened):
    return opened(Window(home))


def texts(ticket):
    return [entry.text for entry in ticket.entries if entry.kind == "customer"]


def recipients(mail):
    return [address for envelope in mail.post.delivered for address in envelope.rcpt_tos]


@pytest.mark.parametrize("folder", ["Sent", "Trash"])
@pytest.mark.parametrize("to", ["undisclosed-recipients:;", f"{IDA}, {OLLE}, {PIA}"])
def test_answers_to_one_circular_are_separate_conversations(home, mail, window, folder, to):
    circular = mail.answers(None, "We are closed on Friday.", folder, To=to)
    for person in (IDA, OLLE, PIA):
        mail.asks(f"This is {person[:3]}", From=person, answering=circular, Cc=to)
    tickets = window.waiting()
    assert list(map(texts, tickets)) == [["This is Ida"], ["This is Oll"], ["This is Pia"]]
    window.send(tickets[1], "Hello Olle")
    assert recipients(mail) == ["olle@else.example"]
    assert pulled(home).stored.new == 3

    mail.shop.client.select_folder("INBOX")
    mail.shop.client.move([1], "Trash")
    assert [ticket.id for ticket in window.waiting()] == [tickets[2].id]


def test_erasing_one_answer_to_a_circular_spares_the_others(home, mail):
    circular = mail.answers(None, "We are closed on Friday.", To="undisclosed-recipients:;")
    mail.asks("This is Ida", From=IDA, answering=circular)
    pulled(home)
    command("forget", "--chat", *stored(home), "--yes")
    mail.shop.client.select_folder("INBOX")
    mail.shop.client.move([1], "Trash")
    mail.asks("This is Olle", From=OLLE, answering=circular)
    pulled(home)
    assert list(stored(home).values()) == [["We are closed on Friday.", "This is Olle"]]


def test_an_audience_that_answers_each_other_stays_apart(mail, window):
    everyone = f"{IDA}, {OLLE}, {PIA}"
    last = mail.answers(None, "We are closed on Friday.", To=everyone)
    for person in (IDA, OLLE, PIA):
        last = mail.asks(From=person, answering=last, Cc=everyone)
    newsletter = mail.asks("News", From="news@shop.example")  # from a sender nobody has named
    for person in (IDA, OLLE):
        mail.asks(From=person, answering=newsletter, To="news@shop.example")
    assert [len(texts(ticket)) for ticket in window.waiting()] == [1] * 6


def test_a_second_address_and_a_copied_colleague_are_the_customer(mail, window):
    answer = mail.answers(mail.asks("My parcel is late.", From=PIA, Cc=OLLE))
    for person in ("pia88@home.example", OLLE):
        question = mail.asks(f"Go on with {person[:4]}", From=person, answering=answer)
        (ticket,) = window.waiting()
        assert texts(ticket)[0] == "My parcel is late." and ticket.address in person
        mail.answers(question)


def test_a_third_party_whom_staff_brought_in_is_set_aside_and_can_be_opened(mail, window):
    question = mail.asks()
    passed_on = mail.answers(question, "Where is it?", To="depot@carrier.example")
    mail.answers(question, "I am asking the depot.")
    mail.asks("We lost it.", From="Lee <lee@carrier.example>", answering=passed_on)
    assert window.waiting() == []
    (aside,) = (each for each in window.connector.set_aside if not each.is_routine)
    assert (aside.label, "brought in" in aside.reason) == ("Lee: My order", True)
    ticket = window.read(aside.ticket)
    assert (ticket.entries[-1].kind, ticket.address) == ("note", mail.customer.address)
    assert "lee@carrier.example wrote here too" in ticket.doubt


def test_mails_with_one_message_id_are_each_shown_and_flagged_alone(mail, window):
    for person in (IDA, OLLE):
        mail.asks(f"This is {person[:3]}", From=person, Message_ID="<form@web.example>")
    ida, olle = window.waiting()
    window.send(ida, "Hello Ida")
    assert [b"\\Answered" in flags for flags in mail.shop.flags()] == [True, False]
    mail.asks("Me again", From=OLLE, Message_ID="<form@web.example>")
    assert window.send(olle, "Hello Olle").state == "stopped"
    assert list(map(texts, window.waiting())) == [["This is Oll", "Me again"]]


def test_only_a_mail_with_the_same_text_too_is_a_copy(mail, window):
    first = bytes(mail.asks("Oak?"))
    for again in (first, first.replace(b"Oak?", b"Ash?")):
        mail.shop.put(again)
    assert list(map(texts, window.waiting())) == [["Oak?", "Ash?"]]


def test_a_reply_goes_to_the_writer_and_never_to_a_list(mail, window):
    shop, club = mail.shop.address, "club@lists.example"
    mail.asks(From=IDA, To=club, Reply_To=club, List_Post=f"<mailto:{club}>")
    mail.asks(From=OLLE, Reply_To=shop, List_Post=f"<mailto:{shop}>")
    via = f"\"'Pia' via Support\" <{shop}>"
    mail.asks(From=via, Reply_To=shop, X_Original_From=PIA, List_Post=f"<mailto:{shop}>")
    tickets = window.waiting()
    assert [club in ticket.doubt for ticket in tickets] == [True, False, False]
    for ticket in tickets:
        window.send(ticket, "Hello")
    assert recipients(mail) == ["ida@home.example", "olle@else.example", "pia@work.example"]


@pytest.mark.parametrize("sender", ["orders-noreply@bank.example", "wordpress@shop.example", None])
def test_a_mail_with_no_address_to_answer_is_shown_and_copied(mail, window, sender):
    for name in ("Ida", "Olle"):
        mail.asks(f"Name: {name}", From=sender or mail.shop.address, Message_ID="<1@web.example>")
    tickets = window.waiting()
    assert list(map(texts, tickets)) == [["Name: Ida"], ["Name: Olle"]]
    assert all("copied" in ticket.cannot_reply and not ticket.address for ticket in tickets)
    assert all(ticket.id not in ticket.former_ids for ticket in tickets)


def test_a_forms_mails_stay_apart_though_they_refer_to_one_id(mail, window):
    for name in ("Ida", "Olle"):
        mail.asks(f"Name: {name}", From="noreply@forms.example", References="<7@forms.example>")
    assert list(map(texts, window.waiting())) == [["Name: Ida"], ["Name: Olle"]]


@pytest.mark.parametrize(
    ("sender", "text", "is_asked"),
    [
        ("kontakt@shop.example", "E-mail: ida@home.example\nMessage: Oak?", True),
        ("kontakt@shop.example", f"From: {IDA}\n\nOak?", True),
        ("submissions@forms.example", "E-mail: ida@home.example\nMessage: Oak?", True),
        (IDA, "Oak?\nE-mail: ida@home.example", False),
        (OLLE, "Is the gift for ida@home.example on its way?", False),
    ],
)
def test_a_sender_that_may_be_a_form_is_asked_about(mail, window, sender, text, is_asked):
    mail.asks(text, From=sender)
    assert ("not to ida@home.example" in window.waiting()[0].doubt) == is_asked


def test_a_name_that_looks_like_an_address_gets_no_reply(mail, window):
    question = bytes(mail.customer.writes(mail.shop, "Oak?", From="SENDER"))
    mail.shop.put(question.replace(b"SENDER", b"olle@else.example <ida@home.example>"))
    assert window.waiting()[0].address == "ida@home.example"


def test_the_agent_is_asked_where_several_people_have_written(mail, window):
    question = mail.asks(From=IDA)
    assert not window.waiting()[0].doubt
    passed_on = mail.answers(question, "Where is it?", To="depot@carrier.example")
    mail.asks("We lost it.", From="depot@carrier.example", answering=passed_on, Cc=IDA)
    (ticket,) = window.waiting()
    assert "ida@home.example wrote here too, but the reply is addressed to depot@" in ticket.doubt


def test_a_reply_to_all_does_not_make_a_third_party_the_customer(mail, window):
    depot = "depot@carrier.example"
    answer = mail.answers(mail.asks(From=IDA), "I am asking the depot.", Cc=depot)
    again = mail.asks("Any news?", From=IDA, answering=answer, Cc=depot)
    mail.asks("We lost it.", From=depot, answering=again)
    (ticket,) = window.waiting()
    assert (ticket.address, ticket.entries[-1].kind) == ("ida@home.example", "note")


def test_a_second_circular_answers_nobody(mail, window):
    audience = {"To": mail.shop.address, "Bcc": f"{IDA}, {OLLE}"}
    circular = mail.answers(None, "We are closed on Friday.", **audience)
    mail.asks("Can I come on Thursday?", From=IDA, answering=circular)
    mail.answers(circular, "Sorry, we meant Monday.", **audience)
    assert list(map(texts, window.waiting())) == [["Can I come on Thursday?"]]


def test_a_mail_to_an_alias_is_answered_from_it(home, mail, opened):
    mail.connect("--agent", "help@named.example")
    mail.answers(None, "Hello", From="help@used.example")
    mail.asks(To="help@named.example")
    mail.asks(To="help@used.example")
    mail.asks(To="help@noted.example", X_Original_To="help@noted.example")
    mail.asks(To="help@unknown.example")
    mail.asks(To="help@named.example", Cc=mail.shop.address)
    window = opened(Window(home))
    tickets = window.waiting()
    assert [bool(ticket.doubt) for ticket in tickets] == [False, False, False, True, False]
    for ticket in tickets:
        window.send(ticket, "Hello")
    senders = [f"help@{name}.example" for name in ("named", "used", "noted")]
    assert [each["From"] for each in mail.customer.mails()] == senders + [mail.shop.address] * 2


def test_a_domain_with_an_umlaut_is_answered(home, mail, window):
    question = bytes(mail.customer.writes(mail.shop, "Hallo?", From="jo@DOMAIN"))
    mail.shop.put(question.replace(b"DOMAIN", "größe.example".encode()))
    assert window.send(window.waiting()[0], "Hallo!").state == "sent"
    assert recipients(mail) == ["jo@xn--gre-6ka8i.example"]
    pulled(home)
    assert list(stored(home).values()) == [["Hallo?", "Hallo!"]]


def deal(mail, chance, circulars, replies, number):
    """One mail from one of four customers, whose text names the customer and the mail."""
    who = chance.randrange(4)
    earlier = chance.choice([None, *circulars, *replies[who] * 2])
    senders = [f"c{who}@work.example", f"c{who}@home.example", f"c{who}@colleague.example"]
    headers = {"From": chance.choice(senders if earlier else senders[:1])}
    if chance.random() < 0.3:
        headers["Cc"] = senders[2]
    if chance.random() < 0.3:
        headers["Message_ID"] = "<reused@web.example>"
    if chance.random() < 0.2 and not earlier:
        headers |= {"From": "wordpress@shop.example", "Reply_To": headers["From"]}
    question = mail.asks(text := f"c{who} mail {number}", answering=earlier, **headers)
    if chance.random() < 0.1:  # it was also delivered to an alias
        mail.shop.put(question)
    return text


@pytest.mark.parametrize("seed", range(4))
def test_random_mail_and_two_agents_at_once(dovecot, tmp_path, monkeypatch, seed):
    chance, replies, answered = random.Random(seed), [[] for _ in range(4)], []
    with ExitStack() as stack:
        mail, windows = stack.enter_context(closing(servers.Shop(dovecot))), []
        for agent in ("robin", "sam"):  # on two laptops, so that only the server is shared
            monkeypatch.setenv("EED_ASSIST_HOME", str(tmp_path / agent))
            mail.connect()
            windows.append(stack.enter_context(closing(Window(Home.locate()))))
        everyone = ", ".join(f"c{who}@work.example" for who in range(4))
        circulars = [
            mail.answers(None, "News", folder, To=to)
            for folder in ("Sent", "Trash")
            for to in ("undisclosed-recipients:;", everyone)
        ]
        for round_number in range(3):
            new = {deal(mail, chance, circulars, replies, f"{round_number}.{n}") for n in range(4)}
            views = [window.waiting() for window in windows]
            assert all(new <= {text for each in view for text in texts(each)} for view in views)
            before = len(mail.post.delivered)
            for tickets in zip(*views, strict=True):
                assert len({text[:2] for text in texts(tickets[0])}) == 1, "two customers in a tab"
                for window, ticket in zip(windows, tickets, strict=True):
                    window.outbox.submit(ticket, f"Re {texts(ticket)[-1]}")
                assert all(window.outbox.wait(60) for window in windows)
            for envelope in mail.post.delivered[before:]:
                reply = message_from_bytes(envelope.content, policy=policy.default)
                answered.append(text := reply.get_content().splitlines()[0].removeprefix("Re "))
                assert [address[:2] for address in envelope.rcpt_tos] == [text[:2]]
                replies[int(text[1])].append(reply)
            assert sorted(answered[before:]) == sorted(texts(each)[-1] for each in views[0])
        ends = [
            r for window in windows for r in window.reports if r.state not in ("held", "sending")
        ]
        assert sum(r.state == "stopped" and bool(r.detail) for r in ends) == len(answered)
        assert windows[0].waiting() == [] and mail.shop.mails("Drafts") == []
        assert len(windows[0].connector.set_aside) == len(mail.shop.flags())
