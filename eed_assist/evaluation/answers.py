"""Telling the replies that hold an answer from courtesies and routine requests, in any language."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import islice

from eed_assist.chat import Chat
from eed_assist.evaluation.cases import EvalCase
from eed_assist.language.letters import split_letter
from eed_assist.language.terms import terms
from eed_assist.privacy.masker import Masker
from eed_assist.privacy.slots import SLOT
from eed_assist.retrieval.index import Index
from eed_assist.sentences import sentences

SAMPLED_CHATS = 2000
ROUTINE_SHARE = 0.15  # a term that agents write in more of the chats belongs to no one topic
TOPICAL_TERMS = 5


class AnswerDetector:
    def __init__(self, chats: Iterable[Chat]) -> None:
        written = [
            {term for turn in chat.turns if turn.role == "agent" for term in terms(turn.text)}
            for chat in islice(chats, SAMPLED_CHATS)
        ]
        counts = Counter(term for chat in written for term in chat)
        most = max(2, ROUTINE_SHARE * len(written))
        self._routine = {term for term, count in counts.items() if count > most}

    def holds_answer(self, reply: str) -> bool:
        """Whether its statements have several terms that are not in every other chat."""
        found = (one[0] for one in sentences(SLOT.sub(" ", reply)))
        stated = " ".join(one for one in found if not one.endswith(("?", "？", "؟")))
        return len(set(terms(stated)) - self._routine) >= TOPICAL_TERMS


def marked(cases: Sequence[EvalCase], index: Index, masker: Masker) -> list[EvalCase]:
    """The cases with `holds_answer` and `body` set, as judged against an index's history."""
    detector = AnswerDetector(chat for _, chat in index.chats())
    chats = {case.key: case.turns for case in cases}
    masked = {key: masker.read(turns).turns for key, turns in chats.items()}
    return [
        replace(
            case,
            holds_answer=detector.holds_answer(masked[case.key][case.position].text),
            body=split_letter(case.reply, index.stock).body,
        )
        for case in cases
    ]
