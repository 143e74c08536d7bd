import html
from email.message import EmailMessage

import pytest
from hypothesis import given
from hypothesis import strategies as st

from eed_assist.importers.mail import cleaning
from eed_assist.importers.markup import from_html, from_markdown
from eed_assist.importers.reading import Message

ANN, SHOP, DEPOT = "Ann Öz <ann@example.org>", "help@example.com", "depot@example.net"


def own_words(text):
    return cleaning.own_words(Message("agent", text))


def mail(number, sender, to, body, subtype="plain", **headers):
    message = EmailMessage()
    message["From"], message["To"], message["Message-ID"] = sender, to, f"<{number}@x>"
    message["Date"] = f"Fri, 14 Mar 2025 09:{number:02}:00 +0100"
    if number > 1:
        message["In-Reply-To"] = f"<{number - 1}@x>"
    for name, value in headers.items():
        message[name.replace("_", "-")] = value
    message.set_content(body, subtype=subtype, cte="quoted-printable")
    message.add_attachment("INTERNAL", filename="log.txt")
    return message.as_bytes()


THREAD = [
    mail(1, ANN, SHOP, "Ça fuit.\nFrom the base.\n\nSent from my phone"),
    mail(2, SHOP, ANN, "We got it.", Auto_Submitted="auto-replied"),
    mail(3, SHOP, DEPOT, "INTERNAL is this the bad batch?"),
    mail(4, DEPOT, SHOP, "INTERNAL yes"),
    mail(5, SHOP, ANN, "Unsent", X_Gmail_Labels="Drafts"),
    mail(6, SHOP, ANN, "<p>A new one is coming.</p><blockquote>Ça</blockquote>", "html"),
]
SAID = [["c: Ça fuit.\nFrom the base.", "a: A new one is coming."]]


@pytest.mark.parametrize("line_end", [b"\n", b"\r\n", b"\r"])
def test_an_mbox_gives_what_passed_between_customer_and_agent(said, line_end):
    box = b"".join(b"From - Fri Mar 14 09:00:00 2025\n" + data + b"\n" for data in THREAD[::-1])
    assert said(box.replace(b"\n", line_end), agents=("@example.com",)) == SAID


@pytest.mark.parametrize("line_end", [b"\n", b"\r"])
def test_a_thread_is_joined_across_files(said, write, tmp_path, line_end):
    for number, data in enumerate(THREAD * 2):
        write(data.replace(b"\n", line_end), f"mail/{number}.eml")
    assert said(tmp_path / "mail", agents=(SHOP,)) == SAID


@pytest.mark.parametrize(
    "tail",
    [
        "On Fri, 14 Mar 2025 at 09:30, Ann <\nann@example.org> wrote:\n> Help",
        "Am 14.03.2025 um 09:30 schrieb Ann:\nHilfe",
        "-----Original Message-----\nHelp",
        "________\nFrom: Ann\nSent: Friday\n\nHelp",
        "-- \nSam",
        "Kind regards,\nSam Reed\nSupport | 555 0100",
    ],
)
def test_quotes_and_signatures_are_cut(tail):
    assert own_words(f"Hi,\n\nIt is sent.\n\n{tail}") == "Hi,\n\nIt is sent."


@pytest.mark.parametrize(
    "text",
    ["Hi\nThanks,\nthat helps. Where is it?", "On Monday you wrote:\nit leaks", "Go\nFrom: Leeds"],
)
def test_ordinary_words_are_not_cut(text):
    assert own_words(text) == text


def test_answers_between_quoted_lines_stay():
    assert own_words("On 14 Mar, Ann wrote:\n> Red?\nYes.\n> Big?\nNo.") == "Yes.\nNo."


@pytest.mark.parametrize(
    ("markup", "text"),
    [
        ("<ul><li>a</li>\n<li>b&nbsp;<b>c</b></li></ul>", "a\nb c"),
        ("a<br/><br>b<style>p{}</style><!-- c -->", "a\n\nb"),
        ("<pre>a\nb</pre><div style='display:none'><p hidden>c</p></div>", "a\nb"),
        ("Write to <ann@example.org> &amp; wait", "Write to <ann@example.org> & wait"),
    ],
)
def test_html(markup, text):
    assert from_html(markup) == text


def test_markdown_loses_its_marks_only():
    text = "**Hold** _it_, 2 * 3 * 4, my_file_name, [help](https://example.com)"
    assert from_markdown(text) == "Hold it, 2 * 3 * 4, my_file_name, help (https://example.com)"


@given(
    st.lists(st.text("a<>&;\"'/pé", min_size=1), min_size=1),
    st.sampled_from(["<p>{}</p>", "{}<br>", '<div class="x"><span>{}</span></div>']),
)
def test_escaped_text_comes_back_from_html(lines, shape):
    assert from_html("".join(shape.format(html.escape(line)) for line in lines)) == "\n".join(lines)


@given(st.lists(st.sampled_from(["a", "", "> b", "--", "On 1 May, A wrote:", "Best,", "Sam"])))
def test_cutting_invents_no_line(lines):
    assert set(own_words("\n".join(lines)).splitlines()) <= set(lines)
