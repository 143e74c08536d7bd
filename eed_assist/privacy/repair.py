"""What is left to offer of a reply that has unshared wording."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from eed_assist.privacy.languages import cue_words
from eed_assist.privacy.slots import slot
from eed_assist.privacy.tokens import Sentence, tokenised
from eed_assist.privacy.wording import Stretch

MOST_SLOTS = 2  # in one sentence,
SMALL_PART = 0.4  # which together stand for at most this share of it
STANDS_ALONE = 0.4  # the least share of a reply that must remain
_BACK_REFERENCES = cue_words("back_references")
MENTION, OPENED = slot("mention"), slot("detail")


class Repaired(NamedTuple):
    template: str
    shortened: bool  # a sentence was left out
    opened: bool  # a part became a slot


def repaired(
    template: str, unshared: Sequence[Stretch], fill: Callable[[str], str]
) -> Repaired | None:
    """Small parts become open slots, and other sentences go where the rest stands alone."""
    found = tokenised(template)
    kept = [_with_slots(template, sentence, unshared) for sentence in found]
    # A sentence about a town or a pet that this customer never named is better gone than open.
    relevant = [None if text and MENTION in fill(text) else text for text in kept]
    for texts in relevant, kept:
        if _stands_alone(found, texts):
            mended = _joined(template, found, texts)
            opened = mended.count(OPENED) > template.count(OPENED)
            return Repaired(mended, None in texts, opened)
    return None


def _with_slots(template: str, sentence: Sentence, unshared: Sequence[Stretch]) -> str | None:
    inside = [(start, end) for start, end in unshared if sentence.start <= start < sentence.end]
    failing = sum(any(a <= token.start < b for a, b in inside) for token in sentence.tokens)
    if len(inside) > MOST_SLOTS or failing > SMALL_PART * len(sentence.tokens):
        return None
    text, done = "", sentence.start
    for start, end in inside:
        text, done = text + template[done:start] + OPENED, end
    return text + template[done : sentence.end]


def _stands_alone(found: Sequence[Sentence], texts: Sequence[str | None]) -> bool:
    left = total = 0
    for place, (sentence, text) in enumerate(zip(found, texts, strict=True)):
        total += len(sentence.tokens)
        left += len(sentence.tokens) if text else 0
        if text and place and not texts[place - 1]:
            if sentence.tokens and sentence.tokens[0].word in _BACK_REFERENCES:
                return False
        elif not text and place and (texts[place - 1] or "x").rstrip(".").isdigit():
            return False  # one of some numbered steps
    return left > 0 and left >= STANDS_ALONE * total


def _joined(template: str, found: Sequence[Sentence], texts: Sequence[str | None]) -> str:
    """The kept sentences. Where one is gone, the wider of the gaps around it stays."""
    result, gap, done = "", "", 0
    for sentence, text in zip(found, texts, strict=True):
        gap = max(gap, template[done : sentence.start], key=lambda g: (g.count("\n"), len(g)))
        done = sentence.end
        if text:
            result, gap = result + gap * bool(result) + text, ""
    return result
