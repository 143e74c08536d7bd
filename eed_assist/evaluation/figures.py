"""From what the systems did to figures."""

from collections.abc import Sequence
from statistics import fmean
from typing import get_args

import numpy as np

from eed_assist.evaluation.bootstrap import ratio
from eed_assist.evaluation.cases import EvalCase
from eed_assist.evaluation.name_leaks import LeakCheck
from eed_assist.evaluation.replay import System
from eed_assist.evaluation.results import CueRecord, Figure, Gain
from eed_assist.suggest.results import ConfidenceLevel


def figures(system: System, cases: Sequence[EvalCase], check: LeakCheck) -> dict[str, Figure]:
    chats, hits = [case.key for case in cases], np.array(system.hits)
    middle = np.array([case.mid_chat for case in cases])
    firsts = np.array([any(usable[:1]) for usable in system.usable])
    answers = np.array([case.holds_answer for case in cases])
    lengths = np.array([len(case.reply) for case in cases])
    strangers = [
        any(check.leaks(case, answer)) for case, answer in zip(cases, system.answers, strict=True)
    ]
    right = np.array(system.right_firsts) & answers
    unmarked = np.array([not (answer and answer[0].unshared) for answer in system.answers])
    found = {
        "facts@1": ratio(chats, right, answers),
        "facts@3": ratio(chats, np.array(list(map(any, system.right))) & answers, answers),
        "unmarked@1": ratio(chats, right & unmarked, answers),
        "usable@1": ratio(chats, firsts),
        "usable@3": ratio(chats, hits),
        "mid_chat@3": ratio(chats, hits & middle, middle),
        "text@3": ratio(chats, hits * lengths, lengths),
        "answer@1": ratio(chats, firsts & answers, answers),
        "answer@3": ratio(chats, hits & answers, answers),
        "courtesy@3": ratio(chats, hits & ~answers, ~answers),
        # Resampling repeats chats and would always lower this one, so it has no interval.
        "distinct_first": Figure(round(len(set(system.firsts) - {""}) / len(cases), 4)),
        "wrong_name": ratio(chats, strangers) if check.names else None,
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
    chats, answers = [case.key for case in cases], [case.holds_answer for case in cases]
    found = []
    for other in others:
        facts = np.subtract(shipped.right_firsts, other.right_firsts, dtype=int) * answers
        if usable := ratio(chats, np.subtract(shipped.hits, other.hits, dtype=int)):
            found.append(Gain(other.name, usable, ratio(chats, facts, answers)))
    return found


def calibration(system: System, cases: Sequence[EvalCase]) -> list[CueRecord]:
    offers = [
        (suggestion.cue, case.key, suggestion.confidence, usable, right)
        for case, *judged in zip(cases, system.answers, system.usable, system.right, strict=True)
        for suggestion, usable, right in zip(*judged, strict=True)
    ]
    records = []
    for cue in get_args(ConfidenceLevel):
        if cued := [offer[1:] for offer in offers if offer[0] == cue]:
            chats, confidences, hits, rights = zip(*cued, strict=True)
            if (usable := ratio(chats, hits)) and (right := ratio(chats, rights)):
                shown, stated = round(len(cued) / len(offers), 4), round(fmean(confidences), 4)
                records.append(CueRecord(cue, len(cued), shown, stated, usable, right))
    return records
