from contextlib import closing

import pytest
from hypothesis import given
from hypothesis import strategies as st

from eed_assist.chat import Chat
from eed_assist.files import current_folder
from eed_assist.importers.run import import_chats
from eed_assist.retrieval.sync import open_index, refresh
from eed_assist.settings import Home
from eed_assist.text import printable
from tests.support import store, turns

TALKS = {
    "can't login": ("I can't login to the portal", "Try the reset link."),
    "Error: refund :) -now": ("Error: refund (pending)!", "Refunds take a week."),
    "快递在哪里": ("我的快递到哪里了", "快递明天送达。"),
    "где посылка": ("Где моя посылка?", "Посылка уже в пути."),
    "पार्सल कहाँ": ("मेरा पार्सल कहाँ है", "पार्सल रास्ते में है"),
    "достопримечательностями": ("карта с достопримечательностями", "Вот карта."),
}


@pytest.fixture(scope="module")
def index(tmp_path_factory):
    home = Home(tmp_path_factory.mktemp("index"))
    store(home, *TALKS.values())
    with closing(open_index(home)) as opened:
        yield opened


def nearest(index, *messages, query="fields"):
    hits = index.similar(turns(*messages), 5, query)
    return index.replies(hits.replies[:1])[0].text


@pytest.mark.parametrize("query", ["fields", "paper"])
@pytest.mark.parametrize("message", TALKS)
def test_any_script_and_punctuation_finds_its_pair(index, message, query):
    assert nearest(index, message, query=query) == TALKS[message][1]


@given(st.text(max_size=80))
def test_any_text_is_only_text_to_a_query(index, text):
    text = printable(text)
    scores = index.similar(turns(text), 5).scores
    assert scores == sorted(scores, reverse=True)
    assert {reply.text for reply in index.containing(text, 5)} <= {r for _, r in TALKS.values()}


def test_the_papers_query_counts_the_last_message_twice(home):
    store(home, ("apple", "hm", "plum", "Context."), ("pear", "hm", "melon", "Last."))
    with closing(open_index(home)) as index:
        hits = index.similar(turns("apple", "hm", "melon"), 4, "paper")
        replies = {reply.id: reply.text for reply in index.replies(hits.replies)}
        order = [replies[reply] for reply in hits.replies]
    assert order.index("Last.") < order.index("Context.")


def test_an_open_index_follows_new_and_grown_chats_without_a_rebuild(home):
    store(home, *((f"question {'abc'[n % 3]}", "Some answer.") for n in range(30)))
    with closing(open_index(home)) as index:
        grown = Chat("0", turns("question a", "Some answer.", "kayak?", "We rent those."), "test")
        import_chats(home, [grown, Chat("new", turns("a tent?", "Tents are upstairs."), "test")])
        assert refresh(home) == 2
        assert current_folder(home.indexes) == index.folder
        assert index.reload()
        assert index.pairs == 32
        assert nearest(index, "tent") == "Tents are upstairs."
        assert nearest(index, "question a", "Some answer.", "kayak") == "We rent those."
    assert refresh(home) == 0


def test_opening_catches_up_when_reindex_was_forgotten(home):
    store(home, ("hello", "Hi."))
    import_chats(home, [Chat("late", turns("a canoe?", "Canoes are outside."))])
    with closing(open_index(home)) as index:
        assert nearest(index, "canoe") == "Canoes are outside."
