"""SIGTERM and Ctrl-C."""

import itertools
import signal
from collections.abc import Callable
from types import FrameType


def on_signals(drain: Callable[[], object], exit_now: Callable[[FrameType | None], None]) -> None:
    """The first signal drains. Another exits at once, since the game's code may be stuck."""

    earlier = itertools.count()  # one step, since a handler can be interrupted by the next

    def handle(_number: int, frame: FrameType | None) -> None:
        if next(earlier):
            exit_now(frame)
        else:
            drain()

    for number in (signal.SIGTERM, signal.SIGINT):
        signal.signal(number, handle)
