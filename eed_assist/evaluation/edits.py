"""The suggestions that agents keep editing, and the changes that they make."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence, Set
from itertools import groupby
from typing import NamedTuple

from rapidfuzz.distance import Indel

from eed_assist.chat import Source
from eed_assist.language.letters import split_letter
from eed_assist.language.words import wording_key
from eed_assist.store.usage import SentReply
from eed_assist.text import UNSPACED

REPLIES, CHANGES = 10, 5  # the most that are listed, and the most changes to each
FEWEST_CHATS = 2  # an edit in only one chat says nothing about the reply
CONTEXT_WORDS = 3  # shown on each side of a change

# A word, a figure such as "£3.95" or a slot stays whole. The punctuation after it stands apart.
_WORD = re.compile(rf"[{UNSPACED}]|[^\s{UNSPACED}]*[^\s.,;:!?{UNSPACED}]|\S")


class WordChange(NamedTuple):
    before: str  # the unchanged words on each side
    removed: str
    added: str
    after: str


class EditedReply(NamedTuple):
    text: str
    source: Source | None
    uses: int
    edits: int
    changes: list[tuple[WordChange, int]]  # each with its count, the commonest first

    @property
    def agreed(self) -> bool:
        """Whether most of the edits made the same change."""
        return 2 * self.changes[0][1] > self.edits


def often_edited(replies: Iterable[SentReply], stock: Set[int]) -> list[EditedReply]:
    """Of masked replies, those edited more often than not. Greetings and closings are ignored."""
    uses = defaultdict(list)
    for reply in replies:
        offered = split_letter(reply.suggested, stock).body
        made = list(changes(offered, split_letter(reply.turn.text, stock).body))
        uses[wording_key(offered)].append((reply, offered, made))
    found = []
    for group in uses.values():
        edited = [reply for reply, _, made in group if made]
        if len({reply.key for reply in edited}) >= FEWEST_CHATS and 2 * len(edited) > len(group):
            counts = Counter(change for _, _, made in group for change in dict.fromkeys(made))
            text, source = group[0][1], edited[0].turn.via
            found.append(
                EditedReply(text, source, len(group), len(edited), counts.most_common(CHANGES))
            )
    return sorted(found, key=lambda reply: -reply.edits)[:REPLIES]


def changes(offered: str, sent: str) -> Iterator[WordChange]:
    """Each run of words in which two texts differ."""
    old, new = list(_WORD.finditer(offered)), list(_WORD.finditer(sent))
    steps = Indel.opcodes([word[0] for word in old], [word[0] for word in new])
    for same, run in groupby(steps, lambda step: step.tag == "equal"):
        if not same:
            differing = list(run)
            start, end = differing[0].src_start, differing[-1].src_end
            yield WordChange(
                _written(old[max(0, start - CONTEXT_WORDS) : start]),
                _written(old[start:end]),
                _written(new[differing[0].dest_start : differing[-1].dest_end]),
                _written(old[end : end + CONTEXT_WORDS]),
            )


def _written(words: Sequence[re.Match[str]]) -> str:
    """Neighbouring words as they stood in their text, on one line."""
    return " ".join(words[0].string[words[0].start() : words[-1].end()].split()) if words else ""
