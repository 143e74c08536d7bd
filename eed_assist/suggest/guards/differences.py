"""Noticing that an answer is about something else than the customer asked, however near it is."""

from functools import lru_cache

from eed_assist.language.message import MessageReading
from eed_assist.language.words import forms, subject_words
from eed_assist.privacy.tokens import proper_names
from eed_assist.sentences import sentences
from eed_assist.suggest.sources.pool import Candidate


def difference(
    message: MessageReading, asked: str, candidate: Candidate, answered: str
) -> str | None:
    """Why an answer may not fit. `answered` is its title, or the past question that it was for."""
    said, text = message.reservations, candidate.template or candidate.original
    for unwanted in said.unwanted:
        words = _stems(unwanted) - _stems(asked) or _stems(unwanted)
        if words and words <= _stems(f"{candidate.title} {text}") and words & _stems(answered):
            return f"is about what the customer rules out ({unwanted})"
    for step in said.done:
        if _mentions(text, step):
            return f"may ask for what the customer has done already ({step})"
    return _other_name(asked, answered, candidate.title, text) if proper_names(asked) else None


def _other_name(asked: str, answered: str, title: str, text: str) -> str | None:
    """Says so if each side names a country, a model or a plan that the other does not."""
    heading = title.rpartition(" > ")[2]
    theirs = (proper_names(answered) | proper_names(heading)) & proper_names(text)
    if not theirs or any(name.casefold() in asked.casefold() for name in theirs):
        return None
    exchange = f"{answered} {text}".casefold()
    ours = [name for name in proper_names(asked) if name.casefold() not in exchange]
    return f"is about {min(theirs)}, not {min(ours)}" if ours else None


@lru_cache(maxsize=1024)  # each section of a message asks about the same answers
def _mentions(text: str, step: str) -> bool:
    """Whether one sentence of the text has two of a step's words, or its only one."""
    words = _stems(step)
    return any(len(words & _stems(one[0])) >= min(2, len(words)) > 0 for one in sentences(text))


@lru_cache(maxsize=2048)
def _stems(text: str) -> frozenset[str]:
    return frozenset(min(forms(word)) for word in subject_words(text))
