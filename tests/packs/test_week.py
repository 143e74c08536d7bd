"""The lead's week: `refresh`, then `review`."""

import asyncio
import errno
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from filelock import FileLock

from eed_assist import doctor, weekly
from eed_assist.chat import Chat
from eed_assist.desk.stats import gather
from eed_assist.desk.subcommands import Subcommand
from eed_assist.importers.run import import_chats
from eed_assist.packs.following import catch_up, kept_shared
from eed_assist.store.rules import Rule
from eed_assist.suggest.assistant import Assistant
from eed_assist.tui.review.app import ReviewApp
from tests.articles.support import add
from tests.packs.support import ASKED, TYPED, exchange, serve
from tests.review.test_topics import listed
from tests.support import turns
from tests.team.support import ask, command, rows, rule
from tests.tui.support import at_desk

ASKED_AGAIN = "Can a teapot go in the dishwasher?"


def offered(home):
    """Each suggestion for the question, and whether it has a marked stretch."""
    with Assistant(home) as assistant:
        answer = assistant.suggest(ask(ASKED_AGAIN), one_offs=True)
    return {one.text: bool(one.unshared) for one in answer.suggestions}


def review(team, monkeypatch, *keys):
    """Run `eed-assist review`, with these keys pressed in it."""

    async def press(app):
        async with app.run_test(size=(120, 40)) as pilot:
            while not app.screen.query("#rows"):
                await pilot.pause(0.02)
            await pilot.pause()
            await pilot.press(*keys)

    monkeypatch.setattr(sys.stdin, "isatty", lambda: True)
    monkeypatch.setattr(ReviewApp, "run", lambda app: asyncio.run(press(app)))
    return team.run(team.lead, "review")


def test_one_agents_new_answer_becomes_the_others(team, monkeypatch):
    async def answer():
        async with at_desk(team.sam) as sam:
            assert "shares masked chats" in sam.screen
            await sam.paste(ASKED)
            await sam.press(*TYPED, "enter")

    assert TYPED not in offered(team.noor)
    with kept_shared(team.sam):
        asyncio.run(answer())
    assert "desks heard from: 1, chats: 1" in team.run(team.lead, "refresh")
    assert offered(team.lead)[TYPED] is True
    assert team.lead.report.exists() and gather(team.lead).by_agent["Sam"].typed == 1
    assert "on their way to your agents" in review(team, monkeypatch, "a")
    assert catch_up(team.noor, set())
    assert next(iter(offered(team.noor).items())) == (TYPED, False)


OURS = "Potters can ring 01632 960 418 about glazes, or use the code KILN10 on any teapot."
SPELT_OTHERWISE = "For a bamboo handle, use the code KILN10 or ring the workshop on 01632 960418."


@pytest.mark.parametrize("kind", ["article", "saved", "keep"])
def test_the_teams_own_number_and_code_reach_the_review(team, monkeypatch, tmp_path, kind):
    if kind == "article":
        add(team.lead, tmp_path, {"Glazes": OURS})
    else:
        rule(team.lead, Rule(kind, OURS))
    team.run(team.lead, "pack")
    catch_up(team.sam, set())
    rule(team.sam, Rule("saved", SPELT_OTHERWISE))
    serve(team.sam, exchange(SPELT_OTHERWISE, asked="How do I get a new handle?"))
    other = "The courier for heavy crates is on 07700 900871 on weekday mornings."
    serve(team.sam, exchange(other, asked="Who brings crates?", address="k@mail.example"), "two")
    assert "900871" not in repr(team.opened())
    assert "Held back" not in team.run(team.lead, "refresh")
    assert listed(team.lead)[0] == SPELT_OTHERWISE
    review(team, monkeypatch, "a")
    with Assistant(team.noor) as assistant:
        best = assistant.suggest(ask("How do I get a new handle?"), one_offs=True).suggestions[0]
    assert (best.text, best.unshared) == (SPELT_OTHERWISE, ())


def test_the_review_fills_in_only_the_teams_own_values(home, tmp_path):
    add(home, tmp_path, {"Glazes": OURS})
    typed = f"{SPELT_OTHERWISE} The carver is on 07700 900871."
    import_chats(home, [Chat("1", exchange(typed, asked="How do I get a new handle?"))])
    [proposed] = listed(home)
    assert proposed.startswith(SPELT_OTHERWISE) and "900871" not in proposed


@pytest.mark.parametrize("source", ["internal article", "agent's reply", "hidden"])
def test_a_value_that_is_not_known_as_the_teams_stays_masked(team, tmp_path, source):
    if source == "agent's reply":
        rule(team.sam, Rule("saved", OURS))
    else:
        add(team.lead, tmp_path, {"Glazes": OURS}, internal=source != "hidden")
        rule(team.sam, *[Rule("hide", r"KILN\d+|01632[\d ]+")] * (source == "hidden"))
        team.run(team.lead, "pack")
        catch_up(team.sam, set())
    serve(team.sam, exchange(SPELT_OTHERWISE))
    [shared] = (repr(entry) for entry in team.opened() if hasattr(entry, "chat"))
    assert "bamboo" in shared and "KILN10" not in shared and "01632 960" not in shared


def test_refresh_needs_setting_up_once_and_cannot_run_twice(lead, path):
    assert "--share" in command(lead, "refresh")[0]
    command(lead, "pack", path)
    with FileLock(lead.path / "refresh.lock"):
        assert "Another refresh" in command(lead, "refresh")[0]
    assert command(lead, "refresh")[0] == 0


def test_a_copy_of_the_pack_does_not_move_the_teams(team):
    team.run(team.lead, "pack", team.root / "copy.eedpack")
    assert str(team.drive / "team.eedpack") in team.run(team.lead, "refresh")


def test_refresh_reads_articles_and_records_again_and_goes_past_a_failed_source(lead, path):
    (folder := path.parent / "help").mkdir()
    for name in "returns", "scale":
        (folder / f"{name}.md").write_text(f"# {name}\n\nAll about {name} takes 30 days.")
    (table := path.parent / "orders.csv").write_text("order,email\nKT-1001,a@mail.example\n")
    command(lead, "articles", "add", folder, "--base-url", "https://help.example")
    command(lead, "articles", "remove", "scale")
    command(lead, "records", "add", table)
    command(lead, "pack", path)
    (folder / "returns.md").write_text("# returns\n\nAll about returns takes 14 days.")
    (folder / "lids.md").write_text("# lids\n\nEvery kettle comes with a lid.")
    table.write_text(table.read_text() + "KT-1002,b@mail.example\n")
    status, said = command(lead, "refresh")
    assert status == 0 and "1 new, 1 updated" in said and "2 stored" in said
    assert sorted(rows(lead, "SELECT title, url LIKE 'https:%' FROM articles")) == [
        ("lids", 1),
        ("returns", 1),
    ]
    folder.rename(path.parent / "away")
    status, said = command(lead, "refresh")
    assert status == "These steps failed: articles. The pack was made from the rest."
    assert "2 articles" in said


@pytest.mark.parametrize(
    "step", ["eed_assist.weekly.finish_ingest", "eed_assist.packs.packing._add_chats"]
)
def test_a_failed_step_leaves_the_last_good_pack(lead, path, monkeypatch, step):
    def fail(*arguments):
        raise OSError("No space left on device")

    command(lead, "pack", path)
    before = path.read_bytes()
    monkeypatch.setattr(step, fail)
    status, said = command(lead, "refresh")
    assert status.endswith("The last pack is unchanged.") and "No space left" in said
    assert path.read_bytes() == before and not list(path.parent.glob(".team*"))


def test_it_trains_only_if_that_is_likely_to_help(lead, path, monkeypatch):
    monkeypatch.setattr(weekly, "can_train", lambda: False)
    assert weekly.training_advice(lead) == (False, "PyTorch is not installed")
    monkeypatch.setattr(weekly, "can_train", lambda: True)
    assert "needs 1,000 replies" in weekly.training_advice(lead)[1]
    monkeypatch.setattr(weekly, "FEWEST_REPLIES", 10)
    rows(lead, "UPDATE chats SET stored = '2025-03-20T00:00:00Z'")
    assert weekly.training_advice(lead) == (
        False,
        "only 0% of the chats are newer than the last model",
    )
    import_chats(lead, [Chat(str(n), turns(f"Is lid {n} out?", "It is.")) for n in range(6)])
    failed = subprocess.CompletedProcess([], 1, "", "step 10\nThe GPU ran out of memory.\n")
    monkeypatch.setattr(Subcommand, "run_unattended", lambda *arguments: failed)
    command(lead, "pack", path)
    assert command(lead, "refresh", "--no-train")[0] == 0
    status, said = command(lead, "refresh")
    assert "out of memory" in said and "model first" in said
    assert status == "These steps failed: model. The pack was made from the rest."


@pytest.mark.parametrize("leaves_a_folder", [False, True])
def test_nothing_is_written_in_place_of_a_drive_that_is_away(team, monkeypatch, leaves_a_folder):
    serve(team.sam, exchange())
    team.take_in()
    team.drive.rename(team.root / "away")
    if leaves_a_folder:
        team.drive.mkdir()
    status, said = command(team.lead, "refresh")
    assert status == "These steps failed: agents, pack. The last pack is unchanged."
    assert said.count("connect the shared drive") == 2 and "Errno" not in said
    with pytest.raises(AssertionError, match="saved here, but your agents do not have them"):
        review(team, monkeypatch, "a")
    assert not list(team.drive.glob("*"))
    team.run(team.lead, "pack", team.root / "copy.eedpack")


def test_a_deleted_folder_holds_up_no_pack_and_is_made_again_on_request(team):
    shutil.rmtree(team.folder)
    status, said = command(team.lead, "refresh")
    assert status == "These steps failed: agents. The pack was made from the rest."
    assert f"pack --share {team.folder}" in said and not team.folder.exists()
    team.run(team.lead, "pack", "--share", team.folder)
    serve(team.sam, exchange())
    assert "chats: 1" in team.run(team.lead, "refresh")


def test_a_read_only_drive_is_named(team, monkeypatch):
    def unlink(file, missing_ok=False, real=Path.unlink):
        if team.drive in file.parents:
            raise OSError(errno.EROFS, "Read-only file system")
        real(file, missing_ok)

    serve(team.sam, exchange())
    monkeypatch.setattr(Path, "unlink", unlink)
    monkeypatch.setattr(os, "access", lambda path, mode: team.drive.name not in str(path))
    status, said = command(team.lead, "refresh")
    assert status == "These steps failed: agents, pack. The last pack is unchanged."
    assert "chats: 1" in said and "cannot be deleted (Read-only file system)" in said
    assert f"Cannot write to {team.drive}:" in said
    assert [finding.state for finding in doctor._sharing(team.lead)] == ["note"]


@pytest.mark.skipif(os.name != "posix", reason="Windows has no modes")
def test_refresh_says_when_agents_are_locked_out(team):
    team.folder.chmod(0o755)
    (team.drive / "team.eedpack").unlink()
    said = team.run(team.lead, "refresh")
    assert "Only you can write to" in said and "Only you can read the pack" in said
    team.folder.chmod(0o775)
    assert "Only you" not in team.run(team.lead, "refresh")
