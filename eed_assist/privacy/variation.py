"""Telling what varies with the customer from what the team tells everyone.

"Michael" and a town recur across customers, as a price does. What gives them away is that other
values stand in the same place of the same sentence, for no reason that the chat shows.
"""

import math
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from eed_assist.privacy.languages import cue_words
from eed_assist.privacy.tokens import words_in
from eed_assist.privacy.wording import SHARED_DETAIL, SHARED_WORD
from eed_assist.privacy.words import BLANK, COMMON

VARYING_VALUES = 3  # A place varies with the customer if it has held this many different values.
# A value's "place" is this many characters on each side of it, within its sentence.
PLACE_CHARS = 16
# A word explains a value, as a product does a price, if it comes with this share of the value's
# mentions.
EXPLAINED_RECALL = 0.6
EXPLAINED_PRECISION = 0.75  # This share of the word's own uses must also come with that value.
# Failing that, it is enough if they come together so often that chance has a lower probability than
# this.
COINCIDENCE = 1e-4
JUDGED_MENTIONS = 1000  # Only this many mentions in one place are judged, which bounds the time.

_SENTENCE_END = re.compile(r"[.!?](?=\s)|[\n。！？]")
TITLE = re.compile(rf"\b(?:{'|'.join(sorted(cue_words('titles')))}|dr)\.? ?$", re.I)
_BLANKS = re.compile(f"{BLANK}+")


class ValueMention(NamedTuple):
    """One time that an agent wrote a value."""

    value: str
    customer: int
    reasons: Sequence[str]  # the texts that could explain why it was this value


def place_of(text: str, start: int, end: int, chars: int = PLACE_CHARS) -> str:
    """What stands around a stretch within its sentence."""
    before, after = text[max(0, start - 60) : start], text[end : end + 60]
    before = before[:-10] + TITLE.sub("", before[-10:])
    before = _SENTENCE_END.split(_BLANKS.sub(BLANK, before))[-1].lstrip()
    after = _SENTENCE_END.split(_BLANKS.sub(BLANK, after) + " ", 1)[0].rstrip()
    return f"{before[-chars:]}\n{after[:chars]}".casefold()


def customers_by_value(mentions: Sequence[ValueMention]) -> Counter[str]:
    return Counter(value for value, _ in {(one.value, one.customer) for one in mentions})


def explained_values(mentions: Sequence[ValueMention]) -> set[str]:
    """The values of one place that some other wording goes with, as a product does with a price."""
    told = {(one.value, one.customer): one for one in mentions[:JUDGED_MENTIONS]}.values()
    with_value: Mapping[str, Counter[str]] = {one.value: Counter() for one in told}
    overall: Counter[str] = Counter()
    for one in told:
        reasons = (reason.replace(one.value, BLANK) for reason in one.reasons)
        words = frozenset[str]().union(*map(words_in, reasons))
        overall.update(words)
        with_value[one.value].update(words - words_in(one.value))
    counts = Counter(one.value for one in told)

    def explains(word: str, together: int, mentions: int) -> bool:
        uses, fewest = overall[word], SHARED_DETAIL if word in COMMON else SHARED_WORD
        if together < max(fewest, EXPLAINED_RECALL * mentions):
            return False
        if 2 * (uses - together) >= len(told) - mentions:  # the other values have it too
            return False
        by_chance = math.log(math.comb(mentions, together)) + together * math.log(uses / len(told))
        return together >= EXPLAINED_PRECISION * uses or by_chance < math.log(COINCIDENCE)

    return {
        value
        for value, words in with_value.items()
        if any(explains(word, count, counts[value]) for word, count in words.items())
    }
