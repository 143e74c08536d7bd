from datetime import datetime

import pytest
from hypothesis import HealthCheck, given, seed, settings
from hypothesis import strategies as st

from eed_assist.errors import UserError
from eed_assist.importers.times import TimestampParser

SAM = {"agents": ("Sam",)}


@pytest.mark.parametrize(
    "stamp",
    [
        "3/14/25, 9:30\u202fPM - ",
        "[14.03.25, 21:30:00] ",
        "\u200e[14/03/2025 9:30:00 p. m.] ",
        "14.3.2025 klo 21.30 - ",
        "2025-03-14, 21:30 - ",
        "2025/3/14 下午9:30 - ",
        "2025. 3. 14. 오후 9:30 - ",
        "14-03-2025 21:30 - ",
        "2025/3/14 晚上9:30 - ",
        "[2025年3月14日 午後9:30:00] ",
        "14/3/25, 9:30 de la noche - ",
        "14.03.25, 9:30 abends - ",
        "14/3/25, 9:30 μ.μ. - ",
        "14/3/25, रात 9:30 - ",
        "١٤\u200f/٣\u200f/٢٠٢٥، ٩:٣٠ م - ",
        "14/03/2025 à 21:30 - ",
        "14.03.25 21:30:00: ",
        "[21:30, 14/03/2025] ",
        "21:30, 14 Mar 2025 - ",
        "Mar 14, 2025, 9:30 PM - ",
    ],
)
def test_whatsapp_dates_of_any_locale(stamp, read):
    (chat,) = read(f"{stamp}Ann: Hi: there\nyou\n{stamp}Sam: Hello\n", **SAM)
    assert [turn.text for turn in chat.turns] == ["Hi: there\nyou", "Hello"]
    assert chat.time == "2025-03-14T21:30:00Z"


def test_whatsapp_keeps_captions_and_drops_notices(said):
    lines = [
        "Ann: \u200eMessages are encrypted.",
        'Ann changed the subject to "Re: us"',
        "Ann: \u200e<attached: 1-PHOTO.jpg>",
        "Ann: IMG-1.jpg (archivo adjunto)\nIt broke",
        "Sam: <Media omitted>",
        "Sam: This message was deleted",
        "Sam:",
        "Sam: Standort: https://maps.google.com/?q=54.3,10.1",
        "Sam: POLL:\nOak?\nOPTION: Yes (1 vote)",
        "Ann: Verpasster Sprachanruf",
        "Ann: PTT-20250314-WA0002.opus (ffeil wedi'i hatodi)",
        "Sam: Sorry <This message was edited>",
    ]
    text = "".join(f"[14.03.25, 21:30:00] {line}\n" for line in lines)
    assert said(text, **SAM) == [["c: It broke", "a: Sorry"]]


def test_whatsapp_keeps_what_only_looks_like_its_own_words(said):
    texts = [
        "Messages and calls are answered within a day",
        "See manual.pdf (page two)",
        "Location: https://shop.example/map",
        "Ann wrote\n[14/03, 10:00] Ann: hi\n15 March, 10:00 - we open",
    ]
    lines = "".join(f"14/03/2025, 10:00 - Sam: {text}\n" for text in texts)
    assert said(lines, **SAM) == [[f"a: {text}" for text in texts]]


def test_an_unknown_part_of_the_day_hides_no_message(said):
    lines = "14/3/25, 9:30 yb - Ann: Hi\n14/3/25, 9:31 yh - Sam: Hello"
    assert said(lines, **SAM) == [["c: Hi", "a: Hello"]]


def test_a_transcript_may_put_name_and_time_above_each_message(said):
    text = "Ann 10:02\nHi\n\nSam 10:03\nHello\n\nAnn 10:04\nBye\n"
    assert said(text, **SAM) == [["c: Hi", "a: Hello", "c: Bye"]]


@seed(1)
@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    st.lists(st.text('ab1 .:()/-"\n', max_size=30).map("x{}x".format), min_size=1, max_size=5),
    st.sampled_from(["14/03/2025, 10:00 - ", "[3/14/25, 9:30:00 PM] ", "14.03.25 21:30:00: "]),
)
def test_whatsapp_gives_back_whatever_was_typed(said, texts, stamp):
    (chat,) = said("".join(f"{stamp}Sam: {text}\n" for text in texts), **SAM)
    assert [turn.split() for turn in chat] == [f"a: {text}".split() for text in texts]


def test_the_order_of_dates_comes_from_the_whole_file(read, store, write):
    text = "03/04/2025, 09:30 - Ann: Hi\n"
    assert read(text + "03/15/2025, 09:30 - Sam: Hi\n", **SAM)[0].turns[0].time[:10] == "2025-03-04"
    unclear = write(text + "03/04/2025, 09:31 - Sam: Hi\n")
    assert store(unclear, **SAM).assumed == {str(unclear): "dmy"}
    assert read(unclear, date_order="mdy", **SAM)[0].time[:10] == "2025-03-04"


@given(
    st.datetimes(datetime(2001, 1, 1), datetime(2024, 1, 1)).filter(lambda time: time.day > 12),
    st.sampled_from(
        [
            "%Y-%m-%d %H:%M:%S",
            "%d.%m.%Y %H:%M:%S",
            "%m/%d/%Y %I:%M:%S %p",
            "%d %B %Y, %H:%M:%S",
            "%a %b %d %H:%M:%S +0000 %Y",
        ]
    ),
)
def test_a_time_is_the_same_in_any_spelling(time, spelling):
    clock = TimestampParser()
    assert clock.settle(clock.read(time.strftime(spelling))) == f"{time:%Y-%m-%dT%H:%M:%S}Z"


@given(st.text("0123456789/.-: TZ+apm", max_size=30) | st.floats() | st.integers())
def test_no_time_makes_the_clock_fail(value):
    clock = TimestampParser()
    time = clock.settle(clock.read(value))
    assert datetime.fromisoformat(time) if time else clock.unreadable == 1


def test_zendesk_chats_text_transcript(said):
    text = (
        "Chat started: Friday\n\n(9:30:00 AM) *** Ann joined the chat ***\n"
        "(9:30:05 AM) Ann: Hi\n(9:31:00 AM) Sam: Try this.\nFirst: unplug it.\n"
    )
    assert said(text, **SAM) == [["c: Hi", "a: Try this.\nFirst: unplug it."]]
    with pytest.raises(UserError, match=r"--agent.*Ann, Sam"):
        said(text)


@pytest.mark.parametrize("stamp", ["", "[2025-03-14 09:30] "])
@pytest.mark.parametrize(
    "note",
    [
        "Internal note: INTERNAL",
        "Agent (private): INTERNAL",
        "[note] INTERNAL",
        "Agent: (internal) x",
    ],
)
def test_a_transcripts_notes_are_left_out(stamp, note, said):
    lines = ["Customer: Hi\nOrder number: 12", "Agent: Hello", note]
    text = "".join(f"{stamp}{line}\n" for line in lines)
    assert said(text) == [["c: Hi\nOrder number: 12", "a: Hello"]]


MESSAGE = st.lists(st.text("abc é", min_size=1).map(lambda t: f"x{t}x"), min_size=1, max_size=3)


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    st.lists(st.tuples(MESSAGE.map("\n".join), MESSAGE.map("\n".join)), min_size=1, max_size=4),
    st.sampled_from([("\n", "\n\n"), ("\n\n", "\n\n\n"), ("\n\n", "\n-----\n")]),
)
def test_chats_are_parted_by_a_wider_gap_than_messages(said, chats, gaps):
    text = gaps[1].join(f"Customer: {asked}{gaps[0]}Agent: {answer}" for asked, answer in chats)
    assert said(text) == [[f"c: {asked}", f"a: {answer}"] for asked, answer in chats]
