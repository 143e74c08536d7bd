import os
import shutil
import struct
import subprocess
import sys
from contextlib import closing

import msgspec
import pytest

from eed_assist.chat import Chat, Turn
from eed_assist.desk.stats import gather
from eed_assist.errors import UserError
from eed_assist.files import current_folder
from eed_assist.generation import registry
from eed_assist.importers.run import import_chats
from eed_assist.ingest import ingest
from eed_assist.packs import installing
from eed_assist.packs.installing import install_pack
from eed_assist.packs.packing import make_pack
from eed_assist.retrieval.sync import refresh
from eed_assist.retrieval.vectors.encoder import pretrained_encoder
from eed_assist.review.rule_edits import MODE
from eed_assist.store import live
from eed_assist.store.database import connect
from eed_assist.store.rules import Rule
from eed_assist.suggest.assistant import Assistant
from tests.articles.support import add
from tests.team.support import (
    ASK_LEAK,
    ASK_RETURNS,
    HOURS,
    PEOPLE,
    PHOTO,
    RETURNS,
    ask,
    command,
    details,
    make_bundle,
    rows,
    rule,
    shop_chats,
    unpacked,
)

QUESTIONS = ASK_RETURNS, ASK_LEAK, "Hi, my name is Noor. Where is order KT-771245?", "Open today?"
OWN_WORDS = "Write to help@kettles.example or pay $4.99."
SERVED = (
    Turn("customer", "I am Zacharias Pemberton and my teapot on order KT-990017 came cracked"),
    Turn("agent", PHOTO, "2025-04-02T09:00:00Z", "Sam", "accepted", "history", 1),
    Turn("customer", "Sent it just now"),
    Turn("agent", "That crack is our fault, so a teapot is on its way.", "2025-04-02T09:01:00Z"),
)


def answers(home):
    with Assistant(home) as assistant:
        found = [assistant.suggest(ask(question)) for question in QUESTIONS]
        return [
            (
                one.suggestions,
                [(e.context, e.reply, round(e.weight, 9), e.time[:10]) for e in one.exemplars],
            )
            for one in found
        ], assistant.complete(ask(ASK_LEAK), "Could you se")


def serve(home, name="one", *, is_open=False, turns=SERVED):
    edited = msgspec.structs.replace(turns[-1], author="Sam", outcome="edited", keys=9)
    state = live.LiveChatState(name, (*turns[:-1], edited), live.Draft("Half a senten"), is_open)
    with closing(connect(home)) as db:
        live.save(db, state, stored=False)


def all_bytes(home):
    return b"".join(path.read_bytes() for path in home.path.rglob("*") if path.is_file())


@pytest.mark.parametrize("mode", [[], [MODE]])
def test_a_fresh_home_suggests_as_the_lead_does(lead, home, path, mode):
    rule(
        lead,
        Rule("saved", "A kettle that leaks at the base needs a new seal.", title="Leaks"),
        Rule("approve", RETURNS),
        Rule("reword", PHOTO, "Please send a photo of the leak."),
        Rule("block", HOURS),
        Rule("check", "courier"),
        *mode,
    )
    make_pack(lead, path)
    install_pack(home, path)
    assert answers(home) == answers(lead)
    assert "Please send a photo of the leak." in [one.text for one in answers(home)[0][1][0]]
    assert registry.current_name(home) == "first"


def test_installing_needs_neither_torch_nor_onnx(home, first_pack):
    program = (
        "import sys; sys.modules.update(torch=None, onnx=None, trainer=None);"
        "from eed_assist.cli.main import run; run()"
    )
    done = subprocess.run(
        [sys.executable, "-c", program, "install", first_pack], capture_output=True
    )
    assert b"20 masked chats" in done.stdout, done.stderr


def test_no_planted_detail_is_in_a_pack(lead, path):
    secret = Turn("customer", "Is the falcon kettle out?"), Turn("agent", "The falcon is a secret.")
    import_chats(lead, [Chat(str(number), secret) for number in range(4)])
    own = details(0)
    rule(
        lead,
        Rule("hide", "falcon"),
        Rule("hide", r"Salvetti\d*"),
        Rule("hide", r"CASE-\d+"),
        Rule("saved", "Hello {first}, we wrote to {email} about {order}.".format(**own)),
        Rule("saved", "The falcon is late."),
        Rule("saved", OWN_WORDS),
        Rule("saved", "Ask the courier again.", title=f"As for {PEOPLE[2]}"),
        Rule("block_phrase", PEOPLE[3]),
    )
    packed = make_pack(lead, path)
    data = b"".join(unpacked(path).values()).decode("latin-1").lower()
    planted = [value for number in range(len(PEOPLE)) for value in details(number).values()]
    for detail in (*planted, "Wilhelmina", "falcon", "10:47"):
        assert detail.lower() not in data
    assert [each.text for each in packed.rules] == [r"CASE-\d+", OWN_WORDS]
    assert len(packed.remarks) == 6


def test_a_saved_reply_arrives_as_written_or_is_held_back_with_a_question(lead, home, path):
    text = "Open Settings, then Varga information."  # which is also a customer's surname
    rule(lead, Rule("saved", text, title="Model number"), Rule("reword", HOURS, "Ask for Varga."))
    said = command(lead, "pack", path)[1]
    assert "Held back: 'Model number'. Is 'Varga' a customer's?" in said
    assert "`eed-assist keep Varga`" in said
    install_pack(home, path)
    assert rows(home, "SELECT kind, text FROM rules") == [("block", HOURS)]
    command(lead, "keep", "Varga information")
    make_pack(lead, path)
    install_pack(home, path)
    assert rows(home, "SELECT text FROM rules WHERE kind = 'saved'") == [(text,)]


@pytest.mark.parametrize("internal", [False, True])
def test_a_word_of_a_public_article_is_no_customers_detail(lead, path, tmp_path, internal):
    text = "Every Varga stove has a warranty of two years."  # Varga is also a customer's surname
    add(lead, tmp_path, {"Stoves": text}, internal=internal)
    rule(lead, Rule("block", text))
    assert (text in [each.text for each in make_pack(lead, path).rules]) != internal


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no such modes")
def test_packing_again_keeps_the_files_permissions_and_a_link_to_it(lead, path, tmp_path):
    make_pack(lead, path)
    assert path.stat().st_mode & 0o777 == 0o600
    path.chmod(0o640)
    (link := tmp_path / "link.eedpack").symlink_to(path)
    before = path.read_bytes()
    make_pack(lead, link)
    assert link.is_symlink() and path.read_bytes() != before
    assert path.stat().st_mode & 0o777 == 0o640


@pytest.mark.skipif(os.name != "posix", reason="Windows has no modes")
def test_permissions_that_cannot_be_kept_are_not_lost_in_silence(lead, path, monkeypatch):
    def refuse(*arguments):
        raise PermissionError

    make_pack(lead, path)
    path.chmod(0o640)
    assert not make_pack(lead, path).remarks
    monkeypatch.setattr(os, "fchown", refuse)
    assert "check that your agents can read" in make_pack(lead, path).remarks[0]


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux's access lists are copied")
def test_packing_again_keeps_an_access_list_and_takes_none_from_the_folder(lead, path):
    def readable_by(user):
        """In the kernel's format: the owner, one user, the group, the mask and the others."""
        entries = (1, 6, -1), (2, 4, user), (4, 0, -1), (16, 4, -1), (32, 0, -1)
        return struct.pack("<I", 2) + b"".join(struct.pack("<HHi", *each) for each in entries)

    make_pack(lead, path)
    path.chmod(0o640)
    try:
        os.setxattr(path.parent, "system.posix_acl_default", readable_by(1234))
    except OSError:
        pytest.skip("this file system has no access lists")
    make_pack(lead, path)
    name = "system.posix_acl_access"
    assert name not in os.listxattr(path)
    os.setxattr(path, name, readable_by(5678))
    assert not make_pack(lead, path).remarks and os.getxattr(path, name) == readable_by(5678)


def test_a_model_that_learned_a_hidden_word_is_not_packed(lead, path):
    registry.switch(lead, make_bundle(lead.models / "leaky", "Ask for Kowalczyk today", day=2))
    rule(lead, Rule("hide", "kowalczyk"))
    with pytest.raises(UserError, match="train --fresh"):
        make_pack(lead, path)
    assert not list(path.parent.glob("*team*"))
    assert make_pack(lead, path, with_model=False).contents.model is None


def test_a_newer_pack_replaces_the_older_and_spares_what_is_the_agents(lead, home, path):
    serve(home)
    serve(home, "two", is_open=True)
    rule(home, Rule("saved", "My own words"))
    make_bundle(home.models / "mine")
    rule(lead, Rule("saved", "Last week's words"))
    make_pack(lead, path)
    install_pack(home, path)
    with Assistant(home) as open_app:
        assert command(lead, "rules", "remove", "saved", "last week's words")[0] == 0
        rule(lead, Rule("saved", "This week's words"))
        registry.switch(lead, make_bundle(lead.models / "second", day=2))
        make_pack(lead, path)
        install_pack(home, path)
        assert open_app.reload()
        assert (open_app.status().chats, open_app.status().model) == (21, "second")
    assert rows(home, "SELECT text FROM rules") == [("My own words",), ("This week's words",)]
    assert rows(home, "SELECT count(*) FROM chats") == [(22,)]
    assert "Half a senten" in rows(home, "SELECT state FROM drafts")[0][0]
    assert registry.names(home) == ["mine", "second"]
    assert command(home, "export")[1].count("\n") == 2


def test_the_way_back_and_then_an_erasure_reach_the_laptop(lead, home, path, tmp_path):
    serve(home)
    export = tmp_path / "sam.jsonl"
    export.write_text(command(home, "export")[1], encoding="utf-8")
    assert command(lead, "import", export)[0] == 0
    sam = gather(lead).by_agent["Sam"]
    assert (sam.accepted, sam.edited) == (1, 1)
    make_pack(lead, path)
    install_pack(home, path)
    with Assistant(home) as assistant:
        assert assistant.status().chats == 21  # the pack's copy yields to the agent's
    assert gather(home).total.replies == 2

    assert command(lead, "forget", "--matching", "Pemberton", "--yes")[0] == 0
    assert command(lead, "forget", "--chat", "hours-Varga", "--yes")[0] == 0
    assert "gone (1)" in make_pack(lead, path).remarks[0]
    assert install_pack(home, path).erased == 1
    assert b"Pemberton" not in all_bytes(home) and b"crack" not in all_bytes(home)
    assert rows(home, "SELECT count(*) FROM chats") == [(19,)]


def test_an_older_pack_needs_asking_and_brings_no_erased_chat_back(first_pack, lead, home, path):
    command(lead, "forget", "--chat", "hours-Varga", "--yes")
    make_pack(lead, path, with_model=False)
    install_pack(home, path)
    assert "--older" in command(home, "install", first_pack)[0]
    assert not registry.names(home)
    assert command(home, "install", first_pack, "--older")[0] == 0
    assert rows(home, "SELECT count(*) FROM chats") == [(19,)]
    install_pack(home, path)
    assert (registry.names(home), registry.current_name(home)) == ([], "")


@pytest.mark.parametrize(
    "step", ["_copy_model", "replace_pack_rules", "_switch_model", "erase_recorded", "refresh"]
)
def test_a_stopped_install_leaves_a_working_home_and_can_be_finished(
    first_pack, lead, home, path, monkeypatch, step
):
    def stop(*arguments, **options):
        raise KeyboardInterrupt

    install_pack(home, first_pack)
    import_chats(lead, [Chat("new", SERVED)])
    rule(lead, Rule("block", HOURS))
    registry.switch(lead, make_bundle(lead.models / "second", day=2))
    make_pack(lead, path)
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(installing, step, stop)
        install_pack(home, path)
    with Assistant(home) as assistant:
        assert assistant.suggest(ask(ASK_LEAK)).suggestions[0].text == PHOTO
        assert (assistant.status().chats, len(rows(home, "SELECT * FROM rules"))) in [
            (20, 0),
            (21, 1),
        ]
    install_pack(home, path)
    assert answers(home) == answers(lead)
    assert registry.names(home) == ["second"]


def test_the_leads_own_home_is_left_alone(lead, first_pack):
    assert install_pack(lead, first_pack).own
    assert rows(lead, "SELECT count(*) FROM chats") == [(len(list(shop_chats())),)]


def test_pack_overwrites_nothing_else_and_needs_content(lead, home, path, tmp_path):
    export = tmp_path / "export.csv"
    export.write_text("id,text")
    assert "is no pack" in command(lead, "pack", export)[0]
    assert export.read_text() == "id,text"
    assert "folder that exists" in command(lead, "pack", tmp_path / "absent" / "team")[0]
    assert "nothing to pack" in command(home, "pack", path)[0]


def test_the_encoder_travels(lead, home, path, encoder):
    make_pack(lead, path)
    shutil.rmtree(encoder.folder.parent)
    install_pack(home, path)
    assert pretrained_encoder(home).identity == encoder.identity


def test_packing_masks_the_history_again_only_after_a_change(lead, path):
    refresh(lead, full=True)
    built = current_folder(lead.indexes)
    make_pack(lead, path)
    assert current_folder(lead.indexes) == built
    import_chats(lead, [Chat("new", SERVED)])
    refresh(lead)
    assert current_folder(lead.indexes) == built
    make_pack(lead, path)
    assert current_folder(lead.indexes) != built


SPACINGS = [
    "07700 900871", "07700 900 871", "+44 7700 900871", "07700900871", "447700900871",
    "07700.900.871", "07700 - 900 - 871", "(07700) 900-871", "077 009 008 71",
    "0 7 7 0 0 9 0 0 8 7 1", "0 77 00 90 08 71",
]  # fmt: skip


@pytest.mark.parametrize(
    ("given", "written"),
    [("07700 900871", SPACINGS), ("07700900871", SPACINGS), ("0 77 00 90 08 71", SPACINGS[:1])],
)
def test_a_customers_number_holds_a_reply_back_however_it_is_spaced(home, path, given, written):
    said = Turn("customer", f"Please ring me on {given}."), Turn("agent", HOURS)
    ingest(home, [Chat("call", said)])
    ours = "Our workshop is on 01632 960 418."
    theirs = (Rule("saved", f"We will ring {one} at gate {n}.") for n, one in enumerate(written))
    rule(home, *theirs, Rule("saved", ours))
    assert [one.text for one in make_pack(home, path).rules] == [ours]
