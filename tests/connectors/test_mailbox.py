import queue
from datetime import datetime, timedelta
from email import message_from_bytes, policy

import pytest
from hypothesis import given
from hypothesis import strategies as st
from imapclient import IMAPClient
from imapclient.exceptions import IMAPClientError

from eed_assist.connectors.inbox import LinkStatus, TicketLeft
from eed_assist.connectors.mailbox.smtp import composed
from eed_assist.connectors.mailbox.threads import FolderScan, ScannedMail, threads
from eed_assist.errors import UserError
from eed_assist.importers.mail.conversations import MailLinks
from eed_assist.store.outbox import MailEnvelope
from eed_assist.text import printable
from tests.connectors.support import Window, command, pulled, stored

servers = pytest.importorskip("tests.connectors.mail_servers")
TEXT = "Grüße 🙂\n.\nFrom here on: <b>{{x}}</b>\nBcc: thief@evil.example\n" + "long " * 300 + "end"


@pytest.fixture
def window(home, mail, opened):
    return opened(Window(home))


def test_a_pushed_mail_is_answered_once_in_its_thread(mail, window):
    events = queue.Queue()
    window.inbox.listeners.append(events.put)
    window.connector.poll_seconds = 600
    window.inbox.start()
    assert events.get(timeout=30) == LinkStatus(window.connector.name, "")
    question = mail.asks(subject="Wo ist mein Zelt, bitte schön?")
    ticket = events.get(timeout=30)
    assert (ticket.customer, ticket.address) == ("Noemi Varga", mail.customer.address)
    assert window.send(ticket, TEXT).state == "sent"

    (reply,) = mail.customer.mails()
    assert reply.get_content().replace("\r\n", "\n").startswith(TEXT + "\n\nOn ")
    assert reply["In-Reply-To"] == reply["References"] == question["Message-ID"]
    assert reply["Subject"] == "Re: Wo ist mein Zelt, bitte schön?"
    assert [each.rcpt_tos for each in mail.post.delivered] == [[mail.customer.address]]
    assert [each["Message-ID"] for each in mail.shop.mails("Sent")] == [reply["Message-ID"]]
    assert b"\\Answered" in mail.shop.flags()[0]
    while events.get(timeout=30) != TicketLeft(ticket.key):
        pass

    thanks = mail.asks("Thanks!\n\nOn Monday, Support wrote:\n> Grüße 🙂", answering=reply)
    again = events.get(timeout=30)
    assert again.key == ticket.key
    assert [entry.kind for entry in again.entries] == ["customer", "agent", "customer"]
    assert again.turns[-1].text == "Thanks!"
    window.send(again, "You're welcome.")
    ids = [each["Message-ID"] for each in (question, reply, thanks)]
    assert mail.customer.mails()[1]["References"].split() == ids


def test_only_threads_whose_last_mail_is_the_customers_wait(mail, window):
    shop, customer = mail.shop, mail.customer
    shop.put(shop.writes(customer, "Done.", answering=mail.asks("Answered")), "Sent")
    shop.put(customer.writes(shop, "Answered elsewhere"), flags=["\\Answered"])
    shop.put(customer.writes(shop, "Filed away"), "Archive")
    shop.put(customer.writes(shop, "Ancient"), msg_time=datetime.now() - timedelta(days=400))
    mail.asks("I am away", Auto_Submitted="auto-replied")
    shop.client.append("INBOX", b"\xff no mail at all")
    first = mail.asks("Acknowledged by a robot")
    shop.put(
        shop.writes(customer, "Got it", answering=first, Auto_Submitted="auto-replied"), "Sent"
    )
    first = mail.asks("Passed to a colleague")
    shop.put(shop.writes(customer, "Sam, yours?", answering=first, To="sam@shop.example"), "Sent")
    first = shop.put(customer.writes(shop, "Archived start"), "Archive")
    with_file = customer.writes(shop, "See the picture", answering=first)
    with_file.add_attachment(b"\x00", "image", "jpeg", filename="zelt ü.jpg")
    shop.put(with_file)
    shown = {
        tuple((e.kind, e.text, *e.attachments) for e in ticket.entries)
        for ticket in window.poll()[:-1]
    }
    assert shown == {
        (("customer", "Acknowledged by a robot"), ("bot", "Got it")),
        (("customer", "Passed to a colleague"), ("note", "Sam, yours?")),
        (("customer", "Archived start"), ("customer", "See the picture", "zelt ü.jpg")),
    }
    assert not any(b"\\Seen" in flags for flags in mail.shop.flags())
    assert {(each.reason.split()[0], each.is_routine) for each in window.connector.set_aside} == {
        ("Answered", True),
        ("Older", True),
        ("Automatic", False),
        ("Cannot", False),
    }
    assert sum(each.number for each in window.connector.set_aside) + 3 == len(shop.flags())


def test_a_contact_forms_writer_gets_the_reply_and_a_robot_gets_none(mail, window):
    mail.asks(From=mail.shop.address, Reply_To=f"Noemi <{mail.customer.address}>")
    mail.asks("Your invoice", From="no-reply@bank.example")
    form, robot = window.poll()[:2]
    assert window.send(form, "On its way.").state == "sent"
    assert len(mail.customer.mails()) == 1
    with pytest.raises(UserError, match="copied"):
        window.send(robot, "Thanks")


def test_a_mail_without_an_id_can_be_answered(mail, window):
    question = mail.customer.writes(mail.shop, "Hello?")
    del question["Message-ID"]
    mail.shop.put(question)
    ticket = window.poll()[0]
    assert window.send(ticket, "Hello!").state == "sent"
    assert TicketLeft(ticket.key) in window.poll()


def test_a_colleagues_reply_stops_mine(mail, window):
    question = mail.asks()
    ticket = window.poll()[0]
    mail.shop.put(mail.shop.writes(mail.customer, "Sent today.", answering=question), "Sent")
    assert window.send(ticket, "It left today.").state == "stopped"
    assert mail.post.delivered == []


def test_a_colleagues_reply_that_is_filed_elsewhere_stops_mine(mail, window):
    receipt = mail.shop.writes(
        mail.customer, "We have your mail.", answering=mail.asks(), Auto_Submitted="auto-replied"
    )
    mail.shop.put(receipt, "Sent")
    ticket = window.poll()[0]
    mail.shop.client.select_folder("INBOX")
    mail.shop.client.add_flags(mail.shop.client.search(), [b"\\Answered"])
    assert window.send(ticket, "It left today.").state == "stopped"
    assert mail.post.delivered == []
    ticket = window.read(ticket.id)
    assert [entry.kind for entry in ticket.entries] == ["customer", "bot", "note"]
    assert window.send(ticket, "It left today.").state == "sent"
    entries = window.read(ticket.id).entries
    assert {(e.kind, e.mine) for e in entries} == {("customer", 0), ("bot", 0), ("agent", 1)}


def test_a_thread_is_answered_even_if_no_copy_can_be_filed(mail, window, monkeypatch):
    def over_quota(client, folder, *more):
        if folder == "Sent":
            raise IMAPClientError("append failed: [OVERQUOTA]")
        return append(client, folder, *more)

    mail.asks()
    ticket, append = window.poll()[0], IMAPClient.append
    monkeypatch.setattr(IMAPClient, "append", over_quota)
    assert window.send(ticket, "It left today.").state == "sent"
    assert TicketLeft(ticket.key) in window.poll()


@pytest.mark.parametrize("written_since", [False, True])
def test_a_mail_that_the_agent_confirms_is_filed(mail, window, written_since):
    question = mail.asks()
    mail.post.faults.append(lambda deliver: deliver() and None)
    reply = window.send(window.poll()[0], "It left today.")
    assert (reply.state, "Sent cannot show it" in reply.detail) == ("unknown", True)
    if written_since:
        mail.asks("And my stove?", answering=question)
    window.outbox.confirm(reply)
    assert (len(mail.post.delivered), len(mail.shop.mails("Sent"))) == (1, 1)
    assert bool(window.connector.open_tickets()) == written_since


def test_sync_reads_every_thread_leaves_mail_unread_and_follows_the_bin(home, mail):
    shop, customer = mail.shop, mail.customer
    shop.client.create_folder("Orders ü")
    first = shop.put(customer.writes(shop, "Where is my tent?"), "Orders ü")
    answer = shop.writes(customer, "It left today.", answering=first, From="sam@shop.example")
    shop.put(answer, "Sent")
    other = mail.asks("Do you sell stoves?")
    shop.put(customer.writes(shop, "Binned"), "Trash")
    assert "2 new" in command("sync")
    names = [each["Message-ID"].strip("<>") for each in (first, other)]
    assert stored(home) == {
        names[0]: ["Where is my tent?", "It left today."],
        names[1]: ["Do you sell stoves?"],
    }
    assert not any(b"\\Seen" in flags for flags in shop.flags())

    shop.client.select_folder("INBOX")
    shop.client.move(shop.client.search(), "Trash")
    shop.put(customer.writes(shop, "Thanks!", answering=answer))
    result = pulled(home)
    assert (result.stored.updated, result.stored.unchanged, result.deleted) == (1, 0, 1)
    assert stored(home) == {names[0]: ["Where is my tent?", "It left today.", "Thanks!"]}


def test_a_footer_that_was_cut_stays_cut_when_its_thread_goes_on(home, mail):
    footer = "\n\nVisit our new showroom by the harbour, open every day of the week."
    for topic in ("tents", "stoves", "boots", "ropes", "maps", "lamps"):
        question = mail.asks(f"Do you sell {topic}?")
        text = f"We have {topic} in stock.\n\nThe {topic} are on sale.{footer}"
        mail.shop.put(mail.shop.writes(mail.customer, text, answering=question), "Sent")
    pulled(home)
    mail.asks("Thanks!", answering=question)
    assert pulled(home).stored.updated == 1
    assert "showroom" not in str(stored(home))


def test_mail_servers_need_a_trusted_certificate_and_the_password(
    dovecot, opened, server_tls, trust
):
    def connect(imap, smtp, secret=servers.PASSWORD):
        return command("connect", "mailbox", imap, "--smtp", smtp, "--user", "a@b.c", secret=secret)

    plain, post = (
        opened(servers.PostOffice(dovecot)),
        opened(servers.PostOffice(dovecot, server_tls)),
    )
    imap, imaps = f"imap://127.0.0.1:{dovecot.port}", f"imaps://127.0.0.1:{dovecot.tls_port}"
    smtp = f"smtp+starttls://127.0.0.1:{post.port}"
    for url in (imaps, imap.replace("imap", "imap+starttls"), imap):
        with pytest.raises(UserError, match="not trusted"):
            connect(url, smtp)
    trust()
    assert "as a@b.c" in connect(imaps, smtp)
    with pytest.raises(UserError, match="with that encryption"):
        connect(imaps, f"smtp+starttls://127.0.0.1:{plain.port}")
    with pytest.raises(UserError, match="refused the login"):
        connect(imaps, smtp, "wrong")


@given(
    st.text() | st.sampled_from(["Hi\r\nBcc: x@y.z", "=?utf-8?q?a=0ABcc:_x@y.z?=", "x" * 2000]),
    st.text(min_size=1).map(printable),
    st.lists(st.text(), max_size=3),
)
def test_no_subject_text_or_id_changes_a_mails_headers(subject, text, earlier):
    envelope = MailEnvelope("a@b.c", "d@e.f", subject, ("first@e.f", *earlier), 0, name=subject)
    data = composed(envelope, text, "id@b.c")
    mail = message_from_bytes(data, policy=policy.default)
    assert [each.addr_spec for each in mail["From"].addresses] == ["a@b.c"]
    assert len(mail.keys()) == 10 and mail["To"] == "d@e.f"
    assert "\n" not in mail["Subject"]
    assert mail.get_content().replace("\r\n", "\n") == text + "\n"
    assert data.isascii() and max(map(len, data.split(b"\r\n"))) <= 998


FEW = st.integers(0, 6)


@given(st.lists(st.tuples(FEW, st.builds(MailLinks, FEW, FEW, FEW, FEW, FEW, st.frozensets(FEW)))))
def test_every_mail_is_in_one_thread_however_its_links_run(drawn):
    mails = {
        key: ScannedMail(key, 0, links, answers) for key, (answers, links) in enumerate(drawn, 1)
    }
    found = threads({"INBOX": FolderScan(1, mails)}).values()
    assert sorted(place.uid for thread in found for place in thread.places) == list(mails)
