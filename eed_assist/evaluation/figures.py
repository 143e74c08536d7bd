"""From what the systems did to figures, and to a verdict."""

from collections.abc import Sequence
from statistics import fmean
from typing import get_args

import numpy as np

from eed_assist.evaluation.bootstrap import ratio
from eed_assist.evaluation.cases import EvalCase
from eed_assist.evaluation.name_leaks import names_a_stranger
from eed_assist.evaluation.replay import System
from eed_assist.evaluation.results import BM25, HISTORY, CueRecord, Figure, Gain
from eed_assist.suggest.results import ConfidenceLevel

SURE_CHATS = 10  # a bootstrap over fewer is too narrow to rest a verdict on


def figures(system: System, cases: Sequence[EvalCase], names: frozenset[str]) -> dict[str, Figure]:
    chats, hits = [case.key for case in cases], np.array(system.hits)
    middle = np.array([case.mid_chat for case in cases])
    firsts = np.array([any(usable[:1]) for usable in system.usable])
    answers = np.array([case.holds_answer for case in cases])
    lengths = np.array([len(case.reply) for case in cases])
    strangers = [
        names_a_stranger(case, [suggestion.text for suggestion in answer], names)
        for case, answer in zip(cases, system.answers, strict=True)
    ]
    found = {
        "usable@1": ratio(chats, firsts),
        "usable@3": ratio(chats, hits),
        "mid_chat@3": ratio(chats, hits & middle, middle),
        "text@3": ratio(chats, hits * lengths, lengths),
        "answer@1": ratio(chats, firsts & answers, answers),
        "answer@3": ratio(chats, hits & answers, answers),
        "courtesy@3": ratio(chats, hits & ~answers, ~answers),
        # Resampling repeats chats and would always lower this one, so it has no interval.
        "distinct_first": Figure(round(len(set(system.firsts) - {""}) / len(cases), 4)),
        "wrong_name": ratio(chats, strangers) if names else None,
    }
    typed, chats = system.typing, chats[: len(system.typing)]
    for name, parts, wholes in (
        ("keys_saved", [t.characters - t.keys for t in typed], [t.characters for t in typed]),
        ("ghost_right", [t.taken for t in typed], [t.shown for t in typed]),
        ("ghost_chars", [t.characters_taken for t in typed], [t.characters_shown for t in typed]),
    ):
        found[name] = ratio(chats, parts, wholes)
    return {name: figure for name, figure in found.items() if figure}


def gains(shipped: System, others: Sequence[System], cases: Sequence[EvalCase]) -> list[Gain]:
    chats = [case.key for case in cases]
    return [
        Gain(other.name, difference)
        for other in others
        if (difference := ratio(chats, np.array(shipped.hits, int) - np.array(other.hits, int)))
    ]


def calibration(system: System, cases: Sequence[EvalCase]) -> list[CueRecord]:
    offers = [
        (suggestion.cue, case.key, suggestion.confidence, hit)
        for case, answer, usable in zip(cases, system.answers, system.usable, strict=True)
        for suggestion, hit in zip(answer, usable, strict=True)
    ]
    records = []
    for cue in get_args(ConfidenceLevel):
        if cued := [offer[1:] for offer in offers if offer[0] == cue]:
            chats, confidences, hits = zip(*cued, strict=True)
            if usable := ratio(chats, hits):
                shown, stated = round(len(cued) / len(offers), 4), round(fmean(confidences), 4)
                records.append(CueRecord(cue, len(cued), shown, stated, usable))
    return records


def verdict(usable: float, differences: Sequence[Gain], chats: int, *, model: bool) -> str:
    opening = f"The assistant offered a usable reply for {usable:.0%} of replies"
    if chats < SURE_CHATS:
        few = f"{chats} held-out chats are" if chats > 1 else "one held-out chat is"
        return f"{opening}, but {few} too few to compare systems on."
    gain = {each.over: each.difference for each in differences}
    search = _judged(
        gain[BM25],
        "{} more than plain search",
        "{} fewer than plain search",
        "not clearly different from plain search",
    )
    if not model:
        return f"{opening}, {search}, with no model in use."
    added = _judged(gain[HISTORY], "adds {}", "costs {}", "makes no clear difference")
    return f"{opening}, {search}, and the model {added}."


def _judged(difference: Figure, better: str, worse: str, unclear: str) -> str:
    points = f"{100 * abs(difference.value):.1f} points"
    if not difference.clear:
        return unclear
    return (better if difference.value > 0 else worse).format(points)
