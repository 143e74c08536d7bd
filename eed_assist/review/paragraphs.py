"""Long replies as their paragraphs, so that a lead rules on each once and not in every mail."""

from collections import defaultdict
from collections.abc import Iterable

from msgspec.structs import replace

from eed_assist.chat import digest
from eed_assist.retrieval.index import Index, Reply
from eed_assist.retrieval.paragraphs.cutting import LONG_CHARS
from eed_assist.retrieval.paragraphs.learning import LATEST, Letter, read_letters, recurring

SEVERAL = 4  # blocks. A reply in one paragraph with fewer is one answer, put in slightly other ways


def _is_composed(letter: Letter) -> bool:
    return len(letter.blocks) >= SEVERAL or any("\n\n" in block.gap for block in letter.blocks)


class ReviewedParagraphs:
    def __init__(self, index: Index) -> None:
        letters = read_letters(index, index.long_replies(LONG_CHARS)[:LATEST])
        shared = recurring(letters)
        self._cut: set[int] = set()
        self._uses: dict[str, list[Letter]] = defaultdict(list)
        for letter in letters:
            if _is_composed(letter) and any(block.key in shared for block in letter.blocks):
                self._cut.add(letter.reply)
                for block in letter.blocks:
                    self._uses[block.text].append(letter)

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
                chats=one.chats + len({letter.chat for letter in uses}),
                time=max(one.time, uses[0].time),
            )
        return sorted(found.values(), key=lambda reply: (reply.uses, reply.time), reverse=True)

    def last_use(self, text: str) -> tuple[int, int] | None:
        uses = self._uses.get(text)
        return (uses[0].chat, uses[0].position) if uses else None
