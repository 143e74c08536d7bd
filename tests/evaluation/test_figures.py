import pytest
from hypothesis import given
from hypothesis import strategies as st

from eed_assist.chat import Chat, Record, Turn
from eed_assist.evaluation import figures
from eed_assist.evaluation.answers import AnswerDetector
from eed_assist.evaluation.bootstrap import ratio
from eed_assist.evaluation.cases import EvalCase, sample
from eed_assist.evaluation.name_leaks import names_a_stranger, people_named
from eed_assist.evaluation.replay import System, replay
from eed_assist.evaluation.results import BM25, HISTORY, Figure, Gain
from eed_assist.evaluation.typist import Typing, type_out
from eed_assist.progress import silent
from eed_assist.suggest.results import Suggestion


def case(reply, *, key=0, asked="Hello", mid_chat=False, answer=False):
    return EvalCase(key, (Turn("customer", asked), Turn("agent", reply)), 1, mid_chat, answer)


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
    found = figures.figures(system, cases, frozenset({"petra"}))
    assert {name: figure.value for name, figure in found.items()} == {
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
    ("difference", "chats", "words"),
    [
        (Figure(0.04, 0.01, 0.07), 50, "4.0 points more than plain search, and the model adds 4.0"),
        (Figure(-0.04, -0.07, -0.01), 50, "fewer than plain search, and the model costs 4.0"),
        (Figure(0.04, -0.01, 0.09), 50, "makes no clear difference"),
        (Figure(0), 50, "makes no clear difference"),
        (Figure(0.04, 0.01, 0.07), 6, "6 held-out chats are too few"),
    ],
)
def test_the_verdict(difference, chats, words):
    gains = [Gain(BM25, difference), Gain(HISTORY, difference)]
    assert words in figures.verdict(0.2, gains, chats, model=True)


def test_the_typist_takes_a_whole_completion_or_its_first_word():
    ghosts = {"": "No", "O": "ne more time", "One": " moment please"}
    assert type_out("One moment please.", lambda draft: ghosts.get(draft, "")) == Typing(
        characters=18, keys=4, shown=3, taken=2, characters_shown=28, characters_taken=16
    )


@given(st.text(min_size=1), st.text(max_size=3))
def test_each_character_is_typed_or_taken_once(reply, ghost):
    typing = type_out(reply, lambda draft: ghost)
    assert typing.keys - typing.taken + typing.characters_taken == len(reply)


def test_names_come_from_what_agents_wrote_whether_or_not_the_masker_finds_them():
    replies = [
        "Sorry about the delay with your luggage Zdravko. *HRS",
        "Thanks Petra, it will start.",
        "Your flight to Dallas. Will it do?",
        *["Those Martin Hall boots are in. Thanks for choosing Acme!"] * 3,
    ]
    chats = [Chat(text, (Turn("customer", "Hi"), Turn("agent", text))) for text in replies]
    names = people_named(chats)
    assert names == {"zdravko", "hrs", "petra"}
    assert names_a_stranger(case("Hi"), ["Fine.", "Thanks, Petra!"], names)
    assert not names_a_stranger(case("Hi", asked="PETRA here"), ["Thanks, Petra!"], names)
