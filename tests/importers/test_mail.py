import base64
import html
from email.message import EmailMessage
from itertools import permutations

import pytest
from hypothesis import HealthCheck, given, seed, settings
from hypothesis import strategies as st

from eed_assist.importers.mail.mime import body_text
from eed_assist.importers.markup import from_html, from_markdown

ANN, SHOP, DEPOT = "Ann Öz <ann@example.org>", "help@example.com", "depot@example.net"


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
    ("markup", "text"),
    [
        ("<ul><li>a</li>\n<li>b&nbsp;<b>c</b></li></ul>", "a\nb c"),
        (
            "a<TABLE><tr><td>b</td><td><P>c</P></td></tr><tr><td>d</td></tr></TABLE>e",
            "a\nb\nc\nd\ne",
        ),
        ('<a href="https://x.example"><img src="logo"><br></a>a', "a"),
        ("a<br/><br>b<style>p{}</style><!-- c -->", "a\n\nb"),
        ("<pre>a\nb</pre><div style='display:none'><p hidden>c</p></div>", "a\nb"),
        ("Write to <ann@example.org> &amp; wait", "Write to <ann@example.org> & wait"),
    ],
)
def test_html(markup, text):
    assert from_html(markup) == text


@pytest.mark.parametrize(
    ("markdown", "text"),
    [
        ("It is 10*20*30 cm.\n\n* one\n* two", "It is 10*20*30 cm.\n\n* one\n* two"),
        ("*Fees apply.\n\nSee the list*", "*Fees apply.\n\nSee the list*"),
        ("**Do *not* wash it**", "Do not wash it"),
        ("[Size](https://a.example/ü_(eu) 'Chart')![](x.png)", "Size (https://a.example/ü_(eu))"),
    ],
)
def test_markdown_that_is_nested_or_only_looks_like_markup(markdown, text):
    assert from_markdown(markdown) == text


def test_markdown_loses_its_marks_only():
    text = "**Hold** _it_, 2 * 3 * 4, my_file_name, [help](https://example.com)"
    assert from_markdown(text) == "Hold it, 2 * 3 * 4, my_file_name, help (https://example.com)"


@given(
    st.lists(st.text("a<>&;\"'/pé", min_size=1), min_size=1),
    st.sampled_from(["<p>{}</p>", "{}<br>", '<div class="x"><span>{}</span></div>']),
)
def test_escaped_text_comes_back_from_html(lines, shape):
    assert from_html("".join(shape.format(html.escape(line)) for line in lines)) == "\n".join(lines)


def raw(headers, body):
    top = f"From - Fri Mar 14 09:00:00 2025\nTo: {SHOP}\nDate: Fri, 14 Mar 2025 09:00:00 +0100\n"
    encoded = (
        part if isinstance(part, bytes) else part.encode() for part in (top, headers, "\n\n", body)
    )
    return b"".join(encoded) + b"\n\n"


@pytest.mark.parametrize(
    ("text", "encoding", "label"),
    [
        ("It’s €5.", "cp1252", "iso-8859-1"),
        ("Grüße aus Köln", "utf-8", "iso-8859-1"),
        ("Grüße aus Köln", "cp1252", "utf-8"),
        ("Grüße aus Köln", "cp1252", "unknown-8bit"),
        ("Где мой заказ?", "koi8-r", "KOI8-R"),
        ("Где мой заказ?", "cp1251", "x-cp1251"),
        ("สวัสดี", "cp874", "windows-874"),
        ("똠방각하", "cp949", "ks_c_5601-1987"),
        ("朱镕基", "gbk", "gb2312"),
        ("①届きません", "cp932", "x-sjis"),
        ("届きません", "iso-2022-jp", "iso-2022-jp"),
        ("Hello", "ascii", "base64"),
    ],
)
def test_charset_labels(text, encoding, label, read):
    headers = f"From: {ANN}\nContent-Type: text/plain; charset={label}\nSubject: ".encode()
    subject = f"=?{label}?b?{base64.b64encode(text.encode(encoding)).decode()}?=".encode()
    box = raw(headers + subject, text.encode(encoding))
    chat = read(box + raw(f"From: {SHOP}", "x"), agents=(SHOP,))[0]
    assert chat.subject == chat.turns[0].text == text


@pytest.mark.parametrize(
    "headers",
    [
        f"From: Website <{SHOP}>\nReply-To: {ANN}",
        f"From: Forms <mail@forms.example>\nReply-To: {ANN}\nAuto-Submitted: auto-generated",
        f"From: \"'Ann Öz' via Help\" <{SHOP}>\nX-Original-Sender: ann@example.org\n"
        f"Precedence: bulk\nList-Post: <mailto:{SHOP}>",
        f"From: {ANN}\nReply-To: {SHOP}",
        "From: Öz, Ann <ann@example.org>",
    ],
)
def test_the_writer_is_found_behind_forms_and_groups(headers, read):
    reply = mail(2, SHOP, ANN, "Yes.", Reply_To="ticket-1@desk.example")
    box = (
        raw(f"{headers}\nMessage-ID: <1@x>", "Oak?") + b"From - Fri Mar 14 09:00:00 2025\n" + reply
    )
    (chat,) = read(box, agents=(SHOP,))
    assert [(turn.role, turn.address) for turn in chat.turns] == [
        ("customer", "ann@example.org"),
        ("agent", SHOP),
    ]


@pytest.mark.parametrize("headers", [f"From: {SHOP}", "From: noreply@forms.example"])
def test_a_form_may_name_its_writer_only_in_its_text(headers, said):
    text = f"New message.\n\nFrom: {ANN}\nSubject: Wood\n\nOak?"
    box = raw(f"{headers}\nMessage-ID: <1@x>", text) + b"From - Fri Mar 14 09:00:00 2025\n"
    assert said(box + mail(2, SHOP, ANN, "Yes."), agents=(SHOP,)) == [[f"c: {text}", "a: Yes."]]


def test_an_odd_mail_is_named_and_the_rest_is_stored(store, stored, write):
    odd = [
        raw("Subject: nobody", "Hi"),
        raw(f"From: {ANN}\nContent-Type: text/html", "<b>x</b>" * 20_000),
        raw(f"From: {ANN}", "long " * 30_000),
    ]
    readable = [
        raw(f"From: {ANN}\nSubject: Only a subject", ""),
        raw(
            f"From: {ANN}\nContent-Type: multipart/mixed; boundary=x", "No parts\nFrom May 9:00 on"
        ),
        raw(f"From: {ANN}", "Short\n\nOn 4 March 2025, Help wrote:\n" + "> long\n" * 30_000),
        raw(f"From: {SHOP}", "INTERNAL"),
    ]
    found = store(write(b"".join(readable + odd)), agents=(SHOP,))
    assert (found.refused, len(found.skipped)) == ([], 3)
    texts = [turn.text for chat in stored() for turn in chat.turns]
    assert texts == ["Only a subject", "No parts\nFrom May 9:00 on", "Short"]


@pytest.mark.parametrize("plain", ["", "This mail needs an HTML viewer.", "Print it here."])
def test_the_html_version_is_read_where_the_plain_one_lacks_something(plain):
    message = EmailMessage()
    message.set_content(plain)
    message.add_alternative('<p>Print it <a href="https://x.example">here</a>.</p>', "html")
    assert body_text(message) == "Print it here (https://x.example)."


@seed(1)
@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.integers(0, len(THREAD[5])), st.integers(0, 30), st.binary(max_size=8))
def test_no_damage_to_one_mail_refuses_the_mailbox(said, at, length, noise):
    damaged = THREAD[5][:at] + noise + THREAD[5][at + length :]
    box = [THREAD[0], mail(7, SHOP, ANN, "Sorry.", References="<1@x>"), damaged]
    chats = said(
        b"".join(b"From - Fri Mar 14 09:00:00 2025\n" + m + b"\n" for m in box), agents=(SHOP,)
    )
    assert "c: Ça fuit.\nFrom the base." in chats[0]


@pytest.mark.parametrize(
    ("text", "is_form"),
    [
        ("Name: Ann\nE-mail: ann@example.org\nMessage: Oak?", True),
        ("Your address\nann@example.org\n\nYour message\nOak?", True),
        ("Please tell ann@example.org that we have oak. She is a pain.", False),
        (f"A pain.\n\nFrom: ann@example.org\nSent: 4 March 2025 11:00\nTo: {SHOP}\n\nOak?", False),
    ],
)
def test_a_form_on_the_teams_own_domain_is_told_from_a_colleague(text, is_form, said):
    domain = SHOP[SHOP.index("@") :]
    box = raw(f"From: www{domain}\nMessage-ID: <1@x>", text) + b"From - Fri Mar 14 09:00:00 2025\n"
    found = said(box + mail(2, SHOP, ANN, "Yes."), agents=(domain,))
    assert found == [[f"c: {text}"] * is_form + ["a: Yes."]]


def boxed(*mails):
    return b"".join(b"From - Fri Mar 14 09:00:00 2025\n" + data + b"\n" for data in mails)


def test_an_answer_follows_its_question_though_the_customers_clock_is_ahead(said):
    late = mail(1, ANN, SHOP, "Oak?").replace(b"09:01", b"11:01")
    assert said(boxed(late, mail(2, SHOP, ANN, "Yes.")), agents=(SHOP,)) == [["c: Oak?", "a: Yes."]]


def test_a_copied_colleague_is_a_customer_and_a_third_partys_colleague_is_not(said):
    box = boxed(
        mail(1, ANN, SHOP, "Oak?", Cc="bo@example.org"),
        mail(2, "bo@example.org", SHOP, "Or ash?"),
        mail(3, SHOP, DEPOT, "INTERNAL which?"),
        mail(4, "lee@example.net", SHOP, "INTERNAL both"),
        mail(5, SHOP, "bo@example.org", "Both."),
    )
    assert said(box, agents=(SHOP,)) == [["c: Oak?", "c: Or ash?", "a: Both."]]


def test_replies_that_share_an_id_stay_in_their_own_threads(said):
    bo = "bo@example.org"
    box = boxed(
        mail(1, ANN, SHOP, "Oak?"),
        mail(1, bo, SHOP, "Ash?").replace(b"<1@x>", b"<9@x>"),
        mail(2, ANN, SHOP, "Hello?"),
        mail(2, bo, SHOP, "Hello?").replace(b"<1@x>", b"<9@x>"),
        mail(3, SHOP, bo, "Ash, yes.", References="<9@x> <2@x>"),
    )
    assert said(box, agents=(SHOP,)) == [
        ["c: Oak?", "c: Hello?"],
        ["c: Ash?", "c: Hello?", "a: Ash, yes."],
    ]


@pytest.mark.parametrize("exports", list(permutations([(0,), (1,), (0, 1)], 2)))
def test_exports_with_different_answers_to_a_circular_give_a_chat_each(
    write, store, stored, exports
):
    circular = mail(1, SHOP, "undisclosed-recipients:;", "We are closed on Friday.")
    texts = "Can I collect my lamp on Thursday?", "Please move my repair to Monday."
    answers = [
        mail(2 + n, sender, SHOP, texts[n]).replace(b"To: <2@x>", b"To: <1@x>")
        for n, sender in enumerate((ANN, "bo@example.org"))
    ]
    for export in exports:
        box = boxed(circular, *(answers[n] for n in export))
        store(write(box.replace(b"@x>", b"@mail.example>")), agents=(SHOP,))  # long ids count
    asked = [[turn.text for turn in chat.turns if turn.role == "customer"] for chat in stored()]
    assert sorted(asked) == [[text] for text in texts]
