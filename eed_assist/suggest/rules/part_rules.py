"""Rules on a paragraph as they reach the long replies that hold it, and the other way round."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from eed_assist.language.words import wording_key
from eed_assist.sentences import sentences


def sentence_run(text: str) -> str:
    """A text's sentences, such that `in` tells whether one text's stand within another's."""
    return "\n".join(["", *(wording_key(found[0]) for found in sentences(text)), ""])


class PartFinder:
    """Finds some texts where they stand as whole sentences within a longer one."""

    def __init__(self, parts: Iterable[str]) -> None:
        self._by_first: dict[str, list[list[str]]] = defaultdict(list)
        for text in parts:
            if keys := [wording_key(found[0]) for found in sentences(text)]:
                self._by_first[keys[0]].append(keys)

    def within(self, text: str) -> Iterator[tuple[int, int]]:
        """Where each stands. Of two that start together, the longer is taken."""
        found = sentences(text) if self._by_first else []
        keys, at = [wording_key(one[0]) for one in found], 0
        while at < len(keys):
            starting = self._by_first.get(keys[at], ())
            sizes = [len(run) for run in starting if keys[at : at + len(run)] == run]
            size = max((size for size in sizes if size < len(keys)), default=0)
            if size:
                yield found[at].start(), found[at + size - 1].end()
            at += size or 1
