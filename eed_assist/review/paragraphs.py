"""Mails as their paragraphs, so that a lead rules on each once and not in every mail."""

from collections import defaultdict
from collections.abc import Iterable

from msgspec.structs import replace

from eed_assist.chat import digest
from eed_assist.language.letters import split_letter
from eed_assist.retrieval.index import Index, Reply
from eed_assist.sentences import paragraphs

LATEST = 4000  # mails, which bounds the time that opening the review takes


class ReviewedParagraphs:
    def __init__(self, index: Index) -> None:
        self._cut: set[int] = set()
        self._uses: dict[str, list[tuple[int, int, str]]] = defaultdict(list)  # chat, place and day
        for reply, chat, position in index.latest_letters(LATEST):
            letter = split_letter(reply.text, index.stock)
            if letter.paragraphs != (reply.text,):
                self._cut.add(reply.id)
                frame = (
                    one[0] for side in (letter.opening, letter.closing) for one in paragraphs(side)
                )
                for text in (*letter.paragraphs, *frame):
                    self._uses[text].append((chat, position, reply.time))

    def whole(self, replies: Iterable[Reply]) -> list[Reply]:
        """Those that are not listed by their paragraphs."""
        return [reply for reply in replies if reply.id not in self._cut]

    def among(self, replies: Iterable[Reply]) -> list[Reply]:
        """The paragraphs and the other replies, most used first."""
        found = {reply.id: reply for reply in self.whole(replies)}
        for text, uses in self._uses.items():
            one = found.get(digest(text)) or Reply(digest(text), text, 0, 0, "", "")
            found[one.id] = replace(
                one,
                uses=one.uses + len(uses),
                chats=one.chats + len({chat for chat, _, _ in uses}),
                time=max(one.time, uses[0][2]),
            )
        return sorted(found.values(), key=lambda reply: (reply.uses, reply.time), reverse=True)

    def last_use(self, text: str) -> tuple[int, int] | None:
        uses = self._uses.get(text)
        return uses[0][:2] if uses else None
