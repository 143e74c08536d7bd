import pytest

from eed_assist.chat import Turn
from eed_assist.desk.state.chats import LiveChat

BODY = "Hello,\n\nCan I return the boots? They are unused."


@pytest.mark.parametrize(
    "labels", [("From", "Sent", "To", "Subject"), ("Von", "Gesendet", "An", "Betreff")]
)
def test_a_pasted_mail_gives_its_subject_words_and_writer(labels):
    values = ("Imogen Strand <imogen@strand.example>", "4.1.2027 09:12", "Help", "Re: Order 91001")
    headers = "\n".join(map(": ".join, zip(labels, values, strict=True)))
    text = f"{headers}\n\n{BODY}\n\nKind regards,\nImogen\n\n{headers}\n\nAn older mail."
    chat = LiveChat()
    assert (chat.paste(text), chat.paste(text)) == (1, 0)
    (turn,) = chat.turns
    assert (chat.subject, turn.text) == ("Order 91001", BODY)
    assert (turn.author, turn.address) == ("Imogen Strand", "imogen@strand.example")


@pytest.mark.parametrize(
    "above", ["", "From: Imogen Strand <imogen@strand.example>\nSent: 4.1.2027 09:12\nTo: Help\n"]
)
def test_headers_are_no_speakers_and_the_subject_goes_with_its_mail(above):
    chat = LiveChat()
    chat.paste(f"{above}Subject: Boots\n\nI have worn them for 5 days. Can I return them?")
    assert (chat.subject, [turn.text[:11] for turn in chat.turns]) == ("Boots", ["I have worn"])
    chat.undo()
    chat.write("Are you open?")
    chat.add_message()
    assert chat.subject == ""


@pytest.mark.parametrize("ending", ["Thanks,\nImogen Strand", "Regards, Imogen Strand"])
def test_the_name_in_a_cut_signature_becomes_the_author(ending):
    chat = LiveChat()
    chat.paste(f"{BODY}\n\n{ending}")
    assert [(turn.text, turn.author) for turn in chat.turns] == [(BODY, "Imogen Strand")]


def test_a_pasted_answer_loses_its_quote_of_the_chat():
    reply = "Yes, within fourteen days of the delivery."
    chat = LiveChat(turns=(Turn("customer", BODY), Turn("agent", reply, author="Dana")))
    chat.paste(f"Good, where do I send them?\n\nYsgrifennodd Dana am 09:30:\n{reply}")
    assert chat.turns[-1].text == "Good, where do I send them?"


@pytest.mark.parametrize(
    "text", ["Imogen Strand\n12 Mill Lane\n0113 555 0100", "ok\nthanks", "> error 5", "Regards"]
)
def test_a_chat_message_stays_as_it_is(text):
    chat = LiveChat()
    chat.paste(text)
    assert [turn.text for turn in chat.turns] == [text]
