"""What is worked out once for a chat as it stands, for its suggestions and its completions."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

from eed_assist.generation.generator import Decoded, DecodingSession
from eed_assist.suggest import weights
from eed_assist.suggest.article_retriever import PassageMatch, find_passages
from eed_assist.suggest.context import SuggestionContext
from eed_assist.suggest.fusion import RankedReplies
from eed_assist.suggest.guards.conflicts import conflict_of
from eed_assist.suggest.guards.figures import Conflict
from eed_assist.suggest.sources.exemplars import PastPair, likeliest_pairs, paper_pairs


class ModelUse(NamedTuple):
    exemplars: Callable[[SuggestionContext, RankedReplies, int], list[PastPair]]
    best_beam_leads: bool  # when the model alone is asked


# By the `query` in a bundle's manifest.
MODEL_USES = {"fields": ModelUse(likeliest_pairs, False), "paper": ModelUse(paper_pairs, True)}


@dataclass(frozen=True, eq=False)
class Evidence:
    context: SuggestionContext
    ranked: RankedReplies
    exemplars: list[PastPair] = field(default_factory=list)  # those that the model has read
    decoder: DecodingSession | None = None
    best_beam_leads: bool = False
    derived: dict[object, Any] = field(default_factory=dict)  # later stages keep their work here

    @cached_property
    def decoded(self) -> list[Decoded]:
        """Beam search is the costliest step, and completion does without it."""
        return self.decoder.replies() if self.decoder else []

    @cached_property
    def passages(self) -> list[PassageMatch]:
        return find_passages(self.context, self.ranked)

    def outdated(self, template: str) -> bool:
        """Whether an article or a saved reply now gives one of its figures differently."""
        return bool(self.conflict(template))

    def conflict(self, template: str) -> Conflict | None:
        article = self.passages[0].passage.id if self.passages else None
        return conflict_of(self.context.catalog, template, article)


def with_model(context: SuggestionContext, ranked: RankedReplies) -> Evidence:
    """The ranked replies, and the model, if there is one, ready to write from its exemplars."""
    if not (model := context.generator):
        return Evidence(context, ranked)
    use, count = MODEL_USES[model.manifest.query], model.manifest.exemplars
    pairs = use.exemplars(context, ranked, count) if count else []
    if count and not pairs:
        return Evidence(context, ranked)
    texts = [(pair.context, pair.reply) for pair in pairs]
    # A model trained on one team's chats knows their routine, and the encoder knows the language.
    meaning = float(ranked.matches.by_meaning()[1].sum())
    influence = model.influence / (1 + meaning) ** weights.MEANING_OVER_MODEL
    decoder = model.begin(context.masked.turns, texts, [pair.weight for pair in pairs], influence)
    return Evidence(context, ranked, pairs, decoder, use.best_beam_leads)
