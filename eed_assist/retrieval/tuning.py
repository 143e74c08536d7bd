"""Measuring on a team's own chats how much style and meaning tell, and how sure a suggestion is.

Style tells much where agents word things freely, and misleads where they share macros. Meaning
tells much where customers ask questions, and little where the chat follows a script.
"""

import random
from collections.abc import Sequence
from contextlib import closing, nullcontext, suppress
from dataclasses import replace
from itertools import islice
from pathlib import Path

import msgspec
import numpy as np

from eed_assist.chat import Pair, pairs
from eed_assist.files import write_atomically
from eed_assist.retrieval.calibration import Tuning
from eed_assist.retrieval.coverage import credit, likeness
from eed_assist.retrieval.encoder import Encoder
from eed_assist.retrieval.index import NEIGHBOURS, Index
from eed_assist.retrieval.pair_search import PairSearch, fuse
from eed_assist.retrieval.vector_index import VectorIndex
from eed_assist.text import USABLE, folded

STRENGTHS = (0, 3, 10, 30)
SAMPLED_CHATS, SAMPLED_PAIRS = 400, 400
FEWEST_PAIRS = 500
# Added to each chance, so that replies too rare to be suggested anyway do not decide.
NEGLIGIBLE = 0.02
# Of each unit of strength, in log-likelihood: a consensus of fewer chats is less steady.
COST = 0.0015

MEANING_WEIGHTS = (0.0, 0.3, 1.0, 3.0, 10.0, 30.0, 100.0)
MEANING_COST = 0.5  # in log-likelihood, of each factor of e away from the default weight
FEWEST_TUNED, TUNED_PAIRS = 40, 400
PREDICTIONS, CANDIDATES = 100, 20  # of the likeliest replies; more hardly change the best support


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


def tune(search: PairSearch, cases: Sequence[tuple[int, Pair]]) -> Tuning:
    """The weights of meaning under which the replies are likeliest, and the calibration then.

    Each case is a chat's key and one of its masked pairs, and is judged without that chat.
    """
    default, search = Tuning(), replace(search, tuning=Tuning())
    texts: dict[int, str] = {}
    found = []
    grid = np.array(MEANING_WEIGHTS)
    likelihood = -MEANING_COST * np.abs(np.log((grid + 0.1) / np.array(default.meaning)[:, None]))
    for key, pair in cases:
        matches = search.find(pair.context, without_chat=key)
        rankings = matches.by_words, matches.by_meaning(1)
        ids = [reply for replies, _ in rankings for reply in replies.tolist()]
        new = search.index.replies(list(set(ids) - texts.keys()))
        texts |= {reply.id: folded(reply.text) for reply in new}
        alike = likeness([folded(pair.reply.text)], [texts.get(reply, "") for reply in ids])[0]
        usable = np.split(alike >= USABLE, [len(matches.hits.replies)])
        words, meant = (weights for _, weights in rankings)
        right = words @ usable[0] + grid * (meant @ usable[1])
        likelihood[matches.stage] += np.log(NEGLIGIBLE + right / (1 + grid * meant.sum()))
        found.append((matches, {r for r, a in zip(ids, alike, strict=True) if a >= USABLE}))
    tuning = Tuning(tuple(MEANING_WEIGHTS[best] for best in likelihood.argmax(1)))

    supports, outcomes = [], []
    for matches, right_ids in found:
        weighted = matches.by_meaning(tuning.meaning[matches.stage])
        if fused := fuse([matches.by_words, weighted], PREDICTIONS):
            likely, mass = [texts.get(r, "") for r in fused], np.array(list(fused.values()))
            leading = likely[:CANDIDATES]
            covered = credit(leading, likeness(leading, likely)) @ mass / mass.sum()
            supports.append(covered.max())
            outcomes.append(list(fused)[covered.argmax()] in right_ids)
    return tuning.calibrated(supports, outcomes)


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


def _tuning_file(folder: Path, encoder: Encoder | None) -> Path:
    return folder / f"tuning-{encoder.identity if encoder else 'words'}.json"
