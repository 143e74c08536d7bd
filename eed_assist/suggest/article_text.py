"""A passage's words as a reply to send, and as the rest of a draft."""

import re
from collections.abc import Callable, Iterator

import numpy as np

from eed_assist.article import Passage
from eed_assist.privacy.slots import SLOT
from eed_assist.retrieval import char_ngrams
from eed_assist.retrieval.article_index import ArticleIndex, label
from eed_assist.retrieval.passages import sentences
from eed_assist.retrieval.terms import terms
from eed_assist.suggest.evidence import Evidence
from eed_assist.suggest.quantities import has_number, quantities
from eed_assist.suggest.short_answers import with_question
from eed_assist.suggest.wording import forms
from eed_assist.text import UNSPACED

WHOLE_CHARS = 500  # a passage this short is sent whole, and an excerpt grows to about this
MATCHED_WORDS = 6, 3  # of a draft's end, that a completion follows: the most and the fewest
OPENING_CHARS = 6  # a draft this long can be the start of a sentence that answers the customer
FOLLOWED_REPLIES = 40  # of the likeliest, among which a completion is traced to its source
LOOKED_UP = 3  # passages that hold a draft's last words
_CONTINUES = re.compile(r"\s*(?:[-*•]|\d{1,3}[.)])\s|  ")
_NAMED_ITEM = re.compile(r"[^.:\n]{1,80}: ")  # an item without a bullet, as in "Express: one day"
_ROW = re.compile(r"^- (?P<name>[^:\n]+) – (?P<column>[^:\n]+): .*", re.MULTILINE)
_WORD = re.compile(rf"[{UNSPACED}]|[^\s{UNSPACED}]+")


def reply_from(index: ArticleIndex, passage: Passage, question: str) -> str:
    """The passage, or its relevant sentences, with the link under them."""
    short = len(passage.text) <= WHOLE_CHARS
    text = _asked_rows(
        with_question(passage) if short else _excerpt(index, passage, question), question
    )
    link = ": ".join(filter(None, (passage.title, passage.url)))
    return f"{text}\n\n{link}" if passage.url else text


def _asked_rows(text: str, question: str) -> str:
    """Of a table, the rows that the question names, if it names any."""
    rows = list(_ROW.finditer(text))
    if len(rows) < 2 or len({row["column"] for row in rows}) > 1:
        return text
    asked = {form for word in terms(question) for form in forms(word)}
    named = [
        row
        for row in rows
        if (words := terms(row["name"])) and all(forms(word) & asked for word in words)
    ]
    if not named or text[rows[0].start() : rows[-1].end()] != "\n".join(row[0] for row in rows):
        return text
    kept = "\n".join(row[0] for row in named).removeprefix("- " * (len(named) == 1))
    return text[: rows[0].start()] + kept + text[rows[-1].end() :]


def _excerpt(index: ArticleIndex, passage: Passage, question: str) -> str:
    """Consecutive sentences, from the one nearest the question. A list is never cut."""
    parts: list[str] = []
    for line in passage.text.splitlines(keepends=True):
        announced = bool(parts) and (
            parts[-1].rstrip().endswith(":") or (":\n" in parts[-1] and _NAMED_ITEM.match(line))
        )
        if announced or (parts and (_CONTINUES.match(line) or not line.strip())):
            parts[-1] += line
        else:
            parts += sentences(line)
    asked = index.ngram_vector(question).dense()
    # Where the heading is the best match, the answer starts straight under it.
    vectors = [index.ngram_vector(text) for text in (label(passage), *parts)]
    start = max(int(np.argmax(char_ngrams.dots(asked, vectors))) - 1, 0)
    end = start + 1

    def fits(first: int, last: int) -> bool:
        return sum(map(len, parts[first:last])) <= WHOLE_CHARS

    # A sentence may lean on the one before it, as in "This takes a week."
    while start and not parts[start - 1].endswith("\n") and fits(start - 1, end + 1):
        start -= 1
    while end < len(parts) and fits(start, end + 1):
        end += 1
    # An opening sentence by itself only leads up to the list that did not fit.
    is_opening = sum(map(len, parts[start:end])) < WHOLE_CHARS / 2
    if is_opening and end < len(parts) and "\n" in parts[end].strip():
        end += 1
    return "".join(parts[start:end]).strip()


def completed(
    evidence: Evidence, predict: Callable[[str], str], draft: str, from_articles: bool
) -> str:
    """What `predict` adds to a draft, unless an article has the words or a newer figure."""
    if not from_articles or not evidence.context.catalog.articles:
        return _if_current(evidence, predict, draft)
    answers = [match.passage for match in evidence.passages if match.answers]
    return (
        _completion(evidence, answers, draft, openings=True)
        or _if_current(evidence, predict, draft)
        or _from_any_passage(evidence, draft)
    )


def _if_current(evidence: Evidence, predict: Callable[[str], str], draft: str) -> str:
    facts, ghost = evidence.context.catalog.facts, predict(draft)
    if not ghost or not facts.known:
        return ghost
    text = (sentences(draft[-600:]) or [""])[-1] + ghost
    typed = len(text) - len(ghost)
    in_figure = any(figure.end > typed for figure in quantities(text))
    if not in_figure and not has_number(draft[-20:].rpartition(" ")[2] + ghost):
        return ghost
    likely = (ruled.shown or "" for ruled in evidence.ranked.replies[:FOLLOWED_REPLIES])
    followed = [reply for reply in likely if text.strip() in reply]
    if followed and all(map(evidence.outdated, followed)):
        return ""
    # A number's unit and subject may come only after it.
    return "" if evidence.outdated(text + predict(draft + ghost)) else ghost


def _from_any_passage(evidence: Evidence, draft: str) -> str:
    """The rest of a sentence that the draft has followed for several words."""
    index, words = evidence.context.catalog.articles, terms(draft[-200:])[-MATCHED_WORDS[0] :]
    if not index or len(words) < MATCHED_WORDS[1]:
        return ""
    passages = index.passages(list(index.matching({1: set(words)}, LOOKED_UP)))
    return _completion(evidence, passages, draft, openings=False)


def _completion(evidence: Evidence, passages: list[Passage], draft: str, openings: bool) -> str:
    rules = evidence.context.catalog.rules
    texts = (rules.for_display(passage.text) for passage in passages if not passage.internal)
    known = [sentence.rstrip() for text in texts if text for sentence in sentences(text)]
    for ending, opens in _endings(draft, openings) if known else ():
        typed = re.compile(("^" if opens else rf"(?<![^\s{UNSPACED}])") + re.escape(ending), re.I)
        rests = {one[match.end() :] for one in known if (match := typed.search(one))}
        if rests:
            return SLOT.split(rests.pop())[0].rstrip() if len(rests) == 1 else ""
    return ""


def _endings(draft: str, openings: bool) -> Iterator[tuple[str, bool]]:
    """The ends of a draft's last sentence, longest first, and whether each must open a sentence."""
    sentence = (sentences(draft[-600:]) or [""])[-1].lstrip()
    starts = [word.start() for word in _WORD.finditer(sentence)]
    if len(sentence) >= OPENING_CHARS and (openings or len(starts) >= MATCHED_WORDS[1]):
        yield sentence, True
    most, fewest = MATCHED_WORDS
    for count in range(min(most, len(starts)), (fewest if openings else most) - 1, -1):
        yield sentence[starts[-count] :], False
