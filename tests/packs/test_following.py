import os
import queue
import shutil

import pytest

from eed_assist import doctor
from eed_assist.packs import following
from eed_assist.packs.packing import make_pack
from eed_assist.settings import Home
from eed_assist.store.rules import Rule
from tests.support import store
from tests.team.support import command, rows, rule


@pytest.fixture
def shared(tmp_path):
    (tmp_path / "shared").mkdir()
    return tmp_path / "shared"


@pytest.fixture
def publish(tmp_path, shared):
    lead = Home(tmp_path / "lead")
    store(lead, ["Open today?", "Until six."])

    def publish(name, reply):
        rule(lead, Rule("saved", reply, title="Returns"))
        make_pack(lead, shared / name, with_model=False)
        return shared / name

    return publish


def saved(home):
    return [text for (text,) in rows(home, "SELECT text FROM rules WHERE kind = 'saved'")]


def test_a_correction_arrives_while_the_app_is_open(home, publish, monkeypatch):
    monkeypatch.setattr(following, "CHECK_SECONDS", 0.05)
    command(home, "install", "--follow", str(publish("team.eedpack", "Returns take 30 days.")))
    told = queue.Queue()
    with following.kept_current(home, told.put):
        publish("team.eedpack", "Returns take 14 days.")
        assert told.get(timeout=120) is True
    assert saved(home) == ["Returns take 14 days."]
    assert following.due_pack(home) is None


def test_in_a_folder_the_last_made_whole_pack_counts(home, shared, publish):
    old = publish("z.eedpack", "Returns take 30 days.")
    command(home, "install", "--follow", str(shared))
    new = publish("a.eedpack", "Returns take 14 days.")
    data = new.read_bytes()
    new.write_bytes(data[: len(data) // 2])
    assert following.due_pack(home) is None
    new.write_bytes(data)
    os.utime(old)
    assert following.due_pack(home) == new
    assert [finding.state for finding in doctor._following(home)] == ["note"]
    command(home, "install", "--no-follow")
    assert following.due_pack(home) is None


def test_a_damaged_pack_or_a_missing_drive_changes_nothing(home, shared, publish):
    command(home, "install", "--follow", str(publish("team.eedpack", "Returns take 30 days.")))
    data = bytearray((file := publish("team.eedpack", "Returns take 14 days.")).read_bytes())
    data[data.index(b"rules.jsonl") + 40] ^= 0xFF
    file.write_bytes(data)
    tried = set()
    assert [following.catch_up(home, tried) for _ in range(2)] == [False, None]
    shutil.rmtree(shared)
    assert following.catch_up(home, set()) is None
    assert saved(home) == ["Returns take 30 days."]
