"""The short form of benchmarks/faults.py, and the same commands on a disk that fills up."""

import pytest

from tests.faults.kills import COMMANDS, Victim


@pytest.fixture(scope="module", params=COMMANDS)
def victim(request, base, tmp_path_factory):
    return Victim(request.param, base, tmp_path_factory.mktemp("victim"))


def test_a_kill_leaves_all_or_nothing(victim):
    for seed in range(1 if victim.name == "train" else 2):
        victim.kill(seed, again=victim.name != "train")


@pytest.mark.parametrize("limit", [2_000, 40_000, 100_000])
def test_a_full_disk_is_named_and_loses_nothing(victim, limit):
    ended = victim.begin(home := victim.fresh(), file_limit=limit).wait()
    assert ended.code or limit > 2_000
    if ended.code and victim.name != "desk":
        assert "space" in ended.refusal()
    victim.check(home, ended, again=limit == 40_000 and victim.name != "train")
