"""Evidence for one paragraph of a draft: its own exemplars, beam search and completions."""

from collections.abc import Sequence
from copy import copy
from dataclasses import replace
from functools import cached_property

from eed_assist.chat import Chat, Turn, digest
from eed_assist.generation.generator import Decoded
from eed_assist.language.questions import Stage
from eed_assist.retrieval.index import Hits
from eed_assist.retrieval.pair_search import MEANING_POWER, Matches, WeightedUse
from eed_assist.retrieval.paragraphs.cutting import paragraphs_of
from eed_assist.retrieval.vectors.regression import MeaningMatch
from eed_assist.suggest.candidates import ARTICLE
from eed_assist.suggest.catalog import ReplyCatalog, RuledReply
from eed_assist.suggest.evidence import Evidence, with_model
from eed_assist.suggest.fusion import rank
from eed_assist.suggest.paragraphs import weights
from eed_assist.suggest.paragraphs.answers import Option
from eed_assist.suggest.paragraphs.drafting import reading
from eed_assist.suggest.pipeline import gather


class _ParagraphCatalog(ReplyCatalog):
    """Some paragraphs as if they were the history's replies, each to one sentence."""

    def __init__(self, whole: ReplyCatalog, found: Sequence[Option]) -> None:
        self.__dict__.update(whole.__dict__, wording=whole.wording)
        self._options = {one.candidate.reply.id: one for one in found if one.candidate.reply}

    def replies(self, ids: Sequence[int]) -> list[RuledReply]:
        found = (self._options[reply].candidate for reply in ids if reply in self._options)
        return [
            RuledReply(one.reply, one.template, one.template, one.template.casefold(), 1)
            for one in found
            if one.reply
        ]

    def chat_of(self, use: WeightedUse) -> Chat | None:
        chat, asked = super().chat_of(use), self._options[use.reply].asked
        if not chat or not asked:
            return chat
        turns = list(chat.turns)
        turns[use.position - 1 : use.position] = [Turn("customer", asked.text)]
        return Chat(chat.id, tuple(turns))


class _ParagraphEvidence(Evidence):
    @cached_property
    def decoded(self) -> list[Decoded]:
        """A model that has learned from letters writes a letter, whose first answer is wanted."""
        library = self.context.paragraphs()
        found = self.decoder.replies() if self.decoder else []
        bodies = ((one, paragraphs_of(library.body(one.text))) for one in found)
        return [
            one._replace(text=body[0][0])
            for one, body in bodies
            if body and not library.is_framed(body[0][0])
        ]


def focused(whole: Evidence, asked: str) -> Evidence:
    """As if the customer had asked this alone. Slots are still filled from the whole chat."""
    read, masked = reading(whole), copy(whole.context.masked)
    ask = next((ask for ask in read.asks if asked.endswith(read.written(ask))), None)
    masked.turns = (Turn("customer", read.masked(ask) if ask else masked.mask(asked)),)
    context = replace(
        whole.context, turns=[Turn("customer", asked)], masked=masked, one_paragraph=True
    )
    if not ask or not read.letter:
        return gather(context)
    found = [one for one in read.options(ask) if one.candidate.kind is not ARTICLE]
    meaning: dict[int, MeaningMatch] = {}
    for candidate, chance, _, past in found:
        reply = candidate.reply.id if candidate.reply else digest(candidate.template)
        use = (past.chat, past.position) if past and past.chat is not None else None
        use = use or context.catalog.index.last_use(reply)
        meaning.setdefault(
            reply,
            MeaningMatch(
                chance ** (1 / MEANING_POWER),
                ask.matches[0].cosine if ask.matches else 0,
                use,
                False,
            ),
        )
    matches = Matches(Hits([], [], [], [], []), {}, meaning, weights.FOCUSED, Stage.OPENING)
    context = replace(context, catalog=_ParagraphCatalog(context.catalog, found))
    ranked = replace(rank(context, [matches.by_meaning()], matches), language=whole.ranked.language)
    ready = with_model(context, ranked)
    return _ParagraphEvidence(context, ranked, ready.exemplars, ready.decoder)
