"""Where the assistant does well and badly, in masked text."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cache

from eed_assist.chat import Turn
from eed_assist.evaluation.bootstrap import FEWEST_CHATS, ratio
from eed_assist.evaluation.cases import EvalCase
from eed_assist.evaluation.replay import System
from eed_assist.evaluation.results import ShownSuggestion, Slice, WorkedExample
from eed_assist.language.likeness import similarities
from eed_assist.language.terms import terms
from eed_assist.privacy.masker import MaskedChat, Masker
from eed_assist.privacy.slots import SLOT
from eed_assist.retrieval.index import Index
from eed_assist.text import folded, printable

EXAMPLES, CONTEXT_TURNS, SHOWN_CHARS = 4, 3, 400
WORDS, WORD_REPLIES = 8, 8
COMMON_WORD = 0.04  # of past messages; a commoner word names no subject
PLACES = {"1st": 1, "2nd": 2, "3rd–4th": 4, "5th–7th": 7, "8th–12th": 12}


class ErrorAnalysis:
    def __init__(self, system: System, cases: Sequence[EvalCase], masker: Masker) -> None:
        self._system, self._cases, self._hits = system, cases, list(map(any, system.right))
        chats = {case.key: case.turns for case in cases}

        @cache
        def reading(key: int) -> MaskedChat:
            """Of the whole chat, since a later turn may show an earlier word to be a name."""
            return masker.read([_printable(turn) for turn in chats[key]])

        self._reading = reading

    def by_place(self) -> list[Slice]:
        groups: dict[str, list[int]] = {label: [] for label in (*PLACES, "later")}
        for number, case in enumerate(self._cases):
            place = 1 + sum(turn.role == "agent" for turn in case.context)
            label = next((label for label, last in PLACES.items() if place <= last), "later")
            groups[label].append(number)
        return self._slices(groups.items())

    def worst_words(self, index: Index) -> list[Slice]:
        """Words of the customer's last message after which suggestions miss most surely."""
        groups = defaultdict(list)
        for number, case in enumerate(self._cases):
            last = self._reading(case.key).turns[case.position - 1]
            if last.role == "customer":
                for word in set(terms(SLOT.sub(" ", last.text))):
                    groups[word].append(number)
        overall = sum(self._hits) / len(self._hits)
        shortfalls = sorted(
            (sum(self._hits[number] - overall for number in numbers) / len(numbers) ** 0.5, word)
            for word, numbers in groups.items()
            if len(numbers) >= WORD_REPLIES
            and len({self._cases[number].key for number in numbers}) >= FEWEST_CHATS
            and len(word) > (4 if word.isascii() else 1)
            and index.document_frequency(word) < COMMON_WORD
        )
        return self._slices((word, groups[word]) for gap, word in shortfalls[:WORDS] if gap < 0)

    def examples(self) -> dict[str, list[WorkedExample]]:
        """The cases come shuffled, so the first few are a fair sample."""
        answers, everything = self._system.answers, range(len(self._cases))
        misses = [number for number in everything if not self._hits[number]]

        def confidence(number: int) -> float:
            return max((suggestion.confidence for suggestion in answers[number]), default=0)

        def edits(number: int) -> float:
            reply = folded(self._cases[number].reply)
            texts = [folded(suggestion.text) for suggestion in answers[number]]
            return len(reply) * (1 - float(similarities([reply], texts).max(initial=0)))

        chosen = {
            "hits": [number for number in everything if self._hits[number]],
            "misses": misses,
            "sure_and_wrong": sorted(misses, key=confidence, reverse=True),
            "furthest": sorted(misses, key=edits, reverse=True),
        }
        return {kind: list(map(self._example, some[:EXAMPLES])) for kind, some in chosen.items()}

    def _slices(self, groups: Iterable[tuple[str, list[int]]]) -> list[Slice]:
        slices, hits = [], self._system.hits
        for label, some in groups:
            chats = [self._cases[number].key for number in some]
            usable = ratio(chats, [hits[number] for number in some])
            if usable and (right := ratio(chats, [self._hits[number] for number in some])):
                slices.append(Slice(label, len(some), usable, right))
        return slices

    def _example(self, number: int) -> WorkedExample:
        case, system = self._cases[number], self._system
        reading = self._reading(case.key)
        *context, reply = (
            Turn(turn.role, _shortened(turn.text))
            for turn in reading.turns[max(0, case.position - CONTEXT_TURNS) : case.position + 1]
        )
        offers = tuple(
            ShownSuggestion(
                _shortened(reading.mask(one.template)), one.source, one.cue, usable, right
            )
            for one, usable, right in zip(
                system.answers[number], system.usable[number], system.right[number], strict=True
            )
        )
        return WorkedExample(tuple(context), reply.text, offers)


def _printable(turn: Turn) -> Turn:
    return Turn(turn.role, printable(turn.text).strip(), author=turn.author)


def _shortened(text: str) -> str:
    text = text.replace("\n\n", "\n")
    return text if len(text) <= SHOWN_CHARS else text[:SHOWN_CHARS] + "…"
