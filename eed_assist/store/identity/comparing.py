"""Deciding whether two chats are the same one. Import, erasure and packs all use these rules.

An equal id, author or opening is never enough, since two shops both count from 1 and menus make
many chats open alike. In doubt the answer is no.
"""

from collections.abc import Sequence
from datetime import UTC, datetime, timedelta
from functools import reduce
from itertools import groupby
from operator import or_

from eed_assist.store.identity.alignment import Match, unmatched
from eed_assist.store.identity.fingerprints import DAY, Fingerprint, MessageMark
from eed_assist.store.identity.message_matching import (
    Marks,
    has_minutes,
    in_same_place,
    matches,
    other_names,
    reply_matches,
    reworded,
    share_ids,
    start_together,
    texts_of,
    words_within,
)

_CLOCK_SLACK = 26 * 60  # Two versions may be this many minutes apart, as time zones span 26 hours.
_WIDEST_ZONE = 14 * 60  # A time zone is at most this many minutes from UTC.
_ZONE_STEP = 15  # Its offset is a multiple of this many minutes.
# One ticket has no longer silence, in minutes. After it, helpdesks close the ticket and open
# another.
_LONGEST_SILENCE = 30 * DAY
# These are the numbers of characters that two chats must share. The weaker the other evidence is,
# the more they need.
_FEW_CHARS, _SOME_CHARS, _MANY_CHARS = 20, 40, 200
# The helpdesk's version of a pasted chat must hold this share of its text, and of its replies.
_MIN_SHARE = 0.8


def same_chat(old: Fingerprint, new: Fingerprint) -> bool:
    """Whether two versions are one chat. Ids are weighed first, then customers, times and text."""
    if old.live or new.live:
        if old.name == new.name:  # the app never gives an id twice
            return True
        return old.live != new.live and (is_part(old, new) or is_part(new, old))
    first, second = old.messages, new.messages
    if _other_customer(old, new) and all(first[left].agent for left, _ in matches(old, new)):
        return False  # at most, two customers were sent the same circular
    if old.name == new.name and old.long_id and start_together(first, second):
        return not _other_customer(old, new) or first[0].text == second[0].text
    found = matches(old, new)
    shared = [(first[left], second[right]) for left, right in found]
    if not shared:
        return False
    named = old.name == new.name
    contained = len(found) == min(len(first), len(second))
    size = sum(min(one.size, other.size) for one, other in shared)
    timed = sum(one.minute is not None and one.minute == other.minute for one, other in shared)
    if share_ids(first, second) and (named or size >= _FEW_CHARS):
        return True
    # It may still be the same customer under a new name or address.
    if _other_customer(old, new):
        return contained and timed > 1 and (named or size >= _SOME_CHARS)
    personal = contained and len(found) > 1 and _is_personal(shared)
    if named and personal:
        return True
    # The same id, customer and minutes throughout: what differs was corrected in the helpdesk.
    if timed and named and old.authors & new.authors and start_together(first, second):
        pairs = zip(first, second, strict=False)
        if all(in_same_place(a, b) and (a.text == b.text or reworded(a, b)) for a, b in pairs):
            return True
    if timed:
        return _same_timeline(first, second, found, named, timed)
    if _far_apart(old, new) and not _day_read_as_month(old, new):
        return False
    if has_minutes(first) and has_minutes(second) and not _in_another_zone(old, new, found):
        return _customer_details_agree(first, second, found)
    distinctive = _is_distinctive(shared)
    # If they share only stock wording, an undated chat is not joined to a dated one of another
    # length.
    if named and contained:
        return distinctive or len(first) == len(second) or bool(old.span) == bool(new.span)
    if named and _continues(first, second, found):
        return distinctive and size >= _FEW_CHARS
    return personal or _customer_details_agree(first, second, found)


def same_ticket(old: Fingerprint, new: Fingerprint) -> bool:
    """Whether two stretches of messages, which need not overlap, are one customer's one ticket."""
    if old.name != new.name or not old.addresses & new.addresses:
        return False
    other_name = old.authors and new.authors and not old.authors & new.authors
    return old.long_id or not (other_name or _far_apart(old, new, _LONGEST_SILENCE))


def is_erased_copy(erased: Fingerprint, new: Fingerprint) -> bool:
    """Whether a chat is a copy of an erased one.

    This asks for more than `same_chat` does, since a wrong join on stock wording loses nothing, but
    a wrong erasure loses a chat.
    """
    if not (same_chat(erased, new) or _same_words(erased, new)):
        return False
    first, second, named = erased.messages, new.messages, erased.name == new.name
    if (named and erased.long_id) or same_ticket(erased, new) or share_ids(first, second):
        return True
    if erased.live or new.live:  # pasting joins messages, so they cannot be paired
        return named or all(any(mark.distinctive for mark in each) for each in (first, second))
    shared = [(first[left], second[right]) for left, right in matches(erased, new)]
    timed = any(one.minute is not None and one.minute == other.minute for one, other in shared)
    whole = len(shared) == len(first) == len(second)
    return _is_distinctive(shared) or named + timed + whole >= 2


def _same_words(old: Fingerprint, new: Fingerprint) -> bool:
    """Whether nothing but their ids tells two chats apart."""
    marks = old.messages
    if len(marks) < 2 or texts_of(marks) != texts_of(new.messages):
        return False
    if new.span and not old.span:  # a short question may be asked and answered alike on any day
        said = [mark for mark in marks if mark.distinctive and not mark.agent]
        if _size(said) < _SOME_CHARS and not any(m.names and m.distinctive for m in marks):
            return False
    return not (_far_apart(old, new) or _other_customer(old, new))


def is_part(part: Fingerprint, whole: Fingerprint) -> bool:
    """Whether `whole` holds what `part` does, where one of them was pasted into the app.

    Pasting joins messages and adds headers, and a reply may be changed before it is sent.
    """
    if _far_apart(part, whole) or _other_customer(part, whole):
        return False
    if not (part.span and whole.span) and not any(mark.distinctive for mark in part.messages):
        return False
    said = [mark for mark in part.messages if not mark.agent]
    runs = [list(run) for agent, run in groupby(whole.messages, lambda m: m.agent) if not agent]
    held = [mark for mark in said if any(_stands_in(mark, run) for run in runs)]
    size = _size(held)
    if not size or size < _MIN_SHARE * _size(said):
        return False
    replies = sum(mark.agent for mark in part.messages)
    answered = len(reply_matches(part, whole))
    if any(mark.value for mark in held) or size >= _MANY_CHARS:
        return answered >= replies / 2 or _pasted_details_agree(held, part, whole)
    covers = size >= _MIN_SHARE * sum(map(_size, runs))
    if not replies:
        return covers and size >= _SOME_CHARS
    return answered > _MIN_SHARE * replies and (covers or size >= _SOME_CHARS)


def _pasted_details_agree(held: Marks, part: Fingerprint, whole: Fingerprint) -> bool:
    ours, theirs = ([mark for mark in each.messages if mark.agent] for each in (part, whole))
    return (
        len(theirs) >= len(ours) / 2
        and _is_detailed(held)
        and not any(map(other_names, ours, theirs))
    )


def _size(marks: Marks) -> int:
    return sum(mark.size for mark in marks)


def _other_customer(old: Fingerprint, new: Fingerprint) -> bool:
    if old.addresses and new.addresses:
        return not old.addresses & new.addresses
    # A pasted transcript may call the customer anything.
    named = old.authors and new.authors and not (old.live or new.live)
    return bool(named) and not old.authors & new.authors


def _far_apart(old: Fingerprint, new: Fingerprint, minutes: int = _CLOCK_SLACK) -> bool:
    if not (old.span and new.span):
        return False
    return max(old.span[0], new.span[0]) - min(old.span[1], new.span[1]) > minutes


def _day_read_as_month(old: Fingerprint, new: Fingerprint) -> bool:
    """Whether the chats start at one time but for day and month being swapped.

    That happens when a file is imported again with another `--date-order`.
    """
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
    """Whether two chats that share messages to the minute are one.

    They need not be, since two customers may go through the same menu in the same minute.
    """
    between = list(unmatched(found, len(first), len(second)))
    forks = [(lefts, rights) for lefts, rights in between if lefts and rights]
    size = sum(min(first[left].size, second[right].size) for left, right in found)
    if not forks:
        return named or (timed > 1 and size >= _SOME_CHARS)
    # A message may be deleted or blanked out later, but a chat does not go two ways at once.
    lefts, rights = between[-1]
    parted = lefts and rights and first[lefts[0]].minute == second[rights[0]].minute
    agreeing = not parted and timed >= (3 if named and between[-1] not in forks else 4)
    minutes = len({first[left].minute for left, _ in found})
    distinctive = _is_distinctive([(first[left], second[right]) for left, right in found])
    if agreeing and minutes > 1 and distinctive:
        return True
    return _customer_details_agree(first, second, found)


def _continues(first: Marks, second: Marks, found: Sequence[Match]) -> bool:
    """Whether one version begins where the other ends."""
    (left, right), last = found[0], found[-1]
    unbroken = last == (left + len(found) - 1, right + len(found) - 1)
    ends = last[0] == len(first) - 1, last[1] == len(second) - 1
    return unbroken and ((right == 0 and ends[0]) or (left == 0 and ends[1]))


def _is_distinctive(shared: Sequence[tuple[MessageMark, MessageMark]]) -> bool:
    return any(one.distinctive and other.distinctive for one, other in shared)


def _is_personal(shared: Sequence[tuple[MessageMark, MessageMark]]) -> bool:
    """Whether the customer's part of what is shared is more than a menu's choices."""
    said = [(one, other) for one, other in shared if not one.agent and one.text == other.text]
    told = sum(min(one.size, other.size) for one, other in said)
    with_names = [(one, other) for one, other in said if one.names and other.names]
    return told >= _MANY_CHARS or _is_distinctive(with_names)


def _is_detailed(said: Marks) -> bool:
    longer = sum(mark.size >= _FEW_CHARS for mark in said)
    return _size(said) >= 2 * _MANY_CHARS or (longer > 1 and any(mark.value for mark in said))


def _customer_details_agree(first: Marks, second: Marks, found: Sequence[Match]) -> bool:
    """Whether the customer's own details show one chat, although its replies were reworded."""
    said = [first[a] for a, b in found if not first[a].agent and first[a].text == second[b].text]
    if len(said) < min(sum(not mark.agent for mark in marks) for marks in (first, second)):
        return False
    changed = [
        (first[left], second[right])
        for lefts, rights in unmatched(found, len(first), len(second))
        for left, right in zip(lefts, rights, strict=False)
        if first[left].agent and second[right].agent
    ]
    if any(other_names(*pair) for pair in changed):
        return False
    alike = bool(changed) and all(reworded(*pair) for pair in changed)
    return _is_detailed(said) or (alike and any(mark.value for mark in said))


def _stands_in(mark: MessageMark, run: Marks) -> bool:
    """Whether a customer's message is among some that follow each other in another version."""
    words = reduce(or_, (other.words for other in run))
    if any(mark.text == other.text for other in run) or words_within(mark.words, words):
        return True
    # The other version lacks the headers and signature that were pasted, or it is masked.
    own = _size(run) >= 2 * _SOME_CHARS or any(other.value or other.masked for other in run)
    return own and words_within(words, mark.words)
