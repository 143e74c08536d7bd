"""The metrics of Pandey et al. (2018), on each system's first suggestion."""

from collections.abc import Iterator, Mapping, Sequence, Set
from dataclasses import dataclass

import numpy as np

from eed_assist.evaluation.bootstrap import ratio
from eed_assist.evaluation.references import Vector, VectorsFile, WordList, ngrams, words
from eed_assist.evaluation.results import Figure

Said = tuple[str, ...]
COMPARED_WORDS = 1000  # greedy matching compares every two words


@dataclass(frozen=True)
class PaperMetrics:
    """A metric whose list or vectors are not given is left out."""

    activities: WordList | None = None
    entities: WordList | None = None
    tenses: WordList | None = None
    commands: WordList | None = None
    vectors: VectorsFile | None = None

    def measure(
        self, chats: Sequence[int], replies: Sequence[str], systems: Sequence[Sequence[str]]
    ) -> list[dict[str, Figure | int]]:
        """The figures of each system, from what it said in place of each of the replies."""
        real, *offered = ([words(text) for text in texts] for texts in (replies, *systems))
        vocabulary = {word for texts in (real, *offered) for said in texts for word in said}
        vectors = self.vectors.read(vocabulary) if self.vectors else {}
        rows = []
        for texts in offered:
            scores: dict[str, list[tuple[int, float]]] = {}
            for chat, truth, said in zip(chats, real, texts, strict=True):
                for name, score in self._scores(truth, said, vectors):
                    scores.setdefault(name, []).append((chat, score))
            row: dict[str, Figure | int] = {
                name: figure
                for name, scored in scores.items()
                if (figure := ratio([chat for chat, _ in scored], [score for _, score in scored]))
            }
            for length in 1, 2, 3:
                runs = {run for said in texts for run in ngrams(said, length)}
                row[f"distinct-{length}"] = len(runs)
            rows.append(row)
        return rows

    def _scores(
        self, truth: Said, said: Said, vectors: Mapping[str, Vector]
    ) -> Iterator[tuple[str, float]]:
        if self.activities and (wanted := self.activities.tags(truth)):
            yield from _overlap("activity", wanted, self.activities.tags(said))
        if self.entities:
            yield from _overlap("entity", self.entities.tags(truth), self.entities.tags(said))
        if self.tenses:
            yield "tense", self.tenses.tags(truth) == self.tenses.tags(said)
        if self.commands:
            yield "cmd", bool(self.commands.tags(truth)) == bool(self.commands.tags(said))
        real, offered = (
            np.array([vectors[word] for word in text[:COMPARED_WORDS] if word in vectors])
            for text in (truth, said)
        )
        if len(real):
            scores = _likeness(real, offered) if len(offered) else (0.0, 0.0, 0.0)
            yield from zip(("emb_average", "emb_greedy", "emb_extrema"), scores, strict=True)


def _overlap(name: str, wanted: Set[str], given: Set[str]) -> Iterator[tuple[str, float]]:
    shared = len(wanted & given)
    yield f"{name}_p", shared and shared / len(given)
    yield f"{name}_r", shared and shared / len(wanted)
    yield f"{name}_f1", shared and 2 * shared / (len(wanted) + len(given))


def _likeness(real: Vector, offered: Vector) -> tuple[float, float, float]:
    cosines = _unit(real) @ _unit(offered).T
    return (
        float(_unit(real.sum(0)) @ _unit(offered.sum(0))),
        float(cosines.max(0).mean() + cosines.max(1).mean()) / 2,
        float(_unit(_extrema(real)) @ _unit(_extrema(offered))),
    )


def _extrema(vectors: Vector) -> Vector:
    high, low = vectors.max(0), vectors.min(0)
    return np.where(-low > high, low, high)


def _unit(vectors: Vector) -> Vector:
    return vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-12)
