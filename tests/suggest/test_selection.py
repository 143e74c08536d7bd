"""Choosing the few candidates that are shown."""

from eed_assist import Assistant
from tests.suggest.support import told
from tests.support import store, texts, turns

NAME, YOUR_NAME = "May I have the name, please?", "May I have your name, please?"
WAIT, SORRY, COURIER = "One moment while I look.", "Sorry about that.", "The courier has it."
PREAMBLE = "Our underwriters go through all the papers that are sent with a claim. " * 5


def shown(home, counts, chat=("hello",), **options):
    """`counts` says how often each reply has followed the chat's first message."""
    store(home, *(talk for reply, n in counts.items() for talk in told(chat[0], reply, n)))
    with Assistant(home) as assistant:
        return texts(assistant.suggest(turns(*chat), **options))


def test_wordings_of_one_reply_pool_their_weight_and_take_one_place(home):
    first, second = shown(home, {WAIT: 8, NAME: 5, YOUR_NAME: 7})
    assert first in (NAME, YOUR_NAME) and second == WAIT


def test_a_long_reply_that_is_rarely_turned_round_takes_one_place(home):
    approved, declined = f"{PREAMBLE}Most are approved.", f"{PREAMBLE}Most are declined."
    assert shown(home, {approved: 30, declined: 3}, ["How are claims judged?"]) == [approved]


def test_a_draft_keeps_what_starts_as_it_does_before_what_holds_its_words(home):
    counts = {"Ask the courier.": 10, COURIER: 5, WAIT: 6}
    assert shown(home, counts, draft="the cour") == [COURIER, "Ask the courier."]


def test_an_answer_that_was_just_given_falls_back(home):
    one, other = "Parcels take three days to arrive.", "Tracking starts once the courier scans it."
    asked = "When will my parcel arrive?"
    assert shown(home, {one: 6, other: 5}, [asked, one, asked])[0] == other


def test_a_courtesy_or_a_fragment_never_comes_first_for_a_question(home):
    counts = {"Good Morning": 12, "4": 9, COURIER: 4}
    assert shown(home, counts, ["Where has my parcel got to?"])[0] == COURIER
