"""Telling an agent's sentences about one customer's case from those that hold for anyone.

English is judged by a linear classifier, which `exports/fit_claims.py` fits. Other languages are
judged by their cue patterns.
"""

import re
from functools import cache, lru_cache
from pathlib import Path
from string import ascii_lowercase
from typing import Literal

import msgspec

from eed_assist.privacy.detectors.claim_features import features, tokens
from eed_assist.privacy.languages import cue_pattern, languages, listed

# "action": something was done. "finding": something was looked up. "promise": something will be
# done. "concession": an exception is made. "remark": a word on the customer's own story.
ClaimKind = Literal["action", "finding", "promise", "concession", "remark"]
CLASSIFIER_FILE = Path(__file__).with_name("claim_classifier.json")
# A claim is sure above this score, in hundredths of log odds. In support mail, few prices or
# instructions score more.
SURE = 200
_CUED: tuple[ClaimKind, ...] = ("action", "finding", "promise")


class Classifier(msgspec.Struct):
    """Two logistic regressions: whether a sentence makes a claim, and which kind it makes.

    Weights are log odds in hundredths. The feature "" is the intercept.
    """

    # For each known word, this has its class, the word itself if it is frequent, or else its
    # ending.
    shapes: dict[str, str]
    is_claim: dict[str, int]
    kinds: dict[ClaimKind, dict[str, int]]

    def classify(self, words: list[str], least: int = 0) -> ClaimKind | None:
        found = features(words, self.shapes)
        if _score(self.is_claim, found) <= least:
            return None
        return max(self.kinds, key=lambda kind: _score(self.kinds[kind], found))


@lru_cache(maxsize=16_384)
def claim_of(sentence: str, *, surely: bool = False) -> ClaimKind | None:
    """What a sentence claims about one customer's case, or None if it could be said to anyone.

    A warning is given in doubt. To leave a sentence out or to mask its price, ask with `surely`.
    """
    words = tokens(sentence)
    if _english_score(sentence, words) > 0:
        return _classifier().classify(words, SURE if surely else 0)
    return next((kind for kind in _CUED if _cue(kind).search(sentence)), None)


def is_general(sentence: str) -> bool:
    """Whether a sentence is known to hold for anyone, so that its price or date need not be masked.

    Cue patterns miss too much to vouch for a sentence, so one in another language never is.
    """
    return _english_score(sentence, tokens(sentence)) >= 0 and not claim_of(sentence, surely=True)


def _score(weights: dict[str, int], found: set[str]) -> int:
    return sum(filter(None, map(weights.get, found)))


def _english_score(sentence: str, words: list[str]) -> float:
    """The votes of a sentence's words for English, less those for another language."""
    known, total = _english_votes(), 0.0
    for word in words:
        if word in known:
            total += known[word]
        elif word.endswith(("ed", "ing")):
            total += 1
        elif word.isalpha() and word in sentence:  # with a capital, it may be a name
            total -= 0.5  # every trade has English words that are not listed
    return total


@cache
def _classifier() -> Classifier:
    return msgspec.json.decode(CLASSIFIER_FILE.read_bytes(), type=Classifier)


@cache
def _english_votes() -> dict[str, int]:
    """1 for a word known in English, -2 for one common in another language, and 0 for both."""
    common = {name: one.get("words", {}).get("common", "") for name, one in languages().items()}
    english = listed(common.pop("en")).union(filter(str.islower, _classifier().shapes))
    foreign = listed(" ".join(common.values())).union(ascii_lowercase)
    both = english & foreign
    return dict.fromkeys(english, 1) | dict.fromkeys(foreign, -2) | dict.fromkeys(both, 0)


@cache
def _cue(key: str) -> re.Pattern[str]:
    return re.compile(cue_pattern(key), re.I | re.M)
