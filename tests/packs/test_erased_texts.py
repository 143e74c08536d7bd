"""An erased article or saved reply does not come back with a pack."""

import pytest

from eed_assist.settings import Home
from eed_assist.store.rules import Rule
from tests.support import store
from tests.team.support import command, rows, rule

NAME = "Quimbyworth"


def run(home, *arguments):
    status, said = command(home, *arguments)
    assert status == 0
    return said


def holds_name(home):
    files = (path for path in home.path.rglob("*") if path.is_file())
    return any(NAME.lower().encode() in path.read_bytes().lower() for path in files)


@pytest.fixture
def author(tmp_path, monkeypatch):
    """A lead who has written old.eedpack, where one article and one saved reply name a person."""
    monkeypatch.chdir(tmp_path)
    home = Home(tmp_path / "author")
    store(home, ("Do you sell tents?", "We do."))
    (tmp_path / "story.md").write_text(f"# Who uses the Ridge tent?\n\nZelda {NAME} uses it.")
    (tmp_path / "care.md").write_text("# How do I dry a tent?\n\nHang it in the shade.")
    run(home, "articles", "add", "story.md", "care.md")
    rule(home, Rule("saved", f"Ms {NAME} swears by it."), Rule("saved", "Happy trails!"))
    run(home, "pack", "old.eedpack")
    return home


def test_the_leads_erasure_clears_the_old_pack_and_keeps_it_out(home, author):
    run(author, "forget", "--matching", NAME, "--yes")
    run(author, "pack", "new.eedpack")
    run(home, "install", "old.eedpack")
    assert holds_name(home)
    run(home, "install", "new.eedpack")
    assert not holds_name(home)
    assert "1 article" in run(home, "install", "old.eedpack", "--older")
    assert not holds_name(home)
    assert rows(home, "SELECT text FROM rules") == [("Happy trails!",)]


@pytest.mark.parametrize(("condition", "kept"), [((), False), (("--source", "mail"), True)])
def test_an_agents_own_erasure_holds_if_it_had_no_other_condition(home, author, condition, kept):
    run(home, "install", "old.eedpack")
    run(home, "forget", "--matching", NAME, *condition, "--yes")
    run(home, "install", "old.eedpack")
    assert holds_name(home) == kept


def test_what_the_lead_adds_after_erasing_is_installed(home, author):
    run(author, "forget", "--matching", NAME, "--yes")
    assert "erased with `forget`" in run(author, "articles", "add", "story.md")
    rule(author, Rule("saved", f"Ask for the {NAME} tent."))
    run(author, "pack", "new.eedpack")
    assert "2 saved replies, 1 article" in run(home, "install", "new.eedpack")
