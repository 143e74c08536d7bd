"""Whole threads, as mail programs write them, come back as what each person typed."""

import html
import textwrap
from email.message import EmailMessage

from hypothesis import HealthCheck, given, seed, settings
from hypothesis import strategies as st

PEOPLE = ("Ines Marlow <ines@postbox.example>", "Corin Vale <help@fernhill.example>")
SENTENCES = [
    "The lamp that came on Tuesday flickers whenever the door is opened.",
    "Could you send another one before the end of the month, please?",
    "We will post a new bulb today, and you can keep the old one.",
    "Hold the switch for ten seconds and then unplug the lamp from the wall.",
    "Das Regal kommt am Freitag zwischen acht und zwölf Uhr.",
    "La housse se lave à trente degrés, mais ne va pas au sèche-linge.",
    "Посылка уже в пути и придёт в четверг.",
    "我们明天会给您寄一个新的灯泡，请注意查收。",
    "On 3 March I asked about it at 10:30, but nobody wrote back.",
    "The form is at https://fernhill.example/returns and takes a minute.",
    "Yes.",
]
ENDINGS = [
    "",
    "Kind regards,\n{name}",
    "{name}",
    "Sent from my iPhone",
    "Cofion,\n{name}\n555 0100",
]
HEADINGS = [
    "On Tue, 4 Mar 2025 at 11:00, {who} wrote:",
    "{who} schrieb am Di., 4. März 2025, 11:00:",
    "Ar 4 Maw 2025, am 11:00, ysgrifennodd {who}:",
    "2025年3月4日(火) 11:00 {who}:",
    "From: {who}\nSent: 04 March 2025 11:00\nTo: Someone\nSubject: Lamp",
    "-----\nLähettäjä: {who}\nLähetetty: 4.3.2025 11.00\nAihe: Lamp",
]
MAIL = st.tuples(
    st.lists(st.sampled_from(SENTENCES), min_size=1, max_size=3, unique=True),
    st.sampled_from(ENDINGS),
    st.sampled_from(HEADINGS),
    st.sampled_from(["marked", "unmarked", "wrapped", "below", "html"]),
)


def wrap(text):
    lines = text.split("\n")
    return "\n".join(textwrap.fill(line, 72, break_long_words=False) for line in lines)


def as_html(text):
    return "".join(f"<div>{html.escape(line) or '<br>'}</div>" for line in text.split("\n"))


@seed(5)
@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], deadline=None)
@given(st.lists(MAIL, min_size=2, max_size=4))
def test_each_mail_gives_what_its_author_typed(said, mails):
    box, typed, body = b"", [], ""
    for at, (sentences, ending, heading, style) in enumerate(mails):
        sender, other = PEOPLE[at % 2], PEOPLE[1 - at % 2]
        own = f"Point {at + 1}. " + "\n\n".join(sentences)
        text = f"{own}\n\n{ending.format(name=sender.partition(' <')[0])}\n\n"
        heading, quote = heading.format(who=other) + "\n\n", body
        marked = textwrap.indent(quote, "> ", lambda line: True)
        body = {
            "unmarked": text + heading + quote,
            "wrapped": wrap(text + heading + marked),
            "below": f"{heading}{marked}\n{text}",
        }.get(style, text + heading + marked)
        body = body if at else text
        mail = EmailMessage()
        mail["From"], mail["To"], mail["Message-ID"] = sender, other, f"<{at}@x>"
        mail["References"] = "<0@x>"
        mail.set_content(body)
        if style == "html" and at:
            markup = f"{as_html(text + heading)}<blockquote>{as_html(quote)}</blockquote>"
            mail.set_content(markup, subtype="html")
        box += b"From - Tue Mar  4 11:00:00 2025\n" + mail.as_bytes() + b"\n"
        typed.append(f"{'ca'[at % 2]}: {own}")
    assert said(box, agents=("@fernhill.example",)) == [typed]
