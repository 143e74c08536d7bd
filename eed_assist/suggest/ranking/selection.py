"""Choosing the few candidates that are shown: likely ones that say different things."""

import re
from collections.abc import Callable, Sequence
from functools import cache

import numpy as np

from eed_assist.chat import Source
from eed_assist.language.letters import LONG_CHARS
from eed_assist.language.likeness import likeness
from eed_assist.language.terms import terms
from eed_assist.language.words import wording_key
from eed_assist.suggest.guards.hard_rules import Vetoes
from eed_assist.suggest.ranking.ranked import WORTH_READING, RankedPool
from eed_assist.suggest.results import POSSIBLE, UNANSWERED
from eed_assist.suggest.sources.pool import DRAFT_TERMS
from eed_assist.text import USABLE, folded

SUGGESTIONS = 3
# An answer in another language needs so many times the chance of any in the chat's language, and a
# cosine higher by so much, or it is taken for a translation of that one.
FOREIGN_LEAD, FOREIGN_MARGIN = 4, 0.15
DRAFT_WORDS = 0.75  # the share of a draft's words that a reply must hold, if it starts otherwise


class CandidateSelection:
    """The rows of a pool that may be offered, given what the agent has typed or asked for."""

    def __init__(self, ranked: RankedPool, draft: str = "", source: Source | None = None) -> None:
        self.ranked, self.vetoes = ranked, Vetoes(ranked.evidence, ranked.article, bool(draft))
        rows = [
            r
            for r in ranked.order
            if ranked[r].text and (not source or source in ranked[r].sources)
        ]
        rows = _in_language(ranked, rows)
        self._narrowed = bool(draft or source == "model")
        self.rows = _matching_draft(ranked, rows, draft) if draft else rows
        self._by_draft = bool(draft)
        allow = self.vetoes.allow  # a reference to `self` would keep the pool alive for longer
        self.allowed: Callable[[int], bool] = cache(
            lambda row: allow(ranked[row]) and not _is_blocked_excerpt(ranked, row)
        )

    def choose(self, first: Sequence[int] = ()) -> list[int]:
        """Up to three rows. `first` holds those that the first suggestion is already made of."""
        ranked, chosen = self.ranked, list(first)
        while len(chosen) < SUGGESTIONS + max(len(first) - 1, 0):
            rows = self.rows if self._by_draft or not chosen else self._by_novelty(chosen)
            fitting = (
                row
                for row in rows
                if (
                    self._is_worth_reading(row, chosen)
                    if chosen
                    else self.vetoes.may_lead(ranked[row])
                )
                and self._differs(row, chosen)
                and self.allowed(row)
            )
            if (row := next(fitting, None)) is None:
                break
            chosen.append(row)
        return chosen

    def _by_novelty(self, chosen: list[int]) -> list[int]:
        """A candidate counts for less if the likely replies that it stands for are covered."""
        features = self.ranked.features
        uncovered = features.weights * (1 - features.credit[chosen].max(0))
        novelty = (features.credit @ uncovered + 1e-6) / (features.credit @ features.weights + 1e-6)
        scores = self.ranked.overall * np.maximum(novelty, 0.01)
        return sorted(self.rows, key=(-scores).tolist().__getitem__)

    def _is_worth_reading(self, row: int, chosen: list[int]) -> bool:
        chances = self.ranked.probabilities
        answers_question = (
            self.ranked[chosen[0]].is_answer and self.ranked.evidence.context.message.asks
        )
        if answers_question and self.ranked[row].is_answer and chances[chosen[0]] < UNANSWERED:
            return self._narrowed
        least = WORTH_READING * (
            1 if answers_question or self.ranked[row].trusted else chances[chosen[0]]
        )
        return self._narrowed or chances[row] >= least

    def _differs(self, row: int, chosen: list[int]) -> bool:
        ranked = self.ranked
        if not chosen:
            return True
        text, *others = (folded(ranked[one].text) for one in (row, *chosen))
        if not likeness([text], others, USABLE).any():
            return not any(ranked.same_answer(row, other) for other in chosen)
        # One word can turn a long reply round, so a twin that is often sent is another reply.
        turned = len(text) > LONG_CHARS and wording_key(text) not in map(wording_key, others)
        is_macro = not (ranked[row].one_off or ranked[row].passage)
        return turned and is_macro and ranked.wordings[row] >= POSSIBLE / 2


def _is_blocked_excerpt(ranked: RankedPool, row: int) -> bool:
    """An agent blocks a passage as it was shown, which is cut to the question and has a link."""
    rules = ranked.evidence.context.catalog.rules
    if not (ranked[row].passage and rules.restricts):
        return False
    shown, applied = rules.rulings(ranked.excerpt(row))
    return shown is None and bool(applied)


def _in_language(ranked: RankedPool, rows: list[int]) -> list[int]:
    """An answer in another language stays only if the customer's language has none as good."""
    native = [row for row in rows if not ranked.is_foreign(row)]
    chance = FOREIGN_LEAD * ranked.probabilities[native].max(initial=0)
    cosine = FOREIGN_MARGIN + ranked.cosines[native].max(initial=0)
    leads = (ranked.probabilities > chance) & (ranked.cosines > cosine)
    return [row for row in rows if leads[row] or not ranked.is_foreign(row)]


def _matching_draft(ranked: RankedPool, rows: list[int], draft: str) -> list[int]:
    """The rows that start as the draft does, and then those that hold its words."""
    words = [re.compile(rf"(?<![a-z]){re.escape(word)}") for word in terms(draft)[:DRAFT_TERMS]]
    typed, texts = folded(draft), {row: folded(ranked[row].text) for row in rows}
    starting = [row for row in rows if texts[row].startswith(typed)]
    holding = [
        row
        for row in rows
        if words
        and sum(bool(word.search(texts[row])) for word in words) >= DRAFT_WORDS * len(words)
    ]
    return list(dict.fromkeys(starting + holding))
