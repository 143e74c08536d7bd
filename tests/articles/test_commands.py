import json
import shutil
from contextlib import closing

import pytest

from eed_assist.store.articles import current_articles
from eed_assist.store.database import connect
from tests.articles.support import MARKDOWN, write_lines
from tests.team.support import command


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "help" / "eu").mkdir(parents=True)
    (tmp_path / "help" / "returns.md").write_text(MARKDOWN)
    (tmp_path / "help" / "eu" / "returns.md").write_text("# Returns\n\nThe law gives you 14 days.")
    (tmp_path / "help" / "site.css").write_text("p {}")
    return tmp_path / "help"


def articles(home, *words):
    return command(home, "articles", *map(str, words))


def stored(home):
    with closing(connect(home)) as db:
        return {article.id: article for article in current_articles(db)}


def test_add_list_update_and_remove(home, folder):
    assert "Added: 2" in articles(home, "add", folder, "--base-url", "https://a.example/help/")[1]
    assert "eu/returns.md  Returns  https://a.example/help/eu/returns" in articles(home)[1]
    assert "Unchanged: 2" in articles(home, "add", folder)[1]
    (folder / "eu" / "returns.md").write_text("# Sending back\n\nIt is free now.")
    assert "Updated: 1" in articles(home, "add", folder / "eu" / "returns.md")[1]
    listed = [json.loads(line) for line in articles(home, "list", "--json")[1].splitlines()]
    assert (listed[-1]["id"], listed[-1]["text"]) == ("eu/returns.md", "It is free now.")
    assert "No article" in articles(home, "remove", "returns.md", "absent")[0]
    assert articles(home, "remove", "sending back")[0] == 0
    assert list(stored(home)) == ["returns.md"]
    assert articles(home, "remove", folder)[0] == 0
    assert not stored(home) and not list(home.articles.glob("v-*"))


def test_a_new_download_updates_what_the_old_one_added(home, folder, tmp_path):
    articles(home, "add", folder)
    (folder / "returns.md").write_text(MARKDOWN.replace("fourteen", "ten"))
    archive = shutil.make_archive(str(tmp_path / "help (1)"), "zip", folder)
    assert "Added" not in articles(home, "add", archive)[1]
    assert "ten days" in stored(home)["returns.md"].text


def test_an_equal_id_alone_replaces_nothing(home, tmp_path):
    for name, text in (
        ("Tents", "Poles are sold apart."),
        ("Stoves", "Gas cannot be posted to you."),
    ):
        path = write_lines(tmp_path / f"{name}.jsonl", {"id": 1, "title": name, "text": text})
        articles(home, "add", path)
    assert "Unchanged: 1" in articles(home, "add", path)[1]
    assert {key: one.title for key, one in stored(home).items()} == {"1": "Tents", "1~2": "Stoves"}


def test_a_tables_old_rows_go_but_missing_files_stay_until_pruned(home, folder):
    for question in "Is it free?", "What does it cost?":
        (folder / "faq.csv").write_text(f"question,answer\n{question},Nothing.")
        articles(home, "add", folder)
    (folder / "returns.md").unlink()
    assert "--prune" in articles(home, "add", folder)[1]
    assert stored(home).keys() == {"what-does-it-cost", "returns.md", "eu/returns.md"}
    articles(home, "add", folder, "--prune")
    assert stored(home).keys() == {"what-does-it-cost", "eu/returns.md"}


@pytest.mark.parametrize("damage", [b"\x00\xff\x00\x01\xfe", b""])
def test_a_broken_file_changes_nothing_and_the_rest_are_added(home, folder, damage):
    articles(home, "add", folder)
    before = stored(home)
    (folder / "returns.md").write_bytes(damage)
    (folder / "new.txt").write_text("We are open on Sundays.")
    assert "returns.md was not read" in articles(home, "add", folder, "--prune")[0]
    assert stored(home).items() > before.items()


def test_an_update_stays_internal_until_it_is_made_public(home, folder):
    articles(home, "add", folder, "--internal")
    (folder / "returns.md").write_text("Refund up to $200 without asking.")
    (folder / "new.md").write_text("Never admit fault.")
    articles(home, "add", folder)
    assert all(article.internal for article in stored(home).values())
    articles(home, "add", folder, "--public")
    assert not any(article.internal for article in stored(home).values())


def test_forget_erases_an_article_that_holds_the_text_from_every_file(home, folder, encoder):
    (folder / "story.md").write_text("# A customer's story\n\nZenobia Quarrington loves her tent.")
    articles(home, "add", folder)
    assert "1 article" in command(home, "forget", "--matching", "quarrington", "--yes")[1]
    assert stored(home).keys() == {"returns.md", "eu/returns.md"}
    files = [path for path in home.path.rglob("*") if path.is_file()]
    assert not [path for path in files if b"uarrington" in path.read_bytes()]
    assert (
        "Left out: 1 articles that hold a text which was erased" in articles(home, "add", folder)[1]
    )
    assert stored(home).keys() == {"returns.md", "eu/returns.md"}


def test_a_request_that_erases_no_article_keeps_none_out(home, folder):
    command(home, "forget", "--matching", "parcel", "--before", "2020-01-01", "--yes")
    assert "Added: 2" in articles(home, "add", folder)[1]


def test_a_note_for_staff_is_named_and_its_article_is_internal_until_it_is_gone(home, folder):
    (folder / "gate.md").write_text("# Pick-up\n\nCome at nine.\n\n> **Staff only:** it is 4471.")
    assert 'Pick-up says "Staff only"' in articles(home, "add", folder, "--public")[1]
    assert stored(home)["gate.md"].internal
    (folder / "gate.md").write_text("# Pick-up\n\nCome at nine.")
    articles(home, "add", folder, "--public")
    assert not stored(home)["gate.md"].internal


def test_an_address_without_its_scheme_is_explained(home):
    assert "start it with https://" in articles(home, "add", "help.shop.example/en")[0]


@pytest.mark.parametrize(
    ("words", "cause"),
    [(("--encoding", "runes"), "no encoding"), (("--base-url", "shop.example"), "no web address")],
)
def test_a_wrong_option_changes_nothing(home, folder, words, cause):
    assert cause in articles(home, "add", folder, *words)[0]
    assert not stored(home)


@pytest.mark.parametrize(
    ("moved_to", "text"),
    [
        ("staff/limits.md", "Something else altogether, which nobody outside may read."),
        ("staff/deeper/limits.md", "Something else altogether, which nobody outside may read."),
        ("open/limits.md", "Agents may refund up to $500 without approval."),
        ("limits.md", "Agents may now refund up to $600 without approval."),
    ],
)
def test_a_renamed_internal_article_stays_internal(home, tmp_path, moved_to, text):
    root = tmp_path / "centre"
    for name in "staff/deeper", "open":
        (root / name).mkdir(parents=True)
    (root / "staff/refunds.md").write_text("Agents may refund up to $500 without approval.")
    (root / "open/hours.md").write_text("We open at nine on every weekday.")
    articles(home, "add", root / "staff", "--internal")
    articles(home, "add", root / "open")
    (root / "staff/refunds.md").unlink()
    (root / moved_to).write_text(text)
    (root / "open/parking.md").write_text("There is a car park behind the shop.")
    articles(home, "add", root, "--prune")
    assert [name for name, one in stored(home).items() if one.internal] == [moved_to]
