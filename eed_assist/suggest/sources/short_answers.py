"""Answers such as "No." or "Yes, for $160.", which mean nothing without their question."""

from functools import lru_cache
from typing import TYPE_CHECKING

from eed_assist.article import Passage
from eed_assist.language.words import YES_OR_NO, YES_OR_NO_QUESTION, content_words, forms

if TYPE_CHECKING:  # the desk imports this, and starts before ONNX Runtime is loaded
    from eed_assist.retrieval.vectors.encoder import Encoder

SHORT_CHARS, FRAGMENT_WORDS = 200, 2
SAME_THING = 0.75  # the cosine of two words such as "dog" and "puppy"
ASKED_WORDS = 30


@lru_cache(maxsize=4096)
def own_question(passage: Passage) -> str:
    """The question above an answer that cannot stand alone, or else ""."""
    asked, text = passage.heading.rpartition(" > ")[2] or passage.title, passage.text
    if len(text) > SHORT_CHARS or not (words := content_words(asked)):
        return ""
    if _holds(content_words(text), words[-1]):
        return ""
    polar = YES_OR_NO.match(text) or YES_OR_NO_QUESTION.match(asked)
    bare = asked.endswith(("?", "？")) and len(text.split()) <= FRAGMENT_WORDS and text.isascii()
    return asked if polar or bare else ""


def with_question(passage: Passage) -> str:
    """Its text, after its question if it needs that."""
    asked = own_question(passage)
    return f"{asked}{':' * asked[-1].isalnum()} {passage.text}" if asked else passage.text


def is_for(passage: Passage, message: str, encoder: "Encoder") -> bool:
    """Whether a passage stands alone, or else its own question is the one that was asked.

    "Do you take cash?" and "Do you take cheques?" are near by any measure and have different
    answers. So the last word of its question, which is mostly the subject, must have been asked.
    """
    if not (wanted := content_words(own_question(passage))):
        return True
    asked = content_words(message)
    subject, others = wanted[-1], [word for word in asked if not _holds(wanted, word)]
    if _holds(asked, subject) or not others:
        return True
    meant = encoder.embed_one(subject)
    return any(meant @ encoder.embed_one(word) >= SAME_THING for word in others[:ASKED_WORDS])


def _holds(words: list[str], word: str) -> bool:
    return any(forms(word) & forms(other) for other in words)
