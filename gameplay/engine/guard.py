"""What happens when the game's own code goes wrong: it is logged, sparingly, and play goes on."""

import logging
from collections import Counter
from collections.abc import Callable
from typing import Any

import numpy as np

from gameplay.engine.systems import name_of

log = logging.getLogger("overworld")

REPEAT_S = 10.0
FAILED: Any = object()

_READ_ONLY_HINT = (
    "A column can be written until its type's next spawn or the end of the tick. After that, read "
    "it from its selection again. Input columns are never writable."
)


class Throttle:
    """Lets the first of a kind through, and then one every REPEAT_S."""

    def __init__(self, now_s: Callable[[], float]) -> None:
        self._now_s = now_s
        self._seen: dict[object, tuple[float, int]] = {}

    def passes(self, key: object) -> str | None:
        """None to stay quiet, or else what to add to the message."""
        now_s = self._now_s()
        said_s, missed = self._seen.get(key, (now_s - REPEAT_S, 0))
        if now_s - said_s < REPEAT_S - 1e-6:
            self._seen[key] = said_s, missed + 1
            return None
        self._seen[key] = now_s, 0
        return f" ({missed} more like it since the last report)" if missed else ""


def _raise(error: Exception) -> None:
    raise error


class Guard:
    def __init__(
        self, where: str, now_s: Callable[[], float], counters: Counter[str], *, raises: bool
    ) -> None:
        self._where = where
        self._throttle = Throttle(now_s)
        self._counters = counters
        # Whoever takes the errors in place of the log
        self.on_error: Callable[[Exception], None] | None = _raise if raises else None
        self.on_logged: Callable[[str, Exception], None] = lambda _culprit, _error: None

    def call(self, function: Callable[..., Any], *arguments: object) -> Any:
        """The result of `function`, or FAILED."""
        try:
            return function(*arguments)
        except Exception as error:
            self.report(name_of(function), error)
            return FAILED

    def allows(self, function: Callable[..., Any], *arguments: object) -> bool:
        """Whether `function` gives True. Anything but a truth value is a mistake, and refuses."""
        answer = self.call(function, *arguments)
        if isinstance(answer, bool | np.bool_):
            return bool(answer)
        if answer is not FAILED:
            name = name_of(function)
            self.report(name, TypeError(f"{name} must return True or False, not {answer!r}"))
        return False

    def report(self, culprit: str, error: Exception) -> None:
        self._counters["game_errors"] += 1
        if isinstance(error, ValueError) and "read-only" in str(error):
            error.add_note(_READ_ONLY_HINT)
        if self.on_error is not None:
            self.on_error(error)
        elif (more := self._throttle.passes((culprit, type(error)))) is not None:
            log.error("%s failed %s%s", culprit, self._where, more, exc_info=error)
            self.on_logged(culprit, error)

    def warn(self, counter: str, subject: str, problem: str) -> None:
        self._counters[counter] += 1
        if (more := self._throttle.passes((counter, subject))) is not None:
            log.warning("%s %s: %s%s", subject, self._where, problem, more)
