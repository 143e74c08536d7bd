from contextlib import closing

import pytest

from eed_assist.store.database import connect
from eed_assist.store.rules import Rule, add_rules, all_rules, edit_saved
from eed_assist.suggest.assistant import Assistant
from eed_assist.suggest.rules.rulebook import Rulebook
from tests.support import texts, turns
from tests.team.support import command


@pytest.fixture
def db(home):
    with closing(connect(home)) as db:
        yield db


def saved(text, title="", origin="live"):
    return Rule("saved", text, title=title, origin=origin)


def offered(db):
    return list(Rulebook(all_rules(db)).saved)


def import_saved(home, path, row):
    path.write_text(f"title,text\n{row}\n")
    assert command(home, "import", "--saved", str(path))[0] == 0


def test_an_edited_table_replaces_the_old_reply(home, tmp_path):
    for days in 30, 14:
        import_saved(home, tmp_path / "saved.csv", f"Policy,Returns are free for {days} days.")
    with Assistant(home) as assistant:
        answer = assistant.suggest(turns("What is your policy? Are returns free?"))
    assert texts(answer) == ["Returns are free for 14 days."]


def test_imported_placeholders_are_slots(home, db, tmp_path):
    row = 'Greeting,"Hello #{ticket.customer.firstname}, we have your request #{ticket.number}."'
    import_saved(home, tmp_path / "saved.csv", row)
    assert offered(db) == ["Hello {name}, we have your request {reference}."]


def test_only_the_same_title_is_replaced(db):
    first = [saved("Hello", "Hi", "imported"), saved("Hallo", "Hi", "imported"), saved("Bye")]
    assert add_rules(db, first) == add_rules(db, first) == add_rules(db, [saved("Ciao")]) == []
    replaced = add_rules(db, [saved("Good day", " hi")])
    assert [rule.text for rule in replaced] == ["Hello", "Hallo"]
    assert offered(db) == ["Bye", "Ciao", "Good day"]


def test_between_pack_and_agent_the_later_stands(db):
    add_rules(db, [saved("30 days", "Policy", "pack"), saved("Bye", origin="pack")])
    add_rules(db, [saved("21 days", "Policy")])
    assert offered(db) == ["Bye", "21 days"]
    add_rules(db, [saved("14 days", "policy", "pack")])
    assert "14 days" in offered(db) and "21 days" not in offered(db)


def test_editing_changes_one_reply(db):
    rules = [saved("Hello", "Hi"), saved("Hallo", "Hi"), saved("Bye", "End", "pack")]
    add_rules(db, rules)
    edit_saved(db, rules[0], saved("Hello there", "Hi"))
    for text in "Goodbye", "Farewell":
        edit_saved(db, rules[2], saved(text, "End"))
    assert Rulebook(all_rules(db)).saved == {"Hallo": "Hi", "Farewell": "End", "Hello there": "Hi"}
