"""The real app, on a real mailbox or a fake helpdesk."""

import sqlite3
from types import SimpleNamespace

from eed_assist.desk.controllers import inbox, replying
from eed_assist.settings import Settings
from eed_assist.store import outbox
from tests.connectors import fakes
from tests.connectors.server import ME
from tests.connectors.support import command, link
from tests.tui.support import at_desk

ANSWER = "Tents leave our warehouse within two working days."


def shown(agent):
    return agent.app.export_screenshot().replace("&#160;", " ")


async def test_a_mail_arrives_and_one_key_answers_it(home, mail, monkeypatch):
    monkeypatch.setattr(inbox, "UNDO_SECONDS", 0)
    monkeypatch.setattr(replying, "READING_SECONDS", 0)
    home.save_settings(Settings(agent_name="Robin", welcomed=True))
    shop, customer = mail.shop, mail.customer
    for name in ("Ann Reed", "Bo Lind", "Cy Dorn"):
        address = f"{name.split()[0]}@mail.example"
        past = customer.writes(shop, "When will my tent ship?", From=f"{name} <{address}>")
        shop.put(shop.writes(customer, ANSWER, answering=shop.put(past), To=address), "Sent")
    command("sync")

    async with at_desk(home) as agent:
        await agent.until(lambda: agent.controller.inbox.problems)
        question = shop.put(customer.writes(shop, "Hello, when does my tent ship?"))
        await agent.until(lambda: agent.controller.suggestions.answer.suggestions)
        await agent.rest()
        assert all(text in shown(agent) for text in ("Noemi", "when does my tent ship?", ANSWER))
        await agent.press("enter")
        await agent.until(lambda: mail.post.delivered)

    (reply,) = customer.mails()
    assert reply.get_content().splitlines()[0] == ANSWER
    assert reply["In-Reply-To"] == question["Message-ID"]


async def test_set_aside_mail_is_counted_and_opens_in_a_tab(home, mail):
    home.save_settings(Settings(agent_name="Robin", welcomed=True))
    mail.asks("[b]Back in May", subject="[red]Away", Auto_Submitted="auto-replied")
    async with at_desk(home) as agent:
        await agent.until(lambda: "1 set aside" in shown(agent))
        agent.app.actions.run("set_aside")
        for words in ("delivery reports: 1", "Noemi Varga: [red]Away"):
            await agent.until(lambda words=words: words in shown(agent))
            await agent.press("enter")
        await agent.until(lambda: "[b]Back in May" in shown(agent))


async def test_a_doubtful_recipient_takes_a_second_enter(home, mail, monkeypatch):
    monkeypatch.setattr(inbox, "UNDO_SECONDS", 0)
    monkeypatch.setattr(replying, "READING_SECONDS", 0)
    monkeypatch.setattr(replying, "BOUNCE_SECONDS", 0)
    home.save_settings(Settings(agent_name="Robin", welcomed=True))
    mail.asks(Reply_To="club@lists.example", List_Post="<mailto:club@lists.example>")
    async with at_desk(home) as agent:
        await agent.until(lambda: "the list club@lists.example" in shown(agent))
        await agent.press("H", "i", "enter")
        assert (agent.controller.chat.draft.text, agent.controller.chat.outgoing) == ("Hi", {})
        await agent.press("enter")
        await agent.until(lambda: mail.post.delivered)
    assert mail.post.delivered[0].rcpt_tos == [mail.customer.address]


async def test_ccs_are_shown_and_a_full_disk_keeps_the_draft(home, opened, monkeypatch):
    def full(*arguments, **more):
        raise sqlite3.OperationalError("database or disk is full")

    monkeypatch.setattr(replying, "READING_SECONDS", 0)
    home.save_settings(Settings(agent_name="Robin", welcomed=True))
    link(fake := opened(fakes.Zendesk()))
    fake.add("Hello?", assignee=ME, open=True, extra={"email_cc_ids": [901]})
    async with at_desk(home) as agent:
        await agent.until(lambda: "It also goes to user901@mail.example" in shown(agent))
        assert "and 1 more" in shown(agent)
        with monkeypatch.context() as patch:
            patch.setattr(outbox, "sqlite3", SimpleNamespace(**vars(sqlite3) | {"connect": full}))
            await agent.press("H", "i", "enter")
            await agent.until(lambda: "disk is full" in shown(agent))
        assert agent.controller.chat.draft.text == "Hi"
