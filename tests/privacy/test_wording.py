"""The rule for what may be offered, through the assistant."""

import random
from collections import Counter
from contextlib import closing

import pytest
from hypothesis import given
from hypothesis import strategies as st

from eed_assist.chat import Chat, Turn
from eed_assist.demo import sample
from eed_assist.files import make_current
from eed_assist.generation.bundle import Bundle
from eed_assist.privacy.filling.repair import repaired
from eed_assist.privacy.masker import MaskedChat
from eed_assist.privacy.wording import SharedWording, counted_wording
from eed_assist.retrieval.sync import refresh
from eed_assist.store.database import connect
from eed_assist.store.rules import Rule, add_rules
from eed_assist.suggest.assistant import Assistant
from tests.privacy.support import index, parsed

REPLIES = [
    ("my parcel is late", "I am sorry about the delay. We will look for the parcel today."),
    ("wo ist das paket", "Das tut mir leid. Wir suchen das Paket noch heute."),
    ("где моя посылка", "Нам очень жаль. Мы сегодня найдём вашу посылку."),
    ("أين طردي", "نحن آسفون على التأخير. سنبحث عن الطرد اليوم."),
    ("我的包裹还没到", "很抱歉耽误了。我们今天就帮您查找包裹。"),
    ("荷物が届きません", "もうしわけございません。すぐにおしらべいたします。"),
    ("พัสดุยังไม่มาถึง", "ขออภัยในความล่าช้า เราจะตามหาพัสดุให้วันนี้"),
    ("मेरा पार्सल कहाँ है", "देरी के लिए खेद है। हम आज पार्सल खोजेंगे।"),
]
ALPHABETS = [
    "bcdfgklmnprstvzaeiou", "BCDFGKLMNPRSTVZ", "0123456789", "бвгдзклмнпрстаеиоу", "βγδζκλμνπραεο",
    "بتثجحخدرزسشصطعفقكلمن", "抱歉耽误今天查找包裹王晓燕陈志强", "あいうえおかきくけこたちつ",
    "กขคงจชดตทนบปพมยรลวส", "कखगचजटडतदनपबमयरलव", "가나다라마바사아자차",
]  # fmt: skip


@pytest.fixture
def no_detectors(monkeypatch):
    """Chats go into the index as they were written."""
    read = MaskedChat.__init__

    def unmasked(self, masker, turns, *others):
        read(self, masker, turns, *others)
        self.turns = tuple(turn.anonymous(turn.text) for turn in turns)

    monkeypatch.setattr(MaskedChat, "__init__", unmasked)
    monkeypatch.setattr("eed_assist.privacy.masker.personal_stretches", lambda *_: ())


@pytest.mark.parametrize("seed", range(3))
def test_no_planted_word_reaches_another_chat_even_with_no_detector(home, no_detectors, seed):
    rng = random.Random(seed)
    talks, planted = [pair for pair in REPLIES for _ in range(6)], []
    for _ in range(40):
        asked, reply = rng.choice(REPLIES)
        word = "".join(rng.choices(rng.choice(ALPHABETS), k=rng.randint(7, 10)))
        at, gap = rng.randrange(len(reply) + 1), rng.choice(["", " ", ", ", "\n", "-"])
        planted.append((asked, reply[:at] + gap, word))
        told = asked + f" {word}" * rng.randrange(2), reply[:at] + gap + word + gap + reply[at:]
        talks += [told] * rng.randint(1, 2)
    chats = [Chat(str(n), parsed(f"c: {c} {n} || a: {a}")) for n, (c, a) in enumerate(talks)]
    index(home, chats)
    make_current(Bundle.open(sample.MODEL).install(home).folder)

    shown, within_reach = [], 0
    with Assistant(home) as assistant:
        for asked, lead, word in planted:
            chat = [Turn("customer", asked)]
            answer = assistant.suggest(chat)
            assert answer.suggestions
            narrowed = assistant.suggest(chat, draft=lead).suggestions
            shown += (f"{one.text} {one.template}" for one in (*answer.suggestions, *narrowed))
            drafts = "", lead, lead + word[:1], lead + word[:3]
            shown += (draft + assistant.complete(chat, draft) for draft in drafts)
            within_reach += any(word in one.text for one in assistant.search(lead + word, chat))
    assert [word for _, _, word in planted if any(word[:6] in text for text in shown)] == []
    assert within_reach > 10  # so the words were in the index


def offers(home, asked="is the ferry running"):
    with Assistant(home) as assistant:
        return [one.text for one in assistant.suggest([Turn("customer", asked)]).suggestions]


REPLY = "the ferry sails daily before dawn"


def ferry(number, **customer):
    asked = Turn("customer", f"is the ferry running {'?' * number}", **customer)
    return Chat(str(number), (asked, Turn("agent", REPLY)))


def test_three_chats_share_a_wording_and_two_do_not(home):
    index(home, [ferry(1), ferry(2)])
    assert offers(home) == []
    with Assistant(home) as assistant:
        assert "held back" in assistant.suggest(ferry(1).turns[:1]).notice
    index(home, [ferry(3)])
    assert offers(home) == [REPLY]


def test_copies_of_a_chat_count_once(home):
    index(home, [Chat(str(n), ferry(1).turns, f"export {n}") for n in range(5)])
    assert offers(home) == []


def test_one_customers_chats_count_once_but_a_contact_form_is_not_one_customer(home):
    index(home, [ferry(n, address="form@example.org") for n in range(9)])
    assert offers(home) == []
    index(home, [ferry(n, address="form@example.org") for n in range(30)])
    assert offers(home) == [REPLY]


def test_a_chat_that_grows_counts_once_in_an_index_that_is_updated(home):
    others = [Chat(f"o{n}", parsed(f"c: hello {n} || a: hello")) for n in range(40)]
    index(home, [*others, ferry(1), ferry(2)])
    for more in range(1, 4):
        index(home, [Chat("2", ferry(2).turns + parsed("c: ok || a: bye") * more)])
    assert offers(home).count(REPLY) == 0
    index(home, [ferry(3)])
    assert REPLY in offers(home)


def test_approving_a_one_off_makes_it_trusted(home):
    index(home, [ferry(1)])
    with Assistant(home) as assistant:
        assert assistant.unshared(ferry(1).turns[:1], REPLY) == ((10, len(REPLY)),)
    with closing(connect(home)) as db:
        add_rules(db, [Rule("approve", REPLY)])
    refresh(home)
    assert offers(home) == [REPLY]


def rule_of(*replies, times=9):
    """The rule of a history in which each reply was told so many times."""
    counts = Counter()
    for reply in replies:
        counts.update(dict.fromkeys(counted_wording([Turn("agent", reply)]), times))
    return SharedWording(counts.__getitem__)


def test_a_figure_that_the_lead_put_in_may_stand_beside_shared_words():
    counts = Counter(dict.fromkeys(counted_wording([Turn("agent", "It is 120 dollars")]), 9))
    assert SharedWording(counts.__getitem__).unshared("It is 135 dollars")
    assert SharedWording(counts.__getitem__, ["135"]).unshared("It is 135 dollars") == []


def test_a_word_that_customers_bring_counts_only_in_a_whole_shared_sentence():
    counted = counted_wording(parsed("c: I have lymphoma || a: sorry about the lymphoma"))
    assert "sorry" in counted
    assert "lymphoma" not in counted


def test_shared_words_in_an_order_that_nobody_shares_are_held_back():
    rule = rule_of("a horse", "the battery", "one staple", times=4)
    assert rule.unshared("the battery") == []
    assert rule.unshared("horse battery staple") == [(0, 20)]


@pytest.mark.parametrize(
    ("template", "expected"),
    [
        ("We will send it to Quillmere today.", "We will send it to {detail} today."),
        ("Chlamydia positive again. We will send it today.", "We will send it today."),
        ("We will send it today.\n\nGrim news Zed. Thanks.", "We will send it today.\n\nThanks."),
        ("Chlamydia positive again. It will send today.", ""),
        ("Thanks. Your chlamydia swab came back positive again.", ""),
        ("We will send it today. Enjoy {mention}.", "We will send it today."),
        ("We will send {mention}.", "We will send {mention}."),
    ],
)
def test_what_is_left_of_a_reply(template, expected):
    rule = rule_of("We will send it to you today.", "Thanks.", "Enjoy it.", "It will")
    assert repaired(template, rule.unshared(template), lambda text: text) == expected


PIECES = st.sampled_from(
    ["we", "send", "zq", "Zq", "9", "王", "{name}", ". ", ", ", " ", "\n", "-"]
)


@given(st.lists(PIECES, max_size=30).map("".join))
def test_nothing_unshared_survives_a_repair(template):
    rule = rule_of("we send")
    left = repaired(template, rule.unshared(template), lambda text: text)
    assert not set("zZq9王") & set(left)


def test_names_initials_and_towns_that_recur_in_tweets_reach_nobody_else(home):
    rng = random.Random(1)
    names = ["Michael", "Michael", "Keisha", "Priya", "Brody", "Lupe", "Gunnar", "Deshawn"]
    marks, towns = ["*HRS", "^KC", "-Becky", "/AB"], ["Dallas", "Boston", "Tulsa", "Reno"]
    forms = [
        "Sorry, {n}. {b}.",
        "Sorry {n}. {b}.",
        "Oh no. {b} {n}!",
        "Hi {n}! {b}.",
        "{n}, oh. {b}.",
    ]
    topics = {
        "bag lost in {t}": ["Please DM your tag", "We will get your bag to {t} today"],
        "great crew": ["We will pass this along", "Enjoy your time in {t} with us"],
    }

    def tweet(number):
        asked, values = rng.choice(list(topics)), {"t": rng.choice(towns), "n": rng.choice(names)}
        reply = rng.choice(forms).replace("{b}", rng.choice(topics[asked]))
        return parsed(f"c: {asked} {number} || a: {reply} {rng.choice(marks)}".format(**values))

    index(home, [Chat(str(number), tweet(number)) for number in range(250)])
    private = [*names, *towns, *(mark[1:] for mark in marks)]
    with Assistant(home) as assistant:
        for asked, reply in map(tweet, range(20)):
            shown = [one.text for one in assistant.suggest([asked]).suggestions]
            assert shown
            shown += (assistant.complete([asked], reply.text[:n]) for n in range(len(reply.text)))
            assert [w for w in private if w not in asked.text and w in " ".join(shown)] == []
