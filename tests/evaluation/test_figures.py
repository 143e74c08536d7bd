import pytest
from hypothesis import given
from hypothesis import strategies as st

from eed_assist.chat import Chat, Record, Turn
from eed_assist.evaluation import figures
from eed_assist.evaluation.answers import AnswerDetector
from eed_assist.evaluation.bootstrap import ratio
from eed_assist.evaluation.cases import EvalCase, sample
from eed_assist.evaluation.facts import same_facts
from eed_assist.evaluation.name_leaks import LeakCheck
from eed_assist.evaluation.replay import System, replay
from eed_assist.evaluation.results import Figure, Leak
from eed_assist.evaluation.typist import Typing, type_out
from eed_assist.progress import silent
from eed_assist.suggest.results import Suggestion


def case(reply, *, key=0, asked="Hello", mid_chat=False, answer=False):
    return EvalCase(
        key, (Turn("customer", asked), Turn("agent", reply)), 1, mid_chat, answer, reply
    )


def chat(reply, customer=None, agent=None):
    return Chat(
        reply, (Turn("customer", "Hi", author=customer), Turn("agent", reply, author=agent))
    )


def offer(text, unshared=()):
    return Suggestion(text, "history", text, 0.5, "possible", unshared=unshared)


def played(cases, answers):
    def suggest(case):
        texts = answers[cases.index(case)]
        cues = ("likely", 0.5), ("guess", 0.1), ("guess", 0.0)
        return [
            Suggestion(text, "history", text, confidence, cue)
            for text, (cue, confidence) in zip(texts, cues, strict=False)
        ]

    system = System("test", suggest)
    replay([system], cases, 0, silent)
    return system


def test_usable_allows_three_edits_in_ten_whatever_the_case_and_spacing():
    offers = ["  ABCDE   ghij", "abcde gXXX", "abcde XXXX"]
    assert case("abcde ghij").usable(offers) == [True, True, False]


def test_mid_chat_leaves_out_two_replies_at_each_end_and_accepts_are_not_tested():
    turns = [Turn("agent", str(n), outcome="accepted" if n == 5 else None) for n in range(7)]
    cases = sample([Record(1, "live", Chat("a", tuple(turns)))], 99)
    assert {c.reply: c.mid_chat for c in cases} == {
        "1": False, "2": True, "3": True, "4": True, "6": False
    }  # fmt: skip


def test_an_answer_is_told_from_what_agents_write_in_every_chat():
    routine = "Thank you for waiting, and have a very nice day."
    detector = AnswerDetector([Chat("", (Turn("agent", routine),))] * 20)
    assert detector.holds_answer("Descale it with vinegar overnight. Does that help?")
    assert detector.holds_answer("请用白醋浸泡一夜。")
    assert not detector.holds_answer(routine)
    assert not detector.holds_answer("Thanks, {name}. Which colour was the kettle that we sent?")


def test_the_figures_of_a_worked_example():
    cases = [
        case("aa"),
        case("bbbbbb", mid_chat=True, answer=True),
        case("cc", mid_chat=True),
        case("d" * 10),
    ]
    system = played(cases, [["aa", "x"], ["aa", "y", "bbbbbb"], ["Hi Petra"], []])
    found = figures.figures(system, cases, LeakCheck([chat("Thanks, Petra!")]))
    assert {name: figure.value for name, figure in found.items()} == {
        "facts@1": 0,
        "facts@3": 1,
        "unmarked@1": 0,
        "usable@1": 0.25,
        "usable@3": 0.5,
        "mid_chat@3": 0.5,
        "text@3": 0.4,
        "answer@1": 0,
        "answer@3": 1,
        "courtesy@3": 0.3333,
        "distinct_first": 0.5,
        "wrong_name": 0.25,
    }
    cues = [
        (c.cue, c.shown, c.confidence, c.usable.value) for c in figures.calibration(system, cases)
    ]
    assert cues == [("likely", 0.5, 0.5, 0.3333), ("guess", 0.5, 0.0667, 0.3333)]


def test_replies_in_one_chat_count_as_one_draw():
    hits = [n // 20 % 2 for n in range(400)]
    apart, together = ratio(range(400), hits), ratio([n // 20 for n in range(400)], hits)
    assert apart.value == together.value == 0.5
    assert apart.high - apart.low == pytest.approx(2 * 1.96 * 0.5 / 20, abs=0.01)
    assert together.high - together.low > 0.35


def test_no_interval_is_claimed_from_too_little():
    assert ratio([], []) is None
    assert ratio([1, 2], [0, 0], [0, 0]) is None
    assert ratio([1, 2], [0, 1]) == Figure(0.5)
    assert ratio(range(50), [0] * 50) == Figure(0)


def test_a_steady_lead_is_clear_though_the_two_intervals_overlap():
    cases = [case("yes", key=n) for n in range(100)]
    better, worse = (played(cases, [["yes"] * (n < k) for n in range(100)]) for k in (58, 50))
    assert ratio(range(100), better.hits).low < ratio(range(100), worse.hits).high
    assert figures.gains(better, [worse], cases)[0].difference.clear


@pytest.mark.parametrize(
    ("suggestion", "right"),
    [
        ("You have sixty days to return frames, and a label is £4.50.", True),
        ("You have 30 days to return frames, and a label is £4.50.", False),
        ("Frames from order 7731 may be returned within 90 days. The label costs £4.50.", False),
        ("You have 60 days to return frames.", False),
        ("An eye test is £4.50 if you come within 60 minutes.", False),
        ("Return frames in 60 days, for a £4.50 label. {answer to “Is it insured?”}", False),
    ],
)
def test_the_same_facts_in_other_words_are_right(suggestion, right):
    reply = "Frames from order 7731 may be returned within 60 days. The label costs £4.50."
    assert case(reply, asked="About 7731", answer=True).right([suggestion]) == [right]


def test_an_answer_without_figures_needs_half_its_words_and_a_courtesy_its_letters():
    reply = "Rinse the lenses in lukewarm water, then dry them with a microfibre cloth."
    offers = ["A microfibre cloth and lukewarm water clean lenses best.", "Lenses ship on Monday."]
    assert case(reply, answer=True).right(offers) == [True, False]
    assert case(reply).right(offers) == [False, False]


@given(st.text(min_size=1), st.text())
def test_any_reply_has_its_own_facts_whatever_follows_it(reply, more):
    reply = f"Descale it monthly. {reply}".replace("{", "")
    assert same_facts(reply, f"{reply}\n\nAlso {more.replace('{', '')}", "")


def test_the_typist_takes_a_whole_completion_or_its_first_word():
    ghosts = {"": "No", "O": "ne more time", "One": " moment please"}
    assert type_out("One moment please.", lambda draft: ghosts.get(draft, "")) == Typing(
        characters=18, keys=4, shown=3, taken=2, characters_shown=28, characters_taken=16
    )


@given(st.text(min_size=1), st.text(max_size=3))
def test_each_character_is_typed_or_taken_once(reply, ghost):
    typing = type_out(reply, lambda draft: ghost)
    assert typing.keys - typing.taken + typing.characters_taken == len(reply)


def test_names_come_from_the_chats_whether_or_not_the_masker_finds_them():
    chats = [
        chat("Sorry about the delay with your luggage Zdravko.", "Zdravko Ilic"),
        chat("Thanks Petra, it will start."),
        chat("Your flight to Victoria. Will it do? It left on 3 June, or was it 1 Oct."),
        chat("Open Settings. Then tap General, please.\n\nRegards,\nOliver", agent="Oliver"),
        *[chat("Those Martin Hall boots are in. Thanks for choosing Acme!")] * 3,
        chat("They are in, Martin.", "Martin"),
    ]
    assert LeakCheck(chats).names == {"zdravko", "petra"}


def test_a_leak_is_listed_with_its_words_unless_it_is_known_marked_or_trusted():
    article = "Our founder is Petra."
    check = LeakCheck([chat("Thanks, Petra!", "Petra")], [article])
    thanks = offer("Fine. Thanks, Petra!")
    assert list(check.leaks(case("Hi"), [thanks])) == [Leak("Petra", "Thanks, Petra!")]
    assert not list(check.leaks(case("Hi", asked="PETRA here"), [thanks]))
    assert not list(check.leaks(case("Hi"), [offer(article), offer("Thanks, Petra!", ((8, 13),))]))
