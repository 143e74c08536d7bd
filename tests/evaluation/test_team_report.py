import os
import stat
from contextlib import closing
from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st
from selectolax.lexbor import LexborHTMLParser
from typer.testing import CliRunner

from eed_assist.chat import Turn
from eed_assist.cli.evaluation import commands
from eed_assist.errors import UserError
from eed_assist.evaluation.edits import WordChange, changes
from eed_assist.evaluation.team_report import team_report, write_report
from eed_assist.evaluation.time_saved import TimeSaved
from eed_assist.store import live
from eed_assist.store.database import connect

WEEK = date(2026, 3, 9), date(2026, 3, 15)
TUNING = "A tuning takes about two hours, and we come on weekdays."
MARKUP = "<img src=x onerror=alert(1)>"
NAMES = "Priya", "Oskar", "Wendy", "Tobias"


def send(home, day, text, suggested="", *, name="Priya", keys=10, agent="Sam", still_open=False):
    """Stores a chat as the app does, with one reply on that day of March."""
    time = f"2026-03-{day:02}T23:30:00-05:00"
    text, suggested = (
        one and f"Hi {name},\n\n{one}\n\nThanks,\n{agent}" for one in (text, suggested)
    )
    outcome = "accepted" if text == suggested else "edited" if suggested else "typed"
    turns = (
        Turn(
            "customer",
            f"How long does a piano tuning take? I am on 07700 900123.\n\n{name}",
            time,
            name,
        ),
        Turn("agent", text, time, agent, outcome, "history" if suggested else None, keys),
    )
    offers = {time: (live.Offer(suggested, "history", ()),)} if suggested else {}
    state = live.LiveChatState(f"{day} {name}", turns, live.Draft(), still_open, offers)
    with closing(connect(home)) as db:
        live.save(db, state, stored=False)


def page(home, tmp_path):
    write_report(home, tmp_path / "week.html", *WEEK)
    return LexborHTMLParser((tmp_path / "week.html").read_text(encoding="utf-8"))


def test_a_period_has_both_its_ends_and_is_compared_with_as_many_days_before(home):
    for day in 1, 2, 8, 9, 15, 16:
        send(home, day, TUNING, TUNING * (day > 8))
    found = team_report(home, *WEEK)
    assert (found.stats.total.replies, found.stats.total.accepted) == (2, 2)
    assert (found.before.replies, found.before.typed) == (2, 2)
    assert [counts.replies for counts in found.timeline.values()] == [1, 0, 0, 0, 0, 0, 1]
    year = team_report(home, date(2026, 1, 1), date(2026, 12, 31)).timeline
    assert len(year) <= 14 and sum(counts.replies for counts in year.values()) == 6


def test_the_commonest_change_comes_first_whoever_was_greeted(home):
    longer = TUNING.replace("two", "three")
    sent = longer, longer.replace("weekdays", "Saturdays"), longer, TUNING
    for name, text in zip(NAMES, sent, strict=True):
        send(home, 10, text, TUNING, name=name, agent=name[::-1].title())
    (reply,) = team_report(home, *WEEK).edited
    assert (reply.text, reply.edits, reply.uses, reply.agreed) == (TUNING, 3, 4, True)
    assert [(one.removed, one.added, times) for one, times in reply.changes] == [
        ("two", "three", 3),
        ("weekdays", "Saturdays", 1),
    ]


def test_a_reply_that_mostly_goes_out_as_offered_is_not_listed(home):
    for name, text in zip(NAMES, [TUNING, TUNING + " Sorry!"] * 2, strict=True):
        send(home, 10, text, TUNING, name=name)
    assert team_report(home, *WEEK).edited == []


def test_the_page_is_private_loads_nothing_and_shows_masked_text_as_text(home, tmp_path):
    for name in NAMES:
        text = f"{TUNING} {MARKUP} I will ring 07700 900123, {name}."
        send(home, 10, text, TUNING, name=name, agent=f"<b>{len(name)}", still_open=name > "S")
    written = page(home, tmp_path)
    assert not written.css("img, script, link, [src], [href]")
    assert MARKUP in written.css("ins")[-1].text() and "<b>5" in written.body.text()
    assert "{phone}" in written.body.text()
    assert not any(detail in written.html for detail in (*NAMES, "900123"))
    assert os.name == "nt" or stat.S_IMODE((tmp_path / "week.html").stat().st_mode) == 0o600


@pytest.mark.skipif(os.name == "nt", reason="Windows has no file modes")
def test_a_page_that_was_shared_stays_so(home, tmp_path):
    (tmp_path / "week.html").touch()
    (tmp_path / "week.html").chmod(0o640)
    page(home, tmp_path)
    assert stat.S_IMODE((tmp_path / "week.html").stat().st_mode) == 0o640


def test_only_the_periods_unanswered_questions_are_listed(home):
    for name in NAMES:
        send(home, 10, "I will find out.", name=name)
    (gap,) = team_report(home, *WEEK).gaps
    assert gap.chats == 4 and "{phone}" in gap.questions[0]
    assert team_report(home, date(2026, 4, 1), date(2026, 4, 7)).gaps == []


def test_an_empty_period_says_so_and_names_the_latest_reply(home, tmp_path):
    assert page(home, tmp_path).css_first("h1").text().startswith("No reply went through the app")
    send(home, 2, TUNING)
    assert "--until 2026-03-02" in page(home, tmp_path).body.text()


def test_time_saved_is_typing_avoided_less_reading_added():
    replies = [
        Turn("agent", "a" * 2000, outcome="edited", keys=400),
        Turn("agent", "b" * 500, outcome="typed", keys=300),  # with completions
        Turn("agent", "c" * 900, outcome="accepted"),  # its keys were not counted
    ]
    assert TimeSaved(replies).minutes() == 1800 / 200 - 2000 / 1000


def test_a_change_keeps_figures_whole_and_splits_scripts_without_spaces():
    assert list(changes("It is £3.95, sadly.", "It is £4.95, sadly.")) == [
        WordChange("It is", "£3.95", "£4.95", ", sadly.")
    ]
    assert list(changes("需要三天。", "需要五天。")) == [WordChange("需要", "三", "五", "天。")]


@given(*[st.lists(st.sampled_from(["a", "b", "{name}", "£1.50"]))] * 2)
def test_the_changes_account_for_every_word(old, new):
    made = list(changes(" ".join(old), " ".join(new)))
    added = [word for change in made for word in change.added.split()]
    removed = [word for change in made for word in change.removed.split()]
    assert sorted(old + added) == sorted(new + removed)
    assert bool(made) == (old != new)


def report(*arguments):
    return CliRunner().invoke(commands, ["report", *map(str, arguments)], catch_exceptions=False)


def test_the_command_covers_seven_days_and_prints_the_headline(home, tmp_path):
    for day in 8, 9, 15:
        send(home, day, TUNING * 5, TUNING * 5)
    printed = report(tmp_path / "a.html", "--until", "2026-03-15").stdout
    assert printed == "Agents used a suggestion for 2 of 2 replies, and saved about 2 minutes.\n"
    assert "2026-03-09 to 2026-03-15" in (tmp_path / "a.html").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("arguments", "words"),
    [(["chats.db"], "not the name of an HTML file"), (["--since", "2999-01-01"], "after it ends")],
)
def test_mistakes_get_one_sentence(arguments, words):
    with pytest.raises(UserError, match=words):
        report(*arguments)
