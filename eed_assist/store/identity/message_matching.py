"""Which messages of two fingerprints are the same message."""

from collections.abc import Hashable, Sequence

from eed_assist.store.identity.alignment import Match, equal_matches, overlap, unmatched, with_alike
from eed_assist.store.identity.fingerprints import WORD_BITS, Fingerprint, MessageMark

Marks = Sequence[MessageMark]

_ALIKE = 0.5  # the share of words that a reworded message keeps
# With this many bits set in a Bloom filter, any words would seem to be in it.
_SATURATED = 0.8 * WORD_BITS
_AGREEING_IDS = 0.75  # the share of shared ids that must stand for the same text


def matches(old: Fingerprint, new: Fingerprint) -> list[Match]:
    """The messages that two versions share: by their ids, else by time and text, else by text."""
    first, second = old.messages, new.messages
    keys = texts_of(first), texts_of(second)
    if share_ids(first, second):
        keys = [mark.id for mark in first], [mark.id for mark in second]
    elif has_minutes(first) and has_minutes(second):
        timed = [[(m.agent, m.text, m.minute) for m in marks] for marks in (first, second)]
        if not set(timed[0]).isdisjoint(timed[1]):
            keys = list(timed[0]), list(timed[1])
    found = equal_matches(*keys)
    if len(found) < min(len(first), len(second)):

        def weight(pairs: list[Match]) -> tuple[bool, int]:
            return any(first[a].distinctive and second[b].distinctive for a, b in pairs), len(pairs)

        # A stretch that carries on from the other outranks an "ok" that both hold elsewhere.
        ends = max(overlap(*keys), [(b, a) for a, b in overlap(*keys[::-1])], key=weight)
        found = ends if weight(ends) >= weight(found) or weight(ends) > (True, 1) else found
    return with_alike(found, len(first), len(second), lambda a, b: _edited(first[a], second[b]))


def version_matches(old: Fingerprint, new: Fingerprint) -> list[Match]:
    """Like `matches`, for two versions that are known to be one chat.

    Messages that differ also match here, if they have the same side, minute and position.
    """
    first, second, found = old.messages, new.messages, matches(old, new)
    between = list(unmatched(found, len(first), len(second)))
    if start_together(first, second):
        return with_alike(
            found, len(first), len(second), lambda a, b: in_same_place(first[a], second[b])
        )
    for lefts, rights in between if found else ():
        pairs = list(zip(lefts, rights, strict=False))
        if len(lefts) == len(rights) and all(in_same_place(first[a], second[b]) for a, b in pairs):
            found += pairs
    return sorted(found)


def reply_matches(old: Fingerprint, new: Fingerprint) -> list[Match]:
    """The agent's replies that two versions share, also where one was reworded or masked."""
    places = [[at for at, mark in enumerate(each.messages) if mark.agent] for each in (old, new)]
    first, second = [old.messages[at] for at in places[0]], [new.messages[at] for at in places[1]]
    found = equal_matches(texts_of(first), texts_of(second))
    found = with_alike(found, len(first), len(second), lambda a, b: reworded(first[a], second[b]))
    return [(places[0][left], places[1][right]) for left, right in found]


def start_together(first: Marks, second: Marks) -> bool:
    return (
        bool(first and second)
        and first[0].minute is not None
        and in_same_place(first[0], second[0])
    )


def in_same_place(one: MessageMark, other: MessageMark) -> bool:
    other_id = one.id and other.id and one.id != other.id
    return (one.agent, one.minute) == (other.agent, other.minute) and not other_id


def texts_of(marks: Marks) -> list[Hashable]:
    return [(mark.agent, mark.text) for mark in marks]


def has_minutes(marks: Marks) -> bool:
    return all(mark.minute is not None for mark in marks)


def share_ids(first: Marks, second: Marks) -> bool:
    """Whether both have ids, share some, and mean the same messages by them."""
    known = {mark.id: mark for mark in first}
    if 0 in known or len(known) < len(first) or not all(mark.id for mark in second):
        return False
    both = [(known[mark.id], mark) for mark in second if mark.id in known]
    agree = sum(one.text == other.text or _edited(one, other) for one, other in both)
    return bool(both) and agree >= _AGREEING_IDS * len(both)


def _edited(one: MessageMark, other: MessageMark) -> bool:
    """Whether two messages that differ are surely one: masked, or cut short in the same minute."""
    timed = one.minute is not None and other.minute is not None
    if one.agent != other.agent or (timed and one.minute != other.minute):
        return False
    shorter, longer = sorted((one, other), key=lambda mark: mark.length)
    cut = shorter.length < longer.length and words_within(shorter.words, longer.words)
    return cut and (timed or shorter.masked)


def reworded(one: MessageMark, other: MessageMark) -> bool:
    if other_names(one, other):
        return False
    sizes = one.words.bit_count(), other.words.bit_count()
    if words_within(one.words, other.words) or words_within(other.words, one.words):
        return min(sizes) > 1 or one.masked or other.masked or sizes[0] == sizes[1]
    chance = sizes[0] * sizes[1] / WORD_BITS
    return (one.words & other.words).bit_count() - chance >= _ALIKE * (max(sizes) - chance) > 0


def other_names(one: MessageMark, other: MessageMark) -> bool:
    """Whether each holds a name or number that the other lacks, as a template's two uses do."""
    return bool(one.names & ~other.names and other.names & ~one.names)


def words_within(words: int, others: int) -> bool:
    return not words & ~others and others.bit_count() < _SATURATED
