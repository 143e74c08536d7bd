"""Whether two chats are one: the account that import, superseding, erasure and packs all use.

An equal id, author or opening is never enough, since two shops both count from 1 and menus make
many chats open alike. In doubt the answer is no.
"""

from collections.abc import Hashable, Sequence
from datetime import UTC, datetime, timedelta
from functools import reduce
from itertools import groupby
from operator import or_

from eed_assist.store.alignment import Match, equal_matches, gaps, overlap, with_alike
from eed_assist.store.fingerprints import DAY, WORD_BITS, Fingerprint, MessageMark

Marks = Sequence[MessageMark]

_CLOCK_SLACK = 26 * 60  # minutes: time zones differ, and a reply is logged before it is sent
_WIDEST_ZONE, _ZONE_STEP = 14 * 60, 15
# Characters that fewer and fewer customers write alike: a phrase, a sentence, a whole story.
_PHRASE, _SENTENCE, _STORY = 20, 40, 200
_ALIKE = 0.5  # the share of words that a reworded message keeps
_MOST = 0.8


def same_chat(old: Fingerprint, new: Fingerprint) -> bool:
    if old.live or new.live:
        if old.name == new.name:  # the app never gives an id twice
            return True
        return old.live != new.live and (is_part(old, new) or is_part(new, old))
    first, second = old.messages, new.messages
    if old.name == new.name and old.long_id and _start_together(first, second):
        return not _other_customer(old, new) or first[0].text == second[0].text
    found = matches(old, new)
    shared = [(first[left], second[right]) for left, right in found]
    if not shared:
        return False
    named = old.name == new.name
    contained = len(found) == min(len(first), len(second))
    size = sum(min(one.size, other.size) for one, other in shared)
    timed = sum(one.minute is not None and one.minute == other.minute for one, other in shared)
    if _by_message_ids(first, second) and (named or size >= _PHRASE):
        return True
    if _other_customer(old, new):  # or the same one, renamed
        return contained and timed > 1 and (named or size >= _SENTENCE)
    if named and contained and len(found) > 1 and _is_personal(shared):
        return True
    if timed and named and old.authors & new.authors and _start_together(first, second):
        pairs = zip(first, second, strict=False)
        if all(_in_place(a, b) and (a.text == b.text or _reworded(a, b)) for a, b in pairs):
            return True
    if timed:
        return _same_timeline(first, second, found, named, timed)
    if _far_apart(old, new) and not _day_read_as_month(old, new):
        return False
    if _has_minutes(first) and _has_minutes(second) and not _in_another_zone(old, new, found):
        return _same_story(first, second, found)
    if named and contained and (size or len(found) == len(second)):
        return True
    if named and _continues(first, second, found):
        return size >= _PHRASE
    return (contained and len(found) > 1 and _is_personal(shared)) or _same_story(
        first, second, found
    )


def same_ticket(old: Fingerprint, new: Fingerprint) -> bool:
    """Whether two stretches of messages, which need not overlap, have one id and one address."""
    return old.name == new.name and bool(old.addresses & new.addresses)


def same_words(old: Fingerprint, new: Fingerprint) -> bool:
    """Whether nothing but their ids tells two chats apart."""
    return (
        len(old.messages) > 1
        and _said(old.messages) == _said(new.messages)
        and any(mark.size for mark in old.messages)
        and not (_far_apart(old, new) or _other_customer(old, new))
    )


def matches(old: Fingerprint, new: Fingerprint) -> list[Match]:
    """The messages that two versions share: by their ids, else by time and text, else by text."""
    first, second = old.messages, new.messages
    keys = _said(first), _said(second)
    if _by_message_ids(first, second):
        keys = [mark.id for mark in first], [mark.id for mark in second]
    elif _has_minutes(first) and _has_minutes(second):
        timed = [[(m.agent, m.text, m.minute) for m in marks] for marks in (first, second)]
        if not set(timed[0]).isdisjoint(timed[1]):
            keys = list(timed[0]), list(timed[1])
    found = equal_matches(*keys)
    if len(found) < min(len(first), len(second)):
        # A stretch that carries on from the other outranks an "ok" that both hold elsewhere.
        ends = max(overlap(*keys), [(b, a) for a, b in overlap(*keys[::-1])], key=len)
        found = ends if len(ends) >= len(found) or len(ends) > 1 else found
    return with_alike(found, len(first), len(second), lambda a, b: _edited(first[a], second[b]))


def version_matches(old: Fingerprint, new: Fingerprint) -> list[Match]:
    """`matches` for two versions of one chat, where a message in another's place is that one."""
    first, second, found = old.messages, new.messages, matches(old, new)
    between = list(gaps(found, len(first), len(second)))
    if _start_together(first, second):
        return with_alike(
            found, len(first), len(second), lambda a, b: _in_place(first[a], second[b])
        )
    for lefts, rights in between if found else ():
        pairs = list(zip(lefts, rights, strict=False))
        if len(lefts) == len(rights) and all(_in_place(first[a], second[b]) for a, b in pairs):
            found += pairs
    return sorted(found)


def _start_together(first: Marks, second: Marks) -> bool:
    return bool(first and second) and first[0].minute is not None and _in_place(first[0], second[0])


def _in_place(one: MessageMark, other: MessageMark) -> bool:
    other_id = one.id and other.id and one.id != other.id
    return (one.agent, one.minute) == (other.agent, other.minute) and not other_id


def is_part(part: Fingerprint, whole: Fingerprint) -> bool:
    """Whether `whole` holds what `part` does, where one of them was pasted into the app.

    Pasting joins messages and adds headers, and a reply may be changed before it is sent.
    """
    if _far_apart(part, whole) or _other_customer(part, whole):
        return False
    said = [mark for mark in part.messages if not mark.agent]
    runs = [list(run) for agent, run in groupby(whole.messages, lambda m: m.agent) if not agent]
    held = [mark for mark in said if any(_stands_in(mark, run) for run in runs)]
    size = _size(held)
    if not size or size < _MOST * _size(said):
        return False
    replies = sum(mark.agent for mark in part.messages)
    answered = len(reply_matches(part, whole))
    if any(mark.value for mark in held) or size >= _STORY:
        return answered >= replies / 2 or _same_story_told(held, part, whole)
    covers = size >= _MOST * sum(map(_size, runs))
    if not replies:
        return covers and size >= _SENTENCE
    return answered > _MOST * replies and (covers or size >= _SENTENCE)


def _same_story_told(held: Marks, part: Fingerprint, whole: Fingerprint) -> bool:
    ours, theirs = ([mark for mark in each.messages if mark.agent] for each in (part, whole))
    return (
        len(theirs) >= len(ours) / 2
        and _is_story(held)
        and not any(map(_other_names, ours, theirs))
    )


def reply_matches(old: Fingerprint, new: Fingerprint) -> list[Match]:
    """The agent's replies that two versions share, also where one was reworded or masked."""
    places = [[at for at, mark in enumerate(each.messages) if mark.agent] for each in (old, new)]
    first, second = [old.messages[at] for at in places[0]], [new.messages[at] for at in places[1]]
    found = equal_matches(_said(first), _said(second))
    found = with_alike(found, len(first), len(second), lambda a, b: _reworded(first[a], second[b]))
    return [(places[0][left], places[1][right]) for left, right in found]


def _said(marks: Marks) -> list[Hashable]:
    return [(mark.agent, mark.text) for mark in marks]


def _size(marks: Marks) -> int:
    return sum(mark.size for mark in marks)


def _has_minutes(marks: Marks) -> bool:
    return all(mark.minute is not None for mark in marks)


def _by_message_ids(first: Marks, second: Marks) -> bool:
    """Whether both have ids, share some, and mean the same messages by them."""
    known = {mark.id: mark for mark in first}
    if 0 in known or len(known) < len(first) or not all(mark.id for mark in second):
        return False
    both = [(known[mark.id], mark) for mark in second if mark.id in known]
    agree = sum(one.text == other.text or _edited(one, other) for one, other in both)
    return bool(both) and agree >= 0.75 * len(both)


def _other_customer(old: Fingerprint, new: Fingerprint) -> bool:
    if old.addresses and new.addresses:
        return not old.addresses & new.addresses
    # A pasted transcript may call the customer anything.
    named = old.authors and new.authors and not (old.live or new.live)
    return bool(named) and not old.authors & new.authors


def _far_apart(old: Fingerprint, new: Fingerprint) -> bool:
    if not (old.span and new.span):
        return False
    return max(old.span[0], new.span[0]) - min(old.span[1], new.span[1]) > _CLOCK_SLACK


def _day_read_as_month(old: Fingerprint, new: Fingerprint) -> bool:
    epoch = datetime.fromtimestamp(0, UTC)
    one, other = (epoch + timedelta(minutes=each.span[0]) for each in (old, new) if each.span)
    swapped = (one.year, one.month, one.day) == (other.year, other.day, other.month)
    return swapped and one.time() == other.time()


def _in_another_zone(old: Fingerprint, new: Fingerprint, found: Sequence[Match]) -> bool:
    """Whether one clock explains both: it was set to another zone, or its dates were misread."""
    shifts = [(old.messages[a].minute or 0) - (new.messages[b].minute or 0) for a, b in found]
    if _day_read_as_month(old, new) and not any(shift % DAY for shift in shifts):
        return True
    return all(abs(shift) <= _WIDEST_ZONE and not shift % _ZONE_STEP for shift in shifts)


def _same_timeline(
    first: Marks, second: Marks, found: Sequence[Match], named: bool, timed: int
) -> bool:
    """For chats that share messages to the minute, as two chats that open with a menu may."""
    between = list(gaps(found, len(first), len(second)))
    forks = [(lefts, rights) for lefts, rights in between if lefts and rights]
    size = sum(min(first[left].size, second[right].size) for left, right in found)
    if not forks:
        return named or (timed > 1 and size >= _SENTENCE)
    # A message may be deleted or blanked out later, but a chat does not go two ways at once.
    lefts, rights = between[-1]
    parted = lefts and rights and first[lefts[0]].minute == second[rights[0]].minute
    agreeing = not parted and timed >= (3 if named and between[-1] not in forks else 4)
    minutes = len({first[left].minute for left, _ in found})
    return (agreeing and minutes > 1) or _same_story(first, second, found)


def _continues(first: Marks, second: Marks, found: Sequence[Match]) -> bool:
    """Whether one version begins where the other ends."""
    (left, right), last = found[0], found[-1]
    unbroken = last == (left + len(found) - 1, right + len(found) - 1)
    ends = last[0] == len(first) - 1, last[1] == len(second) - 1
    return unbroken and ((right == 0 and ends[0]) or (left == 0 and ends[1]))


def _is_personal(shared: Sequence[tuple[MessageMark, MessageMark]]) -> bool:
    """Whether the customer's part of what is shared is more than a menu's choices."""
    said = [(one, other) for one, other in shared if not one.agent and one.text == other.text]
    told = sum(min(one.size, other.size) for one, other in said)
    return told >= _STORY or any(one.names and other.names for one, other in said)


def _is_story(said: Marks) -> bool:
    phrases = sum(mark.size >= _PHRASE for mark in said)
    return _size(said) >= 2 * _STORY or (phrases > 1 and any(mark.value for mark in said))


def _same_story(first: Marks, second: Marks, found: Sequence[Match]) -> bool:
    """Whether the customer's own details show one chat, although its replies were reworded."""
    said = [first[a] for a, b in found if not first[a].agent and first[a].text == second[b].text]
    if len(said) < min(sum(not mark.agent for mark in marks) for marks in (first, second)):
        return False
    changed = [
        (first[left], second[right])
        for lefts, rights in gaps(found, len(first), len(second))
        for left, right in zip(lefts, rights, strict=False)
        if first[left].agent and second[right].agent
    ]
    if any(_other_names(*pair) for pair in changed):
        return False
    reworded = bool(changed) and all(_reworded(*pair) for pair in changed)
    return _is_story(said) or (reworded and any(mark.value for mark in said))


def _edited(one: MessageMark, other: MessageMark) -> bool:
    """Whether two messages that differ are surely one: masked, or cut short in the same minute."""
    timed = one.minute is not None and other.minute is not None
    if one.agent != other.agent or (timed and one.minute != other.minute):
        return False
    shorter, longer = sorted((one, other), key=lambda mark: mark.length)
    cut = shorter.length < longer.length and _within(shorter.words, longer.words)
    return cut and (timed or shorter.masked)


def _reworded(one: MessageMark, other: MessageMark) -> bool:
    if _other_names(one, other):
        return False
    sizes = one.words.bit_count(), other.words.bit_count()
    if _within(one.words, other.words) or _within(other.words, one.words):
        return min(sizes) > 1 or one.masked or other.masked or sizes[0] == sizes[1]
    chance = sizes[0] * sizes[1] / WORD_BITS
    return (one.words & other.words).bit_count() - chance >= _ALIKE * (max(sizes) - chance) > 0


def _other_names(one: MessageMark, other: MessageMark) -> bool:
    """Whether each holds a name or number that the other lacks, as a template's two uses do."""
    return bool(one.names & ~other.names and other.names & ~one.names)


def _within(words: int, others: int) -> bool:
    return not words & ~others and others.bit_count() < _MOST * WORD_BITS


def _stands_in(mark: MessageMark, run: Marks) -> bool:
    """Whether a customer's message is among some that follow each other in another version."""
    words = reduce(or_, (other.words for other in run))
    if any(mark.text == other.text for other in run) or _within(mark.words, words):
        return True
    # The other version lacks the headers and signature that were pasted, or it is masked.
    own = _size(run) >= 2 * _SENTENCE or any(other.value or other.masked for other in run)
    return own and _within(words, mark.words)
