"""Entity ids that a crash cannot hand out twice."""

import math
from collections.abc import Callable
from concurrent.futures import Future, wait

from gameplay.engine.errors import LimitExceeded
from gameplay.engine.guard import log
from gameplay.engine.spawning import Ids

BLOCK = 1 << 26

_RETRY_S = 5.0
_MOST_WAIT_S = 2.0


class ReservedIds(Ids):
    """None is handed out before the store has a durable note that it may have been.

    `note` writes such a limit. The next block is asked for when half of this one is left.
    """

    def __init__(
        self, first: int, note: Callable[[int], Future[None]], now_s: Callable[[], float]
    ) -> None:
        super().__init__()
        self._next = first
        self._note = note
        self._now_s = now_s
        self._limit: float = math.inf  # until `settle`, no id leaves the server
        self._asked: tuple[int, Future[None]] | None = None
        self._retry_at_s = -math.inf

    @property
    def next(self) -> int:
        return self._next

    def settle(self, spare: int) -> Future[None]:
        """Reserve exactly this many past the last that was used. Take none until that is done."""
        self._asked, self._limit = None, self._next + spare
        return self._note(self._next + spare)

    def take(self, count: int) -> list[int]:
        if self._next + count > self._limit - BLOCK // 2:
            self._renew(self._next + count)
        return super().take(count)

    def _renew(self, needed: int) -> None:
        if self._asked is None and self._now_s() >= self._retry_at_s:
            self._asked = needed + BLOCK, self._note(needed + BLOCK)
            if needed > self._limit:
                wait([self._asked[1]], _MOST_WAIT_S)
        if self._asked is not None and self._asked[1].done():
            (limit, noted), self._asked = self._asked, None
            if (error := noted.exception()) is None:
                self._limit = limit
            else:
                self._retry_at_s = self._now_s() + _RETRY_S
                log.error("No more entity ids could be reserved in the save: %s", error)
        if needed > self._limit:
            raise LimitExceeded("the reserved ids are used up, and the save cannot be written")
