"""What an engine is given by whoever hosts it."""

from collections import Counter, defaultdict
from collections.abc import Callable, Mapping
from concurrent.futures import Future
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from gameplay.engine.errors import JoinRefused
from gameplay.engine.jobs import Workers
from gameplay.engine.profiles import Profiles
from gameplay.engine.rooms import Room
from gameplay.engine.spawning import Ids
from netcore.closing import CloseCode
from netcore.limits import Limits

if TYPE_CHECKING:
    from gameplay.engine.session import Session


class Stopwatch:
    """Adds up where the time goes. It only reports, so it cannot change what a world does."""

    def __init__(self, now_s: Callable[[], float]) -> None:
        self.seconds: defaultdict[str, float] = defaultdict(float)
        self.now_s = now_s
        self._last_s = 0.0

    def start(self) -> float:
        self._last_s = self.now_s()
        return self._last_s

    def lap(self, part: str) -> float:
        """Put the time since the last lap down to `part`."""
        before_s, self._last_s = self._last_s, self.now_s()
        self.seconds[part] += self._last_s - before_s
        return self._last_s


@dataclass(frozen=True)
class Surroundings:
    """What a host gives all of its worlds."""

    limits: Limits
    ids: Ids
    workers: Workers
    stopwatch: Stopwatch
    counters: Counter[str]
    raises_game_errors: bool
    budget_bytes_per_s: float | None = None  # in place of the game's
    is_lockstep: bool = False
    profiles: Profiles = field(default_factory=Profiles)


class Venue:
    """What one world asks of its host. This one serves a world that runs alone and never sleeps."""

    def rouse(self) -> None:
        """Something is about to change, perhaps outside a tick."""

    def rouse_from_any_thread(self) -> None:
        """A job has ended."""

    def catch_up(self) -> None:
        """Count the ticks that it has slept through so far."""

    def save(self) -> Future[Any]:
        """The number of the next save, once that is durable; with no store, None."""
        unsaved: Future[None] = Future()
        unsaved.set_result(None)
        return unsaved

    def mark(self, text: str) -> None:
        """Put a marker in its recording, if it has one."""

    def suspect(self, session: "Session", check: str, points: float, note: str) -> None:
        """Evidence of cheating."""

    def rooms(self, where: Mapping[str, Any]) -> list[Room]:
        return []

    def open_room(
        self, name: str | None, options: Mapping[str, Any], label: str, listed: bool
    ) -> Room:
        raise JoinRefused._with(CloseCode.TOO_MANY_ROOMS, "this world runs alone, with no server")

    def move(self, session: "Session", name: str, is_spectator: bool) -> None:
        raise JoinRefused._with(CloseCode.UNKNOWN_WORLD, "this world runs alone, with no server")
