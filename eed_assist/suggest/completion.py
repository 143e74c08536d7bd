"""Ghost text: a word when unsure, the rest of the sentence when sure, nothing when guessing."""

import re
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from eed_assist.privacy.slots import SLOT
from eed_assist.retrieval.ngrams import END, START, words
from eed_assist.suggest.situation import Situation

SHOWN = 0.23  # the least chance of a first word that is worth a glance
CONTINUED = 0.47  # the least chance that all the further words are right too, given the first
SIGN = 0.85  # the same for a sign that follows the first word, since it is taken with it
LENGTH_BONUS = 0.3  # of two words about as likely, the longer saves more keys
CHAT_WORD = 2e-4  # the chance of each word of the current chat, on top of what history says
UNKNOWN = 5e-6  # the chance of a word that nobody has used, given how it starts
MOST_WORDS = 30
READ_CHARS = 600  # of the draft's end


class Guess(NamedTuple):
    text: str  # what it adds to the draft
    word: str  # as the history has it, slots open
    chance: float


def complete(situation: Situation, draft: str) -> str:
    rules, draft = situation.library.rules, draft[-READ_CHARS:]
    if rules.approved_only:
        return _from_approved(situation, draft)
    # The likeliest replies have today's rules applied; the model and the whole history do not.
    for near_only in (False, True):
        guesses = _guesses(situation, draft, near_only)
        if rules.restricts:
            ahead = list(guesses)
            if _ruled_out(situation, draft, ahead):
                continue
            guesses = iter(ahead)
        ghost = _worth_showing(guesses)
        return ghost if ghost and _allowed(situation, draft, ghost) else ""
    return ""


def _worth_showing(guesses: Iterator[Guess]) -> str:
    ghost, chance = "", 1.0
    for guess in guesses:
        chance *= guess.chance
        if not ghost:
            if chance < SHOWN and guess.text:
                break
            if guess.text:
                ghost, chance = guess.text, 1.0
        elif chance < CONTINUED or (
            guess.chance < SIGN and not re.search(r"\S\s", ghost + guess.text)
        ):
            break
        else:
            ghost += guess.text
    return ghost.rstrip()


def _guesses(situation: Situation, draft: str, near_only: bool) -> Iterator[Guess]:
    """The likeliest way on, word by word. The first word may be the draft's last, already whole."""
    start = words(draft)[-1] if draft else ""
    before = draft[: len(draft) - len(start)]
    history = (START, *words(situation.reading.mask(before)))
    for _ in range(MOST_WORDS):
        guess = _best(situation, history, start, near_only)
        if not guess:
            return
        yield guess
        history, start = (*history, guess.word), ""


def _best(
    situation: Situation, history: tuple[str, ...], start: str, near_only: bool
) -> Guess | None:
    book = situation.next_words.wide
    known, others = situation.next_words.after(history, near_only)
    low, high = book.starting(start)
    inside = known[low:high]
    leading = inside.argpartition(-4)[-4:].tolist() if len(inside) > 4 else range(len(inside))
    chances = {book.vocabulary[low + n]: float(inside[n]) for n in leading}
    total = float(inside.sum()) + UNKNOWN
    for word, chance in others.items():
        if word.startswith(start):
            chances[word] = chance
            total += chance
    # word as it would be typed -> (its chance, the word as the history has it)
    options = {word: (chance, word) for word, chance in chances.items() if "{" not in word}
    for word, text in situation.filled_slots.items():
        if text.startswith(start) and (chance := float(known[book.numbers[word]])) > 0:
            options[text] = max(options.get(text, (0.0, "")), (chance, word))
            total += 0 if word.startswith(start) else chance
    if start.strip():
        for word in situation.chat_words(start):
            chance, original = options.get(word, (0.0, word))
            options[word] = chance + CHAT_WORD, original
            total += CHAT_WORD
    if not options:
        return None
    text = max(options, key=lambda o: options[o][0] * max(len(o) - len(start), 2) ** LENGTH_BONUS)
    chance, word = options[text]
    return Guess(text[len(start) :], word, chance / total) if chance and word != END else None


def _allowed(situation: Situation, draft: str, ghost: str) -> bool:
    """The guard judges a ghost with the words before it, but not for what the agent typed."""
    allows, lead = situation.reading.allows, draft[-80:]
    if allows(lead + ghost):
        return True
    word = re.split(r"\s", lead)[-1]
    whole = "" if ghost[0].isspace() else word
    return not allows(lead) and not re.search(r"\d", whole + ghost) and allows(whole + ghost)


def _ruled_out(situation: Situation, draft: str, ahead: list[Guess]) -> bool:
    """Whether these words lead into a phrase or a reply that is blocked or reworded."""
    rules = situation.library.rules
    text = draft + "".join(guess.text for guess in ahead)
    for phrases in rules.blocked_phrases, rules.old_phrases:
        if any(match.end() > len(draft) for match in phrases.pattern.finditer(text)):
            return True
    template = situation.reading.mask(text)
    return rules.show(template) != template and rules.show(draft) == draft


def _from_approved(situation: Situation, draft: str) -> str:
    """In approved-only mode, nothing but the rest of an approved reply."""
    likely = (entry.offered for entry in islice(situation.pool.entries, 50) if entry.offered)
    for template in (*likely, *(situation.library.rules.approved() if draft else ())):
        text = situation.reading.fill(template)
        if (
            text.startswith(draft)
            and text != draft
            and situation.reading.allows(text, written=True)
        ):
            return SLOT.split(text[len(draft) :])[0].rstrip()
    return ""
