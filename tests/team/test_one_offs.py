"""Who is shown one-offs outside the app, and how a lead turns them off."""

import pytest

from eed_assist.chat import Chat, Turn
from eed_assist.importers.run import import_chats
from eed_assist.packs.installing import install_pack
from eed_assist.packs.packing import make_pack
from eed_assist.retrieval.sync import refresh
from eed_assist.suggest.assistant import Assistant
from tests.team.support import Terminal, ask, command

ASKED = "How do I descale the kettle with vinegar?"
TOLD = "Boil equal parts of water and white vinegar, leave it overnight, and rinse it twice."


@pytest.fixture
def lead(lead, encoder):
    import_chats(lead, [Chat("once", (Turn("customer", ASKED), Turn("agent", TOLD)), "shop")])
    refresh(lead, full=True)
    return lead


def is_offered(home):
    with Assistant(home) as assistant:
        return TOLD in [
            one.text for one in assistant.suggest(ask(ASKED), one_offs=True).suggestions
        ]


def test_suggest_shows_a_one_off_and_its_marks_on_a_terminal_alone(lead):
    shown = command(lead, "suggest", ASKED, stream=Terminal)[1]
    assert "overnight" in shown.partition("may be another customer's:")[2].splitlines()[0]
    assert "overnight" not in command(lead, "suggest", ASKED)[1].partition("Past exchanges")[0]


def test_the_setting_turns_them_off(lead):
    assert command(lead, "config", "set", "one_offs", "false")[0] == 0
    assert not is_offered(lead)


def test_a_pack_carries_the_rule_and_only_the_lead_can_lift_it(lead, home, path):
    for switch, offered in ("off", False), ("on", True):
        assert command(lead, "rules", "one-offs", switch)[0] == 0
        assert command(lead, "rules", "approved-only", "off")[0] == 0
        make_pack(lead, path)
        install_pack(home, path)
        assert (is_offered(lead), is_offered(home)) == (offered, offered)
        assert offered or "team lead" in command(home, "rules", "one-offs", "on")[0]
