"""Finding footers by how often a sender repeats them, where their shape does not give them away."""

import re
from collections import Counter
from dataclasses import dataclass, field
from itertools import groupby

from cachetools import LRUCache

from eed_assist.importers.mail.shapes import LIST_ITEM, introduces, is_greeting, is_marked, is_prose
from eed_assist.importers.mail.thread import Thread

# Only the latest senders are remembered. Whoever writes often enough to show a footer is among
# them.
_SENDERS = 5_000
_LINES = 60  # Only the first lines of a mail are counted, since it mostly quotes further down.
# When a sender has more lines than this, those seen only once are forgotten.
_DISTINCT_LINES = 20_000
# A line of contact details is a footer if at least 3 mails, and half of the sender's, have it.
_DETAILS = 3, 0.5
# A sentence needs 4 mails and 90% of them, since a canned answer recurs too, though less often.
_SENTENCES = 4, 0.9
_TOPIC_WORD = re.compile(r"[^\W\d]{6}")


@dataclass
class _Sender:
    mails: set[int] = field(default_factory=set)
    lines: Counter[int] = field(default_factory=Counter)

    def repeats(self, line: str, paragraph: str, fewest: int, share: float) -> bool:
        """Whether enough of the sender's mails have this line.

        A footer is wrapped in some mails and not in others, so a match of its whole paragraph
        counts too.
        """
        seen = max(self.lines[hash(line.strip())], self.lines[hash(paragraph)])
        return not line.strip() or seen >= max(fewest, share * len(self.mails))


class Footers:
    def __init__(self) -> None:
        self._senders: LRUCache[str, _Sender] = LRUCache(_SENDERS)

    def observe(self, name: str, text: str) -> None:
        sender = self._senders.get(name) or self._senders.setdefault(name, _Sender())
        if hash(text) in sender.mails:
            return
        sender.mails.add(hash(text))
        if "\n" in text:
            lines = text.split("\n", _LINES)[:_LINES]
            own = ["" if is_marked(line) else line.strip() for line in lines]
            sender.lines.update(set(map(hash, own + _paragraph_of_each(own))))
            if len(sender.lines) > _DISTINCT_LINES and len(sender.mails) % 500 == 0:
                sender.lines = Counter({line: n for line, n in sender.lines.items() if n > 1})

    def start(self, name: str, lines: list[str], thread: Thread, signed_at: int) -> int:
        """Where the footer starts among a mail's last lines; their number if it has none.

        Sentences above a signature, which starts at `signed_at`, are the author's own.
        """
        sender, top = self._senders.get(name), len(lines)
        placed = list(zip(lines, _paragraph_of_each(lines), strict=True))
        while sender and top and sender.repeats(*placed[top - 1], *_DETAILS):
            top -= 1
        if not sender or not top:
            return len(lines)
        above = next((line for line in reversed(lines[:top]) if line.strip()), "")
        for at in range(top, len(lines)):
            if not (line := lines[at]).strip():
                continue
            apart = at == top or not lines[at - 1].strip()
            if apart and not introduces(above) and not is_greeting(lines[:at]):
                if at >= signed_at or (
                    _is_details(lines[at:signed_at]) and signed_at == len(lines)
                ):
                    return at
                everywhere = all(sender.repeats(*later, *_SENTENCES) for later in placed[at:])
                if everywhere and signed_at == len(lines) and not _answers(lines[at:], thread):
                    return at
            above = line
        return len(lines)


def _paragraph_of_each(lines: list[str]) -> list[str]:
    found: list[str] = []
    for _, group in groupby(map(str.strip, lines), bool):
        paragraph = list(group)
        found += [" ".join(paragraph)] * len(paragraph)
    return found


def _is_details(lines: list[str]) -> bool:
    """Whether it starts as a signature does, not as steps, a link or a sentence."""
    first = lines[0].strip()
    return not (
        is_prose(first)
        or LIST_ITEM.match(first)
        or introduces(first)
        or first.startswith("http")
        or first[-1] in ".!?。"
    )


def _answers(lines: list[str], thread: Thread) -> bool:
    """Whether the lines read as an answer: a list, or a long word of the message before them."""
    asked = thread.messages[-1].own if thread.messages else ""
    words = (word for line in lines for word in line.casefold().split())
    return any(LIST_ITEM.match(line) or introduces(line) for line in lines) or any(
        stem[0] in asked for word in words if (stem := _TOPIC_WORD.match(word))
    )
