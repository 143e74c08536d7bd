"""Judging a long reply by its paragraphs, since its exact wording says little about its use."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from eed_assist.evaluation.bootstrap import ratio
from eed_assist.evaluation.cases import EvalCase
from eed_assist.evaluation.results import Figure
from eed_assist.retrieval.paragraphs.cutting import FULL_CHARS, LONG_CHARS, block_key
from eed_assist.retrieval.paragraphs.schema import RecurringBlock
from eed_assist.sentences import sentences

HELD = 0.6  # of a paragraph's characters must stand in a text, in whole sentences


class ParagraphFigures:
    def __init__(self, blocks: Sequence[RecurringBlock]) -> None:
        self._blocks = blocks
        self._shares: dict[str, list[tuple[int, float]]] = defaultdict(list)
        for row, block in enumerate(blocks):
            if not block.side and len(block.text) >= FULL_CHARS / 2:
                keys = [block_key(one[0]) for one in sentences(block.text) if "{" not in one[0]]
                for key in keys:
                    self._shares[key].append((row, len(key) / sum(map(len, keys))))

    def answers_in(self, text: str) -> set[int]:
        """The recurring answers that a text holds, near copies counting as one."""
        held: Counter[int] = Counter()
        for key in {block_key(one[0]) for one in sentences(text)}:
            held.update(dict(self._shares.get(key, ())))
        return {self._blocks[row].family for row, share in held.items() if share >= HELD}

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
