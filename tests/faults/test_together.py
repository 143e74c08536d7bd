"""Everything that writes, at the same time."""

import time
from contextlib import closing

from typer.testing import CliRunner

from eed_assist.cli.main import app
from eed_assist.erasure import erase
from eed_assist.generation.bundle import bundles
from eed_assist.importers.run import import_chats
from eed_assist.retrieval import sync, writer
from eed_assist.store.database import connect, get_meta, writing
from eed_assist.store.index_queue import ask_for_rebuild
from tests.faults import homes
from tests.faults.forks import Fork, command

REINDEX, FORGET = ["reindex", "--full"], ["forget", "--matching", homes.RARE, "--yes"]


def wait_for(path):
    deadline = time.monotonic() + 180
    while not path.exists():
        assert time.monotonic() < deadline, f"{path.name} never came"
        time.sleep(0.02)


def train_with_a_pause(paused, until):
    """It waits at its first checkpoint, so that an erasure always falls within the run."""
    from trainer import checkpoints

    save = checkpoints.save

    def save_and_wait(*arguments):
        save(*arguments)
        paused.touch()
        wait_for(until)

    checkpoints.save = save_and_wait
    command("train", "--preset", "tiny", "--steps", 20, "--use")


def test_two_desks_and_four_commands_share_a_home(shop, tmp_path):
    first = homes.write_chats(tmp_path / "first.jsonl", homes.chats()[50:100])
    second = homes.write_chats(tmp_path / "second.jsonl", homes.chats()[100:150])
    paused, done = tmp_path / "paused", tmp_path / "done"
    train = Fork(shop, train_with_a_pause, paused, done)
    desks = [Fork(shop, homes.work_at_desk, 4, done) for _ in range(2)]
    try:
        others = [Fork(shop, command, *words) for words in (["import", first], REINDEX)]
        wait_for(paused)
        others += (Fork(shop, command, *words) for words in (["import", second], REINDEX, FORGET))
        endings = [fork.wait() for fork in others]
    finally:
        done.touch()
    endings, trained = endings + [fork.wait() for fork in desks], train.wait()

    for ended in endings:
        ended.check()
    assert "erased while training ran" in trained.refusal()
    assert not bundles(shop)
    assert not any("locked" in ended.err for ended in (*endings, trained))
    accepted = [sent for ended in endings[-2:] for sent in ended.out.split()]
    assert len(accepted) >= 8
    homes.check_replies_kept(shop, accepted)
    assert sum(origin == "imported" for _, origin, _, _ in homes.stored(shop)[0]) == 150
    assert not homes.answers(shop)[1]
    assert not homes.traces(shop, homes.RARE)


def meanwhile(monkeypatch, step, action):
    """Do something each time that a step of the index's writer has run. Returns its calls."""
    calls, real = [], getattr(writer, step)

    def interrupted(*arguments):
        real(*arguments)
        calls.append(arguments)
        assert len(calls) < 10, "it never ends"
        action()

    monkeypatch.setattr(writer, step, interrupted)
    return calls


def request_rebuild(home):
    with closing(connect(home)) as db, writing(db):
        ask_for_rebuild(db)


def test_chats_that_keep_coming_neither_restart_a_rebuild_nor_hold_the_lock(shop, monkeypatch):
    more = iter(homes.chats()[50:])
    builds = meanwhile(monkeypatch, "build", lambda: import_chats(shop, [next(more)]))
    updates = meanwhile(monkeypatch, "update", lambda: import_chats(shop, [next(more)]))
    request_rebuild(shop)
    sync.refresh(shop)
    assert (len(builds), len(updates)) == (1, sync.ROUNDS - 1)


def test_a_rebuild_under_way_does_not_answer_a_later_request(shop, monkeypatch):
    meanwhile(monkeypatch, "build", lambda: request_rebuild(shop))
    request_rebuild(shop)
    sync.refresh(shop)
    with closing(connect(shop)) as db:
        assert get_meta(db, "rebuild")


def test_a_rebuild_that_begins_after_an_erasure_is_no_trace_of_it(shop, monkeypatch):
    monkeypatch.setattr(erase, "refresh_articles", lambda *_, **__: (shop.indexes / "v-x").mkdir())
    assert CliRunner().invoke(app, FORGET).exit_code == 0
    assert not homes.traces(shop, homes.RARE)
