"""Whether the history holds anything like a message."""

from eed_assist.chat import Turn
from eed_assist.language.terms import terms
from eed_assist.retrieval.index import Index
from eed_assist.retrieval.pair_search import Matches

SAME_SUBJECT = 0.55  # a past question with this cosine is on the same subject
TOPICAL = 0.02  # a term in a larger share of past messages says little about the subject
SHARED = 0.3  # a message is familiar when a near neighbour holds this share of its rare terms,
UNSEEN = 0.34  # or when less than this share of them is new to the history


def familiar(index: Index, matches: Matches, last: Turn) -> bool:
    hits = matches.hits
    if matches.closest >= SAME_SUBJECT:
        return True
    if not hits.scores:
        return False
    common = max(TOPICAL, 3 / max(index.pairs, 1))
    shares = {term: index.document_frequency(term) for term in terms(last.text)[:60]}
    rare = {term for term, share in shares.items() if share < common}
    if len(rare) < 2:  # "ok, thanks": the turns before it decide, and those were matched
        return True
    # A typo or two, among words that customers do use, is no new subject.
    if sum(shares[term] == 0 for term in rare) < max(2, UNSEEN * len(rare)):
        return True
    for key, position in zip(hits.chats[:3], hits.positions, strict=False):
        chat = index.chat(key)
        recent = chat.turns[max(0, position - 2) : position] if chat else ()
        shared = rare.intersection(term for turn in recent for term in terms(turn.text))
        if len(shared) >= min(3, max(SHARED * len(rare), 1 + (len(rare) > 2))):
            return True
    return False
