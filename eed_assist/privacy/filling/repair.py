"""What is left to offer of a reply that has unshared wording."""

from collections.abc import Callable, Sequence

from eed_assist.privacy.languages import cue_words
from eed_assist.privacy.slots import slot
from eed_assist.privacy.tokens import Sentence, tokenised
from eed_assist.privacy.wording import Stretch

# A sentence is kept only if at most this many stretches of it must become open slots.
MOST_SLOTS = 2
SMALL_PART = 0.4  # Those stretches may be at most this share of its words.
# At least this share of a reply's words must remain, or nothing of it is offered.
STANDS_ALONE = 0.4
_BACK_REFERENCES = cue_words("back_references")
MENTION, OPENED = slot("mention"), slot("detail")


def repaired(template: str, unshared: Sequence[Stretch], fill: Callable[[str], str]) -> str:
    """The reply with its unshared names and numbers as open slots.

    Other sentences with unshared wording are dropped, provided that the rest makes sense without
    them.
    """
    found = tokenised(template)
    kept = [_with_slots(template, sentence, unshared) for sentence in found]
    # A sentence about a town or a pet that this customer never named is dropped if possible, and
    # otherwise keeps an open slot.
    relevant = [None if text and MENTION in fill(text) else text for text in kept]
    standing = (texts for texts in (relevant, kept) if _stands_alone(found, texts))
    return without_sentences(template, next(standing, [None] * len(found)))


def _with_slots(template: str, sentence: Sentence, unshared: Sequence[Stretch]) -> str | None:
    """An ordinary word is never blanked, since nobody could tell what belongs in its place."""
    inside = [(start, end) for start, end in unshared if sentence.start <= start < sentence.end]
    failing = [t for t in sentence.tokens if any(a <= t.start < b for a, b in inside)]
    ordinary = any(
        t.word.replace("'", "").isalpha() and not (t.proper or t.unspaced) for t in failing
    )
    if ordinary or len(inside) > MOST_SLOTS or len(failing) > SMALL_PART * len(sentence.tokens):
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


def without_sentences(template: str, texts: Sequence[str | None]) -> str:
    """The text with each sentence replaced by its entry in `texts`, or dropped for None.

    Of the white space on both sides of a dropped sentence, the wider is kept.
    """
    result, gap, done = "", "", 0
    for sentence, text in zip(tokenised(template), texts, strict=True):
        gap = max(gap, template[done : sentence.start], key=lambda g: (g.count("\n"), len(g)))
        done = sentence.end
        if text:
            result, gap = result + gap * bool(result) + text, ""
    return result
