import json
import os
import subprocess
import sys

import pytest
from typer.testing import CliRunner

from eed_assist.cli.main import app
from eed_assist.errors import UserError
from eed_assist.retrieval.sync import refresh
from eed_assist.settings import Settings

CHAT = {
    "id": "7",
    "turns": [
        {"role": "customer", "text": " Hi [/b] ", "time": "2025-03-14T09:30:00+01:00"},
        {"role": "agent", "text": "Hé", "outcome": "edited", "via": "model", "keys": 3},
    ],
    "source": "desk",
}


def run(*arguments, stdin=None):
    return CliRunner().invoke(app, list(map(str, arguments)), stdin, catch_exceptions=False).stdout


def test_export_gives_back_what_was_imported_and_the_index_is_current(home):
    assert "1 new" in run("import", "-", stdin=json.dumps(CHAT))
    assert json.loads(run("export")) == CHAT
    assert refresh(home) == 0


def test_a_dry_run_tells_all_and_stores_nothing(samples, home):
    told = run("import", samples / "intercom.jsonl", "--dry-run")
    for words in ("Intercom", "2 new", "internal notes: 2", "Sorry about that", "Nothing was"):
        assert words in told
    assert not home.path.exists()
    run("import", samples / "intercom.jsonl")
    told = run("import", samples / "intercom.jsonl", samples / "twitter.csv", "--dry-run")
    assert "2 new, 0 updated, 2 unchanged" in told
    assert len(run("export").splitlines()) == 2


def test_a_missing_file_is_named():
    with pytest.raises(UserError, match=r"nowhere\.csv cannot be opened"):
        run("import", "nowhere.csv")


def test_chats_past_the_retention_period_do_not_stay(home, write):
    home.save_settings(Settings(retention_days=30))
    assert "retention period: 1" in run("import", write(CHAT))
    assert run("export") == ""


@pytest.mark.skipif(sys.platform == "win32", reason="needs a pseudo-terminal")
def test_a_terminal_asks_who_the_agents_are(samples, stored):
    keyboard, terminal = os.openpty()
    os.write(keyboard, b"1\n")
    command = [sys.executable, "-c", "from eed_assist.cli.main import run; run()", "import"]
    subprocess.run(
        [*command, samples / "whatsapp_android_us.zip"],
        stdin=terminal,
        stderr=terminal,
        env=os.environ | {"TERM": "dumb"},
        timeout=60,
        check=True,
    )
    assert b"1  Fernwick Support" in os.read(keyboard, 10_000)
    assert {t.author for c in stored() for t in c.turns if t.role == "agent"} == {
        "Fernwick Support"
    }
