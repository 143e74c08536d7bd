"""The past exchanges shown beside the suggestions."""

from collections.abc import Sequence
from dataclasses import dataclass

from eed_assist.chat import Chat, Turn
from eed_assist.privacy.slots import SLOT
from eed_assist.retrieval.index import Index
from eed_assist.retrieval.terms import content_terms, spans, terms
from eed_assist.suggest.pool import Library, Pool
from eed_assist.suggest.results import Exemplar

# A chat is familiar when a near neighbour holds this share of what is telling in its last message.
FAMILIAR = 0.3
STRANGE = 0.34  # or when less than this share of it is new to the history
TELLING = 0.02  # a term in a larger share of past messages says little about the subject


@dataclass(frozen=True)
class PastPair:
    key: int
    chat: Chat
    position: int
    reply_id: int
    reply: str  # as today's rules word it

    @property
    def context(self) -> Sequence[Turn]:
        return self.chat.turns[: self.position]


def past_pair(
    library: Library, pool: Pool, reply: int, place: tuple[int, int] | None = None
) -> PastPair | None:
    """A use of a reply: the given one, else its nearest to the current chat, else its latest."""
    if place is None and (hit := pool.hit(reply)) is not None:
        place = pool.hits.chats[hit], pool.hits.positions[hit]
    place = place or library.index.last_use(reply)
    entries = library.entries([reply])
    if not place or not entries or not entries[0].shown:
        return None
    chat = library.index.chat(place[0])
    if not chat or place[1] >= len(chat.turns):  # it changed under a search that was under way
        return None
    return PastPair(place[0], chat, place[1], reply, entries[0].shown)


def nearest_pairs(
    library: Library, pool: Pool, first: Sequence[int], count: int
) -> tuple[list[PastPair], list[float]]:
    """Without a model: the `first` replies and the best other hits, weighted by retrieval score."""
    kept = {entry.reply.id for entry in pool.entries}
    scores = dict(zip(reversed(pool.hits.replies), reversed(pool.hits.scores), strict=True))
    wanted = [*first, *pool.hits.replies]
    replies = [reply for reply in dict.fromkeys(wanted) if reply in scores and reply in kept]
    found = (past_pair(library, pool, reply) for reply in replies[:count])
    pairs = [pair for pair in found if pair]
    total = sum(scores[pair.reply_id] for pair in pairs)
    return pairs, [scores[pair.reply_id] / total for pair in pairs]


def exemplar(library: Library, pair: PastPair, weight: float, last: Turn) -> Exemplar:
    context = library.rules.censor(pair.context[-1].text)
    shared = content_terms(set(terms(context)), SLOT.sub(" ", last.text))
    matches = spans(
        context, (term for term in shared if library.index.document_frequency(term) < 5 * TELLING)
    )
    return Exemplar(
        chat=pair.chat.id,
        context=context,
        reply=pair.reply,
        weight=weight,
        key=pair.key,
        position=pair.position,
        reply_id=pair.reply_id,
        time=pair.chat.time,
        speaker=pair.context[-1].role,
        matches=matches,
    )


def familiar(index: Index, pool: Pool, last: Turn) -> bool:
    """Whether any close neighbour was about the same thing as the last message."""
    if not pool.hits.scores:
        return False
    common = max(TELLING, 3 / max(index.pairs, 1))
    shares = {term: index.document_frequency(term) for term in terms(last.text)[:60]}
    telling = {term for term, share in shares.items() if share < common}
    if len(telling) < 2:  # "ok, thanks": the turns before it decide, and those were matched
        return True
    # A typo or two, among words that customers do use, is no new subject.
    strange = sum(shares[term] == 0 for term in telling)
    if strange < max(2, STRANGE * len(telling)):
        return True
    for key, position in zip(pool.hits.chats[:3], pool.hits.positions, strict=False):
        chat = index.chat(key)
        recent = chat.turns[max(0, position - 2) : position] if chat else ()
        shared = telling.intersection(term for turn in recent for term in terms(turn.text))
        if len(shared) >= min(3, max(FAMILIAR * len(telling), 1 + (len(telling) > 2))):
            return True
    return False
