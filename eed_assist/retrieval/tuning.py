"""Measuring on a team's own chats how much style and meaning tell, and how sure a suggestion is.

Style tells much where agents word things freely, and misleads where they share macros. Meaning
tells much where customers ask questions, and little where the chat follows a script.
"""

import random
from collections.abc import Sequence
from contextlib import closing, nullcontext, suppress
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import msgspec
import numpy as np
from numpy.typing import NDArray

from eed_assist.chat import Pair, pairs
from eed_assist.files import write_atomically
from eed_assist.language.questions import Stage
from eed_assist.retrieval.calibration import UNMATCHED, Tuning
from eed_assist.retrieval.coverage import credit, likeness
from eed_assist.retrieval.index import NEIGHBOURS, Index
from eed_assist.retrieval.pair_search import PairSearch, fuse, strength
from eed_assist.retrieval.vectors.encoder import Encoder
from eed_assist.retrieval.vectors.index import VectorIndex
from eed_assist.text import USABLE, folded

STRENGTHS = (0, 3, 10, 30)
SAMPLED_CHATS, SAMPLED_PAIRS = 400, 400
FEWEST_PAIRS = 500
# Added to each chance, so that replies too rare to be suggested anyway do not decide.
NEGLIGIBLE = 0.02
# Of each unit of strength, in log-likelihood: a consensus of fewer chats is less steady.
COST = 0.0015

MEANING_WEIGHTS = (0.3, 1.0, 3.0, 10.0, 30.0, 100.0)
MEANING_COST = 0.003  # in Brier's score, of each factor of e
FEWEST_AT_STAGE = 15
UNUSUAL = 0.05  # the share of a team's own questions that may count as unmatched
FEWEST_TUNED, TUNED_PAIRS = 40, 400
LIKELIEST = 60, 15  # replies by words and by meaning; more hardly change the result


def style_strength(index: Index) -> int:
    """The strength under which past replies are likeliest, each judged without its own chat."""
    if index.pairs < FEWEST_PAIRS:
        return STRENGTHS[1]
    cases = _sampled_pairs(index)
    count = min(SAMPLED_PAIRS, index.pairs // 10, len(cases))
    likelihood = np.zeros(len(STRENGTHS))
    for key, pair in random.Random(0).sample(cases, count):
        if not (styles := index.similar_style(pair.context, without=key)):
            continue
        hits = index.similar(pair.context, NEIGHBOURS, also=list(styles))
        texts = {reply.id: folded(reply.text) for reply in index.replies(hits.replies)}
        wanted = [folded(pair.reply.text)]
        usable = likeness(wanted, [texts[reply] for reply in hits.replies])[0] >= USABLE
        closeness = hits.closeness() * (np.array(hits.chats) != key)
        alike = np.array([styles.get(chat, 0) for chat in hits.chats])
        weights = closeness * (1 + np.outer(STRENGTHS, alike))
        likelihood += np.log(NEGLIGIBLE + weights @ usable / (weights.sum(1) + 1e-9))
    return STRENGTHS[int((likelihood / count - COST * np.array(STRENGTHS)).argmax())]


class _Case(NamedTuple):
    """The likeliest replies to one past context, by words or by meaning."""

    stage: Stage
    closest: float  # the cosine of the nearest past question
    words: NDArray[np.float64]  # each reply's weight
    meaning: NDArray[np.float64]  # the same, at a weight of 1
    totals: tuple[float, float]  # of the two, over all the replies that were found
    credit: NDArray[np.float32]  # of each for each other one
    alike: NDArray[np.float32]  # to what the agent wrote

    def shares(self, weight: float) -> NDArray[np.float64]:
        total = self.totals[0] + weight * self.totals[1]
        return (self.words + weight * self.meaning) / (total or 1)

    def score(self, weight: float) -> float:
        """Brier's: unlike likelihood, it punishes weight that gathers on one wrong reply."""
        shares = self.shares(weight)
        return float(2 * shares @ (self.alike >= USABLE) - shares @ self.credit @ shares)


def tune(search: PairSearch, sample: Sequence[tuple[int, Pair]]) -> Tuning:
    """The weights of meaning that predict the replies best, and the calibration under them.

    Each masked pair comes with its chat's key, and is judged without that chat.
    """
    cases = [case for key, pair in sample if (case := _case(search, key, pair))]
    # Where every customer asks something new, a far neighbour is nothing unusual.
    closest = [case.closest for case in cases if case.stage <= Stage.QUESTION and case.closest]
    unusual = float(np.quantile(closest, UNUSUAL)) if len(closest) >= FEWEST_AT_STAGE else UNMATCHED
    weights = tuple(_meaning_weight(cases, stage) for stage in Stage)
    tuning = Tuning(weights, unmatched=min(unusual, UNMATCHED))

    supports, usable = [], []
    for case in cases:
        weight = tuning.meaning[case.stage]
        covered = case.credit @ case.shares(weight)
        supports.append(covered.max() * strength(case.totals[0] + weight * case.totals[1]))
        usable.append(bool(case.alike[covered.argmax()] >= USABLE))
    return tuning.calibrated(supports, usable)


def _meaning_weight(cases: Sequence[_Case], stage: Stage) -> float:
    """Meaning must earn each rise, since a sample this small flatters one weight or another."""
    if len(cases := [case for case in cases if case.stage == stage]) < FEWEST_AT_STAGE:
        return Tuning().meaning[stage]
    scores = np.mean([[case.score(weight) for weight in MEANING_WEIGHTS] for case in cases], 0)
    return MEANING_WEIGHTS[int((scores - MEANING_COST * np.log(MEANING_WEIGHTS)).argmax())]


def _case(search: PairSearch, key: int, pair: Pair) -> _Case | None:
    matches = search.find(pair.context, without_chat=key)
    rankings = matches.by_words, matches.by_meaning(1)
    words, meaning = (
        fuse([ranking], limit) for ranking, limit in zip(rankings, LIKELIEST, strict=True)
    )
    if not (replies := search.index.replies(list(words | meaning))):
        return None
    totals = float(rankings[0][1].sum()), float(rankings[1][1].sum())
    texts = [folded(reply.text) for reply in replies]
    alike = likeness([folded(pair.reply.text), *texts], texts)
    return _Case(
        matches.stage,
        matches.closest,
        totals[0] * np.array([words.get(reply.id, 0) for reply in replies]),
        totals[1] * np.array([meaning.get(reply.id, 0) for reply in replies]),
        totals,
        credit(texts, alike[1:]),
        alike[0],
    )


def tuning_cases(index: Index) -> list[tuple[int, Pair]]:
    """A sample of the pairs, or none where they are too few to learn from."""
    if index.pairs < FEWEST_TUNED:
        return []
    cases = _sampled_pairs(index)
    return random.Random(0).sample(cases, min(TUNED_PAIRS, len(cases)))


def _sampled_pairs(index: Index) -> list[tuple[int, Pair]]:
    chats = islice(index.chats(), SAMPLED_CHATS)  # keys are hashes, so this is a fair sample
    return [(key, pair) for key, chat in chats for pair in pairs(chat.turns)]


def stored_tuning(folder: Path, encoder: Encoder | None) -> Tuning | None:
    with suppress(OSError, msgspec.DecodeError):
        return msgspec.json.decode(_tuning_file(folder, encoder).read_bytes(), type=Tuning)
    return None


def store_tuning(index: Index, encoder: Encoder | None) -> None:
    """Tune on the index's own chats, once for each build of it."""
    if stored_tuning(index.folder, encoder):
        return
    vectors = VectorIndex(index.folder, encoder) if encoder else None
    with closing(vectors) if vectors else nullcontext():
        tuning = tune(PairSearch(index, vectors), tuning_cases(index))
    write_atomically(_tuning_file(index.folder, encoder), msgspec.json.encode(tuning))


def carry_over_tuning(old: Path, new: Path, encoder: Encoder | None) -> None:
    if tuning := stored_tuning(old, encoder):
        write_atomically(_tuning_file(new, encoder), msgspec.json.encode(tuning))


def _tuning_file(folder: Path, encoder: Encoder | None) -> Path:
    return folder / f"tuning-{encoder.identity if encoder else 'words'}.json"
