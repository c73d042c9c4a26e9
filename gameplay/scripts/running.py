"""Driving one script's coroutine."""

from collections.abc import Callable, Coroutine
from typing import Any, TypeAlias

from gameplay.engine import api as ow
from gameplay.scripts.mission import Failure, Mission
from gameplay.scripts.waits import Waiting

Script: TypeAlias = Callable[[Mission], Coroutine[Any, Any, Any]]

_MOST_HEARD = 256  # events for one wait in one tick


class Run:
    def __init__(self, script: Script, mission: Mission) -> None:
        self.mission = mission
        self._script = script
        self._coroutine: Coroutine[Any, Any, Any] | None = None
        self._waiting: Waiting | None = None

    def hear(self, event: ow.Event) -> None:
        waiting = self._waiting
        if waiting is not None and waiting.event is not None and isinstance(event, waiting.event):
            waiting.heard = [*(waiting.heard or [])[-_MOST_HEARD:], event]

    def step(self, now_s: float) -> tuple[str, str] | None:
        """Go on to the next `await`. If the script has ended, this gives how, and its last word."""
        try:
            self.mission._welcome_newcomers()
            for condition, reason in self.mission._guards:
                if condition():
                    return "failed", reason
            is_over, value = self._waiting.outcome(now_s) if self._waiting else (True, None)
            if is_over:
                self._coroutine = self._coroutine or self._script(self.mission)
                awaited = self._coroutine.send(value)
                while not isinstance(awaited, Waiting):
                    problem = "a script can await only its mission's wait, until and event"
                    awaited = self._coroutine.throw(TypeError(problem))
                self._waiting = awaited
        except StopIteration as end:
            return "passed", "" if end.value is None else str(end.value)
        except Failure as failure:
            return "failed", str(failure)
        return None

    def close(self) -> None:
        """Its `finally` blocks run, and may still give commands."""
        if self._coroutine is not None:
            self._coroutine.close()
