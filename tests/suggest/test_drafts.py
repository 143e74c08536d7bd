"""Replies that are put together from a paragraph for each thing asked."""

import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace
from typer.testing import CliRunner

from eed_assist import Assistant, Chat, Turn
from eed_assist.articles.adding import add_files
from eed_assist.cli.main import app
from eed_assist.cli.protocol import as_json
from eed_assist.demo.tickets import PARTS, tickets
from eed_assist.importers.run import import_chats
from eed_assist.language.clauses import clauses
from eed_assist.language.letters import split_letter
from eed_assist.language.questions import with_subject
from eed_assist.privacy.slots import SLOT, unanswered
from eed_assist.retrieval.sync import refresh
from eed_assist.review.session import ReviewSession
from eed_assist.sentences import sentence_pieces
from eed_assist.settings import Settings
from eed_assist.store.rules import APPROVED_ONLY, Rule
from eed_assist.suggest.rules.rulebook import Rulebook
from tests.articles.support import WARRANTY, add
from tests.suggest.support import rule, told
from tests.support import store, texts, turns

RETURNS, REFUND, ABROAD, CLEANING, POLE, GAS = (one["answer"] for one in PARTS["subjects"])
TICKETS = list(tickets("test"))
TWO = "Do you sell a spare pole for my tent?", "Which gas canister fits the stove?"


def mail(*paragraphs):
    return [
        Turn("customer", "\n\n".join(["Hello,", *paragraphs, "Best wishes,\nNoemi"]), None, "Noemi")
    ]


def learn(home, chats=TICKETS):
    home.save_settings(Settings(agent_name="Robin"))
    import_chats(home, chats)
    refresh(home)


def rewritten(change, chats=TICKETS):
    return [
        replace(
            chat, turns=(chat.turns[0], replace(chat.turns[1], text=change(chat.turns[1].text)))
        )
        for chat in chats
    ]


def suggest(home, message, **options):
    with Assistant(home) as assistant:
        return assistant.suggest(message, **options)


def answers(answer):
    return [part.text for part in answer.suggestions[0].paragraphs if part.purpose == "answer"]


def test_a_mail_gets_the_greeting_an_answer_to_each_question_and_the_closing(home):
    learn(home)
    draft = suggest(home, mail("I have shopped with you for years.", *TWO)).suggestions[0]
    opening, pole, gas, closing = draft.paragraphs
    assert opening.text in [f"Hi Noemi,\n\n{text}" for text in PARTS["openings"]]
    assert [(pole.text, pole.question), (gas.text, gas.question)] == [(POLE, TWO[0]), (GAS, TWO[1])]
    assert closing.text == PARTS["closing"].format(agent="Robin")
    assert draft.text == "\n\n".join(part.text for part in draft.paragraphs)
    assert draft.source == "history"
    assert opening.alternatives and pole.alternatives


def test_a_rambling_mail_is_read_by_meaning(home, real_encoder):
    learn(home)
    message = (
        "hi so we got back from scotland on sunday, it rained all week and the kids moaned. one "
        "of the rods that hold the tent up has split, can i buy just that bit? also when will "
        "the money for the boots be paid back to me\n\ncheers"
    )
    assert answers(suggest(home, [Turn("customer", message)])) == [POLE, REFUND]


def test_sentences_are_learned_where_replies_have_no_paragraphs(home):
    learn(home, rewritten(lambda text: " ".join(text.split())))
    answer = suggest(home, mail(*TWO))
    assert answers(answer) == [POLE, GAS]
    assert answer.suggestions[0].text.startswith("Hi Noemi, Thank")


def test_a_question_without_an_answer_becomes_a_slot_that_names_it(home):
    learn(home)
    draft = suggest(home, mail(TWO[0], "Are dogs welcome at your glacier workshops?")).suggestions[
        0
    ]
    assert SLOT.findall(draft.text) == ["answer to “Are dogs welcome at your glacier workshops?”"]
    assert POLE in draft.text
    assert draft.check and draft.cue != "likely"


@pytest.mark.parametrize(
    "trouble", ["My voucher code was rejected at the till. Why is that?", "My login does not work."]
)
def test_a_trouble_without_an_answer_is_not_forgotten(home, trouble):
    learn(home)
    draft = suggest(home, mail(trouble, TWO[0])).suggestions[0]
    assert [part.question for part in draft.paragraphs[1:-1]] == [trouble, TWO[0]]
    assert draft.check and draft.cue == "guess"


def test_a_greeting_and_closing_alone_are_the_frame_and_no_suggestion(home):
    learn(home)
    answer = suggest(home, mail("That all worked, many thanks!"))
    assert answer.frame.opening.startswith("Hi Noemi,")
    assert answer.frame.closing.endswith("Robin")
    assert all(any(p.purpose == "answer" for p in one.paragraphs) for one in answer.suggestions)


def test_a_subject_line_is_no_question_of_its_own(home):
    learn(home)
    draft = suggest(home, with_subject(mail(TWO[0]), "Any idea about wombats?")).suggestions[0]
    assert POLE in draft.text and not SLOT.search(draft.text)


def test_what_one_or_two_customers_were_told_stays_out(home):
    private = "Our fitter Zoltan will call at Larch Cottage about the pole, as agreed."
    twice = [chat for chat in TICKETS if POLE in chat.turns[1].text][:2]
    changed = rewritten(lambda text: text.replace(POLE, private), twice)
    learn(home, [chat for chat in TICKETS if chat not in twice] + changed)
    for chat in twice:
        offered = as_json(suggest(home, chat.turns[:1]))["suggestions"]
        assert offered and "Zoltan" not in str(offered) and "Larch" not in str(offered)


def test_rulings_on_a_paragraph_reach_drafts_and_whole_replies(home):
    learn(home)
    rule(home, Rule("block", GAS), Rule("reword", POLE, "Pole sections are free this year."))
    answer = suggest(home, mail(*TWO))
    assert answers(answer) == ["Pole sections are free this year."]
    shown = str(as_json(answer))
    assert "isobutane" not in shown and "2 days" not in shown
    assert TWO[1] in SLOT.findall(answer.suggestions[0].text)[0]


def test_a_paragraph_that_was_extended_is_extended_once():
    longer = f"{GAS} Most petrol stations sell them too."
    book = Rulebook([Rule("reword", GAS, longer)])
    assert book.for_display(GAS) == longer
    assert {book.for_display(f"{POLE}\n\n{one}") for one in (GAS, longer)} == {
        f"{POLE}\n\n{longer}"
    }


def test_a_blocked_mail_takes_its_answers_along_until_they_are_approved(home):
    learn(home)
    rule(home, Rule("block", f"Hi {{name}},\n\n{GAS}"))
    assert answers(suggest(home, mail(*TWO))) == [POLE]
    rule(home, Rule("approve", GAS))
    assert answers(suggest(home, mail(*TWO))) == [POLE, GAS]


def test_only_approved_paragraphs_are_used_in_approved_only_mode(home):
    learn(home)
    rule(home, Rule("mode", APPROVED_ONLY), Rule("approve", f"Hi {{name}},\n\n{POLE}"))
    draft = suggest(home, mail(*TWO)).suggestions[0]
    assert draft.text == f"Hi Noemi,\n\n{POLE}\n\n{unanswered(TWO[1])}\n\nRobin"


def test_a_saved_reply_answers_without_its_own_greeting(home):
    learn(home)
    body = "Gift vouchers come in any amount, and a voucher never expires."
    rule(home, Rule("saved", f"Hello {{name}},\n\n{body}", "", "Gift vouchers"))
    draft = suggest(home, mail(TWO[0], "Do gift vouchers expire?")).suggestions[0]
    assert [(part.source, part.text) for part in draft.paragraphs[1:-1]] == [
        ("history", POLE),
        ("saved", body),
    ]


def test_an_article_answers_what_no_past_reply_does(home, tmp_path):
    learn(home)
    text = "Gift vouchers come in any amount, and a gift voucher never expires."
    (page := tmp_path / "vouchers.md").write_text(f"# Gift vouchers\n\n{text}")
    add_files(home, [page])
    draft = suggest(home, mail(TWO[0], "Do gift vouchers expire?")).suggestions[0]
    article = draft.paragraphs[2]
    assert (article.source, article.title, article.text) == ("article", "Gift vouchers", text)


def test_the_agents_own_greeting_comes_before_the_teams(home):
    own = rewritten(lambda text: "Dear" + text.removeprefix("Hi"), TICKETS[:4])
    own = [replace(c, turns=(c.turns[0], replace(c.turns[1], outcome="edited"))) for c in own]
    learn(home, own + TICKETS[4:])
    assert texts(suggest(home, mail(*TWO)))[0].startswith("Dear Noemi,")


def test_the_newest_wording_of_a_paragraph_is_used(home):
    slower = POLE.replace("2 days", "4 days")
    later = [
        Chat(f"new-{n}", turns(f"Hi,\n\nMy pole number {n} broke.", text), "test")
        for n, text in enumerate([f"Hi,\n\n{slower}\n\n{PARTS['closing'][:53]}"] * 5)
    ]
    dated = [
        replace(chat, turns=tuple(replace(t, time="2026-12-01T10:00:00Z") for t in chat.turns))
        for chat in later
    ]
    learn(home, TICKETS + dated)
    assert answers(suggest(home, mail(TWO[0]))) == [slower]


def test_a_running_assistant_follows_new_tickets(home):
    learn(home, [chat for chat in TICKETS if GAS not in chat.turns[1].text])
    with Assistant(home) as assistant:
        assert GAS not in answers(assistant.suggest(mail(*TWO)))
        learn(home)
        assistant.reload()
        assert GAS in answers(assistant.suggest(mail(*TWO)))


def test_an_erased_ticket_leaves_no_sentence_behind(home, encoder):
    learn(home)
    sentence = b"My son sat on a pole and cracked it."

    def files():
        return [path.read_bytes() for path in home.indexes.rglob("*") if path.is_file()]

    assert any(sentence in data for data in files())
    assert (
        CliRunner().invoke(app, ["forget", "--matching", "sat on a pole", "--yes"]).exit_code == 0
    )
    assert files() and not any(sentence in data for data in files())


def test_two_questions_in_a_chat_get_both_answers_and_one_put_twice_gets_one(home):
    store(home, *told("do you sell spare poles", POLE), *told("which gas fits the stove", GAS))
    both = suggest(home, turns("do you sell spare poles and which gas fits my stove?"))
    assert texts(both)[0] == f"{POLE}\n\n{GAS}"
    assert texts(suggest(home, turns("Which gas fits the stove? Will any gas fit?")))[0] == GAS


def test_exemplars_and_completion_follow_a_paragraph(home):
    learn(home)
    with Assistant(home) as assistant:
        answer = assistant.suggest(mail(*TWO), focus=TWO[1])
        assert texts(answer)[0] == answer.exemplars[0].reply == GAS
        assert answer.exemplars[0].context in " ".join(PARTS["subjects"][-1]["questions"])
        assert sum(one.weight for one in answer.exemplars) == pytest.approx(1)
        ghost = assistant.complete(mail(*TWO), "Our stoves ta", focus=TWO[1])
        assert ghost and GAS.startswith("Our stoves ta" + ghost)


def test_a_review_lists_each_paragraph_once_and_no_whole_mail(home):
    learn(home)
    review = ReviewSession(home)
    listed = {group.text: group for group in review.groups()}
    assert listed[POLE].uses == sum(POLE in chat.turns[1].text for chat in TICKETS)
    assert [group.text for group in review.groups("isobutane")] == [GAS]
    chat, position = review.last_use(listed[GAS])
    assert GAS in chat.turns[position].text
    review.close()


@pytest.mark.parametrize(
    ("message", "parts"),
    [
        ("how do i pay and when does it ship", ["how do i pay", "when does it ship"]),
        (
            "I ordered salt and pepper. Also, it is late",
            ["I ordered salt and pepper.", "it is late"],
        ),
        ("Ask Mr. Li, e.g. by mail,\nabout it", ["Ask Mr. Li, e.g. by mail,\nabout it"]),
        ("1. Is it safe?\n2. Is it cheap?", ["Is it safe?", "Is it cheap?"]),
        ("怎么退货？另外，运费多少？", ["怎么退货？", "运费多少？"]),
    ],
)
def test_a_message_is_cut_where_another_question_may_start(message, parts):
    assert [clause.text for clause in clauses(message)] == parts


SOME_TEXT = st.lists(st.sampled_from(["Hi.", "also", "{", "”", " ", "\n", "\n\n", "?", "é"])).map(
    "".join
)


@given(SOME_TEXT)
def test_clauses_stand_where_they_say_and_any_question_makes_one_slot(message):
    assert all(message[one.start : one.end] == one.text for one in clauses(message))
    assert SLOT.fullmatch(unanswered(message))


def unsigned(text):
    return text.rpartition("\n\n")[0]


@pytest.mark.parametrize(
    ("name", "sign_off", "signature"),
    [
        ("Robin", "Warm wishes,", "\n\nWarm wishes,\nRobin"),
        ("Robin", "Yours, Robin", "\n\nYours, Robin"),
        ("Robin", "", "\n\nRobin"),
        ("", "", ""),
    ],
)
def test_a_draft_is_signed_though_past_mails_lost_their_signatures(home, name, sign_off, signature):
    learn(home, rewritten(unsigned))
    home.save_settings(Settings(agent_name=name, sign_off=sign_off))
    closing = suggest(home, mail(*TWO)).suggestions[0].paragraphs[-1]
    assert closing.text == unsigned(PARTS["closing"]) + signature
    assert unsigned(PARTS["closing"]) in [one.text for one in (closing, *closing.alternatives)]


def test_a_past_subject_is_searched_and_masked(home):
    def chat(number, name, subject, reply):
        asked = Turn("customer", "See above. Can you help?", None, name)
        about = f"{subject} for {name}, order FW-2041{number}"
        return Chat(str(number), (asked, Turn("agent", reply)), subject=about)

    topics = [("Squeaking pedal", "A drop of oil cures that."), ("Lost key", "We cut new ones.")]
    names = ["Maren Okafor", "Tobias Brandt", "Priya Szabo", "Colm Moreau"] * 2
    learn(home, [chat(n, name, *topics[n // 4]) for n, name in enumerate(names)])
    for subject, reply in topics:
        answer = suggest(home, [Turn("customer", subject)])
        assert answer.exemplars[0].reply == reply
        shown = str(as_json(answer))
        assert subject in shown
        assert not any(word in shown for word in ["FW-2041", *" ".join(names).split()])


@pytest.mark.parametrize(
    ("text", "asks"),
    [
        ("We'd also like it moved to the hall.", True),
        ("I wondered whether your people could shift it.", True),
        ("I would like to thank your driver.", False),
    ],
)
def test_a_request_needs_no_question_mark(text, asks):
    assert [clause.asks for clause in clauses(text)] == [asks]


def test_a_request_is_read_apart_from_the_statement_before_it():
    found = clauses("The top C keeps jamming, and we would like a stool, a lamp, and some polish.")
    assert [clause.text for clause in found] == [
        "The top C keeps jamming",
        "we would like a stool, a lamp, and some polish.",
    ]


def test_a_greeting_is_no_part_of_the_only_answer_that_follows_it():
    letter = split_letter(f"Hej {{name}},\n\n{POLE}", frozenset())
    assert (letter.opening, letter.body) == ("Hej {name},", POLE)


@given(SOME_TEXT)
def test_cutting_into_sentences_loses_nothing(text):
    assert "".join(sentence_pieces(text)) == text


@pytest.mark.parametrize(
    "asked", [mail("When is the workshop open?"), turns("When is the workshop open?")]
)
def test_a_saved_reply_with_its_own_greeting_greets_once_and_can_be_blocked(home, asked):
    learn(home)
    body = "The workshop is open from Tuesday to Saturday."
    rule(home, Rule("saved", "Hi {name}, t" + body[1:], title="When is the workshop open?"))
    assert answers(suggest(home, asked)) == [body]
    rule(home, Rule("block", body))
    assert "workshop" not in " ".join(texts(suggest(home, asked)))


def test_a_passage_that_was_blocked_with_its_link_does_not_come_back_without_it(home, tmp_path):
    add(home, tmp_path, url="https://shop.example/help")
    asked = turns("How long is the warranty on a tent?")
    shown = suggest(home, asked).suggestions[0].template
    assert WARRANTY in shown and shown.endswith("https://shop.example/help")
    rule(home, Rule("block", shown))
    assert WARRANTY not in " ".join(texts(suggest(home, asked)))


def test_a_blocked_passage_lends_no_confidence_to_the_rest_of_its_article(
    home, real_encoder, tmp_path
):
    vouchers = "Gift vouchers are valid for 12 months, and can be spent online or in the shop."
    plants = "Hardy trees and shrubs are guaranteed for five years if they were planted properly."
    add(home, tmp_path, {"Our terms": f"## Gift vouchers\n\n{vouchers}\n\n## Plants\n\n{plants}"})
    asked = turns("How long is a gift voucher valid for?")
    shown = suggest(home, asked).suggestions[0]
    assert vouchers in shown.text and shown.cue == "likely"
    rule(home, Rule("block", shown.template))
    assert all(one.cue == "guess" for one in suggest(home, asked).suggestions)
