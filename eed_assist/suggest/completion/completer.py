"""Ghost text: a word when unsure, the rest of the sentence when sure, nothing when guessing."""

import re
from bisect import bisect_left
from collections.abc import Collection, Iterator
from functools import cached_property
from itertools import islice
from typing import NamedTuple

from eed_assist.chat import Source, digest
from eed_assist.privacy.slots import NAMES, SLOT, slot
from eed_assist.privacy.tokens import words_in
from eed_assist.privacy.words import BLANK
from eed_assist.retrieval.lexical.ngrams import END, START, NgramTable, words
from eed_assist.suggest.completion import weights
from eed_assist.suggest.completion.next_words import NextWords
from eed_assist.suggest.sources.evidence import Evidence
from eed_assist.suggest.sources.pool import saved_candidates

MOST_WORDS = 30
APPROVED_REPLIES = 50  # of the likeliest past replies
LOCAL_SAVED = 50  # of more saved replies, one not called for counts once a draft follows it
READ_CHARS, JUDGED_CHARS = 600, 200  # of the draft's end
_BEGUN = re.compile(r"(?<!\S)[^\W\d_]{2,30}$")


class WordPrediction(NamedTuple):
    text: str  # what it adds to the draft
    word: str  # as the history has it, slots open
    probability: float


class Completer:
    """Completes drafts of the next reply in one chat, from the evidence behind its suggestions."""

    def __init__(self, evidence: Evidence, sources: Collection[Source]) -> None:
        self._evidence, self.sources = evidence, sources
        self._masked, self._rules = evidence.context.masked, evidence.context.catalog.rules

    def complete(self, draft: str) -> str:
        rules, draft = self._rules, draft[-READ_CHARS:]
        if rules.approved_only:
            return self._from_approved(draft)
        # The likeliest replies have today's rules applied; the model and the whole history do not.
        wide = "history" in self.sources or ("model" in self.sources and self._evidence.decoder)
        for local_only in (False, True) if wide else (True,):
            predictions = self._predictions(draft, local_only)
            if rules.restricts or self._evidence.past.outdated:
                ahead = list(predictions)
                if self._ruled_out(draft, ahead):
                    continue
                predictions = iter(ahead)
            ghost = _worth_showing(predictions)
            return ghost and self._shared_start(draft, ghost)
        return ""

    def _predictions(self, draft: str, local_only: bool) -> Iterator[WordPrediction]:
        """The likeliest way on, word by word. The first may be the draft's last, already whole."""
        start = words(draft)[-1] if draft else ""
        before = draft[: len(draft) - len(start)]
        history = (START, *words(self._masked.mask(before)))
        for _ in range(MOST_WORDS):
            prediction = self._best(history, start, local_only)
            if not prediction:
                return
            yield prediction
            history, start = (*history, prediction.word), ""

    def _best(
        self, history: tuple[str, ...], start: str, local_only: bool
    ) -> WordPrediction | None:
        ngrams = self._next_words.global_table
        known, others = self._next_words.after(history, local_only)
        low, high = ngrams.starting(start)
        inside = known[low:high]
        leading = inside.argpartition(-4)[-4:].tolist() if len(inside) > 4 else range(len(inside))
        probabilities = {ngrams.vocabulary[low + n]: float(inside[n]) for n in leading}
        total = float(inside.sum()) + weights.UNKNOWN_WORD
        for word, probability in others.items():
            if word.startswith(start):
                probabilities[word] = probability
                total += probability
        # word as it would be typed -> (its probability, the word as the history has it)
        options = {
            word: (probability, word)
            for word, probability in probabilities.items()
            if "{" not in word
        }
        for word, text in self._filled_slots.items():
            if text.startswith(start) and (probability := float(known[ngrams.numbers[word]])) > 0:
                options[text] = max(options.get(text, (0.0, "")), (probability, word))
                total += 0 if word.startswith(start) else probability
        if start.strip() and "history" in self.sources:
            for word in self._chat_words_from(start):
                probability, original = options.get(word, (0.0, word))
                options[word] = probability + weights.CHAT_WORD, original
                total += weights.CHAT_WORD
        if not options:
            return None
        text = max(
            options,
            key=lambda o: options[o][0] * max(len(o) - len(start), 2) ** weights.LENGTH_BONUS,
        )
        probability, word = options[text]
        return (
            WordPrediction(text[len(start) :], word, probability / total)
            if probability and word != END
            else None
        )

    def _shared_start(self, draft: str, ghost: str) -> str:
        """The ghost up to its first unshared word. What the agent typed stands in the chat."""
        lead = draft[-JUDGED_CHARS:]
        # The agent chose a word that they have begun, whatever stands before it.
        if not ghost[0].isspace() and (begun := _BEGUN.search(lead)):
            lead = f"{BLANK} {begun[0]}"
        text, said = self._masked.slots.blanked(lead + ghost), words_in(lead) | self._masked.words
        for start, end in self._evidence.context.catalog.wording.unshared(text, said):
            if end > len(lead):
                return ghost[: max(start - len(lead), 0)].rstrip()
        return ghost

    def _ruled_out(self, draft: str, ahead: list[WordPrediction]) -> bool:
        """Whether these words lead into a phrase or a reply that is blocked, reworded or old."""
        rules = self._rules
        text = draft + "".join(prediction.text for prediction in ahead)
        if any(match.end() > len(draft) for match in rules.phrase_rules.unwanted.finditer(text)):
            return True
        template = self._masked.mask(text)
        if any(old.startswith(template) for old in self._evidence.past.outdated):
            current = (ruled.reply.text for ruled in self._evidence.past.replies.values())
            return not any(text.startswith(template) for text in current)
        return rules.for_display(template) != template and rules.for_display(draft) == draft

    def _from_approved(self, draft: str) -> str:
        """In approved-only mode, nothing but the rest of an approved reply."""
        likely = (
            ruled.offered
            for ruled in islice(self._evidence.past.replies.values(), APPROVED_REPLIES)
        )
        for template in (*filter(None, likely), *(self._rules.approved() if draft else ())):
            text = self._masked.fill(template)
            if text.startswith(draft) and text != draft:
                return SLOT.split(text[len(draft) :])[0].rstrip()
        return ""

    @cached_property
    def _next_words(self) -> NextWords:
        catalog, past = self._evidence.context.catalog, self._evidence.past
        replies: list[tuple[str, float]] = []
        tables: list[NgramTable] = []
        if "history" in self.sources:
            replies += [
                (r.offered, past.shares[key]) for key, r in past.replies.items() if r.offered
            ]
        if "saved" in self.sources:
            texts = catalog.saved.texts
            if len(texts) > LOCAL_SAVED:
                texts = [one.original for one in saved_candidates(self._evidence)]
                tables.append(catalog.saved.ngrams)
            meaning = self._evidence.matches.meaning
            meant = (
                (t, max(meaning[digest(t)].score, 0) if digest(t) in meaning else 0) for t in texts
            )
            replies += [(text, weights.SAVED_COMPLETION + weight) for text, weight in meant]
        decoder = self._evidence.decoder if "model" in self.sources else None
        tables.insert(0, NgramTable.of(replies))
        return NextWords(catalog.index.ngrams, tables, decoder, "history" in self.sources)

    @cached_property
    def _filled_slots(self) -> dict[str, str]:
        """The history's words that are slots with a value here, as they would be typed."""
        table, context, filled = self._next_words.global_table, self._evidence.context, {}
        known, names = table.numbers, set(NAMES)
        if context.masked.record and not context.record_check:  # a completion shows no warning
            for start in "{record.", " {record.":
                names.update(
                    w.strip(" {}") for w in table.vocabulary[slice(*table.starting(start))]
                )
        for name in names:
            # Between signs that no sentence has, a slot is neither dropped nor reworded.
            value = self._masked.fill(f"|{slot(name)}|").strip("|")
            for space in "", " ":
                if value and "{" not in value and space + slot(name) in known:
                    filled[space + slot(name)] = space + value
        return filled

    @cached_property
    def _chat_words(self) -> list[str]:
        said = (word for turn in self._masked.turns[-20:] for word in words(" " + turn.text[:2000]))
        return sorted({word for word in said if len(word) > 3 and word[1:].isalpha()})

    def _chat_words_from(self, start: str) -> list[str]:
        known = self._chat_words
        return known[bisect_left(known, start) : bisect_left(known, start + "\U0010ffff")]


def _worth_showing(predictions: Iterator[WordPrediction]) -> str:
    ghost, probability = "", 1.0
    for prediction in predictions:
        probability *= prediction.probability
        if not ghost:
            if probability < weights.FIRST_WORD and prediction.text:
                break
            if prediction.text:
                ghost, probability = prediction.text, 1.0
        elif probability < weights.FURTHER_WORDS or (
            prediction.probability < weights.SIGN_AFTER
            and not re.search(r"\S\s", ghost + prediction.text)
        ):
            break
        else:
            ghost += prediction.text
    return ghost.rstrip()
