"""Named timers that are cheap enough to restart on every key."""

import asyncio
from collections.abc import Callable, Hashable


class Debouncer:
    def __init__(self, schedule: Callable[..., object]) -> None:
        self._schedule = schedule
        self.waiting: dict[Hashable, asyncio.TimerHandle] = {}

    def start(self, seconds: float, name: Hashable, callback: Callable[[], object]) -> None:
        def due() -> None:
            del self.waiting[name]
            self._schedule(callback)

        if earlier := self.waiting.get(name):
            earlier.cancel()
        self.waiting[name] = asyncio.get_running_loop().call_later(seconds, due)
