"""Ghost text: what probably follows a draft."""

from eed_assist.retrieval.phrasebook import END, START, words
from eed_assist.suggest.situation import Situation


def complete(situation: Situation, draft: str) -> str:
    """The rest of the word in hand, as the likeliest replies have it."""
    *history, start = [START, *words(situation.reading.mask(draft))] + [""] * (not draft)
    book = situation.phrasebook
    for span in reversed(list(book.following(history))):
        for number in book.table[0, span][book.weights[span].argsort()[::-1]]:
            word = book.vocabulary[number]
            if word.startswith(start) and word not in (start, END) and "{" not in word:
                return word[len(start) :] if situation.reading.allows(word) else ""
    return ""
