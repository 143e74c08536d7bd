import gzip
import re
from collections import Counter

import pytest

from eed_assist.chat import Turn
from eed_assist.demo import sample
from eed_assist.language.questions import with_subject
from eed_assist.privacy.slots import UNANSWERED
from eed_assist.retrieval.sync import refresh
from eed_assist.suggest.assistant import Assistant
from exports import demo_chats
from exports.demo_chats import cast


@pytest.fixture(scope="module")
def assistant():
    with sample.demo_home() as home, Assistant(home) as assistant:
        yield assistant


def test_the_shipped_chats_are_what_the_generator_writes(tmp_path):
    demo_chats.write(tmp_path / "chats.gz")
    # Compressed bytes differ between builds of zlib.
    assert gzip.decompress((tmp_path / "chats.gz").read_bytes()) == gzip.decompress(
        sample.CHATS_FILE.read_bytes()
    )


def test_the_chats_are_varied_and_say_that_they_are_invented():
    chats = list(sample.chats())
    texts = [turn.text for chat in chats for turn in chat.turns]
    openings = Counter(chat.turns[0].text for chat in chats)
    assert {chat.source for chat in chats} == {"invented"}
    assert len(openings) > 0.75 * len(chats) >= 450
    assert not [text for text in texts if re.search(r"[\[\]{}|]", text)]
    hosts = {host for text in texts for host in re.findall(r"(?:@|://)([\w.]*\w)", text)}
    assert hosts == {"fernhollow.example", "example.com", "example.org", "example.net"}


def test_the_home_is_its_own_and_is_removed(home):
    with sample.demo_home() as demo:
        assert demo.load_settings().agent_name == sample.AGENT
    assert not demo.path.exists()
    assert not home.path.exists()


def test_the_shipped_model_is_in_use(assistant):
    assert assistant.status().model is not None


@pytest.mark.parametrize("message", sample.MESSAGES)
def test_each_message_is_new_and_gets_replies_without_a_past_customer_in_them(assistant, message):
    assert message not in {turn.text for chat in sample.chats() for turn in chat.turns}
    answer = assistant.suggest([Turn("customer", message)])
    offered = " ".join(suggestion.text for suggestion in answer.suggestions)
    assert answer.suggestions
    assert not set(re.findall(r"\w+", offered)) & {*cast.FIRST_NAMES, *cast.SURNAMES}
    assert all(order in message for order in re.findall(r"FH-\d+", offered))


def test_the_first_message_shows_a_filled_slot(assistant):
    answer = assistant.suggest([Turn("customer", sample.MESSAGES[0])])
    assert any("FH-482913" in suggestion.text for suggestion in answer.suggestions)


def test_a_one_off_answers_a_freshly_worded_mail(real_encoder):
    mail = with_subject([Turn("customer", sample.MAILS["Lost its puff"])], "Lost its puff")
    with sample.demo_home() as home:
        refresh(home)
        with Assistant(home) as assistant:
            first = assistant.suggest(mail, one_offs=True).suggestions[0]
    assert "tennis balls" in first.text and first.unshared


def test_the_weights_on_screen_follow_meaning(real_encoder):
    message = "the zip came off on day one, pretty annoyed"
    two = "my parcel still isnt here and its been two weeks. also can I change the size?"
    with sample.demo_home() as home:
        refresh(home)
        with Assistant(home) as assistant:
            answer, both = (assistant.suggest([Turn("customer", text)]) for text in (message, two))
    assert answer.weighed_by == "model"
    assert sum(one.weight for one in both.exemplars if "arrived" in one.context) > 0.25
    written = "\n".join(turn.text for chat in sample.chats() for turn in chat.turns)
    for suggestion in both.suggestions:  # no splice of two exemplars
        said = UNANSWERED.sub("", suggestion.text).strip()
        assert set(re.split(r"(?<=[.?!])\s+", said)) <= set(re.split(r"(?<=[.?!])\s|\n", written))
    assert "damaged" in answer.exemplars[0].reply
