import json
import re
import shutil
import sys
from pathlib import Path

import msgspec
import numpy as np
import pytest
from selectolax.lexbor import LexborHTMLParser
from typer.testing import CliRunner

from eed_assist.chat import Chat, Turn
from eed_assist.cli.evaluation import commands
from eed_assist.demo import sample
from eed_assist.errors import UserError
from eed_assist.files import make_current
from eed_assist.generation.bundle import Bundle, Manifest
from eed_assist.store import history
from eed_assist.store.database import connect
from exports import demo_chats
from exports.demo_chats import cast
from tests.connectors.support import command
from tests.faults.homes import write_chats
from tests.stand_in_encoder import SYNONYMS

BASELINES = ["constant replies", "plain BM25", "history by consensus"]
MARKUP = "<img src=x onerror=alert(1)> [bold]\x1b[31m"


def run(*arguments):
    arguments = ["eval", "--replies", "60", "--typed", "2", *map(str, arguments)]
    return CliRunner().invoke(commands, arguments, catch_exceptions=False, env={"COLUMNS": "80"})


def model_that_saw(home, chats, name="old"):
    """Enough of a bundle for the checks that come before it is loaded."""
    folder = home.folder(home.models) / name
    folder.mkdir()
    (folder / "training.keys").write_bytes(np.array([c.key for c in chats], "<i8").tobytes())
    (folder / "validation.keys").write_bytes(b"")
    blanks = {field.name: 0 for field in msgspec.structs.fields(Manifest) if field.required}
    words = {"preset": "", "created": "", "query": "fields", "state": (), "memory": ()}
    return Bundle.seal(folder, Manifest(**blanks | words))


def test_the_table_fits_a_terminal_and_opens_with_a_verdict(home, stock):
    stock(220)
    output = run("--paper").stdout
    assert all(words in output for words in [*BASELINES, "keys_saved", "distinct-3", "likely"])
    assert "…" not in output
    assert max(map(len, output.splitlines())) <= 80
    assert output.startswith("The assistant is worth using")
    assert output.index("What to do next") < output.index("usable@1")
    assert not list(home.checkpoints.iterdir())


def test_json_is_the_same_each_time(stock):
    stock(60)
    first, second = (json.loads(run("--json").stdout) | {"created": ""} for _ in range(2))
    usable = {row["system"]: row["figures"]["usable@3"]["value"] for row in first["rows"]}
    assert first == second
    assert (first["replies"], first["history_chats"]) == (60, 48)
    assert list(usable) == [*BASELINES, "assistant as shipped"]
    assert usable["assistant as shipped"] > usable["constant replies"]


def test_an_encoder_adds_the_plain_look_up_and_serves_the_assistant(stock, encoder):
    asked = "my {} is here", "{} please", "about the {}", "{}?"
    words = [(word, group[0]) for group in SYNONYMS for word in group]
    stock(
        Chat(f"{word} {form}", (Turn("customer", form.format(word)), Turn("agent", topic * 3)))
        for word, topic in words
        for form in asked
    )
    figures = {row["system"]: row["figures"] for row in json.loads(run("--json").stdout)["rows"]}
    assert figures["plain embeddings"]["usable@1"]["value"] == 1
    assert figures["assistant as shipped"]["usable@1"]["value"] == 1


def test_the_report_loads_nothing_and_shows_masked_text_as_text(stock, tmp_path):
    def marked(turn):
        return msgspec.structs.replace(turn, text=f"{turn.text} {MARKUP}")

    stock(
        Chat(chat.id, tuple(t if t.role == "agent" else marked(t) for t in chat.turns))
        for chat in demo_chats.generate(120)
    )
    printed = run("--html", tmp_path / "report.html", "--json").stdout
    page = LexborHTMLParser((tmp_path / "report.html").read_text(encoding="utf-8"))
    text = page.body.text(separator=" ")
    assert len(page.css("svg")) >= 4
    assert not page.css("img, script, link, [src], [href]")
    assert "<img src=x" in text and "\x1b" not in text
    assert "{order_id}" in text
    assert not re.search(r"FH-\d|\w@example\.", text + printed)
    assert not set(re.findall(r"\w+", text + printed)) & {*cast.FIRST_NAMES, *cast.SURNAMES}


def test_a_model_gets_a_row_and_is_tested_only_on_chats_it_never_saw(home, stock):
    bundle = Bundle.open(sample.MODEL).install(home)
    make_current(bundle.folder)
    seen = bundle.seen()
    chats = list(sample.chats())
    stock([c for c in chats if c.key in seen][:100] + [c for c in chats if c.key not in seen][:2])
    findings = json.loads(run("--json").stdout)
    assert findings["chats"] == 2
    assert [row["system"] for row in findings["rows"]][3:] == [bundle.name, "assistant as shipped"]
    assert findings["rows"][3]["figures"]["distinct_first"]["value"] > 0


@pytest.mark.skipif(sys.platform != "linux", reason="it reads /proc")
def test_no_temporary_file_is_in_use_when_it_is_removed(home, stock, encoder, monkeypatch):
    """Windows would refuse, and masked chats would stay behind."""
    in_use, remove = [], shutil.rmtree

    def strictly(folder, **options):
        files = [str(path.resolve()) for path in Path("/proc/self/fd").iterdir()]
        held = files + Path("/proc/self/maps").read_text().splitlines()
        in_use.append([line for line in held if f"{folder}/" in line])
        remove(folder, **options)

    make_current(Bundle.open(sample.MODEL).install(home).folder)
    stock(Chat(f"new {chat.id}", chat.turns) for chat in list(sample.chats())[:30])
    monkeypatch.setattr(shutil, "rmtree", strictly)
    run()
    assert in_use and not any(in_use)


def test_a_file_is_tested_against_the_whole_history_and_not_stored(home, stock, tmp_path):
    stock(30)
    file = write_chats(tmp_path / "new.jsonl", list(sample.chats())[28:36])
    result = run("--json", "--chats", file)
    findings = json.loads(result.stdout)
    assert (findings["chats"], findings["history_chats"]) == (6, 30)
    assert "holds them too: 2 of" in result.stderr
    assert history.count(connect(home)) == 30
    with pytest.raises(UserError, match="no reply that is new"):
        run("--chats", write_chats(file, list(sample.chats())[:3]))


def test_a_small_team_is_tested_in_rounds_on_what_its_agents_would_see(home, stock, tmp_path):
    """Each order's facts are only in the table of records."""
    things = "sofa", "lamp", "desk", "rug", "stool", "mirror", "shelf", "bench", "clock", "vase"
    chats, rows = [], ["order,email,tracking number"]
    for n, thing in enumerate(things * 3):
        address, code = f"buyer{n}@example.com", f"ZX{7013 * (n + 11)}GB"
        asked = Turn("customer", f"Where is my {thing}? Order FH-{4100 + n}.", address=address)
        said = f"Your parcel is with the courier, tracking number {code}."
        reply = Turn("agent", f"{said} {' '.join(f'{thing}{end}' for end in 'abcde')}.")
        chats.append(Chat(str(n), (asked, reply)))
        rows.append(f"FH-{4100 + n},{address},{code}")
    stock(chats)
    (table := tmp_path / "orders.csv").write_text("\n".join(rows))
    without = json.loads(run("--json").stdout)
    command("records", "add", str(table))
    findings = json.loads(run("--json").stdout)
    assert (findings["chats"], findings["rounds"], findings["leaks"]) == (30, 5, [])
    before, after = (one["rows"][-1]["figures"]["facts@1"]["value"] for one in (without, findings))
    assert before == 0 < 0.8 < after


def test_a_model_that_saw_everything_cannot_be_tested(home, stock):
    model_that_saw(home, stock(20))
    with pytest.raises(UserError, match="seen every chat"):
        run()


def test_a_damaged_model_is_left_out_unless_it_is_needed(home, stock):
    (model_that_saw(home, stock(20)).folder / "training.keys").unlink()
    assert "Model old is damaged, and was left out." in run().stderr
    with pytest.raises(UserError, match="damaged"):
        run("--model", "old")


@pytest.mark.parametrize(
    ("chats", "arguments", "words"),
    [
        (0, [], "no chats yet"),
        (3, [], "too few"),
        (0, ["--chats", "nowhere.jsonl"], "nowhere.jsonl"),
        (0, ["--model", "lost"], "no model 'lost'"),
        (0, ["--html", "chats.db"], "not the name of an HTML file"),
        (0, ["--html", "nowhere/report.html"], "no folder"),
    ],
)
def test_mistakes_get_one_sentence(stock, chats, arguments, words):
    stock(chats)
    with pytest.raises(UserError, match=words):
        run(*arguments)


def test_a_history_in_which_nothing_repeats_still_gets_a_report(stock, tmp_path):
    turns = ((Turn("customer", chr(0x4E00 + n)), Turn("agent", chr(0x5E00 + n))) for n in range(9))
    stock(Chat(str(n), pair) for n, pair in enumerate(turns))
    assert run("--html", tmp_path / "a.html").stdout.startswith("There is too little to judge by")
