"""What a script can await."""

import math
from collections.abc import Callable, Generator
from dataclasses import dataclass
from typing import Any

from gameplay.engine import api as ow


@dataclass
class Waiting:
    """It ends at the game time `until_s`, or once its condition holds or its event comes."""

    until_s: float = math.inf
    condition: Callable[[], object] | None = None
    event: type[ow.Event] | None = None
    where: Callable[[Any], object] | None = None
    heard: list[ow.Event] | None = None

    def __await__(self) -> Generator["Waiting", Any, Any]:
        return (yield self)

    def outcome(self, now_s: float) -> tuple[bool, Any]:
        """Whether it is over, and what the `await` then gives."""
        if self.heard:
            heard, self.heard = self.heard, None
            for event in heard:
                if self.where is None or self.where(event):
                    return True, event
        if self.condition is not None and (value := self.condition()):
            return True, value
        return now_s >= self.until_s - 1e-9, None
