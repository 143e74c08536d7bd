import pytest
from hypothesis import given
from hypothesis import strategies as st

from eed_assist.chat import Chat, Turn
from eed_assist.importers.run import import_chats
from eed_assist.store import merging
from eed_assist.store.database import connect
from eed_assist.store.export import own_chats


def merged(old, new):
    return merging.merged(Chat("1", tuple(old)), Chat("1", tuple(new))).turns


ASKED = Turn("customer", "My kettle leaks from the base.")


@given(st.lists(st.sampled_from(["ok", "yes", "no"]), min_size=2, max_size=12), st.data())
def test_two_dated_stretches_of_a_chat_join_into_the_whole(texts, data):
    whole = tuple(
        Turn("customer", text, f"2025-03-14T09:{at:02}:00Z") for at, text in enumerate(texts)
    )
    end = data.draw(st.integers(1, len(whole)))
    start = data.draw(st.integers(0, end - 1))
    assert merged(whole[:end], whole[start:]) == merged(whole[start:], whole[:end]) == whole


def test_a_chat_grows_but_never_shrinks(home):
    turns = (ASKED, Turn("agent", "Sorry"), Turn("customer", "Well?"))
    assert import_chats(home, [Chat("1", turns[:2])]).new == 1
    assert import_chats(home, [Chat("1", turns)]).updated == 1
    assert import_chats(home, [Chat("1", turns[:1])]).unchanged == 1
    assert list(own_chats(connect(home))) == [Chat("1", turns)]


def test_a_chat_that_comes_twice_in_one_import_is_stored_once(home):
    turns = (ASKED, Turn("agent", "Sorry"), Turn("customer", "Well?"))
    import_chats(home, [Chat("1", turns[:1])])
    assert import_chats(home, [Chat("1", turns[:2]), Chat("1", turns)]).updated == 1
    assert list(own_chats(connect(home))) == [Chat("1", turns)]


def test_a_corrected_message_replaces_the_old_one():
    new = (ASKED, Turn("agent", "Sorry"))
    assert merged((ASKED, Turn("agent", "Sory")), new) == new


def test_what_only_one_version_knows_is_kept():
    logged = Turn("agent", "Sorry", outcome="accepted", via="model", keys=1)
    (turn,) = merged([logged], [Turn("agent", "Sorry", author="Sam")])
    assert (turn.outcome, turn.via, turn.keys, turn.author) == ("accepted", "model", 1, "Sam")


def test_what_0_1_took_for_a_password_returns_with_the_next_export(home):
    said = "Use your password to sign in to %s"
    for word in "{password}", "Office365":
        import_chats(home, [Chat("1", (ASKED, Turn("agent", said % word)))])
    assert [chat.turns[1].text for chat in own_chats(connect(home))] == [said % "Office365"]


def test_a_mail_that_is_read_better_replaces_the_older_reading(home):
    def thread(*texts):
        times = (f"2025-03-14T1{at}:00:00Z" for at in range(3))
        return Chat("<a1@mail.example>", tuple(map(Turn, ("customer", "agent") * 2, texts, times)))

    better = thread("It leaks.", "Send a photo to https://shop.example", "Done")
    import_chats(home, [thread("It leaks.\n-- \nAnn", "Send a photo here\n> It leaks."), better])
    assert list(own_chats(connect(home))) == [better]


def test_a_secret_goes_once_its_question_and_answer_are_joined(home):
    def stretch(text, role, minute):
        return Turn(role, text, f"2025-03-14T09:0{minute}:00Z", address=f"{role}@mail.example")

    asked = stretch("Hi", "customer", 0), stretch("What is your PIN?", "agent", 1)
    import_chats(home, [Chat("1", asked), Chat("1", (stretch("4821", "customer", 2),))])
    (chat,) = own_chats(connect(home))
    assert [turn.text for turn in chat.turns] == ["Hi", "What is your PIN?", "{code}"]


def ticket(*texts, day=None, **customer):
    turns = (
        Turn("agent", text, time) if at % 2 else Turn("customer", text, time, **customer)
        for at, text in enumerate(texts)
        for time in [day and f"{day}T10:0{at}:00Z"]
    )
    return Chat("1", tuple(turns))


HELLO = "Hello", "Thanks for contacting Fernway. How can I help you today?"
KETTLE, BIKE = ("My kettle leaks", "We will replace it"), ("My bike is bent", "Refund sent")
JO, FORM = "jo@mail.example", "no-reply@forms.example"


@pytest.mark.parametrize(
    "chats",
    [
        (ticket(*KETTLE, *HELLO), ticket(*HELLO, *BIKE)),
        (ticket(*HELLO, day="2022-01-01"), ticket(*HELLO, *BIKE)),
        (
            ticket(*KETTLE, day="2025-01-01", address=FORM),
            ticket(*BIKE, day="2025-01-02", address=FORM),
        ),
        (
            ticket(*KETTLE, day="2022-01-01", address=JO),
            ticket(*BIKE, day="2025-01-01", address=JO),
        ),
        (ticket(*KETTLE, address=JO, author="Al"), ticket(*BIKE, address=JO, author="Bo")),
        tuple(ticket(*HELLO, *own, "Thanks", "Bye", day="2025-01-01") for own in (KETTLE, BIKE)),
    ],
    ids=["greeting", "dated greeting", "web form", "years apart", "shared address", "same minutes"],
)
@pytest.mark.parametrize("order", [1, -1])
def test_different_chats_with_one_id_stay_apart(home, chats, order):
    for chat in chats[::order]:
        import_chats(home, [chat])
    assert {chat.turns for chat in own_chats(connect(home))} == {chat.turns for chat in chats}


def test_stretches_join_at_their_own_messages_and_not_at_a_repeated_greeting():
    whole = ticket(*HELLO, *KETTLE, *BIKE, *HELLO).turns
    assert merged(whole[:5], whole[4:]) == merged(whole[4:], whole[:6]) == whole
