import pytest
from hypothesis import given
from hypothesis import strategies as st

from eed_assist.desk.state.chats import MAX_TURNS, LiveChat, first_word
from eed_assist.errors import UserError

LINES = st.lists(
    st.tuples(
        st.sampled_from(["Customer", "Agent"]),
        st.sampled_from(["yes", "thanks", "ok", "My kettle has been leaking since last Monday"]),
    ),
    min_size=1,
    max_size=10,
)


def transcript(lines):
    return "\n".join(f"{who}: {text}" for who, text in lines)


def texts(chat):
    return [turn.text for turn in chat.turns]


def sent(chat, text, basis=None):
    chat.start_from(basis, "history") if basis else chat.clear_draft()
    chat.write(text)
    return chat.reply("Sam", [])


@given(LINES, st.integers(1, 10))
def test_pasting_the_whole_conversation_again_adds_only_what_is_new(lines, cut):
    chat = LiveChat()
    chat.paste(transcript(lines[:cut]))
    assert chat.paste(transcript(lines)) == len(lines[cut:])
    assert chat.paste(transcript(lines)) == 0
    assert [(turn.role.title(), turn.text) for turn in chat.turns] == lines


def test_skipped_turns_go_where_the_transcript_has_them():
    chat = LiveChat()
    chat.paste("My kettle leaks")
    sent(chat, "Since when?")
    chat.paste("Monday")
    chat.paste(
        "Ines: Welcome!\nMaya: My kettle leaks\nInes: Oh no.\nInes: Since when?\n"
        "Maya: Monday\nInes: Noted."
    )
    assert texts(chat) == [
        "Welcome!",
        "My kettle leaks",
        "Oh no.",
        "Since when?",
        "Monday",
        "Noted.",
    ]
    assert [turn.outcome for turn in chat.turns if turn.outcome] == ["typed"]


def test_a_short_answer_that_was_given_before_is_still_new():
    chat = LiveChat()
    chat.paste("Customer: Hello\nAgent: Is it red?\nCustomer: yes")
    chat.paste("Agent: Is it large?\nCustomer: yes")
    assert texts(chat)[2:] == ["yes", "Is it large?", "yes"]


def test_a_reply_changed_in_the_helpdesk_replaces_the_copied_one():
    chat = LiveChat()
    chat.paste("My kettle leaks")
    sent(chat, "Could you send a photo?", basis="Could you send a photo?")
    chat.paste("Maya: My kettle leaks\nSam: Could you send me a photo, Maya?\nMaya: Sure")
    assert texts(chat) == ["My kettle leaks", "Could you send me a photo, Maya?", "Sure"]
    assert chat.turns[1].outcome == "edited"


def test_messages_pasted_as_one_are_known_again_one_by_one():
    chat = LiveChat()
    chat.paste("Hello\nMy kettle leaks")
    sent(chat, "Since when?")
    chat.paste("Maya: Hello\nMaya: My kettle leaks\nSam: Since when?\nMaya: Monday")
    assert texts(chat) == ["Hello\nMy kettle leaks", "Since when?", "Monday"]


def test_a_whole_copy_without_names_adds_its_new_lines():
    chat = LiveChat()
    chat.paste("My kettle leaks")
    sent(chat, "Since when?")
    chat.paste("My kettle leaks\n\nSince when?\n\nMonday")
    assert texts(chat) == ["My kettle leaks", "Since when?", "Monday"]


@pytest.mark.parametrize(
    ("text", "outcome", "via"),
    [
        ("Order 55012 left on Monday.", "accepted", "history"),
        ("Order 55012 left us on Monday, sorry.", "edited", "history"),
        ("Hm?", "typed", None),
    ],
)
def test_filling_slots_is_no_edit_and_rewriting_is_typing(text, outcome, via):
    turn = sent(LiveChat(), text, basis="Order {order_id} left on {date}.")
    assert (turn.outcome, turn.via) == (outcome, via)


def test_too_many_turns_are_refused_and_change_nothing():
    chat = LiveChat()
    with pytest.raises(UserError, match="at most"):
        chat.paste("Customer: a\nAgent: b\n" * MAX_TURNS)
    assert chat.blank


@pytest.mark.parametrize(
    ("ghost", "word"),
    [("out that.", "out"), (" you today", " you"), ("请稍等一下", "请稍"), ("", "")],
)
def test_a_word_of_a_completion(ghost, word):
    assert first_word(ghost) == word
