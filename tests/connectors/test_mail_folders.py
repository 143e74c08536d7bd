"""Folders that are named otherwise, large, renamed or gone, and a server that refuses."""

import imaplib
from contextlib import closing

import pytest
from imapclient import IMAPClient

from eed_assist.connectors.mailbox import connector, imap
from eed_assist.connectors.mailbox.threads import downloaded
from eed_assist.connectors.protocol import Forbidden, Unreachable
from eed_assist.errors import UserError
from tests.connectors.support import Window, command, pulled, stored
from tests.team.support import rows

servers = pytest.importorskip("tests.connectors.mail_servers")


@pytest.fixture(scope="module")
def plain_dovecot(dovecot, certificate):
    """It marks no folders, and takes three connections for each user."""
    settings = "mail_max_userip_connections = 3\n"
    with closing(servers.Dovecot(certificate, marks=False, settings=settings)) as server:
        yield server


@pytest.fixture
def plain(plain_dovecot, opened):
    return opened(servers.Shop(plain_dovecot))


def history(mail, count, folder="INBOX"):
    """Questions and their answers, as they lie in the mailbox."""
    questions = [mail.asks(f"Do you sell item {n}?", folder) for n in range(count)]
    return questions + [mail.answers(each, f"Yes, item {n}.") for n, each in enumerate(questions)]


def move(mail, folder, to="Trash", count=None):
    mail.shop.client.select_folder(folder)
    mail.shop.client.move(mail.shop.client.search()[:count], to)


def sizes(home):
    return sorted(size for (size,) in rows(home, "SELECT json_array_length(turns) FROM chats"))


@pytest.mark.parametrize(
    "names",
    [("Gesendet", "Entwürfe", "Papierkorb"), ("INBOX.Éléments envoyés", "Brouillons", "Corbeille")],
)
def test_folders_are_known_by_their_names_in_other_languages(home, plain, opened, names):
    for name in names:
        plain.shop.client.create_folder(name)
    assert f"sent: {names[0]}\n  drafts: {names[1]}" in plain.connect()
    plain.answers(plain.asks("Answered"), folder=names[0])
    plain.answers(plain.asks("Open"), "Half a reply", names[1])
    plain.asks("Binned", names[2])
    window = opened(Window(home))
    (ticket,) = window.waiting()
    window.send(ticket, "Hello")
    assert len(plain.shop.mails(names[0])) == 2 and not plain.shop.client.folder_exists("Sent")
    pulled(home)
    assert sorted(stored(home).values()) == [["Answered", "It left today."], ["Open", "Hello"]]


def test_a_folder_with_an_unknown_name_can_be_named(plain):
    plain.shop.client.create_folder("Raus")
    assert "sent: none found" in plain.connect()
    assert "sent: Raus" in plain.connect("--folder", "sent=Raus")
    for option, remedy in (("sent=Rein", "no folder 'Rein'"), ("Raus", "ROLE=NAME")):
        with pytest.raises(UserError, match=remedy):
            plain.connect("--folder", option)


def test_gmails_drafts_are_no_replies(home, mail, opened, monkeypatch):
    """Dovecot has no labels, so a keyword stands in for the one that Gmail gives a draft."""

    def fetch(client, uids, fields):
        found = real_fetch(client, uids, [each.replace("X-GM-LABELS", "FLAGS") for each in fields])
        for each in found.values() if "X-GM-LABELS" in fields else ():
            each[b"X-GM-LABELS"] = [b"\\Draft"] * (b"GmailDraft" in each[b"FLAGS"])
        return found

    real_fetch, has = IMAPClient.fetch, IMAPClient.has_capability
    monkeypatch.setattr(IMAPClient, "fetch", fetch)
    monkeypatch.setattr(IMAPClient, "has_capability", lambda c, it: "X-GM" in it or has(c, it))
    draft = mail.shop.writes(mail.customer, "Half a reply", answering=mail.asks())
    mail.shop.put(draft, "Archive", flags=["GmailDraft"])
    pulled(home)
    assert list(stored(home).values()) == [["Where is my tent?"]]
    assert len(opened(Window(home)).waiting()) == 1


def test_a_folder_too_large_for_one_search_is_read_whole(home, mail, monkeypatch):
    def search(client, criteria):
        if len(found := real_search(client, criteria)) > 4:
            raise imaplib.IMAP4.error("got more than 1000000 bytes")
        return found

    history(mail, 9)
    real_search = IMAPClient.search
    monkeypatch.setattr(IMAPClient, "search", search)
    with pytest.raises(UserError, match="got more than"):
        pulled(home)
    monkeypatch.setattr(imap, "_MAILS_A_SEARCH", 4)
    pulled(home)
    assert sizes(home) == [2] * 9


def test_renaming_the_archive_stops_nothing(home, plain, opened):
    plain.shop.client.create_folder("Archive")
    plain.connect()
    plain.asks()
    window = opened(Window(home))
    for n, (old, new) in enumerate([("Archive", "Archiv"), ("Archiv", "Old")]):
        (ticket,) = window.waiting()
        plain.shop.client.rename_folder(old, new)
        assert window.send(ticket, "Hello").state == "sent"
        plain.asks(f"Question {n}")
    assert len(window.waiting()) == 1


def test_one_connection_too_many_is_no_bad_login(home, plain, plain_dovecot, opened):
    plain.connect()
    window = opened(Window(home))
    for _ in range(4):
        client = IMAPClient("127.0.0.1", plain_dovecot.port, ssl=False)
        opened(client.socket())
        try:
            client.plain_login(plain.shop.address, servers.PASSWORD)
        except imaplib.IMAP4.error:
            break
    with pytest.raises(Unreachable, match="Maximum number of connections"):
        window.connector.open_tickets()


def test_a_refused_login_gives_the_servers_explanation(dovecot):
    with pytest.raises(Forbidden, match="Authentication failed"):
        command("connect", "mailbox", f"imap://127.0.0.1:{dovecot.port}", "--user", "a@b.c")


def test_chats_of_a_missing_folder_or_an_emptied_sent_are_kept_until_asked(home, mail):
    for folder in ("Orders", "Trash.Orders", "Trash.Sent"):
        mail.shop.client.create_folder(folder)
    history(mail, 5, "Orders")
    pulled(home)
    for folders in (["Sent"], ["Orders"], ["Sent", "Orders"]):
        for folder in folders:
            move(mail, folder, f"Trash.{folder}")
        for _ in range(2):
            assert "kept here: 5; `eed-assist sync --remove-absent`" in pulled(home).lines[0]
            assert sizes(home) == [2] * 5
        for folder in folders:
            move(mail, f"Trash.{folder}", folder)
        assert (pulled(home).lines, sizes(home)) == ([], [2] * 5)

    move(mail, "Sent")
    move(mail, "Orders", count=1)
    pulled(home)
    assert (pulled(home, remove_absent=True).lines, sizes(home)) == ([], [1] * 4)


def test_a_few_absent_mails_go(home, mail):
    history(mail, 5)
    pulled(home)
    move(mail, "Sent", count=2)
    move(mail, "INBOX", count=1)
    assert (pulled(home).lines, sizes(home)) == ([], [1, 2, 2, 2])


@pytest.mark.parametrize("imported_first", [True, False])
def test_a_purge_deletes_nothing_that_came_from_a_file_too(home, mail, tmp_path, imported_first):
    box = b"".join(b"From - Fri Mar 14 09:00:00 2025\n" + bytes(each) for each in history(mail, 2))
    (tmp_path / "backup.mbox").write_bytes(box)
    if not imported_first:
        pulled(home)
    command("import", str(tmp_path / "backup.mbox"), "--agent", mail.shop.address)
    move(mail, "Sent", count=1)
    pulled(home)
    move(mail, "Sent")
    move(mail, "INBOX")
    assert "kept here: 2" in pulled(home).lines[0]
    assert sizes(home) == [2, 2]


def test_mail_that_is_moved_during_a_sync_stays_in_its_chat(home, mail, monkeypatch):
    def download_after_a_move(*arguments):
        if mail.shop.mails("Sent"):
            move(mail, "Sent", "Archive")
        return downloaded(*arguments)

    history(mail, 4)
    pulled(home)
    monkeypatch.setattr(connector, "downloaded", download_after_a_move)
    pulled(home, full=True)
    assert sizes(home) == [2] * 4


@pytest.mark.parametrize("folder", ["INBOX", "Sent"])
def test_chats_that_fall_apart_while_a_folder_is_away_are_whole_when_it_is_back(home, mail, folder):
    for n in range(4):
        answer = mail.answers(mail.asks(f"Item {n}?", From=f"c{n}@home.example"))
        mail.answers(mail.asks(f"Two of item {n}?", From=f"c{n}@work.example", answering=answer))
    pulled(home)
    before = stored(home)
    move(mail, folder)
    pulled(home)
    assert sum(sizes(home)) == 16
    move(mail, "Trash", folder)
    result = pulled(home)
    assert (stored(home), result.lines, result.deleted, result.stored.joined) == (before, [], 0, 4)


def test_an_absent_mail_is_kept_though_another_has_its_id(home, mail):
    for n in range(5):
        first = mail.asks(f"Item {n}?", "Archive", From=f"c{n}@home.example")
        mail.asks("Hello?", From=first["From"], answering=first, Message_ID="<same@web.example>")
    pulled(home)
    move(mail, "INBOX", count=4)
    assert "kept here: 4" in pulled(home).lines[0]
    assert sizes(home) == [2] * 5
