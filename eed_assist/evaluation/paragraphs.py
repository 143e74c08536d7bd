"""Judging a long reply by its paragraphs, since its exact wording says little about its use."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Self

from eed_assist.evaluation.bootstrap import ratio
from eed_assist.evaluation.cases import EvalCase
from eed_assist.evaluation.results import Figure
from eed_assist.language.letters import LONG_CHARS, split_letter
from eed_assist.language.likeness import likeness
from eed_assist.language.words import holds_answer, wording_key
from eed_assist.retrieval.index import Index
from eed_assist.sentences import sentences
from eed_assist.text import USABLE, folded

LATEST = 4000  # mails in which recurring answers are sought
HELD = 0.6  # of a paragraph's characters must stand in a text, in whole sentences


class ParagraphFigures:
    def __init__(self, answers: Sequence[str]) -> None:
        """`answers` are the paragraphs that recur in the history, the commonest first."""
        texts = list(map(folded, answers))
        self._first_copy = [int(row.argmax()) for row in likeness(texts, texts) >= USABLE]
        self._shares: dict[str, list[tuple[int, float]]] = defaultdict(list)
        for row, answer in enumerate(answers):
            keys = [wording_key(one[0]) for one in sentences(answer) if "{" not in one[0]]
            for key in keys:
                self._shares[key].append((row, len(key) / sum(map(len, keys))))

    @classmethod
    def of_history(cls, index: Index) -> Self:
        letters = (
            split_letter(reply.text, index.stock) for reply, *_ in index.latest_letters(LATEST)
        )
        uses = Counter(one for letter in letters for one in letter.paragraphs if holds_answer(one))
        return cls([text for text, count in uses.most_common() if count > 1])

    def answers_in(self, text: str) -> set[int]:
        """The recurring answers that a text holds, near copies counting as one."""
        held: Counter[int] = Counter()
        for key in {wording_key(one[0]) for one in sentences(text)}:
            held.update(dict(self._shares.get(key, ())))
        return {self._first_copy[row] for row, share in held.items() if share >= HELD}

    def of(self, firsts: Sequence[str], cases: Sequence[EvalCase]) -> dict[str, Figure]:
        """For the first suggestions, on the long replies that hold a recurring answer."""
        rows = [
            (case.key, wanted, self.answers_in(first))
            for case, first in zip(cases, firsts, strict=True)
            if len(case.reply) >= LONG_CHARS and (wanted := self.answers_in(case.reply))
        ]
        if not rows:
            return {}
        chats = [chat for chat, _, _ in rows]
        found = {
            "whole@1": ratio(chats, [held == wanted for _, wanted, held in rows]),
            "parts@1": ratio(chats, [len(held & wanted) / len(wanted) for _, wanted, held in rows]),
            "stray@1": ratio(chats, [bool(held - wanted) for _, wanted, held in rows]),
        }
        return {name: figure for name, figure in found.items() if figure}
