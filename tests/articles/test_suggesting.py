from contextlib import closing

import pytest

from eed_assist.articles.adding import remove_articles
from eed_assist.cli.protocol import as_json
from eed_assist.files import current_folder
from eed_assist.retrieval.articles.index import ArticleIndex
from eed_assist.retrieval.articles.writer import refresh_articles
from eed_assist.retrieval.vectors.encoder import Encoder, suited_name
from eed_assist.store.database import connect
from eed_assist.store.rules import Rule, add_rules
from eed_assist.suggest.assistant import Assistant
from tests.articles.support import CENTRE, DELIVERY, RETURNS, WARRANTY, add
from tests.support import store, texts, turns

ASK = "How do I return an unused item?"


@pytest.fixture(params=["words", "meaning"])
def assistant(request, home, tmp_path):
    if request.param == "meaning":
        request.getfixturevalue("encoder")
    add(home, tmp_path)
    with Assistant(home) as assistant:
        yield assistant


def test_a_home_with_no_chats_is_served(assistant):
    answer = assistant.suggest(turns(ASK))
    first = answer.suggestions[0]
    assert (first.text, first.source, first.title) == (RETURNS, "article", "Returning an item")
    assert as_json(answer)["articles"][0]["text"] == RETURNS
    assert assistant.status().articles == len(CENTRE)


@pytest.mark.parametrize(
    "last",
    ["Thanks, bye", "ok great, thank you so much!", "Merci beaucoup", "Thanks, that sorted me out"],
)
def test_thanks_bring_no_article(assistant, last):
    for chat in turns(last), turns(ASK, RETURNS, last):
        answer = assistant.suggest(chat)
        assert not answer.articles and not answer.suggestions


def test_a_request_may_end_in_thanks(assistant):
    request = "I would like to return an unused item. Thanks, Ada"
    for chat in turns(request), turns("Is there a warranty?", WARRANTY, request):
        assert texts(assistant.suggest(chat))[0] == RETURNS
    assert not assistant.suggest(
        turns(ASK, RETURNS, "Thanks, I will return the item unused")
    ).articles


@pytest.mark.parametrize(
    ("articles", "asked"),
    [
        (
            {
                "退货政策": "未使用的商品可以在十四天内退货，运费由我们承担。",
                "配送时间": "标准配送需要三到五个工作日，每个包裹都可以跟踪。",
            },
            "请问商品可以退货吗？",
        ),
        (
            {
                "Rückgabe": "Sie können unbenutzte Artikel innerhalb von 14 Tagen zurückgeben.",
                "Lieferzeit": "Die Lieferung dauert drei bis fünf Werktage und ist versichert.",
            },
            "Kann ich einen Artikel zurückgeben?",
        ),
    ],
)
def test_an_english_encoder_is_not_used_on_other_languages(
    home, tmp_path, encoder, articles, asked
):
    add(home, tmp_path, articles)
    with Assistant(home) as assistant:
        assert texts(assistant.suggest(turns(asked))) == [next(iter(articles.values()))]
        assert not assistant.reload()
    assert ArticleIndex(current_folder(home.articles)).metadata.encoder == "spelling"
    assert suited_name(home) == "multilingual"


def test_a_question_stays_open_while_details_are_asked_for(assistant):
    chat = turns(ASK, "Can I have your order number?", "It's 482913", "And your name?", "Ada Obi")
    assert texts(assistant.suggest(chat))[0] == RETURNS


@pytest.mark.parametrize("last", ["Thanks. Does the tent have a warranty?", "Tent Warranty"])
def test_a_new_subject_wins_over_the_last_answer(assistant, last):
    chat = turns(ASK, RETURNS, last)
    assert texts(assistant.suggest(chat))[0] == WARRANTY


def test_an_edit_and_a_removal_arrive_at_once(assistant, home, tmp_path):
    assert not assistant.reload()
    add(home, tmp_path, {"Returning an item": RETURNS.replace("14", "21")}, url="https://a.example")
    assert assistant.reload()
    link = "\n\nReturning an item: https://a.example"
    assert texts(assistant.suggest(turns(ASK)))[0] == RETURNS.replace("14", "21") + link
    remove_articles(home, ["Returning an item"])
    assert assistant.reload()
    assert "days. The return" not in str(assistant.suggest(turns(ASK)))


def test_completions_follow_an_article(assistant):
    assert (
        assistant.complete(turns(ASK), "Sure. You can ret") == "urn any unused item within 14 days."
    )
    assert assistant.complete(turns("Hi"), "Standard delivery takes") == " 3 to 5 working days."
    assert not assistant.complete(turns(ASK), "You can return any", source="saved")


def test_an_internal_article_is_only_shown(assistant, home, tmp_path):
    secret = "Agents may waive the return label fee for an angry customer."
    add(home, tmp_path, {"Waiving the fee": secret}, internal=True)
    assistant.reload()
    chat = turns("Can you waive the return label fee?")
    answer = assistant.suggest(chat)
    assert answer.articles[0].internal and assistant.search_articles("waive")[0].internal
    assert "angry" not in " ".join(texts(answer) + texts(assistant.suggest(chat, draft="Agents")))
    assert not any(assistant.complete(chat, secret[:end]).count("waive") for end in range(20))
    assert not assistant.complete(chat, secret[:45])


def test_rules_hold_for_articles(assistant, home):
    with closing(connect(home)) as db:
        add_rules(db, [Rule("block_phrase", "$4.5"), Rule("reword_phrase", "two years", "3 years")])
    assistant.reload()
    assert "4.50" not in str(assistant.suggest(turns(ASK)))
    assert "3 years" in texts(assistant.suggest(turns("Does the tent have a warranty?")))[0]


def test_search_forgives_typos_and_an_article_can_be_read(assistant):
    assert assistant.search_articles("warrenty")[0].text == WARRANTY
    assert [one.text for one in assistant.article("Delivery times")] == [DELIVERY]
    assert len(assistant.search_articles("")) == len(CENTRE)


def test_a_long_passage_gives_its_relevant_sentences_and_whole_lists(home, tmp_path):
    filler = "Our founders met on a mountain in the winter and have climbed together since. " * 6
    steps = "To descale the kettle:\n1. Add vinegar.\n2. Boil it.\n3. Rinse twice."
    add(home, tmp_path, CENTRE | {"About us": f"{filler}\n\n{steps}"})
    with Assistant(home) as assistant:
        assert texts(assistant.suggest(turns("How do I descale the kettle?")))[0] == steps


def test_past_answers_lead_to_the_article_whose_words_they_use(home, tmp_path):
    add(home, tmp_path)
    asked = "My zipper snapped off"
    with Assistant(home) as assistant:
        assert not assistant.suggest(turns(asked)).familiar
        store(home, *((f"{asked} {'again ' * n}", f"Oh no. {WARRANTY}") for n in range(5)))
        assistant.reload()
        assert assistant.suggest(turns(asked)).articles[0].id == "Tent warranty"


def test_only_changed_text_is_embedded_again(home, tmp_path, encoder, monkeypatch):
    add(home, tmp_path)
    seen, embed = [], Encoder.embed
    monkeypatch.setattr(Encoder, "embed", lambda *given: seen.extend(given[1]) or embed(*given))
    add(home, tmp_path, {"Tent warranty": "It lasts for life."})
    assert seen == ["It lasts for life."]


def test_damage_to_any_file_is_repaired(home, tmp_path, encoder):
    add(home, tmp_path)
    for pattern in "*.db", "arrays.npz", "*.json", "words/*.idx", "embedded.npz":
        for path in current_folder(home.articles).glob(pattern):
            path.write_bytes(path.read_bytes()[::-1])
        with Assistant(home) as assistant:
            assert texts(assistant.suggest(turns(ASK)))[0] == RETURNS
    refresh_articles(home, full=True)
    assert len(list(home.articles.glob("v-*"))) == 1


@pytest.mark.parametrize("internal", [False, True])
def test_a_public_articles_sentence_is_trusted_in_a_past_reply(home, tmp_path, internal):
    sentence = "Rub the zipper with beeswax until it glides."
    store(home, ("My zipper sticks", sentence))
    add(home, tmp_path, {"Care": f"Dry it well. {sentence}"}, internal=internal)
    with Assistant(home) as assistant:
        answer = assistant.suggest(turns("My zipper sticks"), source="history")
    assert (sentence in texts(answer)) is not internal


@pytest.mark.parametrize("mark", ["- ", "\n"])
def test_an_excerpt_holds_all_of_the_list_that_it_leads_up_to(home, tmp_path, mark):
    items = "\n".join(f"{mark}Zone {n}: {'It takes a while. ' * 8}".rstrip() for n in range(5))
    text = f"We deliver parcels abroad.\n\nThese are the zones:\n{items}"
    add(home, tmp_path, {"Parcels abroad": text})
    with Assistant(home) as assistant:
        assert (
            assistant.suggest(turns("Do you deliver parcels abroad?")).suggestions[0].text == text
        )
