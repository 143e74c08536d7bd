"""Answers such as "No." or "Yes, for $160.", which need their question or heading."""

import re
from functools import lru_cache
from typing import TYPE_CHECKING

from eed_assist.article import Passage
from eed_assist.language.references import is_list_or_code, starts_mid_thought
from eed_assist.language.words import YES_OR_NO, YES_OR_NO_QUESTION, content_words, cue, forms
from eed_assist.sentences import sentence_pieces

if TYPE_CHECKING:  # the desk imports this, and starts before ONNX Runtime is loaded
    from eed_assist.retrieval.vectors.encoder import Encoder

SHORT_CHARS, FRAGMENT_WORDS = 200, 2
SAME_THING = 0.75  # the cosine of two words such as "dog" and "puppy"
ASKED_WORDS = 30
VERDICT_WORDS = 3  # an opening sentence this short, as "Go right ahead.", only says yes or no
SUBJECT_WORDS = 2  # one shared word, as in "How much is delivery?", names a topic and no section
_SECTION_NUMBER = re.compile(r"^\d+\.(?:\d+\.?)* ")
_OPTION = re.compile(r"--?[a-z]|[a-z]+[-_=.][a-z]\S*$")  # a heading such as "-u" or "abort-job"
_PLAIN_HEADING = re.compile(cue("plain_headings"), re.IGNORECASE)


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
    """Its text, after its question or heading if it needs that."""
    if not (heading := own_question(passage) or _needed_heading(passage)):
        return passage.text
    gap = "\n" if is_list_or_code(passage.text) else " "
    return f"{heading}{':' * (heading[-1] not in '?？.!:：')}{gap}{passage.text}"


def _needed_heading(passage: Passage) -> str:
    """The nearest heading, if the text starts mid-thought or never names that heading's subject.

    "You have 7 days." is true only under "Sale items".
    """
    unnumbered = (_SECTION_NUMBER.sub("", one) for one in passage.heading.split(" > "))
    headings = [one for one in unnumbered if one and not _PLAIN_HEADING.fullmatch(one)]
    if starts_mid_thought(passage.text):
        return headings[-1] if headings else _SECTION_NUMBER.sub("", passage.title)
    if not headings:
        return ""
    if headings[-1].endswith(("?", "？")):
        opening = sentence_pieces(passage.text)[0]
        is_bare = YES_OR_NO_QUESTION.match(headings[-1]) and len(opening.split()) <= VERDICT_WORDS
        return headings[-1] if is_bare or YES_OR_NO.match(opening) else ""
    if _OPTION.match(headings[-1]):  # its words may well recur in "Aborts the job."
        return "" if headings[-1] in passage.text else headings[-1]
    said, subject = content_words(passage.text), content_words(headings[-1])
    return headings[-1] if subject and not any(_holds(said, word) for word in subject) else ""


def asks_for_section(passage: Passage, question: str) -> bool:
    """Whether the question says little more than the title and headings do.

    "How do I report a bug?" asks for all that stands under "Reporting bugs", and not for the
    paragraph there that repeats those words.
    """
    asked, named = set(content_words(question)), content_words(f"{passage.title} {passage.heading}")
    shared = sum(_holds(named, word) for word in asked)
    return shared >= SUBJECT_WORDS and len(asked) - shared <= 1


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
