"""The real app, on a real mailbox."""

from eed_assist.desk import inbox, replying
from eed_assist.settings import Settings
from tests.connectors.support import command
from tests.tui.support import at_desk

ANSWER = "Tents leave our warehouse within two working days."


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
        screen = agent.app.export_screenshot().replace("&#160;", " ")
        assert all(text in screen for text in ("Noemi", "when does my tent ship?", ANSWER))
        await agent.press("enter")
        await agent.until(lambda: mail.post.delivered)

    (reply,) = customer.mails()
    assert reply.get_content().strip() == ANSWER
    assert reply["In-Reply-To"] == question["Message-ID"]
