"""The commonest questions that neither an article nor a shared reply answers."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from heapq import nlargest
from itertools import groupby
from typing import NamedTuple

import numpy as np

from eed_assist.chat import Chat
from eed_assist.evaluation.answers import AnswerDetector
from eed_assist.evaluation.results import Gap
from eed_assist.language.terms import MAX_CHARS
from eed_assist.language.words import DEFERRAL, content_stems, wording_key
from eed_assist.privacy.slots import SLOT
from eed_assist.progress import Report, counted, silent
from eed_assist.retrieval.articles.index import ArticleIndex
from eed_assist.retrieval.index import Index
from eed_assist.retrieval.vectors.encoder import Encoder, Vectors
from eed_assist.retrieval.vectors.spelling_encoder import SPELLING
from eed_assist.sentences import sentence_pieces
from eed_assist.settings import Home
from eed_assist.suggest.resources import HomeResources
from eed_assist.suggest.rules.rulebook import Rulebook
from eed_assist.text import USABLE, folded, similarities

LATEST_CHATS = 1500
GAPS, EXAMPLES = 10, 3
FEWEST_CHATS = 3  # that make a question common, and a reply shared
FEWEST_WORDS = 2  # of a question; fewer are a greeting or an id
SAME_MEANING, SAME_WORDS = 0.6, 0.3  # the cosine of two questions on one subject


class _Exchange(NamedTuple):
    chat: int
    question: str
    answers: list[str]  # the later replies of its chat that hold one


def home_gaps(home: Home, report: Report = silent) -> list[Gap]:
    with closing(HomeResources(home, report)) as known:
        saved = Rulebook(known.rules).approved()
        return find_gaps(known.index, known.articles, saved, known.encoder, report)


def find_gaps(
    index: Index,
    articles: ArticleIndex | None,
    saved: Iterable[str],
    encoder: Encoder | None,
    report: Report = silent,
) -> list[Gap]:
    chats = nlargest(LATEST_CHATS, (chat for _, chat in index.chats()), lambda c: c.time or "")
    detector, trusted = AnswerDetector(chats), [folded(text) for text in saved]
    asked = [one for n, chat in enumerate(chats) for one in _exchanges(n, chat, detector)]
    vectors = _vectors([one.question for one in asked], encoder, report)
    uses = Counter(key for _, key in {(q.chat, wording_key(a)) for q in asked for a in q.answers})
    gaps: list[Gap] = []
    for rows in _clusters(vectors, SAME_MEANING if encoder else SAME_WORDS):
        members = [asked[row] for row in rows]
        count = len({one.chat for one in members})
        typical = list(dict.fromkeys(one.question for one in members))[:EXAMPLES]
        served = sum(
            any(uses[wording_key(a)] >= FEWEST_CHATS for a in one.answers) for one in members
        )
        if count < FEWEST_CHATS or 2 * served >= len(members):
            continue
        has_article = articles and any(map(articles.closest, typical))
        if not has_article and not _has_shared_answer(members, trusted):
            gaps.append(Gap(count, typical))
        if len(gaps) == GAPS:
            break
    return sorted(gaps, key=lambda gap: -gap.chats)


def _exchanges(number: int, chat: Chat, detector: AnswerDetector) -> Iterator[_Exchange]:
    """What the customer came about, and each later question of theirs."""
    runs = [(role, list(run)) for role, run in groupby(chat.turns, lambda turn: turn.role)]
    opened = False
    for place, (role, run) in enumerate(runs):
        text = " ".join(turn.text for turn in run)[:MAX_CHARS]
        asks = not opened or any(mark in text for mark in "?？؟")
        if role == "customer" and asks and len(content_stems(SLOT.sub("", text))) >= FEWEST_WORDS:
            later = (turn.text for _, turns in runs[place + 1 :: 2] for turn in turns)
            answers = [reply for reply in later if detector.holds_answer(_undeferred(reply))]
            yield _Exchange(number, text, answers[:EXAMPLES])
            opened = True


def _undeferred(reply: str) -> str:
    """A promise to find out is no answer, however many chats share it."""
    return "".join(one for one in sentence_pieces(reply) if not DEFERRAL.search(one))


def _vectors(texts: Sequence[str], encoder: Encoder | None, report: Report) -> Vectors:
    if encoder:
        embedded = counted(texts, "Grouping questions", len(texts), report)
        return np.array([encoder.embed_one(text) for text in embedded], np.float32)
    return SPELLING.embed(texts)


def _clusters(vectors: Vectors, least: float) -> Iterator[list[int]]:
    """Again and again, the question with the most neighbours left, and those, nearest first."""
    if not len(vectors):
        return
    near = vectors @ vectors.T >= least
    counts, left = near.sum(1), np.ones(len(vectors), bool)
    while (counts * left).max() >= FEWEST_CHATS:
        centre = int((counts * left).argmax())
        rows = np.flatnonzero(near[centre] & left)
        left[rows] = False
        counts -= near[rows].sum(0)
        yield rows[np.argsort(-vectors[rows] @ vectors[centre], kind="stable")].tolist()


def _has_shared_answer(members: Sequence[_Exchange], saved: list[str]) -> bool:
    """Whether much the same words answered them in several chats, or a saved reply did in any."""
    answers = [(one.chat, folded(text)) for one in members[:200] for text in one.answers]
    chats, texts = np.array([chat for chat, _ in answers]), [text for _, text in answers]
    if not texts or similarities(saved, texts, USABLE).any():
        return bool(texts)
    return any(
        len(set(chats[row > 0])) >= FEWEST_CHATS for row in similarities(texts, texts, USABLE)
    )
