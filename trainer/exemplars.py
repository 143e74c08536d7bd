"""Each pair's exemplars, found with serving's own search.

A search costs more than training on its pair does, so on a long history every core takes part.
"""

import multiprocessing
import os
import signal
import threading
from collections.abc import Set
from concurrent.futures import BrokenExecutor, ProcessPoolExecutor
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from eed_assist.errors import UserError
from eed_assist.files import current_folder
from eed_assist.retrieval.index import Index
from eed_assist.retrieval.lexical.query import QueryName
from eed_assist.retrieval.pair_search import PairSearch, WeightedUse
from eed_assist.retrieval.vectors.encoder import Encoder
from eed_assist.retrieval.vectors.index import VectorIndex
from eed_assist.retrieval.vectors.spelling_encoder import suited_encoder
from eed_assist.settings import Home
from trainer.corpus import NONE, Corpus

_UNKNOWN = -2
FEWEST_SHARED = 2000  # turns; a shorter history is searched faster than worker processes start
MOST_PROCESSES = 16  # bounds the memory, since each process loads the history's vectors
Place = tuple[int, int]  # a pair's chat key and position


@dataclass(frozen=True)
class ExemplarSearch:
    """Finds one pair's exemplars.

    It opens no file until it is first used, so that it can be sent to another process.
    """

    home: Home
    encoder_folder: Path | None
    query: QueryName
    count: int
    usable: Set[int]  # keys of the chats that may lend an exemplar

    def __call__(self, place: Place) -> list[WeightedUse]:
        key, position = place
        if not (chat := self._search.index.chat(key)) or position >= len(chat.turns):
            return []
        retrieve = self._search.paper_exemplars if self.query == "paper" else self._search.exemplars
        # Its own chat would give the answer away.
        uses = retrieve(chat.turns[:position], 10 * self.count, without_chat=key)
        return [use for use in uses if use.chat in self.usable][: self.count]

    @cached_property
    def _search(self) -> PairSearch:
        # The current index, since a rebuild may have removed the one that the run began with.
        folder = current_folder(self.home.indexes)
        assert folder
        (index := Index(folder)).freeze()
        encoder = Encoder(self.encoder_folder) if self.encoder_folder else None
        return PairSearch(
            index, VectorIndex(folder, suited_encoder(encoder, index.metadata.english))
        )

    def close(self) -> None:
        if search := vars(self).pop("_search", None):
            search.index.release()
            search.vectors.close()


class ExemplarCache:
    """Retrieves a pair's exemplars when it is first trained on."""

    def __init__(self, corpus: Corpus, search: ExemplarSearch, processes: int = 1) -> None:
        self.corpus, self.search = corpus, search
        self._found = np.full((len(corpus.is_reply), search.count), _UNKNOWN, np.int32)
        self._weights = np.zeros(self._found.shape, np.float32)
        self.processes = min(processes, MOST_PROCESSES) if len(self._found) >= FEWEST_SHARED else 1
        self._pool: ProcessPoolExecutor | None = None

    def of(self, replies: NDArray, search: bool = True) -> NDArray:
        """The turn numbers of each pair's exemplar replies, then NONE where there are too few.

        Without `search`, a pair that has not been searched for yet gets none.
        """
        if search and self.search.count:
            new = np.unique(replies[self._found[replies, 0] == _UNKNOWN])
            self._found[new] = NONE
            for turn, uses in zip(new, self._retrieve(self.corpus.places(new)), strict=True):
                # The history may have changed between the corpus and the search.
                known = [(n, use) for use in uses if (n := self.corpus.turn(*use[1:3])) != NONE]
                for column, (number, use) in enumerate(known):
                    self._found[turn, column], self._weights[turn, column] = number, use.weight
        return self._found[replies].clip(NONE).astype(np.int64)

    def weights(self, replies: NDArray) -> NDArray[np.float32]:
        """The search's weights for the exemplars that `of` has found. Each row sums to 1."""
        weights = self._weights[replies]
        return weights / weights.sum(1, keepdims=True).clip(1e-30)

    def close(self) -> None:
        if self._pool:
            self._pool.shutdown(cancel_futures=True)
        self.search.close()

    def _retrieve(self, places: list[Place]) -> list[list[WeightedUse]]:
        if self.processes == 1:
            return list(map(self.search, places))
        # A forked process would inherit the locks of PyTorch's and Tantivy's threads.
        self._pool = self._pool or ProcessPoolExecutor(
            self.processes, multiprocessing.get_context("spawn"), _start_worker, (self.search,)
        )
        chunk = 1 + len(places) // (4 * self.processes)
        try:
            return list(self._pool.map(_search_in_worker, places, chunksize=chunk))
        except BrokenExecutor as error:
            raise UserError(
                "A process that helped with training was killed, perhaps for lack of memory: "
                "train again with fewer, by setting OMP_NUM_THREADS."
            ) from error


_worker_search: ExemplarSearch


def _start_worker(search: ExemplarSearch) -> None:
    global _worker_search
    _worker_search = search
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl+C is for the run to act on
    threading.Thread(target=_end_with_parent, daemon=True).start()


def _search_in_worker(place: Place) -> list[WeightedUse]:
    return _worker_search(place)


def _end_with_parent() -> None:
    """A run that is killed cannot stop its workers."""
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
