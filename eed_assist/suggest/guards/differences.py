"""Noticing that an answer is about something else than the customer asked, however near it is."""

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
        words = _stems(step)
        if any(len(words & _stems(one[0])) >= min(2, len(words)) > 0 for one in sentences(text)):
            return f"may ask for what the customer has done already ({step})"
    # Each side names a country, a model or a plan that the other does not.
    theirs = proper_names(answered) & proper_names(text) | proper_names(
        candidate.title.rpartition(" > ")[2]
    ) & proper_names(text)
    ours = {
        name
        for name in proper_names(asked)
        if name.casefold() not in f"{answered} {text}".casefold()
    }
    others = sorted(name for name in theirs if name.casefold() not in asked.casefold())
    return (
        f"is about {others[0]}, not {min(ours)}"
        if others and ours and len(others) == len(theirs)
        else None
    )


def _stems(text: str) -> set[str]:
    return {min(forms(word)) for word in subject_words(text)}
