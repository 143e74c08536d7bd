"""Starting native work on a second core, while the caller goes on."""

from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from typing import Generic, TypeVar

T = TypeVar("T")
_WORKER = ThreadPoolExecutor(1, "overlap")


class Started(Generic[T]):
    """Work that is mostly one call which holds no GIL, such as a run of ONNX Runtime."""

    def __init__(self, work: Callable[[], T]) -> None:
        self._work = work
        self._future: Future[T] | None = None
        with suppress(RuntimeError):  # nothing can be queued once the main thread has ended
            self._future = _WORKER.submit(self._run)

    def _run(self) -> T:
        return self._work()

    def result(self) -> T:
        """Work that is still in the queue is done here, so a busy second core delays nothing."""
        return self._future.result() if self._future and not self._future.cancel() else self._run()
