import json

import msgspec
import pytest
from typer.testing import CliRunner

from eed_assist.chat import Chat, Turn
from eed_assist.cli.desk import commands
from eed_assist.desk.state.chats import LiveChat
from eed_assist.importers.run import import_chats
from tests.connectors.support import command


def reply(text, day, author, outcome, via, keys):
    return Turn("agent", text, f"2025-03-0{day}T10:00:00+01:00", author, outcome, via, keys)


@pytest.fixture
def team(home):
    turns = (
        Turn("customer", 'It says "outcome" here'),
        reply("a" * 21, 3, "Sam", "accepted", "model", 1),
        reply("b" * 20, 4, "Sam", "edited", "history", 15),
        reply("c" * 9, 4, "[/b]Ines", "typed", None, 12),
        Turn("agent", "Written in the helpdesk"),
    )
    import_chats(home, [Chat("1", turns, "live")])


def stats(*options):
    result = CliRunner().invoke(commands, ["stats", *options])
    assert result.exit_code == 0, result.output
    return result.output


def test_imported_replies_are_counted_by_day_source_and_agent(team):
    counts = json.loads(stats("--json"))
    assert counts["total"] == {
        "replies": 3, "accepted": 1, "edited": 1, "typed": 1, "characters": 50, "keys_saved": 25,
    }  # fmt: skip
    replies = {
        table: {name: tally["replies"] for name, tally in counts[table].items()}
        for table in ("by_day", "by_source", "by_agent")
    }
    assert replies == {
        "by_day": {"2025-03-03": 1, "2025-03-04": 2},
        "by_source": {"model": 1, "history": 1, "keyboard": 1},
        "by_agent": {"Sam": 2, "[/b]Ines": 1},
    }


def test_the_table_has_plots_and_keeps_names_as_text(team):
    output = stats()
    assert "25 keys saved (50%" in output
    assert "[/b]Ines" in output
    assert "▆" in output


def test_no_replies_yet():
    assert "No replies yet" in stats()


def test_only_a_reply_that_went_out_as_offered_is_accepted_also_after_an_import(tmp_path):
    chat = LiveChat()
    chat.paste("Where is it?")
    for offered, sent in [("It left.", "It left."), ("It left on {date}.", "It left on Monday.")]:
        chat.start_from(offered, "history")
        chat.write(sent)
        chat.reply("Sam", [])
    chat.start_from("Sorry.", "history")
    before = chat.draft
    chat.write("Sorry. It is on its way.")
    chat.note_insertion(before, "It is on its way.", "saved")
    chat.reply("Sam", [])
    # None of them is new wording, so all three stay out of what is learned.
    assert [turn.outcome for turn in chat.turns[1:]] == ["accepted"] * 3
    (export := tmp_path / "sam.jsonl").write_bytes(msgspec.json.encode(Chat("1", chat.turns)))
    command("import", str(export))
    total = json.loads(stats("--json"))["total"]
    assert (total["accepted"], total["edited"], total["typed"]) == (1, 2, 0)
