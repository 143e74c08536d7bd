"""A day of mail in the real app. What it did is read back from a real Dovecot."""

from contextlib import closing
from email.utils import formatdate

import pytest
from imapclient import ANSWERED, DRAFT, SEEN, IMAPClient

from eed_assist.chat import Chat, Turn
from eed_assist.connectors import inbox as watching
from eed_assist.connectors.mailbox.connector import Mailbox
from eed_assist.connectors.protocol import Unreachable
from eed_assist.connectors.sending import filing_queue
from eed_assist.desk.controllers import inbox, replying
from eed_assist.desk.stats import gather
from eed_assist.importers.run import import_chats
from eed_assist.store.outbox import recorded
from tests.connectors.at_mailbox import at_mailbox, sees
from tests.connectors.support import Window, command, everything_on_disk
from tests.tui.support import ANSWER, StandIn, answering, rows, suggestion

FIRST = ANSWER.suggestions[0].text
PAT = "pat@club.example"


@pytest.fixture(autouse=True)
def no_waiting(monkeypatch):
    monkeypatch.setattr(inbox, "UNDO_SECONDS", 0)
    monkeypatch.setattr(replying, "READING_SECONDS", 0)
    monkeypatch.setattr(replying, "BOUNCE_SECONDS", 0)
    monkeypatch.setattr(filing_queue, "_PAUSES", (0.05,))


async def is_filed(agent):
    home = agent.controller.home
    await agent.until(lambda: all(r.state == "sent" and not r.envelope for r in recorded(home)))
    await agent.rest()


def flags(account, folder="INBOX"):
    """By each mail's subject."""
    subjects = [each["Subject"] for each in account.mails(folder)]
    found = account.client.get_flags(account.client.search()).values()
    return {s: set(f) - {b"\\Recent"} for s, f in zip(subjects, found, strict=True)}


def several_ask(mail, number):
    for n in range(number):
        sender, date = f"Customer{n} <c{n}@mail.example>", formatdate(1.79e9 + 60 * n)
        mail.asks(f"Question {n}?", subject=f"Subject {n}.", From=sender, Date=date)


async def test_a_reply_is_a_proper_mail_and_its_question_is_marked_as_read(home, mail):
    mail.connect("--display-name", "Zelte & Söhne, Ltd", "--signature", r"Tents Ltd\n1 Hill Road")
    first = mail.asks("It is late.")
    text = "My card is 4111 1111 1111 1111 and my password is Tr0ub4dor&3.\n\nWhere is it?"
    question = mail.asks(text, answering=first, subject="Re: My order")
    async with at_mailbox(home) as agent:
        await agent.press("enter")
        await is_filed(agent)
        await sees(agent, "no longer in your inbox")
        assert agent.said[-1] == ("agent", FIRST), "signature and quote are not learned"
    (reply,) = mail.customer.mails()
    assert reply["From"].addresses[0].display_name == "Zelte & Söhne, Ltd"
    assert (reply["In-Reply-To"], reply["Cc"]) == (question["Message-ID"], None)
    said, signature, quote = reply.get_content().replace("\r\n", "\n").split("\n\n")
    assert (said, signature) == (FIRST, "-- \nTents Ltd\n1 Hill Road")
    attribution, secrets, *rest = quote.splitlines()
    assert attribution.endswith(f"Noemi Varga <{mail.customer.address}> wrote:")
    assert secrets.startswith("> My card is [removed] and my password is [removed]")
    assert rest == [">", "> Where is it?"]
    assert flags(mail.shop) == {"My order": {SEEN}, "Re: My order": {SEEN, ANSWERED}}
    assert b"Tr0ub4dor" not in everything_on_disk(home)


@pytest.mark.parametrize(("names", "used"), [(["Tents", "Tents"], "Tents"), (["Al", "Bo"], "")])
def test_the_display_name_in_sent_is_used_if_the_team_has_only_one(home, mail, names, used):
    for name in names:
        mail.answers(None, From=f"{name} <{mail.shop.address}>")
    mail.asks()
    with closing(Window(home)) as window:
        window.send(window.waiting()[0], "Today.")
    assert mail.customer.mails()[0]["From"].addresses[0].display_name == used


@pytest.mark.parametrize(("presses", "copies"), [(0, []), (1, [PAT, "al@club.example"]), (2, [])])
async def test_those_in_copy_get_the_reply_only_if_the_agent_adds_them(home, mail, presses, copies):
    cc = f"al@club.example, noreply@club.example, {mail.customer.address}"
    mail.asks(To=f"{mail.shop.address}, Pat <{PAT}>", Cc=cc, Bcc="hidden@club.example")
    async with at_mailbox(home) as agent:
        assert "Cc al@club.example" in agent.screen
        assert f"left out: {PAT}, al@club.example ─" in agent.screen
        await agent.press(*"Soon.", *["ctrl+r"] * presses)
        assert (f"It also goes to {PAT}, al@club.example." in agent.screen) == bool(copies)
        await agent.press("enter")
        await is_filed(agent)
    assert mail.post.delivered[0].rcpt_tos == [mail.customer.address, *copies]
    assert mail.customer.mails()[0]["Cc"] == (", ".join(copies) or None)


async def test_a_new_mail_with_other_people_in_copy_leaves_them_out_again(home, mail):
    first = mail.asks(Cc=PAT)
    async with at_mailbox(home) as agent:
        await agent.press("ctrl+r")
        mail.asks("One more thing", answering=first, Cc="al@club.example")
        await sees(agent, "left out: al@club.example")


async def test_one_key_puts_the_reply_into_drafts_and_it_is_not_sent(home, mail):
    question = mail.asks(Cc=PAT)
    async with at_mailbox(home) as agent:
        await agent.press(*"Map attached.", "ctrl+r", "enter")
        assert "It says “attached”, but has no file: press F4 to add it elsewhere." in agent.screen
        await agent.press("f4", "f4")
        await is_filed(agent)
        assert (agent.draft, len(agent.said)) == ("", 1)
    (draft,) = mail.shop.mails("Drafts")
    assert (draft["To"], draft["Cc"]) == (mail.customer.address, PAT)
    assert draft["In-Reply-To"] == draft["References"] == question["Message-ID"]
    assert draft.get_content().startswith("Map attached.")
    assert "> Where is my tent?" in draft.get_content()
    assert flags(mail.shop, "Drafts") == {"Re: My order": {SEEN, DRAFT}}
    assert (flags(mail.shop), mail.post.delivered) == ({"My order": set()}, [])
    assert gather(home).total.replies == 0
    async with at_mailbox(home) as agent:
        await agent.press("enter")
        assert "Drafts folder holds a reply" in agent.screen and not recorded(home)
        await agent.press("ctrl+l")
        await sees(agent, "in Drafts")


async def test_many_people_in_copy_do_not_hide_a_warning(home, mail):
    mail.asks(Cc=", ".join(f"member{n}@club.example" for n in range(20)))
    async with at_mailbox(home) as agent:
        await agent.press("ctrl+r", *"Attached")
        assert "but has no file" in agent.screen and "It also goes to member0" in agent.screen


async def test_a_suggestion_that_promises_a_file_takes_a_confirmation(home, mail):
    mail.asks()
    async with at_mailbox(home, load=answering(suggestion("I enclose the label."))) as agent:
        await agent.press("enter", "enter")
        assert (agent.draft, recorded(home)) == ("I enclose the label.", [])
        await agent.press("enter")
        await agent.until(lambda: mail.post.delivered)


@pytest.mark.parametrize(("key", "folder"), [("ctrl+d", "Archive"), ("!", "Junk")])
async def test_filing_holds_on_the_server_and_can_be_undone(home, mail, key, folder):
    several_ask(mail, 3)
    async with at_mailbox(home) as agent:
        await agent.press(key, key)
        await is_filed(agent)
        assert "Sends to Customer2" in agent.screen
        assert flags(mail.shop, folder) == {"Subject 0.": {SEEN}, "Subject 1.": {SEEN}}
        await agent.press("ctrl+z")
        await is_filed(agent)
        await sees(agent, "2 waiting")
        assert "Sends to Customer1" in agent.screen
    assert flags(mail.shop) == {"Subject 2.": set(), "Subject 1.": set()}
    assert list(flags(mail.shop, folder)) == ["Subject 0."]
    assert rows(home, "SELECT * FROM chats") == [], "what is only filed is not stored"
    async with at_mailbox(home) as agent:
        assert "Customer0" not in agent.screen and "2 waiting" in agent.screen


@pytest.mark.parametrize("key", ["ctrl+d", "f16"])
async def test_a_mail_is_not_filed_while_its_reply_is_being_written(home, mail, key):
    several_ask(mail, 2)
    async with at_mailbox(home) as agent:
        await agent.press(*"So", key)
        await sees(agent, "Send it, or clear it with Esc")
        await agent.press(*"rry")
        assert "Sends to Customer0" in agent.screen
        assert (agent.draft, recorded(home)) == ("Sorry", [])


@pytest.mark.parametrize("name", ["Ann <ann@bank.example>", "Ann of the " + "long " * 20])
async def test_a_display_name_neither_hides_nor_mimics_the_recipient(home, mail, name):
    mail.asks(From=f'"{name}" <{PAT}>')
    async with at_mailbox(home) as agent:
        (title,) = (line for line in agent.screen.splitlines() if "Sends to" in line)
        assert f"<{PAT}>" in title and title.count("@") == 1


def test_filing_leaves_a_mail_that_the_agent_has_not_seen(home, mail, monkeypatch):
    has_capability = IMAPClient.has_capability
    without_move = lambda client, name: name != "MOVE" and has_capability(client, name)  # noqa: E731
    monkeypatch.setattr(IMAPClient, "has_capability", without_move)
    first = mail.asks("Never mind.")
    with closing(Window(home)) as window:
        (seen,) = window.waiting()
        mail.asks("Wait, I do need help.", answering=first, subject="Help")
        window.outbox.file(seen, "archive")
        assert window.outbox.wait(60) and len(window.waiting()) == 1
    assert (list(flags(mail.shop)), list(flags(mail.shop, "Archive"))) == (["Help"], ["My order"])


async def test_work_for_a_mailbox_that_is_away_is_shown_and_done_by_the_next_run(
    home, mail, monkeypatch
):
    def away(self, reply):
        raise Unreachable("The server is away.")

    several_ask(mail, 3)
    with monkeypatch.context() as patch:
        patch.setattr(Mailbox, "file_reply", away)
        async with at_mailbox(home) as agent:
            await agent.press("ctrl+d", "!", "ctrl+z", *"Hi", "f4")
            await sees(agent, "Not yet done in the mailbox: The server is away.")
            assert agent.screen.count("Not yet done") == 1
    assert len(mail.shop.mails()) == 3
    async with at_mailbox(home) as agent:
        await is_filed(agent)
    assert list(flags(mail.shop)) == ["Subject 1.", "Subject 2."]
    assert list(flags(mail.shop, "Archive")) == ["Subject 0."]
    assert list(flags(mail.shop, "Drafts")) == ["Re: Subject 1."]


async def test_a_server_that_is_away_is_named_once(home, mail, monkeypatch):
    def away(*_):
        raise Unreachable("The server is away.")

    several_ask(mail, 2)
    async with at_mailbox(home) as agent:
        for method in ("file_reply", "open_tickets"):
            monkeypatch.setattr(Mailbox, method, away)
        mail.asks()
        await sees(agent, "The server is away.")
        await agent.press("ctrl+d")
        await sees(agent, "Not yet done in the mailbox")
        assert agent.screen.count("is away") == 1


async def test_earlier_conversations_come_from_the_mailbox_and_the_store_once_each(home, mail):
    address = mail.customer.address
    mail.answers(mail.asks("Do you sell pegs?", subject="Pegs"), "We do, in tens.")
    mail.answers(mail.asks("A stranger's words", From="x@mail.example"), "For the stranger")
    mail.asks()
    command("sync")
    old = Turn("customer", "My stove broke", "2020-01-05T10:00:00Z", address=address.upper())
    other = Turn("customer", f"I am not {address}", address="y@mail.example")
    import_chats(
        home, [Chat("1", (old, Turn("agent", "Oh no")), "old"), Chat("2", (other,), "old")]
    )
    async with at_mailbox(home, (120, 36)) as agent:
        await agent.press("@")
        await sees(agent, "2 other conversations")
        screen = agent.screen
        assert screen.index("We do, in tens.") < screen.index("5 Jan 2020") < screen.index("stove")
        assert "stranger" not in screen and "I am not" not in screen


async def test_a_long_inbox_is_listed_whole_but_fetched_only_near_the_agent(
    home, mail, monkeypatch
):
    class Sometimes(StandIn):
        def suggest(self, turns, **options):
            is_known = "Question 38" in turns[-1].text
            return ANSWER if is_known else answering(familiar=False).answer

    monkeypatch.setattr(watching, "FETCHED_AHEAD", 2)
    several_ask(mail, 60)
    async with at_mailbox(home, load=Sometimes) as agent:
        assert "60 waiting" in agent.lines[0] and len(agent.controller.inbox.chats) <= 4
        await agent.press("ctrl+l")
        await agent.press("pagedown", "pagedown")
        await agent.until(lambda: "●●● ready" in agent.screen and "    …" not in agent.screen)
        (row,) = [line for line in agent.lines if "ready" in line]
        assert "Customer38" in row and "Subject 38." in row and " days" in row
        assert "Customer59" not in [chat.name for chat in agent.controller.inbox.chats]
        await agent.press("up", "tab")
        await agent.press("enter")
        assert "Sends to Customer38" in agent.screen
        await agent.press("ctrl+l")
        await agent.press("end", "enter")
        await sees(agent, "Question 59?")
        await agent.press(*"Later")
    async with at_mailbox(home) as agent:  # a kept draft is fetched, however far down it is
        await sees(agent, "Sends to Customer59")
        assert agent.draft == "Later" and "no longer" not in agent.screen
