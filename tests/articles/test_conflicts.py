from contextlib import closing

import pytest
from typer.testing import CliRunner

from eed_assist.cli.main import app
from eed_assist.review.session import ReviewSession
from eed_assist.settings import Home
from eed_assist.store.database import connect
from eed_assist.store.rules import Rule
from eed_assist.suggest.assistant import Assistant
from eed_assist.suggest.guards.figures import CurrentFacts
from eed_assist.suggest.rules.rulebook import Rulebook
from tests.articles.support import CENTRE, RETURNS, add
from tests.review.test_review import reviewing, shown
from tests.support import store, texts, turns
from tests.team.support import command, rule

ASK = "How long do I have to send something back?"
OLD = "No problem, you can return an unused item within thirty days."
POLICY = (
    "You can return any unused item within 14 days. Refunds reach your card in 5 working days. "
    "Standard delivery costs $4.50 and takes 3 to 5 days. Orders over $60 ship free. "
    "The warranty lasts 2 years. You can add up to 3 cards. Rückgaben sind 14 Tage lang möglich."
)


@pytest.mark.parametrize(
    ("reply", "figures"),
    [
        ("Returns are accepted for unused items for 30 days.", ("30 days", "14 days")),
        ("We have a 30-day return policy.", ("30-day", "14 days")),
        (OLD, ("thirty days", "14 days")),
        ("You can return it within one month.", ("one month", "14 days")),
        ("Hi {name}! Standard delivery costs $3.95.", ("$3.95", "$4.50")),
        ("Standard delivery takes 5-7 days.", ("5-7 days", "3 to 5 days")),
        ("Shipping is free on orders over 50 dollars.", ("50 dollars", "$60")),
        ("You can add up to 5 cards.", ("5 cards", "3 cards")),
        ("Rückgaben sind 30 Tage möglich.", ("30 Tage", "14 Tage")),
        ("You can return it within two weeks.", None),
        ("The warranty lasts 24 months.", None),
        ("Standard delivery takes up to 5 days.", None),
        ("Your refund will reach your card in five business days.", None),
        ("Express delivery costs $12.", None),
        ("The link is valid for 30 days.", None),
        ("Give me 2 minutes to check your return.", None),
        ("I ordered 2 cards for you.", None),
    ],
)
def test_only_the_same_fact_with_another_figure_conflicts(reply, figures):
    conflict = CurrentFacts(
        Rulebook([Rule("saved", POLICY, title="Returns and more")]), None
    ).conflict(reply)
    assert (conflict and conflict[:2]) == figures


@pytest.fixture
def shop(home):
    store(home, *((f"{ASK} {'Please. ' * n}", OLD) for n in range(6)))
    return home


def everything(assistant):
    chat = turns(ASK)
    drafts = [OLD[:end] for end in range(OLD.index("thirty") + 2)]
    found = texts(assistant.suggest(chat)) + texts(assistant.suggest(chat, draft="No problem"))
    found += [one.text for one in assistant.search("return", chat)]
    return " ".join(found + [draft + assistant.complete(chat, draft) for draft in drafts])


@pytest.mark.parametrize("source", ["article", "saved"])
def test_the_old_figure_is_no_longer_offered(shop, tmp_path, source):
    with Assistant(shop) as assistant:
        assert OLD in texts(assistant.suggest(turns(ASK)))
        add(shop, tmp_path) if source == "article" else rule(shop, Rule("saved", RETURNS))
        assistant.reload()
        assert "thirty" not in everything(assistant)


def test_the_article_that_answers_the_same_question_needs_only_a_loose_match(home, tmp_path):
    asked, loose = (
        "Can I return an unused item?",
        "Is it unused, and did it come in the last 60 days?",
    )
    other = "Can I try the app?", "Any unused account gets a trial of 60 days from us."
    store(home, *((q + " Please." * n, a) for q, a in ((asked, loose), other) for n in range(6)))
    add(home, tmp_path)
    with Assistant(home) as assistant, closing(ReviewSession(home)) as session:
        assert loose not in texts(assistant.suggest(turns(asked)))
        assert other[1] in texts(assistant.suggest(turns(other[0])))
        assert [group.text for group in filter(session.is_outdated, session.groups())] == [loose]


async def test_the_lead_sees_the_conflict_and_settles_it(shop, tmp_path):
    add(shop, tmp_path)
    async with reviewing(shop) as pilot:
        session = pilot.app.main.review
        pilot.app.main.action_turn(3)
        await pilot.pause()
        assert "≠ outdated" in shown(pilot) and "Returning an item says" in shown(pilot)
        await pilot.press("r", "enter")
        assert session.book.for_sending(OLD) == OLD.replace("thirty", "14")
        await pilot.press("u", "a")
        assert not list(filter(session.is_outdated, session.groups()))
    with Assistant(shop) as assistant:
        assert OLD in texts(assistant.suggest(turns(ASK)))
    add(shop, tmp_path, {"Returning an item": RETURNS.replace("14", "7")})
    with closing(ReviewSession(shop)) as session:
        assert [group.text for group in filter(session.is_outdated, session.groups())] == [OLD]


def test_a_phrase_rule_counts_its_changes_first(shop):
    rule(shop, Rule("saved", "We have 30-day returns."), Rule("saved", "The trial is 30 days."))
    words = "rules", "add", "reword-phrase", "30 days", "14 days", "--about", "returns"
    said = command(shop, *words, "--dry-run")[1]
    assert "Past replies: 1 (sent 6×). Saved replies: 1." in said
    assert "thirty days → fourteen days" in said and "30-day → 14-day" in said
    assert "do not name the subject: 1" in said and "The trial is 30 days." in said
    assert "phrase" not in command(shop, "rules")[1]
    command(shop, *words)
    assert "14 days (about returns)" in command(shop, "rules")[1]
    assert command(shop, "rules", "remove", *words[2:4], *words[5:])[0] == 0


BIKES = (
    "## Price\n\nA bike service costs $65.\n\n## Guarantee\n\n"
    "If the gears slip within 14 days, we adjust them for free."
)


@pytest.mark.parametrize(
    ("asked", "old", "figure"),
    [
        ("Is the bike service guaranteed?", "You are covered by our 30-day guarantee.", "30-day"),
        ("Is the bike service guaranteed?", "Come in within a month and it is free.", "month"),
        ("What does a bike service cost?", "That would be 50 dollars, all in.", "50"),
    ],
)
def test_a_reply_is_held_against_the_answer_to_its_own_questions(
    home, tmp_path, asked, old, figure
):
    vague = "It rattles already, what now?"
    store(home, *((q + " Please." * n, old) for n in range(5) for q in (vague, asked)))
    with Assistant(home) as assistant:
        assert old in texts(assistant.suggest(turns(vague)))
        add(home, tmp_path, CENTRE | {"Bike service": BIKES})
        assistant.reload()
        for chat in turns(vague), turns(asked):
            answer = assistant.suggest(chat)
            assert old not in texts(answer) and "Bike service" in answer.exemplars[0].outdated
            drafts = (old[:end] for end in range(old.index(figure)))
            assert not any(figure in assistant.complete(chat, draft) for draft in drafts)
        assert old not in [one.text for one in assistant.search(figure)]
    assert "Outdated: " in CliRunner().invoke(app, ["suggest", asked]).output
    with closing(ReviewSession(home)) as session:
        assert [group.text for group in filter(session.is_outdated, session.groups())] == [old]


@pytest.mark.parametrize("verb", ["tune", "retune", "tuned", "give tunings"])
def test_a_subject_is_named_in_any_of_its_forms(verb):
    book = Rulebook([Rule("reword_phrase", "30 days", "14 days", title="tuning")])
    assert book.for_display(f"We {verb} within 30 days.") == f"We {verb} within 14 days."
    assert "30" in book.for_display("The tunnel opens in 30 days.")


MACRO = "We accept returns within 30 days."


def outdated(home):
    with closing(ReviewSession(home)) as session:
        return [group.text for group in filter(session.is_outdated, session.comparable())]


def offered(home):
    with Assistant(home) as assistant:
        return everything(assistant)


@pytest.mark.parametrize("macro", [MACRO, RETURNS.replace("14", "30")])
def test_an_old_saved_reply_yields_to_an_article_and_shields_no_past_reply(shop, tmp_path, macro):
    rule(shop, Rule("saved", macro, title="Returns"))
    add(shop, tmp_path)
    rule(shop, Rule("saved", macro, title="Returns"))  # as a weekly import does
    rule(shop, Rule("saved", f"Hello! {macro}", title="Returns"))
    said = offered(shop)
    assert "14 days" in said and "30 days" not in said and "thirty" not in said
    assert outdated(shop) == [f"Hello! {macro}", OLD]


def test_an_article_yields_to_a_newer_saved_reply_until_its_figures_change(shop, tmp_path):
    add(shop, tmp_path)
    rule(shop, Rule("saved", macro := "You can return an unused item within 30 days."))
    add(shop, tmp_path, {"Returning an item": f"{RETURNS} Thank you!"})
    with Assistant(shop) as assistant:
        said = " ".join(texts(assistant.suggest(turns("Can I return an unused item?"))))
    assert "14 days" not in said and ("30 days" in said or "thirty" in said)
    assert outdated(shop) == [f"{RETURNS} Thank you!"]
    add(shop, tmp_path, {"Returning an item": RETURNS.replace("14", "21")})
    assert outdated(shop) == [macro, OLD]


async def test_the_lead_rules_on_an_outdated_saved_reply(home, tmp_path):
    rule(home, Rule("saved", MACRO, title="Returns"))
    add(home, tmp_path)
    async with reviewing(home) as pilot:
        pilot.app.main.action_turn(3)
        await pilot.pause()
        assert "Saved reply Returns" in shown(pilot) and "Returning an item says" in shown(pilot)
        await pilot.press("r", "enter")
        assert not outdated(home) and "returns within 14 days" in offered(home)
        await pilot.press("u")
        assert outdated(home) == [MACRO]
        await pilot.press("a")
    assert not outdated(home) and MACRO in offered(home)


def test_an_internal_article_overrules_no_trusted_text(home, tmp_path):
    add(home, tmp_path)
    add(home, tmp_path, {"Goodwill": RETURNS.replace("14", "45")}, internal=True)
    assert not outdated(home)


def test_a_pack_carries_which_text_is_newer(home, tmp_path):
    add(home, tmp_path)
    rule(home, Rule("saved", RETURNS.replace("14", "30")))
    agent, pack = Home(tmp_path / "agent"), str(tmp_path / "team.eedpack")
    assert command(home, "pack", pack)[0] == command(agent, "install", pack)[0] == 0
    assert outdated(agent) == [RETURNS]


def test_an_article_stands_where_no_times_were_stored(home, tmp_path):
    add(home, tmp_path)
    rule(home, Rule("saved", MACRO))
    with closing(connect(home)) as db, db.conn:
        db.execute("UPDATE rules SET figures_time = 0")
        db.execute("UPDATE articles SET figures_time = 0, row = row + 100")
    assert outdated(home) == [MACRO]


@pytest.mark.parametrize(
    ("old", "new", "overruled"),
    [
        ("Gift wrap costs $3.", "Gift wrap now costs $4.", True),
        ("Return items within 30 days.", "Return items within 14 days of delivery.", True),
        ("Delivery to France costs $12.", "Delivery to Spain costs $15.", False),
        ("Delivery costs $5.", "Delivery to Spain costs $15.", False),
        ("Repairs on a tent cost $20.", "Repairs on a stove cost $35.", False),
        ("The reset link lasts 30 minutes.", "The reset link lasts 10 minutes.", True),
        ("Allow me five minutes to check.", "Allow me two minutes to check.", False),
        ("Geben Sie mir 5 Minuten.", "Geben Sie mir 2 Minuten.", False),
    ],
)
def test_a_newer_saved_reply_overrules_only_the_same_fact(old, new, overruled):
    saved = [Rule("saved", old, figures_time=1), Rule("saved", new, figures_time=2)]
    facts = CurrentFacts(Rulebook(saved), None)
    assert bool(facts.conflict(old)) == overruled and not facts.conflict(new)


def test_the_time_that_an_agent_asks_for_is_no_policy():
    facts = CurrentFacts(Rulebook([Rule("saved", "Allow me two minutes, please.")]), None)
    assert not facts.conflict("Please allow 10 minutes.")
    assert not facts.conflict("Allow me five minutes, please.")


def test_a_price_for_a_country_named_in_another_sentence_is_not_outdated(home, tmp_path):
    add(home, tmp_path, {"Delivery charges": "Wheels travel in a box and cost £12.50 to deliver."})
    ask = "What do you charge to deliver wheels?"
    abroad = "Wheels go for £34 by courier. The Irish VAT is taken when you order."
    store(home, *[(f"{ask} {'.' * n}", abroad) for n in range(5)])
    with Assistant(home) as assistant:
        found = assistant.suggest(turns(ask))
    assert [one.outdated for one in found.exemplars] == [""]
