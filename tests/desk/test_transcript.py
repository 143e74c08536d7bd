import pytest
from hypothesis import given
from hypothesis import strategies as st

from eed_assist.chat import MAX_MESSAGE_CHARS, Turn
from eed_assist.desk.state.transcript import read_transcript

EXPECTED = [("customer", "My kettle leaks"), ("agent", "Since when?"), ("customer", "Monday")]


def sides(text, **options):
    return [(turn.role, turn.text) for turn in read_transcript(text, **options)]


@pytest.mark.parametrize(
    "layout",
    [
        "{who}: {text}",
        "[10:02] {who}: {text}",
        "(10:02:11 AM) {who}: {text}",
        "3/4/25, 10:02 - {who}: {text}",
        "[2025-03-04 10:02:11] {who}: {text}",
        "{who} (10:02): {text}",
        "{who}  10:02 PM\n{text}\n",
        "{who} · 10:02\n{text}",
        "{who}:\n{text}",
        "[10:02] <{who}> {text}",
        "{who}：{text}",
    ],
)
@pytest.mark.parametrize(
    "names", [("Maya de Vries", "Sam"), ("Visitor 4417", "You"), ("客户", "客服")]
)
def test_the_usual_layouts_become_turns(layout, names):
    lines = [layout.format(who=names[role == "agent"], text=text) for role, text in EXPECTED]
    assert sides("\n".join(lines)) == EXPECTED


@pytest.mark.parametrize(
    "message",
    [
        "",
        "My kettle leaks",
        "Name: Maya de Vries\nOrder ID: 55012\nEmail: maya@example.com",
        "Maya de Vries\nUsername: mdv\nPhone: 555 0100",
        "It says: try again\nThen it says: no\nIt says: try again",
        "Error: not found\nWarning: disk full\nError: not found",
        "Tomorrow at 10:30",
        "In: 3 March\nOut: 5 March",
        "Question: is it in stock?\nNote: I need two",
        "Either day works\nMonday 10:30\nTuesday 11:00\nThanks",
        "10:30 works for me: see you then",
        "Two things.\nKettle: it leaks\nToaster: it smokes",
        "https://example.com/a\nhttps://example.com/b",
    ],
)
def test_one_message_is_not_taken_for_a_transcript(message):
    assert sides(message) == []


def test_a_form_inside_a_transcript_stays_with_its_message():
    text = "Agent: Your details?\nMaya: Here\nName: Maya\nColour: red\nAgent: Thanks"
    assert sides(text)[1] == ("customer", "Here\nName: Maya\nColour: red")


def test_a_paste_is_read_as_a_file_is():
    lines = ["Bot: Welcome", "Member: It leaks", "Internal note: again?", "Agent: Sorry"]
    text = "\n".join([*lines, "Note: it takes a day", "*** Ann left ***"])
    assert sides(text) == [("customer", "It leaks"), ("agent", "Sorry\nNote: it takes a day")]


def test_no_line_of_a_message_is_lost():
    text = "[10:02] Ann: When?\n[10:03] Agent: Either\n---\nnow, or\n11:30 if you like"
    assert sides(text)[1] == ("agent", "Either\nnow, or\n11:30 if you like")


def test_the_agent_is_known_by_name_by_greeting_or_by_the_chat():
    text = "Ines: Good morning\nMaya: My kettle leaks"
    assert sides(text, agent_name="Ines Costa")[0][0] == "agent"
    assert sides(text, known=[Turn("customer", "my kettle leaks")])[0][0] == "agent"
    assert sides(text, known=[Turn("agent", "Hello", author="Ines")])[0][0] == "agent"
    assert sides("Ines: How can I help?\nMaya: My kettle leaks")[0][0] == "agent"


@given(st.text(st.sampled_from("Ab :：\n[]<>(10"), max_size=80))
def test_any_text_is_read_without_an_empty_turn(text):
    assert all(turn.text.strip() and turn.text[0] in text for turn in read_transcript(text))


@pytest.mark.parametrize("unit", ["a", "a ", "A: b\n", "1:", " ", "Ab Cd 1:11 ", "\n"])
def test_the_longest_paste_is_read_whole(unit):
    text = "x" + unit * (MAX_MESSAGE_CHARS // len(unit))
    assert len(read_transcript(text)) in (0, text.count("\n"))
