"""The list on which the review opens, through its keys."""

import random
from contextlib import closing

import pytest

from eed_assist.chat import Chat, Turn
from eed_assist.evaluation.gaps import home_gaps
from eed_assist.ingest import ingest
from eed_assist.retrieval.sync import refresh
from eed_assist.retrieval.vectors.encoder import Encoder
from eed_assist.review import topic_list
from eed_assist.review.session import ReviewSession
from eed_assist.review.topic_list import TopicList
from eed_assist.review.wordings import disputed_figures
from eed_assist.store.database import connect
from eed_assist.store.proposals import Proposal, add_proposals, all_proposals
from eed_assist.store.rules import Rule
from eed_assist.suggest.assistant import Assistant
from tests.articles.support import add
from tests.review.test_review import reviewing, shown
from tests.support import turns
from tests.team.support import command, rows, rule

TUNING = {
    "How much is tuning an upright piano?": (
        "We do. Tuning an upright piano costs £85, travel included."
    ),
    "What does tuning my upright piano cost?": (
        "Tuning an upright piano is £85, and that includes travel."
    ),
    "Price for tuning an upright piano? It was left to us by aunt Wilhelmina.": (
        "How kind of aunt Wilhelmina. For tuning an upright piano we charge £85 with travel."
    ),
}
ASKED_AGAIN = [question.replace("Wilhelmina", "Berta") for question in TUNING]  # by other customers
HOURS = "The showroom is open from nine until five on every weekday."
HARPSICHORD = "Do you hire out harpsichords?", "We hire out one harpsichord for £140 per weekend."
STOOLS = "Do you sell piano stools?"
LATER = "Let me check with a colleague and get back to you."


def chat(name, asked, answer, day=1, outcome=None):
    time = f"2026-03-{day:02}T10:00:00"
    return Chat(name, (Turn("customer", asked, time), Turn("agent", answer, time, outcome=outcome)))


@pytest.fixture
def shop(home):
    opening = [(f"When is the showroom open{'?' * n}", HOURS) for n in range(1, 7)]
    stools = [(STOOLS, LATER), (f"Hello. {STOOLS}", LATER)]
    talks = [*TUNING.items(), *opening, *stools]
    ingest(home, [chat(f"c{number}", *talk, number + 1) for number, talk in enumerate(talks)])
    return home


def topics(home, size=(80, 24)):
    return reviewing(home, size, keys=())


def saved(home):
    return [text for (text,) in rows(home, "SELECT text FROM rules WHERE kind = 'saved'")]


def first(home, question):
    with Assistant(home) as assistant:
        return assistant.suggest(turns(question), one_offs=True).suggestions[0]


async def test_one_key_makes_the_best_wording_everyones(shop):
    asked = [*ASKED_AGAIN, "what would tuning our old upright piano cost"]
    assert all(first(shop, question).unshared for question in asked)
    async with topics(shop) as pilot:
        assert "0% of 11 recent questions covered" in shown(pilot) and "3 to go" in shown(pilot)
        assert "figures are in 2 other answers" in shown(pilot)
        await pilot.press("n")
        assert "Wording 2 of 3" in shown(pilot)
        await pilot.press("n", "n", "a")
        assert "27% of 11" in shown(pilot)
    (text,) = saved(shop)
    assert "£85" in text and "Wilhelmina" not in text and not text.startswith("We do.")
    for question in asked:
        assert (first(shop, question).text, first(shop, question).unshared) == (text, ())


async def test_the_list_ends_and_undo_takes_each_step_back(shop):
    async with topics(shop) as pilot:
        await pilot.press("a", "d", "a")
        assert "Nothing worthwhile is left" in shown(pilot) and "81%" in shown(pilot)
        await pilot.press("a", "d", "r", "n", "o", "A")
        assert len(saved(shop)) == 2
        await pilot.press("u", "u", "u")
        assert "3 to go" in shown(pilot) and not saved(shop)


async def test_bulk_approval_takes_nothing_that_is_marked(shop):
    with closing(connect(shop)) as db:
        add_proposals(db, [Proposal("saved", "Ask for Wilhelmina."), Proposal("block", LATER)])
    async with topics(shop) as pilot:
        await pilot.press("A")
        assert HOURS in shown(pilot) and not saved(shop)
        await pilot.press("enter", "A")
        assert "No reply here is free of marks" in shown(pilot)
    assert rows(shop, "SELECT kind, text FROM rules") == [("saved", HOURS)]


async def test_an_unanswered_question_is_answered_in_the_list(shop):
    answer = "Adjustable benches in black or walnut start at £120."
    async with topics(shop) as pilot:
        await pilot.press("down")
        assert "Nobody has answered" in shown(pilot)
        await pilot.press("a")
        pilot.app.screen.query_one("TextArea").insert(answer)
        await pilot.press("enter")
        assert "2 to go" in shown(pilot)
    assert first(shop, "do you have piano stools for sale?").text == answer


async def test_a_dismissal_lasts_until_more_ask_and_is_erased_with_its_chat(shop):
    async with topics(shop) as pilot:
        await pilot.press("down", "d")
    ingest(shop, [chat("again", f"Morning! {STOOLS}", LATER, 20)])
    async with topics(shop) as pilot:
        assert "1 new · 2 to go" in shown(pilot)
    ingest(shop, [chat(f"more{n}", STOOLS + "?" * n, LATER, 21) for n in (1, 2)])
    async with topics(shop) as pilot:
        assert "2 new · 3 to go" in shown(pilot)
    command(shop, "forget", "--matching", "stools", "--yes")
    assert rows(shop, "SELECT count(*), min(decision) FROM reviewed_questions") == [(9, 0)]


async def test_an_answer_that_was_typed_once_comes_first(shop, monkeypatch):
    monkeypatch.setattr(topic_list, "LEAST_SHARE", 0.15)
    rare = "Can you move a pianola?", "Moving any pianola needs three porters and a ramp."
    ingest(shop, [chat("typed", *HARPSICHORD, 20, "typed"), chat("rare", *rare, 21)])
    async with topics(shop) as pilot:
        assert "pianola" not in shown(pilot)
        await pilot.press("a")
    assert saved(shop) == [HARPSICHORD[1]]
    assert not first(shop, "could I hire a harpsichord").unshared


async def test_a_typed_answer_with_another_figure_is_not_lost_in_its_topic(shop):
    grand = "How much is tuning a grand piano?", "Tuning a grand piano costs £110, travel included."
    ingest(shop, [chat("typed", *grand, 20, "typed")])
    async with topics(shop) as pilot:
        assert "This says £85, but another answer says £110" in shown(pilot)
        await pilot.press("a")
        assert pilot.app.main.topics.checked(pilot.app.main.listing.marked).text == grand[1]


async def test_proposals_are_accepted_and_dismissed_with_one_key(shop):
    proposals = [
        Proposal("saved", "Press [b]Hire[/b] on our site.", title="Hire", agent="Sam", day="1"),
        Proposal("block", HOURS, agent="Kim", day="2"),
        Proposal("block", LATER, agent="Kim", day="3"),
    ]
    rule(shop, Rule("saved", "Phone us about hire.", title="hire"))
    with closing(connect(shop)) as db:
        add_proposals(db, proposals)
        async with topics(shop) as pilot:
            assert "Sam saved: Press [b]Hire[/b]" in shown(pilot)
            assert "It replaces: Phone us" in shown(pilot)
            await pilot.press("a")
            assert "agent's block" in shown(pilot) and "a Block for all" in shown(pilot)
            assert "Next wording" not in shown(pilot)
            await pilot.press("a")
            assert "Blocked for the team." in shown(pilot)
            await pilot.press("d")
            made = [("saved", proposals[0].text), ("block", HOURS)]
            assert rows(
                shop, "SELECT kind, text FROM rules ORDER BY id"
            ) == made and not all_proposals(db)
            assert "showroom" not in shown(pilot)
            await pilot.press("u", "u", "u")
        assert all_proposals(db) == proposals and saved(shop) == ["Phone us about hire."]


@pytest.mark.parametrize(("slot", "is_saved"), [("{order_id}", True), ("{amount}", False)])
async def test_a_proposal_from_which_masking_took_something_is_edited_first(shop, slot, is_saved):
    with closing(connect(shop)) as db:
        add_proposals(db, [Proposal("saved", HOURS.replace("five", slot), agent="Sam", day="1")])
    async with topics(shop) as pilot:
        await pilot.press("a")
        assert ("Fill in or take out {amount}" in shown(pilot)) != is_saved
    assert bool(saved(shop)) == is_saved


def listed(home):
    with closing(ReviewSession(home)) as session:
        found = TopicList(session)
        return [found.checked(task).text for task in found.tasks]


@pytest.mark.parametrize(
    "answer",
    [
        "I have put your name down for the beginners' piano course, which starts on 12 February.",
        "We can do it for you on 12 February.",
    ],
)
async def test_a_typed_answer_whose_date_was_masked_is_listed_and_filled_in(home, answer):
    ingest(home, [chat("typed", "When is the next piano course?", answer, outcome="typed")])
    assert listed(home) == [answer.replace("12 February", "{new_date}")]
    async with topics(home) as pilot:
        assert "newly typed" in shown(pilot) and "Fill in or take out {new_date}" in shown(pilot)
        await pilot.press("a")
        assert not saved(home)
        filled = "The next piano course for beginners starts on 12 February."
        assert pilot.app.screen.query_one("TextArea").selected_text == "{new_date}"
        pilot.app.screen.query_one("TextArea").text = filled
        await pilot.press("enter")
        assert "Nothing worthwhile" in shown(pilot)
    assert first(home, "When is the next piano course?").text == filled


def test_a_masked_price_is_not_taken_for_an_articles_unless_it_is_about_one_order(home, tmp_path):
    add(home, tmp_path, {"Tuning": "Tuning an upright piano costs £85, travel included."})
    told = "I have charged you £70 for tuning the upright piano, travel included."
    ingest(home, [chat("order", "What did tuning cost on order KT-990017?", told, 1, "typed")])
    assert not listed(home)
    ingest(home, [chat("typed", "How much is tuning an upright piano?", told, 2, "typed")])
    assert listed(home) == [told.replace("£70", "{amount}")]


@pytest.mark.parametrize("answer", ["No, sorry.", "We don't, I'm afraid.", "They are £68."])
async def test_a_short_answer_is_shown_as_one_and_is_written_out(home, answer):
    ingest(home, [chat(f"c{n}", STOOLS + "?" * n, answer, n + 1) for n in range(2)])
    assert listed(home) == [answer]
    async with topics(home) as pilot:
        assert "short answer" in shown(pilot) and "no answer" not in shown(pilot)
        await pilot.press("A", "a")
        assert pilot.app.screen.query_one("Input").value.startswith(STOOLS) and not saved(home)


@pytest.mark.parametrize(
    ("later", "texts"),
    [
        ([("agent", LATER)], [""]),
        ([("agent", HARPSICHORD[1])], [HARPSICHORD[1]]),
        ([("customer", "Thanks."), ("agent", "You are welcome.")], ["Yes."]),
        ([("customer", "When is the showroom open?"), ("agent", HOURS)], [HOURS, "Yes."]),
    ],
)
def test_a_short_answer_stands_unless_the_agent_says_more_about_it(home, later, texts):
    said = [("customer", HARPSICHORD[0]), ("agent", "Yes."), *later]
    talk = (Turn(role, text, outcome="typed" if role == "agent" else None) for role, text in said)
    ingest(home, [Chat("talk", tuple(talk))])
    assert sorted(listed(home)) == texts


@pytest.mark.parametrize("key", "ad")
async def test_an_answer_that_agents_typed_and_saved_has_one_row(home, key):
    ingest(home, [chat("typed", *HARPSICHORD, outcome="typed")])
    with closing(connect(home)) as db:
        add_proposals(db, [Proposal("saved", HARPSICHORD[1], agent=one) for one in ("Sam", "Kim")])
    async with topics(home) as pilot:
        assert "1 to go" in shown(pilot)
        await pilot.press(key)
        assert "Nothing worthwhile" in shown(pilot)
        await pilot.press("u")
        assert "1 to go" in shown(pilot)
    assert rows(home, "SELECT count(*) FROM proposals") == [(2,)]


@pytest.mark.parametrize("key", "da")
async def test_a_topic_that_was_settled_here_is_no_gap_in_the_report(home, key):
    told = (f"Tuning an upright piano takes {n} minutes, travel included." for n in (85, 70, 60))
    ingest(home, [chat(f"c{n}", *talk) for n, talk in enumerate(zip(TUNING, told, strict=True))])
    assert [gap.chats for gap in home_gaps(home)] == [3]
    async with topics(home) as pilot:
        await pilot.press(key)
        assert "Nothing worthwhile" in shown(pilot)
    assert not home_gaps(home)


async def test_an_article_covers_a_topic_or_stops_an_outdated_wording(shop, tmp_path):
    text = "Tuning an upright piano costs £{}, travel included."
    add(shop, tmp_path, {"Tuning": text.format(95)})
    async with topics(shop) as pilot:
        assert f"Tuning says: {text.format(95)}" in shown(pilot)
        await pilot.press("a")
        assert "Tuning says £95, not £85" in shown(pilot) and not saved(shop)
    add(shop, tmp_path, {"Tuning": text.format(85)})
    async with topics(shop) as pilot:
        assert "27% of 11" in shown(pilot) and "2 to go" in shown(pilot)
    assert not any(first(shop, question).unshared for question in ASKED_AGAIN)


async def test_marks_that_are_out_of_view_are_not_saved_with_one_key(home):
    steps = "\n".join(f"Loosen tuning pin number {n} gently." for n in range(30))
    ingest(home, [chat("long", "How do I restring it?", steps, outcome="typed")])
    async with topics(home) as pilot:
        await pilot.press("a")
        assert "Marked words" in shown(pilot) and not saved(home)


@pytest.mark.parametrize(("number", "one_key"), [("4417", False), ("£1200", True)])
async def test_a_marked_number_that_may_be_a_code_needs_a_second_look(home, number, one_key):
    answer = f"The practice studio takes {number} at the side entrance."
    ingest(home, [chat("door", "How do I get into the practice studio?", answer, outcome="typed")])
    async with topics(home) as pilot:
        assert number in shown(pilot)
        await pilot.press("a")
    assert bool(saved(home)) == one_key


async def test_an_answer_that_was_looked_up_is_not_proposed(home):
    asking = "To find the booking I need the email address that you used for it."
    found = "Your account does include free delivery of sheet music."
    talks = (
        turns("Is delivery free for me?", asking, f"kim{n}@example.com", found) for n in range(6)
    )
    ingest(home, [Chat(str(number), talk) for number, talk in enumerate(talks)])
    async with topics(home) as pilot:
        assert "0% of 6" in shown(pilot) and "Nothing worthwhile" in shown(pilot)


async def test_an_empty_home_has_no_topics(home):
    async with topics(home) as pilot:
        await pilot.press("a", "A", "d", "n", "r", "o", "u", "space")
        assert "eed-assist import" in shown(pilot)


@pytest.mark.parametrize(
    ("other", "disputed"),
    [
        ("Links last 72 hours.", []),
        ("Links last a week, or 5 days.", [("3 days", "5 days")]),
        ("It costs £4.", []),
        ("Allow 10 minutes. It lasts three days.", []),
    ],
)
def test_a_figure_is_disputed_only_by_another_in_its_place(other, disputed):
    assert list(disputed_figures("Links last 3 days.", [other])) == disputed


async def test_any_keys_can_be_undone(shop):
    keys = [*"aaAddnoruc", "down", "up", "enter", "escape", "space"]
    async with topics(shop, (60, 16)) as pilot:
        await pilot.press(*random.Random(0).choices(keys, k=30), "escape", *"uuuuuuuu")
        assert len(pilot.app.main.listing.items) == 3
    assert not saved(shop)


def test_opening_the_review_embeds_no_article_again(shop, encoder, tmp_path, monkeypatch):
    text = "Tuning an upright piano costs £85, and the tuner brings her own tools."
    add(shop, tmp_path, {"Tuning": text})
    refresh(shop)
    embedded, embed_one = [], Encoder.embed_one
    monkeypatch.setattr(Encoder, "embed_one", lambda e, t: embedded.append(t) or embed_one(e, t))
    with closing(ReviewSession(shop)) as session:
        assert session.articles.metadata.encoder == encoder.identity
        TopicList(session)
    assert text not in embedded


@pytest.mark.parametrize(("who", "is_listed"), [("Teachers", True), ("Students", False)])
def test_a_typed_answer_is_covered_only_by_a_text_with_the_words_asked_about(home, who, is_listed):
    offer = "can have sheet music and piano books at a reduced price in the showroom."
    rule(home, Rule("saved", f"Students {offer}", title="Reduced price"))
    asked = f"Is there a discount for {who.lower()}?"
    ingest(home, [chat("typed", asked, f"Yes. {who} {offer}", outcome="typed")])
    assert bool(listed(home)) == is_listed


@pytest.mark.parametrize(
    ("asked", "answer", "old", "new"),
    [
        (
            "What is the tuning plan?",
            "Your plan is {}, paid in one go.",
            "£429.99",
            "£459.99",
        ),
        (
            "When is the next recital?",
            "The next recital is on {}.",
            "14 March",
            "21 June",
        ),
    ],
)
async def test_a_later_price_or_date_replaces_the_saved_one(home, asked, answer, old, new):
    for day, value in enumerate((old, new), 1):
        ingest(home, [chat(f"c{day}", asked + "?" * day, answer.format(value), day, "typed")])
        async with topics(home) as pilot:
            assert ("It replaces" in shown(pilot)) == (value == new)
            await pilot.press("r")
            pilot.app.screen.query_one("TextArea").text = answer.format(value)
            await pilot.press("enter")
        assert saved(home) == [answer.format(value)]
        assert first(home, asked).text == answer.format(value)


async def test_answers_that_differ_in_their_subject_are_saved_one_by_one(home, real_encoder):
    offer = "{} get 20% off sheet music when they show their card in the showroom."
    rule(home, Rule("saved", offer.format("Students")))
    asked = {"NHS staff": "nurses", "Emergency workers": "firefighters"}
    for day, (group, who) in enumerate(asked.items(), 1):
        talk = f"Is there a discount for {who}?", offer.format(group)
        ingest(home, [chat(who, *talk, day, "typed")])
    async with topics(home) as pilot:
        await pilot.press("a", "a")
        assert "Nothing worthwhile" in shown(pilot)
    assert set(saved(home)) == set(map(offer.format, ("Students", *asked)))
