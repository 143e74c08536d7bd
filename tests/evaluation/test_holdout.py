import pytest

from eed_assist.chat import Chat, Turn
from eed_assist.evaluation.holdout import holdout
from eed_assist.evaluation.outcomes import usable_share
from eed_assist.store.database import connect
from eed_assist.store.rules import Rule, add_rules


def usable(bench):
    return usable_share(bench.outcomes_of(bench.assistant(None)))


def exchange(name, asked, answered):
    return Chat(name, (Turn("customer", asked), Turn("agent", answered)))


KETTLE = exchange("kettle", "my kettle leaks", "Descale it with vinegar overnight.")
AGAIN = [
    exchange(how, f"the kettle leaks {how}", KETTLE.turns[1].text)
    for how in ("a lot", "badly", "at night", "when hot", "now")
]
KITE = exchange("kite", "my kite will not fly", "Try a longer tail on a windier day.")


@pytest.mark.parametrize("relearn", [False, True])
def test_only_what_the_rest_of_the_history_knows_is_usable(home, stock, relearn):
    stock(20)
    stock([KETTLE, *AGAIN, KITE])
    with holdout(home, {KETTLE.key, KITE.key}, relearn=relearn) as bench:
        assert bench.index.chat(KITE.key) is None
        assert usable(bench) == usable(bench) == 0.5


@pytest.mark.parametrize(("relearn", "share"), [(False, 1), (True, 0)])
def test_a_held_out_use_counts_towards_shared_wording_only_between_models(
    home, stock, relearn, share
):
    stock([KETTLE, *AGAIN[:2]])
    with holdout(home, {KETTLE.key}, relearn=relearn) as bench:
        assert usable(bench) == share


def test_the_teams_rules_apply(home, stock):
    stock([KETTLE, *AGAIN])
    add_rules(connect(home), [Rule("block", KETTLE.turns[1].text)])
    with holdout(home, {KETTLE.key}) as bench:
        assert usable(bench) == 0


def test_the_limits_hold(home, stock):
    held = {chat.key for chat in stock(30)[:5]}
    with holdout(home, held, history_limit=10, replies=7) as bench:
        assert (bench.index.metadata.chats, len(bench.cases)) == (10, 7)


def test_a_test_that_runs_out_of_time_shortens_the_later_ones(home, stock, monkeypatch):
    monkeypatch.setattr("eed_assist.evaluation.bench.FEWEST_KEPT", 3)
    with holdout(home, {chat.key for chat in stock(10)[:2]}) as bench:
        assistant = bench.assistant(None)
        assert len(bench.cases) > 3
        assert (
            len(bench.outcomes_of(assistant, seconds=-1)) == len(bench.outcomes_of(assistant)) == 3
        )


def test_with_nothing_held_out_nothing_is_usable(home, stock):
    stock([KITE])
    with holdout(home, set()) as bench:
        assert usable(bench) is None


def test_it_clears_up_after_itself_and_a_killed_run_but_not_a_running_one(home, stock):
    stock([KETTLE, *AGAIN])
    (home.folder(home.checkpoints) / "trial-killed").mkdir()
    with holdout(home, {KETTLE.key}) as first:
        with pytest.raises(KeyboardInterrupt), holdout(home, {KETTLE.key}):
            raise KeyboardInterrupt
        assert list(home.checkpoints.glob("*/")) == [first.index.folder]
    assert not list(home.checkpoints.iterdir())
