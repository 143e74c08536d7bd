"""Replaying the held-out replies through each system."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import islice

from eed_assist.chat import Source, Turn, digest
from eed_assist.evaluation.bench import Bench, SystemUnderTest
from eed_assist.evaluation.cases import EvalCase
from eed_assist.evaluation.results import BM25, CONSTANT, DENSE, HISTORY, SHIPPED
from eed_assist.evaluation.typist import Typing, type_out
from eed_assist.generation.bundle import Bundle
from eed_assist.language.questions import question
from eed_assist.privacy.slots import SLOT
from eed_assist.progress import Report
from eed_assist.retrieval.index import Index
from eed_assist.retrieval.vectors.embeddings import meanings
from eed_assist.retrieval.vectors.examples import MESSAGE
from eed_assist.retrieval.vectors.index import VectorIndex
from eed_assist.suggest.ranking.selection import SUGGESTIONS
from eed_assist.suggest.results import Suggestion


@dataclass
class System:
    name: str
    suggest: Callable[[EvalCase], Sequence[Suggestion]]
    complete: Callable[[EvalCase, str], str] | None = None
    # What it did for each case so far.
    answers: list[Sequence[Suggestion]] = field(default_factory=list)
    usable: list[list[bool]] = field(default_factory=list)
    right: list[list[bool]] = field(default_factory=list)
    typing: list[Typing] = field(default_factory=list)

    @property
    def hits(self) -> list[bool]:
        return [any(usable) for usable in self.usable]

    @property
    def right_firsts(self) -> list[bool]:
        return [any(right[:1]) for right in self.right]

    @property
    def firsts(self) -> list[str]:
        return [answer[0].text if answer else "" for answer in self.answers]

    def follow(self, earlier: "System") -> None:
        """Keep what the same system did in earlier rounds, ahead of the cases to come."""
        self.answers, self.usable = earlier.answers, earlier.usable
        self.right, self.typing = earlier.right, earlier.typing


def build_systems(bench: Bench, models: Sequence[Bundle], current: Bundle | None) -> list[System]:
    """The baselines, each model alone, and last the assistant as shipped."""
    bare = bench.assistant(None)
    with_model = {bundle.name: bench.assistant(bundle) for bundle in models}
    shipped = with_model[current.name] if current else bare
    plain = (reply.text for reply in bench.index.commonest(1000) if not SLOT.search(reply.text))
    constant = [_unranked(text, text) for text in islice(plain, SUGGESTIONS)]
    vectors = bench.pretrained_vectors()
    return [
        System(CONSTANT, lambda case: constant),
        System(BM25, partial(_look_up, bench, partial(_by_words, bench.index))),
        *(
            [System(DENSE, partial(_look_up, bench, partial(_by_meaning, bench.index, vectors)))]
            if vectors
            else []
        ),
        System(HISTORY, partial(_ask, bare, "history"), bare.complete if current else None),
        *(System(name, partial(_ask, one, "model")) for name, one in with_model.items()),
        System(SHIPPED, partial(_ask, shipped, None), shipped.complete),
    ]


def replay(
    systems: Sequence[System], cases: Sequence[EvalCase], typed: int, report: Report
) -> None:
    """Systems take each case in turn, so those that share an assistant share its work."""
    effort = [1 + len(case.reply) / 10 * (number < typed) for number, case in enumerate(cases)]
    done, total = 0.0, sum(effort)
    for number, case in enumerate(cases):
        report("Replaying held-out chats", done, total)
        done += effort[number]
        for system in systems:
            answer = system.suggest(case)
            system.answers.append(answer)
            texts = [suggestion.text for suggestion in answer]
            system.usable.append(case.usable(texts))
            system.right.append(case.right(texts))
            if system.complete and number < typed:
                system.typing.append(type_out(case.reply, partial(system.complete, case)))


def _ask(assistant: SystemUnderTest, source: Source | None, case: EvalCase) -> Sequence[Suggestion]:
    return assistant.suggest(case, source, one_offs=True).suggestions


def _by_words(index: Index, turns: Sequence[Turn]) -> list[int]:
    """The replies to the best matches of the paper's query."""
    return index.similar(turns, 10 * SUGGESTIONS, "paper").replies


def _by_meaning(index: Index, vectors: VectorIndex, turns: Sequence[Turn]) -> list[int]:
    """The replies to the past messages nearest to the customer's last ones."""
    vector = vectors.vector(question(turns))
    near = vectors.nearest(vector, 10 * SUGGESTIONS, without_chat=None)
    found = meanings([vector, *(one.vector for one in near)])
    order = (-found[1:] @ found[0]).argsort(kind="stable")
    follows = turns[-1].role == "agent"
    uses = [use for row in order for use in near[row].uses if use.section == MESSAGE]
    uses.sort(key=lambda use: use.follows != follows)
    chats = ((index.chat(use.chat), use.position) for use in uses[: 10 * SUGGESTIONS])
    return [digest(chat.turns[at].text) for chat, at in chats if chat and at < len(chat.turns)]


def _look_up(
    bench: Bench, search: Callable[[Sequence[Turn]], list[int]], case: EvalCase
) -> list[Suggestion]:
    """The first different replies that a search gives, with their slots filled."""
    reading = bench.masker.read(case.context, case.agent)
    best = list(dict.fromkeys(search(reading.turns)))[:SUGGESTIONS]
    texts = {reply.id: reply.text for reply in bench.index.replies(best)}
    return [_unranked(reading.fill(texts[one]), texts[one]) for one in best if one in texts]


def _unranked(text: str, template: str) -> Suggestion:
    return Suggestion(text, "history", template, 0.0, "guess")
