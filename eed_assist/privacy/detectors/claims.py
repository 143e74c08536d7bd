"""Telling an agent's sentences about one customer's case from those that hold for anyone."""

import re
from functools import cache, lru_cache
from typing import Literal

from eed_assist.privacy.languages import cue_pattern

# "action": something was done. "finding": something was looked up. "promise": something will be
# done. "concession": an exception is made. "remark": a word on the customer's own story.
Claim = Literal["action", "finding", "promise", "concession", "remark"]
_CLAUSE_END = re.compile(r"[,;:，；]\s*|\s[-–—]\s")


@cache
def _cue(key: str) -> re.Pattern[str]:
    pattern = cue_pattern(key).replace("START", cue_pattern("clause_start"))
    return re.compile(pattern.replace("DONE", cue_pattern("participle")), re.I | re.M)


@lru_cache(maxsize=16_384)
def claim_of(sentence: str) -> Claim | None:
    """What a sentence claims about one customer's case, or None if it could be said to anyone."""
    asserted, kinds = _asserted(sentence), ("action", "finding", "promise")
    return next((kind for kind in kinds if _cue(kind).search(asserted)), None)  # type: ignore[misc]


def _asserted(sentence: str) -> str:
    """A sentence without the parts that only ask or suppose."""
    kept = []
    for clause in _CLAUSE_END.split(sentence):
        if not (opening := _cue("hypothetical").match(clause)):
            kept.append(_cue("condition").split(clause)[0])
        elif presumed := _cue("presumption").search(clause, opening.end()):
            kept.append(clause[presumed.start() :])
    return ", ".join(kept)
