import csv
import io
import re
from datetime import datetime

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from openpyxl import Workbook

from eed_assist.errors import UserError
from eed_assist.store.database import connect
from eed_assist.store.rules import all_rules

ROWS = [
    ["Ticket ID", "Sent at", "Sender type", "Is private", "Message"],
    ["7", "14/03/2025 09:32", "Agent", "FALSE", 'Hold "reset",\nJoël; it’s £5.'],
    ["8", "15/03/2025 10:00", "Visitor", "FALSE", "Ça marche"],
    ["7", "14/03/2025 09:30", "End user", "FALSE", "It leaks."],
    ["7", "14/03/2025 09:33", "Agent", "TRUE", "INTERNAL"],
    ["7", "14/03/2025 09:34", "Bot", "FALSE", "Rate us"],
]
SAID = [["c: It leaks.", 'a: Hold "reset",\nJoël; it’s £5.'], ["c: Ça marche"]]


def as_csv(rows, separator=","):
    text = io.StringIO()
    csv.writer(text, delimiter=separator).writerows(rows)
    return text.getvalue()


@pytest.mark.parametrize("separator", ",;\t|")
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_table_reads_the_same_however_it_was_saved(separator, encoding, said):
    untidy = [["Chats, March"], [], *ROWS[:3], [""] * 5, ROWS[0], *ROWS[3:], ["Total: 5"]]
    assert said(as_csv(untidy, separator).encode(encoding)) == SAID


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("Joël", "cp1252"),
        ("Где мой заказ?", "cp1251"),
        ("我的订单在哪里？", "gbk"),
        ("👨‍🎨 ✅", "utf-8"),
    ],
)
def test_short_files_keep_their_letters(text, encoding, said):
    assert said(f"role,text\nagent,{text}\n".encode(encoding)) == [[f"a: {text}"]]


@pytest.mark.filterwarnings("error::DeprecationWarning:eed_assist")
def test_a_workbook_gives_every_sheet_that_holds_messages(read):
    book = Workbook()
    book.active.append(["About this export"])
    for text in ("First", "Second"):
        sheet = book.create_sheet()
        sheet.append(["chat", "time", "role", "text"])
        sheet.append([7, datetime(2025, 3, 14, 9, 30), "customer", text])
    book.save(file := io.BytesIO())
    assert [(c.id, c.turns[0].text, c.turns[0].time) for c in read(file.getvalue())] == [
        ("7", text, "2025-03-14T09:30:00Z") for text in ("First", "Second")
    ]


@pytest.mark.parametrize(
    ("column", "real", "note"),
    [
        ("public", "yes", "no"),
        ("public", "1", ""),
        ("Internal", "", "x"),
        ("private", "0.0", "1.0"),
        ("visibility", "public", "agents"),
        ("type", "reply", "Private Note"),
        ("message_type", "comment", "internal_note"),
        ("status", "sent", "draft"),
    ],
)
def test_any_column_may_mark_a_note(column, real, note, said):
    rows = [["role", "text", column], ["agent", "Hello", real], ["agent", "INTERNAL", note]]
    assert said(as_csv(rows)) == [["a: Hello"]]


def test_questions_and_answers_are_a_chat_each(said):
    text = "Question,Answer\nOpen?,Until six.\nShip?,Yes.\n"
    assert said(text) == [["c: Open?", "a: Until six."], ["c: Ship?", "a: Yes."]]


def test_unknown_columns_are_listed_and_can_be_named(said):
    text = "Nr;Wer;Was\n1;Ann;Hi\n1;Sam;Hello\n"
    with pytest.raises(UserError, match=r"Nr, Wer, Was.*--text-column"):
        said(text, "chats.csv")
    columns = {"id": "nr", "author": "WER", "text": "Was"}
    with pytest.raises(UserError, match=r"--agent.*Ann, Sam"):
        said(text, columns=columns)
    with pytest.raises(UserError, match="no such agent"):
        said(text, columns=columns, agents=("Sem",))
    assert said(text, columns=columns, agents=("sam",)) == [["c: Hi", "a: Hello"]]


@pytest.mark.parametrize("row", ["1,agent,Yes, we do", '1,agent,"Yes" we do', "1.2E+17,agent,Yes"])
def test_a_broken_row_is_named_or_skipped(row, said):
    text = f'id,role,text\n1,customer,"Do\nyou?"\n{row}\n1,agent,Bye\n'
    with pytest.raises(UserError, match=r"export, line 4.*--skip-broken"):
        said(text)
    assert said(text, skip_broken=True) == [["c: Do\nyou?", "a: Bye"]]


def test_flat_json_records_are_rows(said):
    assert said([dict(zip(ROWS[0], row, strict=True)) for row in ROWS[1:]]) == SAID


def test_tweets_with_a_missing_parent_or_a_circle_still_end(read):
    rows = ["tweet_id,inbound,text,in_response_to_tweet_id", "2,False,@a Hi ^JK,1", "1,True,Yo,9"]
    chats = read("\n".join([*rows, "5,True,a,6", "6,True,b,5"]))
    assert (chats[0].id, {turn.text for turn in chats[0].turns}) == ("1", {"Hi", "Yo"})
    assert sum(len(chat.turns) for chat in chats) == 4


def test_in_the_ubuntu_corpus_the_side_that_responds_is_the_agent(said):
    context = "a __eou__ b __eou__ __eot__ c __eou__ __eot__ d __eou__ __eot__ "
    train = as_csv(
        [["Context", "Utterance", "Label"], [context, "e __eou__", 1], [context, "f", 0]]
    )
    valid = as_csv([["Context", "Ground Truth Utterance", "Distractor_0"], [context, "e", "f"]])
    assert said(train) == said(valid) == [["c: a", "c: b", "a: c", "c: d", "a: e"]]


def test_canned_replies_become_saved_replies_with_slots(store, write, home):
    rows = [
        ["Title", "Text"],
        ["Hi", "<p>Hi {{ticket.requester.first_name}}, I am {{current_user.name}}.</p>"],
        ["Ref", "Dear {%customer.lastName,fallback=you%}: {{ticket.id}}, {{odd}}, 5% or 10%."],
        ["If", "{% if vip %}Free{% endif %}"],
    ]
    path = write(as_csv(rows))
    assert store(path).stored.saved == 2
    assert [(rule.title, rule.text) for rule in all_rules(connect(home))] == [
        ("Hi", "Hi {name}, I am {agent_name}."),
        ("Ref", "Dear {surname}: {reference}, {detail}, 5% or 10%."),
    ]
    assert (store(path).stored.saved, store(path).stored.saved_before) == (0, 2)


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    st.lists(st.text("ab ,;|\t\"'\né我", min_size=1).map(lambda text: f"x{text}x"), min_size=1),
    st.sampled_from(",;\t|"),
)
def test_any_text_survives_any_separator(said, texts, separator):
    rows = [["id", "role", "text"], *([1, "agent", text] for text in texts)]
    tidy = [
        re.sub(r"\n\n+", "\n\n", re.sub(r"[ \t]+\n", "\n", text)) for text in texts
    ]  # as in mail
    assert said(as_csv(rows, separator)) == [[f"a: {text}" for text in tidy]]


@pytest.mark.parametrize(
    "header",
    [
        "Case Number,Description,Solution",
        "Ticket,Customer's comment,Agent comment",
        "Title,Issue details,Final resolution",
        "Nr,Kundenanfrage,Antwort",
        "Id,Original email text,Our reply",
    ],
)
def test_a_tickets_two_ends_under_other_headings(header, said):
    assert said(f"{header}\n1,It leaks.,We sent a seal.") == [
        ["c: It leaks.", "a: We sent a seal."]
    ]


def test_a_table_of_messages_may_repeat_its_tickets_fields(said):
    rows = "Ticket,Description,Resolution,Role,Text\n1,Leak,Seal,user,Hi\n1,Leak,Seal,agent,Hello"
    assert said(rows) == [["c: Hi", "a: Hello"]]


@pytest.mark.parametrize(("seen", "unseen"), [("yes", "no"), ("0", "1"), ("", "x")])
def test_an_unknown_yes_or_no_column_keeps_possible_notes_out(seen, unseen, said, store, write):
    rows = [("customer", seen, "Hi"), ("agent", unseen, "Doubtful"), ("agent", seen, "Hello")]
    path = write(as_csv([("role", "Flag 2", "text"), *rows]))
    assert said(path) == [["c: Hi", "a: Hello"]]
    (warning,) = store(path).warnings
    assert '--ignore-column "Flag 2"' in warning
    assert said(path, ignored_columns=("Flag 2",)) == [["c: Hi", "a: Doubtful", "a: Hello"]]


@pytest.mark.parametrize(
    ("heading", "answers"), [("Team", "nyy"), ("Has attachment", "nyn"), ("VIP", "yyy")]
)
def test_other_yes_or_no_columns_keep_nothing_out(heading, answers, said):
    rows = zip(("customer", "agent", "agent"), answers, "ABC", strict=True)
    assert said(as_csv([("role", heading, "text"), *rows])) == [["c: A", "a: B", "a: C"]]


def test_mail_in_a_table_that_failed_or_went_elsewhere_is_left_out(said):
    rows = [
        ("Incoming", "From address", "To address", "Status", "Body"),
        ("true", "ann@home.example", "help@shop.example", "Read", "Hi"),
        ("false", "help@shop.example", "depot@carrier.example", "Sent", "INTERNAL"),
        ("false", "help@shop.example", "ann@home.example", "Bounced", "Lost"),
        ("false", "help@shop.example", "ann@home.example", "Sent", "Hello"),
    ]
    assert said(as_csv(rows)) == [["c: Hi", "a: Hello"]]


def test_leaving_out_most_of_a_file_is_said_plainly(store, write):
    path = write("role,text\nuser,Hi\nbot,One\nbot,Two\n")
    assert store(path).warnings == [
        f"Most of {path} was left out: 2 of 3 entries, chiefly messages from bots and automations."
    ]
    assert store(write("role,text\nuser,Hi\nbot,One\nagent,Two\n")).warnings == []
