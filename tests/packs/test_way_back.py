"""What agents' apps add to the shared folder, and what becomes of it at the lead's."""

import os
import shutil
from contextlib import closing
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from eed_assist import doctor
from eed_assist.chat import Chat, Turn
from eed_assist.importers.run import import_chats
from eed_assist.packs import shared_folder
from eed_assist.packs.following import kept_shared
from eed_assist.packs.sending import share
from eed_assist.privacy.pseudonyms import Pseudonym, pseudonym_of
from eed_assist.retrieval.sync import open_index
from eed_assist.store import history, live
from eed_assist.store.database import connect
from eed_assist.store.live import Offer
from eed_assist.store.proposals import remove_proposals
from eed_assist.store.rules import Rule, remove_rule
from tests.packs.support import ADDRESS, DETAILS, TYPED, exchange, minutes_ago, serve, told
from tests.team.support import PHOTO, rows, rule


def test_a_chat_comes_back_masked_with_its_outcome_and_only_once(team):
    serve(team.sam, exchange(), subject="Order KT-990017")
    assert [file.name[:16] for file in team.files()] == [f"{live.live_key('one'):016x}"]
    assert not [detail for detail in DETAILS if detail in repr(team.opened())]
    assert b"glaze" not in team.files()[0].read_bytes()
    assert (team.take_in().chats, team.files()) == (1, [])
    [(_, turn, _)] = team.sent()
    assert (turn.text, turn.outcome, turn.keys, turn.author) == (TYPED, "typed", 12, "Sam")
    assert share(team.sam) and not team.files()


def test_no_record_or_record_value_is_shared(team):
    record = {"status": "on_hold", "item": "Celadon Imperial", "notes": "rude caller"}
    reply = "Your Celadon Imperial is safe in a dishwasher."
    offered = Offer("Your Celadon Imperial is safe in the oven.", "saved", ())
    serve(team.sam, exchange(reply, "edited", record=record), offered=offered)
    shared = repr(team.opened())
    assert "{record.item}" in shared
    assert not [value for value in record.values() if value in shared]


def test_a_question_with_no_reply_comes_back_and_then_grows(team):
    turns = exchange()
    serve(team.sam, turns[:1])
    team.take_in()
    with closing(open_index(team.lead)) as index:
        assert "dishwasher" in index.chat(live.live_key("one")).turns[0].text
    serve(team.sam, turns)
    team.take_in()
    assert [turns.count('"role"') for (turns,) in team.returned()] == [2]


def test_a_paste_that_is_undone_is_taken_back(team):
    serve(team.sam, exchange()[:1])
    with closing(connect(team.sam)) as db:
        live.save(db, live.LiveChatState("one", (), live.Draft()), stored=True)
    assert share(team.sam) and not team.files()


def test_taking_in_may_be_repeated_after_a_crash(team):
    rule(team.sam, Rule("saved", TYPED))
    serve(team.sam, exchange(outcome="edited"), offered=Offer(PHOTO, "history", ()))
    files = {file: file.read_bytes() for file in team.files()}
    team.take_in()
    once = team.sent(), team.proposals(), team.returned()
    for file, content in files.items():
        file.write_bytes(content)
    team.take_in()
    assert (team.sent(), team.proposals(), team.returned()) == once
    assert list(map(len, once)) == [1, 1, 1]


def test_an_edited_reply_brings_its_suggestion_without_another_customers_words(team):
    offered = Offer(f"{PHOTO} The key is under the Marrowgate flowerpot.", "history", ())
    serve(team.sam, exchange(f"{PHOTO} Thanks.", "edited"), offered=offered)
    team.take_in()
    [(_, turn, suggested)] = team.sent()
    assert turn.via == "history" and suggested.startswith(PHOTO)
    assert "Marrowgate" not in suggested and "flowerpot" not in suggested


def test_one_customer_counts_once_across_desks_and_the_leads_history(team):
    import_chats(team.lead, [Chat("mail", exchange(asked="Dishwasher?", outcome=None), "inbox")])
    for number in range(3):
        for home in team.sam, team.noor:
            asked = f"{'And again, ' * number}can {home.path.name} say how to wash a teapot?"
            serve(home, exchange(asked=asked), f"{home.path.name}{number}")
    serve(team.sam, exchange(outcome="accepted", address="kim@mail.example"), "accepted")
    team.take_in()
    assert told(team.lead, "bamboo") == 1
    serve(team.sam, exchange(asked="May I wash it?", address="lee@mail.example"), "other")
    team.take_in()
    assert told(team.lead, "bamboo") == 2
    team.run(team.lead, "pack")
    assert told(team.agent("Kit"), "bamboo") == 2


@pytest.mark.parametrize("synced_first", [False, True])
@pytest.mark.parametrize("outcome", ["accepted", "edited"])
def test_a_chat_that_is_also_synced_counts_once_and_keeps_its_outcome(team, synced_first, outcome):
    turns = exchange(f"Hello Zacharias. {TYPED}", outcome)
    serve(team.sam, turns, offered=Offer(TYPED, "article", ()), subject="Washing it")
    later = [Turn(t.role, t.text, minutes_ago(3), address=t.address) for t in turns]
    steps = [team.take_in, lambda: import_chats(team.lead, [Chat("42", tuple(later), "desk")])]
    for step in steps[:: -1 if synced_first else 1]:
        step()
    [(_, turn, suggested)] = team.sent()
    assert (turn.outcome, turn.author, turn.keys) == (outcome, "Sam", 12)
    assert suggested == TYPED * (outcome == "edited")
    assert not team.returned()
    assert told(team.lead, "bamboo") == (outcome == "edited")


def test_an_export_that_the_lead_has_imported_stays_unmasked(team):
    serve(team.sam, turns := exchange())
    import_chats(team.lead, [Chat("one", turns, "live")])
    team.take_in()
    with closing(connect(team.lead)) as db:
        assert history.record(db, live.live_key("one")).chat.turns == turns


def test_a_drive_that_is_away_loses_nothing(team):
    team.drive.rename(away := team.root / "away")
    serve(team.sam, turns := exchange())
    assert not share(team.sam) and not team.drive.exists()
    assert [finding.state for finding in doctor._sharing(team.sam)] == ["note"]
    plain = tuple(Turn(t.role, t.text, t.time) for t in turns)
    import_chats(team.sam, [Chat("42", plain, "desk")])  # the desk's own copy gives way
    away.rename(team.drive)
    with kept_shared(team.sam):
        pass
    assert team.take_in().chats == 1


def test_moving_the_folder_loses_no_entry(team):
    serve(team.sam, exchange())
    team.run(team.lead, "pack", "--share", moved := team.drive / "moved")
    assert len(team.returned()) == 1 and not team.files()
    serve(team.sam, exchange(asked="Do you sell lids?", address="kit@mail.example"), "two")
    team.run(team.sam, "install", team.drive / "team.eedpack")
    team.folder = moved
    team.take_in()
    assert len(team.returned()) == 2


def test_the_folder_is_found_beside_the_pack_on_a_drive_mounted_elsewhere(team):
    team.drive = Path(shutil.move(team.drive, team.root / "volumes"))
    team.folder = team.drive / "from-agents"
    serve(team.agent("Kit"), exchange())
    assert len(team.files()) == 1


def test_a_file_that_was_cut_off_is_written_again_before_the_next_refresh(team):
    serve(team.sam, exchange())
    [file] = team.files()
    file.write_bytes(file.read_bytes()[:99])
    share(team.sam)
    assert team.take_in().chats == 1


@pytest.mark.parametrize("damage", [lambda b: b[: len(b) // 2], lambda b: b[:99] + b"!!" + b[101:]])
def test_a_damaged_file_changes_nothing_and_is_written_again(team, damage):
    serve(team.sam, exchange())
    [file] = team.files()
    file.write_bytes(damage(file.read_bytes()))
    assert (team.take_in().unreadable, team.returned(), team.files()) == (1, [], [file])
    for unreadable in 1, 0:  # the agent is away for months
        for each in team.folder.iterdir():
            os.utime(each, (0, 0))
        assert team.take_in().unreadable == unreadable
    share(team.sam)
    assert team.take_in().chats == 1
    assert [file.name for file in team.folder.iterdir()] == [shared_folder.MARKER]


@pytest.mark.parametrize("taken_in", [False, True])
@pytest.mark.parametrize("sought", [ADDRESS, "Zacharias Pemberton", "pemberton", "KT-990017"])
def test_the_lead_forgets_by_a_detail_that_came_back_masked(team, taken_in, sought):
    serve(team.sam, exchange())
    serve(team.sam, exchange("Yes.", asked="Do you sell a lid?", address="kim@mail.example"), "two")
    if taken_in:
        team.take_in()
    assert "Erased 1 chat." in team.run(team.lead, "forget", "--matching", sought, "--yes")
    assert len(team.returned()) == 1 and not team.files() and not told(team.lead, "bamboo")


def test_a_request_holds_for_an_entry_that_was_still_on_its_way(team):
    team.drive.rename(away := team.root / "away")
    serve(team.sam, exchange())
    assert "out of reach" in team.run(team.lead, "forget", "--matching", ADDRESS, "--yes")
    away.rename(team.drive)
    share(team.sam)
    assert (team.take_in().chats, team.files(), team.sent()) == (0, [], [])


@pytest.mark.parametrize("taken_in", [False, True])
def test_the_agents_forget_reaches_the_folder_and_the_lead(team, taken_in):
    rule(team.sam, Rule("saved", "Ask about the quokka teapot."))
    serve(team.sam, exchange(asked="Is the quokka teapot safe in a dishwasher?"))
    if taken_in:
        team.take_in()
    team.run(team.sam, "forget", "--matching", "quokka", "--yes")
    assert "quokka" not in repr(team.opened())
    assert team.take_in().erased == taken_in
    assert (team.returned(), team.proposals()) == ([], [])
    files = (file for file in team.lead.path.rglob("*") if file.is_file())
    assert not [file for file in files if b"quokka" in file.read_bytes()]


def test_retention_reaches_entries_and_proposals(team):
    old = [replace(turn, time=minutes_ago(10 * 24 * 60)) for turn in exchange()]
    rule(team.sam, Rule("saved", TYPED))
    serve(team.sam, old)
    team.take_in()
    serve(team.sam, old, "two")
    team.run(team.sam, "forget", "--before", minutes_ago(24 * 60), "--yes")
    assert not team.files() and len(team.returned()) == 1  # the lead's period is the lead's own
    with closing(connect(team.lead)) as db:
        db.execute("UPDATE proposals SET day = '2020-01-01'")
    team.run(team.lead, "config", "set", "retention_days", "7")
    team.run(team.lead, "refresh")
    assert (team.returned(), team.proposals()) == ([], [])


def test_a_proposal_waits_for_the_lead_and_does_not_come_back_once_ruled_on(team):
    saved, mistake = Rule("saved", TYPED, title="Washing"), Rule("saved", "Oops, this is wrong")
    rule(team.sam, saved, mistake, Rule("block", PHOTO), Rule("hide", "falcon"))
    share(team.sam)
    assert team.take_in().proposals == 3
    assert {each.agent for each in team.proposals()} == {"Sam"}
    assert not rows(team.lead, "SELECT * FROM rules")
    with closing(connect(team.lead)) as db:
        remove_proposals(db, [each for each in team.proposals() if each.text == TYPED])
    with closing(connect(team.sam)) as db:
        remove_rule(db, mistake)
    rule(team.noor, saved)
    share(team.sam), share(team.noor)
    assert team.take_in().proposals == 0
    assert [(each.kind, each.text) for each in team.proposals()] == [("block", PHOTO)]


def test_a_proposal_has_no_customers_detail(team):
    rule(team.sam, Rule("saved", "Hello Zacharias, order KT-990017 is safe to wash."))
    serve(team.sam, exchange())
    assert not [detail for detail in DETAILS if detail in repr(team.opened())]


def test_a_plain_word_of_a_chat_that_is_still_open_is_no_name_in_a_proposal(team):
    rule(team.sam, Rule("saved", TYPED, title="Tannins"))
    turns = exchange(asked="Do tannins harm a teapot?")
    with closing(connect(team.sam)) as db:
        live.save(db, live.LiveChatState("one", turns, live.Draft(), open=True), stored=False)
    share(team.sam)
    team.take_in()
    assert [each.title for each in team.proposals()] == ["Tannins"]


def test_sharing_ends_with_the_next_pack_and_says_so_while_it_lasts(team):
    pack = team.drive / "team.eedpack"
    assert "shares your masked chats" in team.run(team.sam, "install", pack)
    assert [finding.state for finding in doctor._sharing(team.sam)] == ["ok"]
    team.run(team.lead, "pack", "--no-share")
    assert "shares" not in team.run(team.sam, "install", pack)
    serve(team.sam, exchange())
    assert not team.files() and not list(doctor._sharing(team.sam))


@given(*(st.lists(st.integers(0, 2**63 - 1), min_size=least) for least in (1, 0)))
def test_a_pseudonym_reads_as_it_was_written_and_like_no_address(identifiers, details):
    address = Pseudonym(identifiers, details).address
    assert pseudonym_of([Turn("customer", "", address=address)]) == (identifiers, details)
    assert not any(map(str.isdigit, address)) and "@" not in address
