"""A mail goes once, is filed in the end, and comes back if it bounces."""

import os
import sqlite3
from base64 import b64encode
from contextlib import closing

import pytest
from imapclient import IMAPClient

from eed_assist.connectors.mailbox.bounces import read_report
from eed_assist.connectors.registry import live_connectors
from eed_assist.connectors.sending import filing_queue
from eed_assist.errors import UserError
from eed_assist.settings import Home
from eed_assist.store.outbox import recorded
from tests.connectors.support import Window, until

servers = pytest.importorskip("tests.connectors.mail_servers")
HEADERS = "To: noemi@mail.example\nMessage-ID:\n {id}\nSubject: Re: My order\n"
STATUS = (
    'Content-Type: multipart/report; report-type=delivery-status; boundary="b"\n\n--b\n'
    "Content-Type: message/delivery-status\n\nReporting-MTA: dns; post.example\n\n"
    "Action: {action}\n\n--b\nContent-Type: {kind}\n\n{headers}\n--b--\n"
)


def report(form, mail_id, action="failed"):
    headers = HEADERS.format(id=mail_id)
    if form == "base64":
        form = "text/rfc822-headers\nContent-Transfer-Encoding: base64"
        headers = b64encode(headers.encode()).decode()
    prose = "It could not be delivered." if action == "failed" else "It has been delayed."
    rest = STATUS.format(action=action, kind=form, headers=headers)
    top = "From: Mail Delivery System <MAILER-DAEMON>\nMessage-ID: <report@post.example>\n"
    return (top + (f"\n{prose}\n\n{headers}" if form == "prose" else rest)).encode()


@pytest.fixture
def window(home, mail, opened):
    return opened(Window(home))


@pytest.fixture
def colleague(mail, opened, tmp_path, monkeypatch, home):
    """On another laptop."""
    with monkeypatch.context() as patch:
        patch.setenv("EED_ASSIST_HOME", str(tmp_path / "colleague"))
        mail.connect()
        return opened(Window(Home.locate()))


@pytest.mark.parametrize("form", ["text/rfc822-headers", "message/rfc822", "base64", "prose"])
@pytest.mark.parametrize("action", ["failed", "delayed"])
def test_a_report_names_its_mail_in_any_form(form, action):
    assert read_report(report(form, "<1@shop.example>", action)) == (
        "1@shop.example",
        action == "failed",
    )


@pytest.mark.parametrize(("action", "state"), [("failed", "failed"), ("delayed", "sent")])
def test_only_a_bounce_brings_the_thread_back_until_it_is_answered(mail, window, action, state):
    mail.asks()
    window.send(window.waiting()[0], "It left today.")
    mail.shop.put(report("prose", mail.customer.mails()[0]["Message-ID"], action))
    tickets = window.waiting()
    assert (window.reports[-1].state, len(tickets)) == (state, state == "failed")
    for ticket in tickets:
        assert ticket.waiting_since and window.send(ticket, "Once more.").state == "sent"
    assert window.waiting() == []


@pytest.mark.skipif(not servers.POSTFIX or os.getuid() != 0, reason="it needs Postfix, and root")
def test_a_real_postfixs_bounce_brings_the_thread_back(home, dovecot, mail, opened):
    mail.connect(smtp_port=opened(servers.Postfix(dovecot, mail.shop)).port)
    mail.asks()
    window = opened(Window(home))
    (ticket,) = window.waiting()
    window.send(ticket, "It left today.")
    until(lambda: len(mail.shop.flags()) == 2)
    assert "References" not in mail.shop.mails()[1]
    (back,) = window.waiting()
    assert back.key == ticket.key and back.waiting_since
    assert (window.reports[-1].state, window.reports[-1].text) == ("failed", "It left today.")


@pytest.mark.parametrize("restart", [False, True])
def test_a_reply_is_filed_and_flagged_once_imap_is_back(
    home, mail, colleague, opened, monkeypatch, restart
):
    def hung_up(client, *arguments, **more):
        raise ConnectionResetError

    def go_down(deliver):
        answer = deliver()
        outage.setattr(IMAPClient, "select_folder", hung_up)
        return answer

    monkeypatch.setattr(filing_queue, "_PAUSES", (600 if restart else 0.05,))
    question, window = mail.asks(), opened(Window(home))
    (ticket,), (theirs,) = window.waiting(), colleague.waiting()
    mail.post.faults.append(go_down)
    with monkeypatch.context() as outage:
        assert window.send(ticket, "It left today.").state == "sent"
        if restart:
            window.close()
    assert colleague.send(theirs, "It leaves today.").state == "stopped"
    mail.asks("And my stove?", answering=question)
    if restart:
        opened(Window(home))
    until(lambda: not any(reply.text for reply in recorded(home)))
    (filed,) = mail.shop.mails("Sent")
    assert filed["Message-ID"] == mail.customer.mails()[0]["Message-ID"]
    assert b"\\Answered" in mail.shop.flags()[0] and mail.shop.mails("Drafts") == []
    assert colleague.waiting()[0].turns[-1].text == "And my stove?"


def test_a_colleague_is_stopped_while_a_reply_is_on_its_way(mail, window, colleague):
    def answer_too(deliver):
        theirs.append(colleague.send(ticket, "It leaves today."))
        return deliver()

    mail.asks()
    (ticket,), theirs = colleague.waiting(), []
    mail.post.faults.append(answer_too)
    assert window.send(window.waiting()[0], "It left today.").state == "sent"
    assert (theirs[0].state, len(mail.post.delivered)) == ("stopped", 1)


@pytest.mark.parametrize("answer", [None, "554 Refused"])
def test_a_claim_outlasts_only_a_reply_that_may_have_left(mail, window, colleague, answer):
    mail.asks()
    mail.post.faults.append(lambda deliver: answer)
    window.send(window.waiting()[0], "It left today.")
    (ticket,) = colleague.waiting()
    assert ("may have arrived" in ticket.doubt) == (answer is None)
    assert colleague.send(ticket, "It leaves today.").state == "sent"
    assert mail.shop.mails("Drafts") == []


def test_a_disk_that_fills_up_loses_no_reply_and_no_filing(home, mail, window, monkeypatch):
    def full(*arguments, **more):
        raise sqlite3.OperationalError("database or disk is full")

    mail.asks()
    (ticket,) = window.waiting()
    with monkeypatch.context() as patch:
        mail.post.faults.append(
            lambda deliver: patch.setattr(sqlite3, "connect", full) or deliver()
        )
        assert window.send(ticket, "It left today.").state == "sent"
        with pytest.raises(UserError, match="disk is full"):
            window.send(ticket, "One more thing.")
    assert (len(mail.post.delivered), len(mail.shop.mails("Sent"))) == (1, 1)


def test_logins_need_not_be_the_address(home, mail, opened):
    name = mail.shop.address.partition("@")[0]
    with pytest.raises(UserError, match="--login"):
        mail.connect(user=name)
    mail.connect("--login", name, "--smtp-login", "sam@shop.example", user="help@brand.example")
    mail.asks(To="help@brand.example")
    with closing(Window(home, live_connectors(home)[-1])) as window:
        window.send(window.waiting()[0], "Hello")
    assert mail.post.logins[-1] == "sam@shop.example"
    assert (
        mail.post.delivered[0].mail_from == mail.customer.mails()[0]["From"] == "help@brand.example"
    )
