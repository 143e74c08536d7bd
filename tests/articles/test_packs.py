from eed_assist.settings import Home
from eed_assist.suggest.assistant import Assistant
from tests.support import store, texts, turns
from tests.team.support import command

ASK = "How long do I have to return something?"
OLD = "No problem, you can return an unused item within thirty days."


def test_a_policy_change_reaches_an_agents_open_app(home, tmp_path):
    """As docs/leads.md tells it."""
    lead, folder, pack = Home(tmp_path / "lead"), tmp_path / "help", tmp_path / "team.eedpack"
    folder.mkdir()
    store(lead, *((f"{ASK} {'Please. ' * n}", OLD) for n in range(6)))
    (folder / "goodwill.md").write_text("---\ninternal: true\n---\nAccept any late return.")

    def publish(days):
        (folder / "returns.md").write_text(
            f"# Returns\n\nYou can return an item within {days} days."
        )
        assert command(lead, "articles", "add", str(folder))[0] == 0
        assert command(lead, "pack", str(pack))[0] == command(home, "install", str(pack))[0] == 0

    publish(30)
    with Assistant(home) as assistant:
        assert texts(assistant.suggest(turns(ASK)))[0] == OLD
        publish(14)
        assistant.reload()
        assert texts(assistant.suggest(turns(ASK))) == ["You can return an item within 14 days."]
        assert assistant.complete(turns(ASK), "You can return an item within ") == "14 days."
        assert assistant.search_articles("late")[0].internal
    assert "team lead" in command(home, "articles", "remove", "returns.md")[0]
    assert str(tmp_path).encode() not in home.database.read_bytes()
