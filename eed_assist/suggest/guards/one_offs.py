"""Taking out of a past answer what belongs to the case of the customer who was given it."""

import re
from collections.abc import Callable, Mapping
from functools import lru_cache
from itertools import pairwise

from eed_assist.language.clauses import clauses
from eed_assist.language.letters import OWN_NAMES
from eed_assist.language.words import content_words, cue
from eed_assist.privacy.detectors.claims import claim_of
from eed_assist.privacy.filling.repair import without_sentences
from eed_assist.privacy.masker import MaskedChat
from eed_assist.privacy.slots import SLOT
from eed_assist.privacy.tokens import Sentence, tokenised
from eed_assist.privacy.wording import Stretch
from eed_assist.retrieval.index import Index

# In a reply that is not about one order, only these kinds of claim go. Too many general statements
# look like a finding or a promise, so those stay, with their warning.
_PERSONAL = "action", "concession", "remark"
STORY_CHARS = 5000  # of what the past customer wrote, from its end
USEFUL_WORDS = 3  # that other customers were told too; with fewer, a sentence is only a remark
_OWN_THING = re.compile(rf"{cue('possessives')} .*", re.IGNORECASE)  # "…before my operation?"


def general_part(
    template: str,
    unshared: list[Stretch],
    story: Mapping[str, bool],
    told: Callable[[str], int],
    chat: MaskedChat,
) -> tuple[str, int]:
    """The sentences that could be said to anyone, and the number of story words left in them.

    A sentence stays or goes whole. `story` is what `story_words` gives, `told` counts the
    customers who were told a word, and `chat` is the present one.
    """
    kept, echoes = [], 0
    of_one_case = not OWN_NAMES.issuperset(SLOT.findall(template))
    for sentence in tokenised(template):
        text = template[sentence.start : sentence.end]
        goes, echoed = not OWN_NAMES.issuperset(SLOT.findall(chat.fill(text))), 0
        if not goes and any(sentence.start <= start < sentence.end for start, _ in unshared):
            echoed = sum(_bare(token.word) in story for token in sentence.tokens)
            claims = claim_of(text) if of_one_case else claim_of(text, surely=True) in _PERSONAL
            is_theirs = bool(claims) and not chat.record.supports(text)
            goes = is_theirs or _retells(sentence, story, told)
        kept.append(None if goes else text)
        echoes += 0 if goes else echoed
    return without_sentences(template, kept), echoes


def _retells(sentence: Sentence, story: Mapping[str, bool], told: Callable[[str], int]) -> bool:
    """Whether it repeats a name or a phrase of the story, or a word of it and nothing of use."""
    words = [_bare(token.word) for token in sentence.tokens]
    if story.keys().isdisjoint(words):
        return False
    useful = (
        word
        for word in words
        if word not in story and (any(map(str.isdigit, word)) or content_words(word))
    )
    return (
        any(map(story.get, words))
        or any(one in story and other in story for one, other in pairwise(words))
        or sum(told(word) > 1 for word in useful) < USEFUL_WORDS
    )


@lru_cache(maxsize=1024)
def story_words(index: Index, key: int, position: int) -> dict[str, bool]:
    """The words that only one past customer wrote, before a reply, and whether each is a name.

    What they asked about, as in "Do you glue tubulars?", is the answer's subject and no story.
    """
    chat = index.chat(key)
    turns = chat.turns[:position] if chat else ()
    said = "\n".join(turn.text for turn in turns if turn.role == "customer")[-STORY_CHARS:]
    asked = " ".join(_OWN_THING.sub("", one.text) for one in clauses(said) if one.asks)
    subjects = set(content_words(asked))
    found: dict[str, bool] = {}
    for token in (token for sentence in tokenised(said) for token in sentence.tokens):
        word = _bare(token.word)
        is_story = token.proper or word not in subjects
        if is_story and content_words(word) and not index.customers_told(word):
            found[word] = found.get(word, False) or token.proper
    return {word: name for word, name in found.items() if index.chats_asking(word) <= 1}


def _bare(word: str) -> str:
    return word.removesuffix("'s")
