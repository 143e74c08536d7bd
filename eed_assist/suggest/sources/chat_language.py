"""Telling the customer's language, where it may not be that of every answer."""

from eed_assist.language.identification import language_among, vote
from eed_assist.language.terms import terms
from eed_assist.privacy.slots import SLOT
from eed_assist.retrieval.index import Hits
from eed_assist.suggest.context import SuggestionContext

VOTERS = 30  # hits by words
FOREIGN_WORDS, FOREIGN_SHARE = 3, 0.7  # of a message, that no chat or article holds


def chat_language(context: SuggestionContext, hits: Hits) -> str:
    """Its code, or "" where the team has one language and the customer seems to write it too.

    The identifier takes half a second to load, so the history's own words are asked first.
    """
    index, articles = context.catalog.index, context.catalog.articles
    text = SLOT.sub(" ", context.message.open_question or context.message.text)
    words = [term for term in terms(text)[:60] if term.isalpha()]
    unseen = sum(
        not index.knows(word) and not (articles and articles.knows(word)) for word in words
    )
    if unseen >= max(FOREIGN_WORDS, FOREIGN_SHARE * len(words)) and (found := language_among(text)):
        return found
    if len(spoken := index.metadata.languages) > 1:
        replies = {reply.id: reply.language for reply in index.replies(hits.replies[:VOTERS])}
        votes = zip(map(replies.get, hits.replies[:VOTERS]), hits.closeness() ** 2, strict=False)
        return vote(
            (language, weight) for language, weight in votes if language and language in spoken
        )
    written = articles.written_in if articles else set()
    return language_among(text, written) if len(written) > 1 and words else ""
