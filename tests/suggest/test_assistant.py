from contextlib import closing
from itertools import combinations

import pytest

from eed_assist import Assistant, Chat, Turn, UserError
from eed_assist.importers.run import import_chats
from eed_assist.language.likeness import similarities
from eed_assist.retrieval.sync import refresh
from eed_assist.store import live
from eed_assist.store.database import connect
from eed_assist.store.rules import Rule, add_rules
from eed_assist.text import USABLE, folded
from tests.suggest.support import told
from tests.support import store, texts, turns

LATE = "my parcel is late"
ASK, SORRY = "Could you give me the order number?", "Sorry about the delay with your parcel."
HISTORY = [
    *told(LATE, ASK, 5),
    *told(LATE, "Could you give me your order number?", 4),
    *told(LATE, SORRY, 4),
    *told(LATE, "Let me ask the courier.", 3),
    *told("I want a refund", "Your refund has been sent.", 3),
]


@pytest.fixture
def assistant(home):
    store(home, *HISTORY)
    with Assistant(home) as opened:
        yield opened


def test_an_empty_home_says_how_to_begin(home):
    with Assistant(home) as assistant:
        answer = assistant.suggest(turns(LATE))
    assert not answer.suggestions
    assert "eed-assist import" in answer.notice


def test_three_replies_say_different_things(assistant):
    answer = assistant.suggest(turns(LATE))
    assert texts(answer) == [ASK, SORRY, "Let me ask the courier."]
    for one, other in combinations(map(folded, texts(answer)), 2):
        assert similarities([one], [other])[0, 0] < USABLE
    assert {suggestion.source for suggestion in answer.suggestions} == {"history"}
    assert answer.weighed_by == "retrieval"
    assert sum(exemplar.weight for exemplar in answer.exemplars) == pytest.approx(1)
    assert answer.suggestions[0].confidence > answer.suggestions[2].confidence


def test_it_does_not_ask_for_what_was_given(assistant):
    found = texts(assistant.suggest(turns(f"{LATE}, my order number is 48291374")))
    assert found[0] == SORRY
    assert not any("order number" in text for text in found)


@pytest.mark.parametrize(
    ("message", "check"),
    [
        ("I want a refund", "says that something was done"),
        (LATE, None),
    ],
)
def test_check_first(assistant, message, check):
    assert assistant.suggest(turns(message)).suggestions[0].check == check


def test_a_new_subject_is_unfamiliar_and_a_typo_is_not(assistant):
    assert not assistant.suggest(turns("may my parrot join guided glacier tours")).familiar
    assert assistant.suggest(turns("my parcl is late")).familiar


def test_ruling_an_exemplar_out_changes_the_suggestions(assistant):
    (sorry,) = (e for e in assistant.suggest(turns(LATE)).exemplars if e.reply == SORRY)
    assert SORRY not in texts(assistant.suggest(turns(LATE), without={sorry.reply_id}))


def test_typing_narrows_the_suggestions(assistant):
    assert texts(assistant.suggest(turns(LATE), draft="Let me")) == ["Let me ask the courier."]


def test_completion_gives_the_sentence_when_sure_and_nothing_when_guessing(assistant):
    assert assistant.complete(turns(LATE), "Sorry about the del") == "ay with your parcel."
    assert assistant.complete(turns(LATE), "Zyx") == ""


def test_completion_works_without_spaces(home):
    store(home, *told("快递到哪里了", "您的快递明天送达。", 12))
    with Assistant(home) as assistant:
        assert assistant.complete(turns("快递呢"), "您的快").startswith("递明天")


def test_the_agents_own_wording_leads_as_soon_as_it_is_shared(home, assistant):
    mine = "Oh no, I shall chase it right away."
    with closing(connect(home)) as db:
        for number, (message, _) in enumerate(told(LATE, mine, 3)):
            written = (Turn("customer", message), Turn("agent", mine, outcome="typed"))
            state = live.LiveChatState(f"mine-{number}", written, live.Draft(), open=False)
            live.save(db, state, stored=False)
    refresh(home)
    assert assistant.reload()
    assert mine in texts(assistant.suggest(turns(LATE)))[:2]


def test_unedited_accepts_teach_nothing(home, assistant):
    before = texts(assistant.suggest(turns(LATE)))
    taken = (Turn("customer", LATE), Turn("agent", before[2], outcome="accepted"))
    import_chats(home, (Chat(f"taken-{n}", taken) for n in range(20)))
    refresh(home)
    assistant.reload()
    assert texts(assistant.suggest(turns(LATE))) == before


def test_a_saved_reply_is_offered_by_its_subject_and_not_by_small_words(home, assistant):
    saved = "Students get 10% off for any purchase."
    with closing(connect(home)) as db:
        add_rules(db, [Rule("saved", saved, title="Student discount")])
    assistant.reload()
    assert saved in texts(assistant.suggest(turns("is there a student discount?")))
    assert saved not in texts(assistant.suggest(turns(f"{LATE}, can I get any news for it")))


def test_replies_are_in_the_chats_language(home):
    english = ("the router blinks red and has no internet", "Please restart the router for me now.")
    german = ("der Router blinkt rot, kein Internet", "Bitte starten Sie den Router einmal neu.")
    store(home, *told(*english, 12), *told(*german, 5))
    with Assistant(home) as assistant:
        assert texts(assistant.suggest(turns("mein Router blinkt rot"))) == [german[1]]
        assert texts(assistant.suggest(turns("the router blinks"))) == [english[1]]


def test_asking_for_a_missing_model_names_the_remedy(assistant):
    with pytest.raises(UserError, match="eed-assist train"):
        assistant.suggest(turns(LATE), source="model")


@pytest.mark.parametrize("also_imported", [False, True])
def test_a_saved_reply_whose_title_is_the_message_leads(home, also_imported):
    table = {"Where do I park?": "Behind the surgery, for £2.", "Where do I pay?": "At the desk."}
    store(home, *(table.items() if also_imported else ()))
    with closing(connect(home)) as db:
        add_rules(db, [Rule("saved", text, title=title) for title, text in table.items()])
    with Assistant(home) as assistant:
        for message in "Where do I park?", "hi, where do i park":
            answer = assistant.suggest(turns(message))
            assert texts(answer)[0] == "Behind the surgery, for £2."
            assert answer.familiar
            assert answer.suggestions[0].cue in ("likely", *["possible"] * also_imported)
