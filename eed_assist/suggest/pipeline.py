"""The stages of a suggestion, in order. docs/architecture.md walks through them."""

from functools import cached_property

from eed_assist.article import Passage
from eed_assist.chat import Source
from eed_assist.suggest.context import SuggestionContext
from eed_assist.suggest.drafting.composing import Composition, Part, compose
from eed_assist.suggest.drafting.replies import ReplyWriter
from eed_assist.suggest.explanation import exemplar, weighed_pairs, with_exemplars
from eed_assist.suggest.ranking.model import Coefficients
from eed_assist.suggest.ranking.ranked import WORTH_READING, RankedPool
from eed_assist.suggest.ranking.selection import SUGGESTIONS, CandidateSelection
from eed_assist.suggest.results import UNANSWERED, Answer
from eed_assist.suggest.sources.evidence import gather

ARTICLES = 3
USUAL_REPLY = 0.08  # with this probability, a routine reply is what the team says at such a point


class Pipeline:
    """The work for one chat as it stands. What no draft changes is kept while the agent types."""

    def __init__(self, context: SuggestionContext, coefficients: Coefficients) -> None:
        self.evidence, self._coefficients = gather(context), coefficients

    @cached_property
    def ranked(self) -> RankedPool:
        return RankedPool(self.evidence, self._coefficients)

    def answer(self, draft: str = "", source: Source | None = None) -> Answer:
        evidence, draft = self.evidence, draft if draft.strip() else ""
        ranked = RankedPool(evidence, self._coefficients, draft) if draft else self.ranked
        selection = CandidateSelection(ranked, draft, source)
        model = evidence.context.generator
        if source == "model" and model and model.manifest.query == "paper":
            # As published, the reply is the best beam from the heaviest exemplar.
            best = evidence.decoded[0].text if evidence.decoded else ""
            selection.rows.sort(key=lambda row: ranked[row].original != best)
        chosen = selection.choose()
        compositions = []
        if chosen and not draft:
            compositions = [compose(selection, chosen[0])]
            used = [part.row for part in compositions[0].parts if part.row is not None]
            chosen = selection.choose(used) if len(used) > 1 else chosen
            others = [row for row in chosen if row not in used]
        else:
            others = chosen
        familiar = self._is_familiar(chosen, ranked)
        if not (familiar or draft) and len(compositions) + len(others) < SUGGESTIONS:
            # Beside mere guesses, the values that were asked for are worth a line.
            plain = (row for row in selection.rows if ranked[row].plain_values)
            others += [row for row in plain if row not in chosen and selection.allowed(row)]
        for row in others:
            chance = float(ranked.probabilities[row])
            query = int(ranked.by_query[:, row].argmax())
            compositions.append(Composition([Part(query, row, chance)], chance, []))

        writer, weighed = ReplyWriter(selection, source), weighed_pairs(selection, chosen)
        several = bool(compositions) and len(compositions[0].parts) > 1
        suggestions = (
            writer.suggestion(one, several and n > 0) for n, one in enumerate(compositions)
        )
        return Answer(
            tuple(with_exemplars(one, [pair for pair, _ in weighed]) for one in suggestions),
            tuple(exemplar(selection, *one) for one in weighed),
            "model" if evidence.exemplars else "retrieval",
            familiar=familiar,
            articles=evidence.context.catalog.ruled_passages(self._articles()),
            frame=writer.frame,
        )

    def _is_familiar(self, chosen: list[int], ranked: RankedPool) -> bool:
        """Whether anything answers the message, or the team has a usual reply to it."""
        evidence = self.evidence
        usual = USUAL_REPLY if evidence.is_known else 1
        least = {row: UNANSWERED if ranked[row].is_answer else usual for row in chosen}
        known = any(ranked.probabilities[row] >= least[row] for row in chosen)
        return known or not evidence.context.message.asks

    def _articles(self) -> list[Passage]:
        found = self.ranked.passages[:ARTICLES]
        return [passage for passage, chance in found if chance >= WORTH_READING / 10]
