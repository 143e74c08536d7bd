import pytest

from eed_assist.files import make_current
from eed_assist.generation import registry
from eed_assist.suggest.assistant import Assistant
from tests.team.support import command, make_bundle


@pytest.fixture
def three(lead):
    for day, name in enumerate(("second", "third"), 2):
        make_bundle(lead.models / name, day=day)
    return lead


def test_the_list_gives_date_data_size_and_score(three, home):
    lines = command(three, "models")[1].splitlines()
    assert " ".join(lines[1].split()).startswith("* first 2025-04-01 08:00 table 20 0.")
    assert lines[1].endswith("MB   1.0%")
    assert [line.split()[0] for line in lines[2:4]] == ["second", "third"]
    assert "no model yet" in command(home, "models")[1]


def test_rollback_retraces_the_switches_and_an_open_app_follows(three):
    with Assistant(three) as assistant:
        seen = []
        for step in ("use thi", "off", "rollback", "rollback", "rollback"):
            assert command(three, "models", *step.split())[0] == 0
            assistant.reload()
            seen.append(assistant.status().model)
    assert seen == ["third", None, "third", "first", None]


def test_rollback_takes_the_next_older_model_where_no_switch_was_noted(three, home):
    make_current(three.models / "third")
    assert registry.roll_back(three).name == "second"
    assert "no model to go back to" in command(home, "models", "rollback")[0]


def test_a_damaged_model_is_never_switched_to_and_can_be_removed(three):
    (three.models / "second" / "step.onnx").write_bytes(b"")
    (three.models / "third" / "manifest.json").write_text("{")
    assert "damaged" in command(three, "models", "use", "second")[0]
    assert "unreadable" in command(three, "models")[1]
    assert command(three, "models", "remove", "third")[0] == 0
    assert (registry.names(three), registry.current_name(three)) == (["first", "second"], "first")


@pytest.mark.parametrize(
    ("name", "cause"), [("first", "in use"), ("..", "no model"), ("", "no model"), ("d", "Several")]
)
def test_remove_takes_only_one_unused_model(three, name, cause):
    assert cause in command(three, "models", "remove", name)[0]
    assert len(registry.names(three)) == 3
