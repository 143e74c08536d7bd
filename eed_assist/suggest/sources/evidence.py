"""Retrieval for one chat. No draft changes it, so it is kept while the agent types."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from eed_assist.article import Passage
from eed_assist.chat import State, digest
from eed_assist.generation.generator import Decoded, DecodingSession
from eed_assist.language.message import Stage
from eed_assist.language.questions import MessageSection
from eed_assist.overlap import Started
from eed_assist.retrieval.articles.index import ON_SUBJECT, label, offered_parts
from eed_assist.retrieval.pair_search import Matches
from eed_assist.retrieval.vectors.index import trusted_examples
from eed_assist.retrieval.vectors.regression import MeaningMatch
from eed_assist.retrieval.vectors.spelling_encoder import SPELLING
from eed_assist.suggest.context import SuggestionContext
from eed_assist.suggest.sources.exemplars import PastPair, model_exemplars
from eed_assist.suggest.sources.history import PastReplies, past_replies


class Query(NamedTuple):
    """The open question, or one section of it, and what its nearest examples call for."""

    text: str
    section: MessageSection | None
    meaning: Mapping[int, MeaningMatch]
    passages: Mapping[int, Passage]  # by row


@dataclass(frozen=True, eq=False)
class Evidence:
    context: SuggestionContext
    matches: Matches
    past: PastReplies
    queries: list[Query]  # none if no question is open
    exemplars: list[PastPair] = field(default_factory=list)  # those that the model has read
    decoder: DecodingSession | None = None

    @property
    def is_known(self) -> bool:
        """Whether any past question or title is on the message's subject."""
        return (
            self.matches.nearest >= ON_SUBJECT[self.context.catalog.vectors.encoder is not SPELLING]
        )

    def states_of(self, use: tuple[int, int] | None, ids: Iterable[int]) -> list[State]:
        """Of a past reply's nearest use, and of those that the search by words and state found."""
        uses = filter(None, (use, *map(self.past.uses.get, ids)))
        found = filter(None, (self.context.catalog.exchange(*one) for one in uses))
        return list({one.state for one in found})

    @cached_property
    def decoded(self) -> list[Decoded]:
        """Beam search is the costliest step, and completion does without it."""
        return self.decoder.replies() if self.decoder else []


def gather(context: SuggestionContext) -> Evidence:
    message, turns, model = context.message, context.masked.turns, context.generator
    search, asked = context.catalog.search, message.open_question
    sections = message.sections if message.asks else ()
    # A second core embeds the message and runs the model while this one searches by words.
    for text in filter(None, (message.text, asked)):
        search.vectors.prefetch(text)
    recall = model.recall if model else None
    recalling = Started(lambda: recall.scores(model.encode(turns))) if model and recall else None
    # These are needed later, so whichever core is free first embeds them.
    later = *(one.text for one in reversed(sections)), message.subject, asked and message.earlier
    for text in filter(None, later):
        search.vectors.prefetch(text)
    # A model recalls the replies of the chats in this agent's style by itself.
    hits, styles = search.by_words(turns, context.held_out, widen=not recalling)

    # The whole message takes the longest to embed, so its sections are searched first.
    queries = [_query(context, section.text, section) for section in sections]
    queries = [_query(context, asked, None), *queries] if asked else queries
    if queries and asked == message.text:
        meaning = queries[0].meaning
    else:
        meaning = search.by_meaning(
            message.text, message.stage == Stage.FOLLOW_UP, context.held_out
        )
    matches = Matches(hits, styles, meaning, message.stage)
    past = past_replies(context, matches, recalling.result() if recalling else None)
    if not model:
        return Evidence(context, matches, past, queries)
    pairs = model_exemplars(context, model, matches, past)
    if model.manifest.exemplars and not pairs:
        return Evidence(context, matches, past, queries)
    # A model trained on one team's chats knows their routine, and the encoder knows the language.
    influence = model.influence / (1 + float(matches.by_meaning[1].sum())) ** 2
    texts = [(pair.context, pair.whole) for pair in pairs]
    decoder = model.begin(turns, texts, [pair.weight for pair in pairs], influence)
    return Evidence(context, matches, past, queries, pairs, decoder)


def _query(context: SuggestionContext, text: str, section: MessageSection | None) -> Query:
    """Saved replies and passages are examples of what they answer, beside the past questions."""
    catalog, message = context.catalog, context.message
    found = catalog.articles.shortlist(text, message.earlier) if catalog.articles else {}
    titled = [
        (digest(passage.id, part), label(passage) * (part == passage.text), part)
        for passage in found.values()
        for part in offered_parts(passage)
    ]
    further = trusted_examples(catalog.vectors, titled) + catalog.saved.nearest(text)
    follows = message.stage == Stage.FOLLOW_UP
    meaning = catalog.search.by_meaning(text, follows, context.held_out, further)
    return Query(text, section, meaning, found)
