"""Files that are cut off, gone, too new or not writable."""

import os
import shutil
import sqlite3
import sys
from contextlib import closing
from pathlib import Path

import pytest

from eed_assist.chat import Turn
from eed_assist.generation.bundle import MANIFEST
from eed_assist.importers.run import import_chats
from eed_assist.retrieval.sync import refresh
from eed_assist.suggest.assistant import Assistant
from tests.faults import homes
from tests.faults.forks import run

QUESTION = homes.QUESTIONS[0]
HARMS = {
    "deleted": Path.unlink,
    "emptied": lambda path: os.truncate(path, 0),
    "halved": lambda path: os.truncate(path, path.stat().st_size // 2),
}
TANTIVY_FILES = ("meta.json", ".managed.json", "*.term", "*.idx", "*.pos", "*.fast", "*.fieldnorm")
INDEX_FILES = (
    "CURRENT",
    "v-*/masked.db",
    *(f"v-*/contexts/{name}" for name in (*TANTIVY_FILES, "*.store")),
    *(f"v-*/replies/{name}" for name in ("*.term", "*.pos")),
    *(f"v-*/styles/{name}" for name in ("*.idx", "*.pos")),
    *(f"v-*/ngrams/{name}" for name in ("words.json", "table.npy", "weights.npy")),
)
each_harm = pytest.mark.parametrize("harm", HARMS.values(), ids=HARMS)


@pytest.fixture(scope="module")
def expected(base):
    return homes.answers(base)


@each_harm
@pytest.mark.parametrize("pattern", INDEX_FILES)
def test_a_damaged_index_is_built_again(shop, expected, pattern, harm, capfd):
    harm(next(shop.indexes.glob(pattern)))
    assert homes.answers(shop) == expected
    assert not capfd.readouterr().err


def test_an_index_deleted_under_a_running_assistant_comes_back(shop):
    with Assistant(shop) as assistant:
        shutil.rmtree(shop.indexes)
        assert assistant.reload()
        assert assistant.search(homes.RARE)


def test_a_damaged_index_takes_new_chats(shop):
    HARMS["halved"](next(shop.indexes.glob("v-*/contexts/*.idx")))
    import_chats(shop, homes.chats()[50:52])
    refresh(shop)
    assert len(homes.answers(shop)[3]) == 53


@each_harm
def test_history_serves_while_the_model_is_damaged(shop, harm):
    bundle = homes.add_model(shop)
    for path in sorted(bundle.folder.iterdir()):
        whole = path.read_bytes()
        harm(path)
        with Assistant(shop) as assistant:
            answer = assistant.suggest([Turn("customer", QUESTION)])
            assert answer.suggestions
            assert assistant.status().model or "is damaged" in answer.notice
        path.write_bytes(whole)
    harm(bundle.folder / MANIFEST)
    assert "is damaged" in run(shop, "suggest", QUESTION, "--source", "model").refusal()
    assert "is damaged" in run(shop, "pack", shop.path / "team.eedpack").refusal()
    run(shop, "install", homes.PACK).check()
    with Assistant(shop) as assistant:
        assert assistant.status().model


def test_cut_off_settings_are_named_and_deleting_them_mends_it(shop):
    HARMS["halved"](shop.settings_file)
    assert "settings.toml cannot be read" in run(shop, "suggest", QUESTION).refusal()
    shop.settings_file.unlink()
    run(shop, "suggest", QUESTION).check()


def test_a_newer_database_is_left_alone(shop):
    with closing(sqlite3.connect(shop.database)) as db, db:
        db.execute(
            "INSERT INTO _sqlite_migrations (migration_set, name) VALUES ('eed_assist', 'z')"
        )
    before = shop.database.read_bytes()
    for arguments in (["suggest", QUESTION], ["reindex"], ["export"], ["install", homes.PACK]):
        assert "newer eed-assist" in run(shop, *arguments).refusal()
    assert shop.database.read_bytes() == before


def test_a_damaged_database_is_named(shop):
    whole = shop.database.read_bytes()
    [(page,)] = homes.rows(shop, "SELECT rootpage FROM sqlite_master WHERE name = 'chats'")
    blotted = whole[: 4096 * (page - 1)] + bytes(4096) + whole[4096 * page :]
    for content in (whole[: len(whole) // 2], blotted):
        shop.database.write_bytes(content)
        for arguments in (["reindex", "--full"], ["export"]):
            assert "is damaged" in run(shop, *arguments).refusal()
        assert "from a backup" in run(shop, "doctor").out


@pytest.mark.skipif(os.getuid() == 0 and sys.platform != "linux", reason="root may write anywhere")
def test_a_read_only_home_is_named_and_works_again_afterwards(shop, base, expected, tmp_path):
    chats = homes.write_chats(tmp_path / "more.jsonl", homes.chats()[50:52])
    paths = [shop.path, *shop.path.rglob("*")]
    for path in paths:
        path.chmod(0o500 if path.is_dir() else 0o400)
    for arguments in (
        ["import", chats],
        ["suggest", QUESTION],
        ["reindex", "--full"],
        ["forget", "--chat", "rare", "--yes"],
        ["install", homes.PACK],
        ["config", "set", "agent_name", "Sam"],
    ):
        assert "permissions" in run(shop, *arguments, unprivileged=True).refusal()
    for path in paths:
        path.chmod(0o700)
    assert homes.stored(shop) == homes.stored(base)
    assert homes.answers(shop) == expected
