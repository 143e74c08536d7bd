"""Re-exports double nothing, and different chats never overwrite each other."""

import json


def openai(*chats):
    roles = ("user", "assistant")
    records = (
        {"messages": [{"role": roles[at % 2], "content": text} for at, text in enumerate(chat)]}
        for chat in chats
    )
    return "".join(json.dumps(record) + "\n" for record in records)


def texts(chats):
    return sorted([turn.text for turn in chat.turns] for chat in chats)


A, B, C = (["Hi", "Hello", "A refund", "Which order?", f"It is {n}", "Done"] for n in "abc")


def test_overlapping_files_without_ids_double_nothing(store, stored, write):
    store(write(openai(["Open?", "Yes"], A, B[:3])))
    found = store(write(openai(B, A[:5], C))).stored
    assert (found.new, found.updated, found.unchanged) == (1, 1, 1)
    assert texts(stored()) == [A, B, C, ["Open?", "Yes"]]


def test_files_that_open_alike_do_not_collide(store, stored, write):
    for _ in range(2):
        for chat in (A, B, C):
            store(write(openai(chat)))
        assert texts(stored()) == [A, B, C]


def test_equal_chats_in_one_file_all_count(store, stored, write):
    for _ in range(2):
        store(write(openai(A, A, A[:2])))
        assert texts(stored()) == [A[:2], A, A]


def test_two_tables_may_both_count_from_one(store, stored, write):
    chats = [["My kettle leaks", "Sorry"], ["Where is my parcel?", "Sorry"]]
    paths = [write(f"id,role,text\n1,customer,{c}\n1,agent,{a}\n", c[:2]) for c, a in chats]
    store(*paths)
    assert store(*paths[::-1]).stored.unchanged == 2
    assert texts(stored()) == chats


def test_whatsapp_exports_that_are_renamed_or_cut_join_up(store, stored, write):
    lines = [f"14.03.25, 09:3{n} - {('Ann', 'Sam')[n % 2]}: m{n}\n" for n in range(7)]
    for name, part in [("a.txt", lines[:3]), ("a (1).txt", lines[:5]), ("a.txt", lines[3:])]:
        store(write("".join(part), name), agents=("Sam",))
    assert texts(stored()) == [[f"m{n}" for n in range(7)]]


def test_the_same_words_on_another_day_are_another_chat(store, stored, write):
    for day in (14, 21):
        text = f"{day}.03.25, 09:30 - Ann: Hi\n{day}.03.25, 09:31 - Sam: Hello\n"
        store(write(text, "_chat.txt"), agents=("Sam",))
    assert len(stored()) == 2


def test_correcting_the_order_of_dates_doubles_nothing(store, stored, write):
    path = write("03/04/25, 09:30 - Ann: Hi\n03/04/25, 09:31 - Sam: Hello\n")
    store(path, agents=("Sam",))
    store(path, agents=("Sam",), date_order="mdy")
    assert [(len(chat.turns), chat.time) for chat in stored()] == [(2, "2025-03-04T09:31:00Z")]
