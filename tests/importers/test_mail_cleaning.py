"""Which of a mail's words are its own."""

import re
import textwrap
from pathlib import Path

import pytest
from hypothesis import given, seed
from hypothesis import strategies as st

from eed_assist.importers.mail.cleaning import MailCleaner, own_words
from eed_assist.importers.mail.html import from_mail_html
from eed_assist.importers.mail.wrapping import unflowed
from eed_assist.importers.reading import Message
from eed_assist.text import printable

MAILS = {
    name: body.splitlines()
    for path in sorted((Path(__file__).parent / "mails").iterdir())
    for name, body in re.findall(r"^=== (.*)\n((?:(?!===).*\n)*)", path.read_text("utf-8"), re.M)
}
ASKED = "Hello,\n\nCan I collect the rug myself?\nAnd is there parking at the depot?\n\nInes"
STEPS = "Hold the switch for ten seconds.\nThen unplug the lamp and wait for a minute."


def alone(text):
    return own_words(Message("agent", printable(text), author="Tove Ekdal"))


def cleaned(*threads):
    """Each thread alternates between a customer and the agent. Gives the last mail of each."""
    cleaner = MailCleaner()
    threads = [
        [
            Message("agent", text, handle="help", is_mail=True)
            if at % 2
            else Message("customer", text, author="Ines Marlow", handle=str(number), is_mail=True)
            for at, text in enumerate(thread)
        ]
        for number, thread in enumerate(threads)
    ]
    for thread in threads:
        for message in thread:
            cleaner.observe(message)
    return [list(cleaner.clean(thread))[-1] for thread in threads]


@pytest.mark.parametrize("name", MAILS)
@pytest.mark.parametrize("earlier", [False, True])
def test_shape_alone_parts_own_words_from_the_rest(name, earlier):
    text = "\n".join(line[2:] for line in MAILS[name])
    own = " ".join(line for line in MAILS[name] if line[:1] != "x")
    mails = [Message("agent", printable(text), author="Tove Ekdal", is_mail=True)]
    mails[:0] = [Message("customer", "Something else entirely.")] * earlier
    assert list(MailCleaner().clean(mails))[-1].split() == own.split()


@pytest.mark.parametrize(
    ("markup", "own"),
    [
        ("<div>A</div><div><br></div><div>B<br></div><div>C</div>", "A\n\nB\nC"),
        ("<p class=MsoNormal>A</p><p class=MsoNormal><o:p>&nbsp;</o:p></p><p>B</p>", "A\n\nB"),
        (
            'Yes.<div class="gmail_quote"><div class="gmail_attr">On 4 Mar 2025 at 11:00, Ines '
            '&lt;<a href="mailto:i@p.example">i@p.example</a>&gt; wrote:<br></div>'
            '<blockquote class="gmail_quote">Oak?<blockquote>Hi</blockquote></blockquote></div>',
            "Yes.",
        ),
        (
            '<div class="moz-cite-prefix">Yes, oak.<br><br>Am 04.03.25 um 11:00 schrieb Ines:</div>'
            '<blockquote type="cite">Oak?</blockquote><p>And ash.</p>'
            '<pre class="moz-signature">-- \nCorin</pre>',
            "Yes, oak.\n\nAnd ash.",
        ),
        (
            'Yes.<hr><div id="divRplyFwdMsg"><b>Oddi wrth:</b> i@p.example<br><b>Anfonwyd:</b> 4 '
            "Mawrth 2025 11:00<br><b>At:</b> Help<br><b>Pwnc:</b> Silff</div><div>Oak?</div>",
            "Yes.",
        ),
        ('Yes.<div class="yahoo_quoted"><div>Ines:</div><div>Oak?</div></div>', "Yes."),
        ("Yes.<blockquote>Oak?</blockquote>", "Yes."),
        ("Do this:<blockquote>Hold it.</blockquote>", "Do this:\nHold it."),
        ("Try<blockquote>reset</blockquote>and then wait.", "Try\nreset\nand then wait."),
        ('Try<blockquote style="border:none;margin:0 0 0 40px">reset</blockquote>', "Try\nreset"),
        ('Yes.<div class="gmail_signature">Corin<br>Fernhill</div>And ash.', "Yes.\nAnd ash."),
        ('Hi,<div id="Signature">It ships today.<br>Corin</div>', "Hi,\nIt ships today.\nCorin"),
        ('<div class="gmail_signature">Friday</div>', "Friday"),
        ('See <a href="https://f.example/r">this</a>.', "See this (https://f.example/r)."),
        ('<a href="https://f.example/r">returns</a>', "returns (https://f.example/r)"),
        ('At <a href="https://www.f.example/">f.example</a>', "At f.example"),
        ('<a href="mailto:h@f.example?subject=x">Mail us</a>', "Mail us (h@f.example)"),
    ],
)
def test_html(markup, own):
    assert alone(from_mail_html(markup)) == own


def test_an_attribution_may_share_its_line():
    attribution = "On Mar 4, 2025 11:00 AM, Ines <ines@postbox.example> wrote:"
    assert alone(f"On Friday, yes. {attribution}\n> When?") == "On Friday, yes."
    assert alone(f"Yes. {attribution} Is it oak?") == "Yes."


@pytest.mark.parametrize(
    "heading",
    [
        "Ysgrifennodd Ines Marlow ar 4 Mawrth 2025:",
        "Oddi wrth: Ines Marlow\nAnfonwyd: dydd Mawrth 11:00\nPwnc: Ryg",
        "----- Neges wreiddiol -----",
        "Ines Marlow wrote:",
        "On Tuesday you wrote:",
        "",
    ],
)
def test_a_repeated_message_is_a_quote_under_any_heading(heading):
    rewrapped = textwrap.fill(ASKED, 30)
    assert cleaned([ASKED, f"Yes to both.\n\n{heading}\n\n{rewrapped}"]) == ["Yes to both."]


def test_answers_in_and_under_an_unmarked_quote_stay():
    header = "From: Ines Marlow <i@p.example>\nSent: 4 March 2025 11:00\nSubject: Rug\n"
    quote = ASKED.replace("myself?", "myself?\nYes").replace("depot?", "depot?\nAt the back.")
    assert cleaned([ASKED, f"See below.\n\n{header}\n{quote}"])[0].split("\n") == [
        "See below.",
        "",
        "Yes",
        "At the back.",
    ]
    assert cleaned([ASKED, f"{header}\n{ASKED}\n\nYes to both."]) == ["Yes to both."]
    assert cleaned([ASKED, f"{header}\n{ASKED}"]) == [""]


def test_what_an_attribution_does_not_quote_is_an_answer():
    top = "Thank you for asking.\n\nOn 4 Mar 2025 11:00, Ines Marlow wrote:\n\n"
    assert cleaned([ASKED, f"{top}Yes to both."]) == ["Thank you for asking.\n\nYes to both."]
    assert cleaned([ASKED, f"{top}CAUTION: external sender\n{ASKED}"]) == ["Thank you for asking."]


def test_a_quote_may_hold_a_signature_that_the_helpdesk_had_cut():
    quote = f"On 4 Mar 2025 11:00, Ines wrote:\n{ASKED}\nOffice Manager\n0113 555 0100"
    assert cleaned([ASKED, f"Yes to both.\n\n{quote}"]) == ["Yes to both."]


def test_marked_lines_that_repeat_the_thread_need_no_attribution():
    reply = "> Can I collect the rug myself?\nyes\n> And is there parking\nat the depot?\nNo."
    assert cleaned([ASKED, reply]) == ["yes\nNo."]


@pytest.mark.parametrize(
    "opening",
    [
        "Here are the steps again:\n",
        "Please try once more.\n\n",
        "As I wrote on 4 March 2025 at 11:00:\n",
        "",
    ],
)
def test_instructions_sent_again_stay(opening):
    assert cleaned(["It flickers.", STEPS, "Still.", opening + STEPS]) == [opening + STEPS]


@pytest.mark.parametrize("opening", ["We will send it to Ines Marlow:", "It goes here."])
def test_details_read_back_to_the_customer_stay(opening):
    address = "Flat 2, Harbour House\n12 Mill Lane\nLeeds LS1 1AA"
    assert cleaned([address, f"{opening}\n{address}"]) == [f"{opening}\n{address}"]


ANSWERS = [f"The {thing} ships today." for thing in ("lamp", "rug", "desk", "stool", "shelf")]


@pytest.mark.parametrize(
    "footer",
    [
        "Tîm Fernhill\nMill Lane, Leeds\nDodrefn sy'n para am oes.",
        "Regards,\nCorin\n\nVisit our new showroom this spring!",
        "Fernhill plants a tree for every piece that it sells.",
    ],
)
def test_what_ends_a_senders_mails_on_any_topic_is_cut(footer):
    assert cleaned(*(["When?", f"{answer}\n\n{footer}"] for answer in ANSWERS)) == ANSWERS


@pytest.mark.parametrize(
    ("ending", "others"),
    [
        ("\n\nReturns are free for thirty days.", 2),
        ("\n\nA refund takes five days.", 0),
        ("\n\nSend it to:\n\nFernhill Returns\n12 Mill Lane", 0),
        ("\n\n1. Open the app\n2. Press Reset", 0),
    ],
)
def test_a_canned_last_paragraph_stays(ending, others):
    replies = [answer + ending for answer in ANSWERS] + ["Yes.", "No."][:others]
    assert cleaned(*(["I want a refund.", reply] for reply in replies)) == replies


def test_a_closing_sentence_above_the_signature_stays():
    replies = [f"{answer}\n\nDo write if anything is unclear." for answer in ANSWERS]
    assert cleaned(*(["When?", f"{reply}\n\nBest,\nCorin"] for reply in replies)) == replies


@pytest.mark.parametrize(
    "text",
    [
        "We can deliver the wardrobe on Thursday morning or on Friday evening.\n"
        "Please tell us by tomorrow which of the two would suit you better.",
        "These are the parts that we will send you, at no charge, later this week:\n"
        "- two hinges for the left door, with all the screws that they need, and\n"
        "- one handle",
        "Fernhill Returns\n12 Mill Lane\nLeeds",
    ],
)
def test_the_authors_own_line_breaks_stay(text):
    assert alone(text) == text


WORDS = st.sampled_from(["the", "wardrobe", "will", "be", "delivered", "to", "you", "tomorrow,"])
PARAGRAPHS = st.lists(
    st.lists(WORDS, min_size=1, max_size=60).map(" ".join), min_size=1, max_size=4
)


@seed(1)
@given(PARAGRAPHS, st.integers(68, 80))
def test_hard_wrapping_is_undone(paragraphs, width):
    assert alone("\n\n".join(textwrap.fill(p, width) for p in paragraphs)) == "\n\n".join(
        paragraphs
    )


@seed(2)
@given(PARAGRAPHS, st.integers(3, 80))
def test_flowed_text_comes_back_whole(paragraphs, width):
    pieces = (re.findall(f".{{1,{width}}}", paragraph) for paragraph in paragraphs)
    flowed = "\n".join(" \n".join(f" {piece}" for piece in some) for some in pieces)
    assert unflowed(flowed, delete_space=True) == "\n".join(paragraphs)


LINES = st.sampled_from(sorted({line[2:] for lines in MAILS.values() for line in lines}))
ANY_MAIL = st.lists(LINES | st.text("> :-\ufdd2a1@,", max_size=6), max_size=12).map("\n".join)


@seed(3)
@given(st.lists(ANY_MAIL, min_size=1, max_size=3))
def test_cleaning_invents_and_reorders_nothing(mails):
    letters = iter(mails[-1])
    assert all(letter in letters for letter in "".join(cleaned(mails)[0].split()))


@seed(4)
@given(st.sampled_from([ASKED, "Oak?"]), ANY_MAIL)
def test_an_opening_sentence_is_never_lost(asked, rest):
    assert cleaned([asked, f"The lamp ships today.\n\n{rest}"])[0].startswith(
        "The lamp ships today."
    )


@pytest.mark.parametrize("rule", ["", "-----Original Message----- "])
def test_a_mail_that_an_export_put_on_one_line(rule):
    headers = "From: Ines Sent: 4 March 2025 11:00 To: Help Subject: Lamp"
    assert alone(f"It ships today. {rule}{headers} When does it ship?") == "It ships today."


def test_a_customer_may_tell_what_someone_wrote_to_them():
    text = "Where is it?\n\nOn March 3, 2025, DHL wrote:\nYour parcel is delayed."
    assert cleaned([text]) == [text]


REGISTERED = (
    "Ashgrove Pianos Ltd is registered in England, no. 04412345. Registered "
    "office: 3 Mill Yard, Ludlow."
)
SIGNED = "\n\nKind regards,\nNora Quill\nAshgrove Pianos | 01632 960 411\n\n"


def test_a_footer_is_known_however_it_is_wrapped():
    said = [f"We can come on day {day}." for day in range(6)]
    footers = [REGISTERED, textwrap.fill(REGISTERED, 72), textwrap.fill(REGISTERED, 62)] * 2
    threads = [["When?", text + SIGNED + end] for text, end in zip(said, footers, strict=True)]
    assert cleaned(*threads) == said


def test_a_wrapped_sentence_under_a_signature_is_not_cut_in_half():
    text = alone("We can come." + SIGNED + textwrap.fill(REGISTERED, 72))
    assert text == f"We can come.\n\n{REGISTERED}"
