"""Completing a draft in an article's words, and never with a figure that an article has changed."""

import re
from collections.abc import Callable, Iterator
from functools import partial
from itertools import islice

from eed_assist.article import Passage
from eed_assist.language.quantities import has_number, quantities
from eed_assist.language.terms import terms
from eed_assist.privacy.slots import SLOT
from eed_assist.sentences import sentence_pieces
from eed_assist.suggest.guards.conflicts import conflict_of
from eed_assist.suggest.pipeline import Pipeline
from eed_assist.suggest.ranking.ranked import WORTH_READING
from eed_assist.suggest.sources.evidence import Evidence
from eed_assist.text import UNSPACED

MATCHED_WORDS = 6, 3  # of a draft's end, that a completion follows: the most and the fewest
OPENING_CHARS = 6  # a draft this long can be the start of a sentence that answers the customer
FOLLOWED_REPLIES = 40  # of the likeliest, among which a completion is traced to its source
LOOKED_UP = 3  # passages that hold a draft's last words
_WORD = re.compile(rf"[{UNSPACED}]|[^\s{UNSPACED}]+")


def completed(
    pipeline: Pipeline, predict: Callable[[str], str], draft: str, from_articles: bool
) -> str:
    """What `predict` adds to a draft, unless an article has the words or a newer figure."""
    evidence = pipeline.evidence
    if not from_articles or not evidence.context.catalog.articles:
        return _if_current(pipeline, predict, draft)
    answers = [passage for passage, chance in pipeline.ranked.passages if chance >= WORTH_READING]
    return (
        _completion(evidence, answers, draft, openings=True)
        or _if_current(pipeline, predict, draft)
        or _from_any_passage(evidence, draft)
    )


def _if_current(pipeline: Pipeline, predict: Callable[[str], str], draft: str) -> str:
    evidence, ghost = pipeline.evidence, predict(draft)
    catalog = evidence.context.catalog
    if not ghost or not catalog.facts.known:
        return ghost
    text = (sentence_pieces(draft[-600:]) or [""])[-1] + ghost
    typed = len(text) - len(ghost)
    in_figure = any(figure.end > typed for figure in quantities(text))
    if not in_figure and not has_number(draft[-20:].rpartition(" ")[2] + ghost):
        return ghost
    outdated = partial(conflict_of, catalog, article=pipeline.ranked.article)
    likely = (
        ruled.shown or "" for ruled in islice(evidence.past.replies.values(), FOLLOWED_REPLIES)
    )
    followed = [reply for reply in likely if text.strip() in reply]
    if followed and all(map(outdated, followed)):
        return ""
    # A number's unit and subject may come only after it.
    return "" if outdated(text + predict(draft + ghost)) else ghost


def _from_any_passage(evidence: Evidence, draft: str) -> str:
    """The rest of a sentence that the draft has followed for several words."""
    index, words = evidence.context.catalog.articles, terms(draft[-200:])[-MATCHED_WORDS[0] :]
    if not index or len(words) < MATCHED_WORDS[1]:
        return ""
    passages = index.passages(list(index.matching({1: set(words)}, LOOKED_UP)))
    return _completion(evidence, passages, draft, openings=False)


def _completion(evidence: Evidence, passages: list[Passage], draft: str, openings: bool) -> str:
    rules, facts = evidence.context.catalog.rules, evidence.context.catalog.facts
    texts = (rules.for_display(passage.text) for passage in passages if not passage.internal)
    known = [sentence.rstrip() for text in texts if text for sentence in sentence_pieces(text)]
    for ending, opens in _endings(draft, openings) if known else ():
        typed = re.compile(("^" if opens else rf"(?<![^\s{UNSPACED}])") + re.escape(ending), re.I)
        matches = filter(None, map(typed.search, known))
        rests = {one.string[one.end() :] for one in matches if not facts.conflict(one.string)}
        if rests:
            return SLOT.split(rests.pop())[0].rstrip() if len(rests) == 1 else ""
    return ""


def _endings(draft: str, openings: bool) -> Iterator[tuple[str, bool]]:
    """The ends of a draft's last sentence, longest first, and whether each must open a sentence."""
    sentence = (sentence_pieces(draft[-600:]) or [""])[-1].lstrip()
    starts = [word.start() for word in _WORD.finditer(sentence)]
    if len(sentence) >= OPENING_CHARS and (openings or len(starts) >= MATCHED_WORDS[1]):
        yield sentence, True
    most, fewest = MATCHED_WORDS
    for count in range(min(most, len(starts)), (fewest if openings else most) - 1, -1):
        yield sentence[starts[-count] :], False
