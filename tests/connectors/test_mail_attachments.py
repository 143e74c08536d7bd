"""A customer's files in the real app, fetched from a real Dovecot."""

import stat

import platformdirs

from eed_assist.connectors.mailbox.reading import SHOWN_BYTES
from eed_assist.desk.controllers import mail as mail_desk
from tests.connectors.at_mailbox import at_mailbox, sees


async def test_an_attachment_is_saved_only_when_asked_and_a_program_is_never_opened(
    home, mail, tmp_path, monkeypatch
):
    downloads, opened = tmp_path / "downloads", []
    monkeypatch.setattr(platformdirs, "user_downloads_path", lambda: downloads)
    monkeypatch.setattr(mail_desk, "has_desktop", lambda: True)
    monkeypatch.setattr(mail_desk.webbrowser, "open", lambda url: opened.append(url) or True)
    question = mail.customer.writes(mail.shop, "See these.")
    for name in ("../../rim.jpg", "bill.pdf.exe"):
        question.add_attachment(b"\xff\x00" + name.encode(), "image", "jpeg", filename=name)
    mail.shop.put(question)
    async with at_mailbox(home, (120, 36)) as agent:
        assert "& 2 files" in agent.screen and not downloads.exists()
        for keys in (["enter"], ["o"], ["down", "o"]):
            await agent.press("&")
            await sees(agent, "Save and open")
            for key in keys:
                await agent.press(key)
            await sees(agent, "Saved as")
    assert {path.name for path in downloads.iterdir()} == {"rim.jpg", "rim-2.jpg", "bill_pdf.exe"}
    assert (downloads / "rim.jpg").read_bytes() == b"\xff\x00../../rim.jpg"
    assert stat.S_IMODE((downloads / "bill_pdf.exe").stat().st_mode) == 0o600
    assert opened == [(downloads / "rim-2.jpg").as_uri()]


async def test_files_without_a_name_are_shown_on_a_mail_without_words(home, mail):
    question = mail.customer.writes(mail.shop, "", subject="", From="pat@club.example")
    question.add_attachment(b"%PDF", "application", "pdf", filename="")
    question.add_attachment(b"\xff", "image", "png", disposition="inline")
    question.add_attachment(mail.customer.writes(mail.shop, "Your bill."))
    mail.shop.put(question)
    async with at_mailbox(home) as agent:
        assert "(no subject)" in agent.screen and "& 3 files" in agent.screen
        await agent.press("&")
        await sees(agent, "Save and open")
        assert all(f"attachment.{kind}  " in agent.screen for kind in ("pdf", "png", "eml"))


async def test_the_files_of_a_large_mail_are_not_counted_too_low(home, mail):
    question = mail.customer.writes(mail.shop, "Two photos.")
    for name, size in (("first.jpg", SHOWN_BYTES), ("second.jpg", 9)):
        question.add_attachment(bytes(size), "image", "jpeg", filename=name)
    mail.shop.put(question)
    async with at_mailbox(home) as agent:
        assert "& Files" in agent.screen and "perhaps more" in agent.screen
        await agent.press("&")
        await sees(agent, "second.jpg")
