"""The passages of help articles that answer a chat, by words, by meaning and by past replies."""

import re
from collections.abc import Mapping, Sequence
from itertools import groupby
from typing import NamedTuple

import numpy as np

from eed_assist.article import Passage
from eed_assist.chat import Turn
from eed_assist.language.terms import MAX_CHARS, terms
from eed_assist.language.words import (
    CLOSINGS,
    THANKS_FOR,
    content_words,
    in_answers_words,
    telling_words,
)
from eed_assist.privacy.slots import SLOT
from eed_assist.retrieval.articles.index import ArticleIndex
from eed_assist.sentences import sentence_pieces
from eed_assist.suggest import weights
from eed_assist.suggest.context import SuggestionContext
from eed_assist.suggest.fusion import RankedReplies
from eed_assist.suggest.sources.short_answers import ceiling, own_question

BY_WORDS, BY_MEANING = 10, 14  # passages from each way of looking, which are then scored in full
TEACHING_REPLIES = 3  # of the likeliest past replies
FEW_WORDS, SHORT_REQUEST, LOOK_BACK = 3, 160, 12  # words, characters and turns
_ASKS = re.compile("[?？؟]")


class PassageMatch(NamedTuple):
    passage: Passage
    score: float
    probability: float  # that it answers the customer
    question: str

    @property
    def answers(self) -> bool:
        """Whether it is likely enough, and fit, to be sent."""
        least = weights.SHORT_ANSWER_FLOOR if own_question(self.passage) else weights.ARTICLE_FLOOR
        return self.probability >= least and not self.passage.internal


def find_passages(context: SuggestionContext, ranked: RankedReplies) -> list[PassageMatch]:
    """The best passage of each article that is worth showing, best first."""
    index = context.catalog.articles
    if not index or (asked := _open_question(context)) is None:
        return []
    question, around = asked
    taught: dict[int, float] = {}
    for ruled in ranked.replies[:TEACHING_REPLIES]:
        probability = ranked.probabilities[ruled.reply.id]
        if probability >= weights.TEACHING_FLOOR:
            for row in context.catalog.facts.behind(ruled.shown or ruled.reply.text):
                taught[row] = taught.get(row, 0) + probability
    cosines = [match.cosine for match in ranked.matches.meaning.values()]
    if cosines:
        precedent = np.interp(max(cosines), weights.PRECEDENT_COSINE, (0, 1))
    else:
        likeliest = max(ranked.probabilities.values(), default=0)
        precedent = np.interp(likeliest, weights.PRECEDENT_PROBABILITY, (0, 1))
    return ranked_passages(index, question, around, taught, float(precedent))


def _open_question(context: SuggestionContext) -> tuple[str, list[str]] | None:
    """What the customer wants to know, and the two turns that bear most on it.

    A name, an id or a "yes" leaves the question before it open, until thanks or an article's words
    close it.
    """
    turns, masked = context.turns[-LOOK_BACK:], context.masked.turns[-LOOK_BACK:]
    runs = [list(run) for _, run in groupby(range(len(turns)), lambda at: turns[at].role)]
    details: list[str] = []
    for run in reversed(runs):
        text = "\n".join(turns[at].text for at in run)[-MAX_CHARS:]
        if turns[run[0]].role == "agent":
            if any(context.catalog.facts.sources_of(turns[at].text) for at in run):
                return None
            continue
        before = [turn.text for turn in turns[max(0, run[0] - 2) : run[0]]]
        as_masked = "\n".join(masked[at].text for at in run)
        words = telling_words(THANKS_FOR.sub("", SLOT.sub("", as_masked)))
        if _ASKS.search(text) or len(words) > FEW_WORDS:
            asked = without_greetings(text, as_masked)
            whole = _with_subject(asked, turns[: run[0]])
            return (whole, []) if whole else (asked, [*before, *details][-2:])
        if (before or not words) and _closes(text) and not any(map(str.isdigit, text)):
            return None
        requested = before and (_ASKS.search(before[-1]) or len(before[-1]) < SHORT_REQUEST)
        if not requested or run[0] < 2 or context.catalog.facts.sources_of(before[-1]):
            return (text, [*before, *details][-2:]) if telling_words(text) else None
        details = [text, *details] if words else details
    return None


def _with_subject(message: str, earlier: Sequence[Turn]) -> str:
    """In "Friday. How much is it?", a word answers the agent, and "it" was named before.

    Gives the request with that question, or "" for a message that names its own subject.
    """
    if not earlier or len(earlier[-1].text) >= SHORT_REQUEST or not _ASKS.search(earlier[-1].text):
        return ""
    asked = "".join(one for one in sentence_pieces(message) if _ASKS.search(one))
    if not asked or content_words(asked) or len(content_words(message)) > FEW_WORDS:
        return ""
    said = (turn.text for turn in earlier if turn.role == "customer")
    request = max(said, key=lambda text: len(content_words(text)), default="")
    return f"{request[:SHORT_REQUEST]} {in_answers_words(asked)}" if content_words(request) else ""


def without_greetings(text: str, masked: str) -> str:
    """A message without sentences such as "Hello, I'm Ada.", which blur its meaning.

    Thanks stay, since they tell whether it asks anything.
    """
    written, judged = sentence_pieces(text), sentence_pieces(masked)
    if len(written) != len(judged):
        return text
    pairs = zip(written, judged, strict=True)
    kept = (one for one, bare in pairs if telling_words(SLOT.sub("", bare)) or _closes(one))
    return "".join(kept).strip() or text


def _closes(text: str) -> bool:
    return bool(CLOSINGS.search(text.casefold()))


def ranked_passages(
    index: ArticleIndex,
    question: str,
    around: Sequence[str],
    taught: Mapping[int, float],
    precedent: float = 0.0,
) -> list[PassageMatch]:
    """`taught` has the probability of past replies in each row's words.

    `precedent`, from 0 to 1, is how well past chats know the question: where they did without an
    article, a loose match is beside the point.
    """
    worded = question if index.encoder else in_answers_words(question)
    texts = [worded, *(text[:MAX_CHARS] for text in reversed(around))]
    rows, bm25 = _shortlist(index, texts, list(taught), precedent)
    if not rows:
        return []
    scale = weights.BY_MEANING if index.encoder else weights.BY_WORDS
    passages = index.passages(rows)
    ngrams = index.ngram_cosines(texts, rows, passages)
    cosines = weights.ARTICLE_NGRAMS * ngrams
    bonus = weights.ARTICLE_BM25 * bm25 / (bm25.max() + weights.BM25_DAMPING)
    bonus += scale.taught * np.array([taught.get(row, 0) for row in rows])
    if index.encoder:
        cosines += np.stack(list(map(index.encoder.embed_one, texts))) @ index.vectors[rows].T
        bonus -= weights.HUBNESS * index.hubness[rows]
    own, context = cosines[0], _recent(cosines[1:])
    # Thanks in many words would bring back the article that earned them.
    if around and _closes(question) and not _ASKS.search(question):
        just_sent = ngrams[1, own.argmax()] >= weights.PASSAGE_SENT[0]
        if just_sent or own.max() < scale.new_question:
            return []
    # A question that finds an answer alone, just after a passage was sent, is a new one.
    vague, usual = weights.CONTEXT
    least = np.interp(ngrams[1:2].max(initial=0), weights.PASSAGE_SENT, (usual, 0))
    context *= np.interp(own.max(), scale.self_contained, (vague, least))
    scores, relevance = own + context + bonus, own + weights.CONTEXT_RELEVANCE * context + bonus

    best: dict[str, int] = {}
    for place in np.argsort(-scores, kind="stable").tolist():
        best.setdefault(passages[place].id, place)
    places, stricter = list(best.values()), precedent * scale.precedent
    ceilings = np.array([ceiling(passages[place], question, index.encoder) for place in places])
    probabilities, fit = np.zeros(len(places)), np.array(places)[ceilings > 0]
    if len(fit):
        probabilities[ceilings > 0] = _probabilities(
            scores[fit], relevance[fit[0]], scale, stricter
        )
    # If the nearest was the answer to a like question, this one is probably not covered.
    probabilities = np.minimum(probabilities * (1 if ceilings[0] else weights.RUNNER_UP), ceilings)
    return [
        PassageMatch(passages[place], float(scores[place]), float(probability), question)
        for place, probability in zip(places, probabilities, strict=True)
        if relevance[place] >= scale.shown + stricter / 2
    ]


def _shortlist(
    index: ArticleIndex, texts: Sequence[str], taught: list[int], precedent: float
) -> tuple[list[int], np.ndarray]:
    """The rows that are worth scoring for a question and the turns before it, and their BM25."""
    near = []
    if encoder := index.encoder:
        asked = encoder.embed_one(texts[0])
        near = index.nearest(asked, BY_MEANING)
        if (
            not taught
            and (index.vectors[near] @ asked).max() < precedent * weights.BESIDE_THE_POINT
        ):
            return [], np.zeros(0)
        if texts[1:]:
            context = _recent(np.stack(list(map(encoder.embed_one, texts[1:]))))
            near += index.nearest(asked + weights.CONTEXT[1] * context, BY_MEANING)
    earlier = {term for text in texts[1:] for term in terms(text)}
    bm25 = index.matching({1: set(terms(texts[0])), weights.CONTEXT[1]: earlier}, BY_WORDS)
    rows = list(dict.fromkeys([*bm25, *taught, *near]))
    return rows, np.array([bm25.get(row, 0.0) for row in rows])


def _recent(earlier: np.ndarray) -> np.ndarray:
    """The weighted sum of the earlier turns' rows, which come latest first."""
    return np.array(weights.EARLIER_TURNS[: len(earlier)], np.float32) @ earlier


def _probabilities(
    scores: np.ndarray, relevance: float, scale: weights.ArticleScale, stricter: float
) -> np.ndarray:
    """The chance that any article answers, shared out by how far each stands above the others."""
    least, sure = scale.answers
    bounds = least + stricter, sure + stricter / 2
    shares = np.exp((scores - scores.max()) / scale.temperature)
    return np.interp(relevance, bounds, (0, weights.ARTICLE_CEILING)) * shares / shares.sum()


def searched_passages(index: ArticleIndex, query: str, limit: int) -> list[Passage]:
    """Those that answer a query, then those that hold its words. With no query, the first few."""
    if not query.strip():
        found = index.passages(range(min(5 * limit, index.metadata.passages)))
    else:
        typed = index.passages(list(index.containing(query, limit)))
        matches = ranked_passages(index, query, (), {})
        likely = [match.passage for match in matches if match.probability >= weights.ARTICLE_FLOOR]
        found = likely + typed + [match.passage for match in matches]
    return list(dict.fromkeys(found))[:limit]
