"""The one argument that a script gets."""

import math
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass, field
from numbers import Real
from typing import Any, NoReturn, TypeVar

from gameplay.engine import api as ow
from gameplay.engine.saving.plain import pack_plain, unpack_plain
from gameplay.scripts.commands import Commands
from gameplay.scripts.handler import Handler
from gameplay.scripts.waits import Waiting
from replication.naming import unknown

E = TypeVar("E", bound=ow.Event)


class Failure(BaseException):
    """It is no `Exception`, so that a script's own `except Exception` does not swallow it."""


@dataclass
class Record:
    """What a save keeps of one run of a mission."""

    id: int
    name: str
    who: list[str]  # its players, by account or else by name
    checkpoint: str = ""
    data: dict[str, Any] = field(default_factory=dict)
    owned: list[Any] = field(default_factory=list)
    give_up_s: float = math.inf  # while it waits for its players to come back


def snapshot(world: ow.World, data: Mapping[str, Any]) -> dict[str, Any]:
    """A copy that a save can hold, or else an error now. An entity that is gone becomes None."""
    copy: dict[str, Any] = unpack_plain(pack_plain(dict(data)), lambda it: world.get(it.id))
    return copy


class Mission:
    """One run of a script: what it awaits, its players, its checkpoint, and commands by subject."""

    def __init__(
        self,
        world: ow.World,
        record: Record,
        sessions: list[ow.Session],
        subjects: Mapping[str, type[Commands]],
    ) -> None:
        self.name = record.name
        self.data = snapshot(world, record.data)
        self.rng = world.rng
        self._world = world
        self._record = record
        self._sessions = sessions
        self._handler = Handler(world, record.owned)
        self._subjects = {name: cls(world, self, self._handler) for name, cls in subjects.items()}
        self._guards: list[tuple[Callable[[], object], str]] = []
        self._known = self.players

    def __getattr__(self, subject: str) -> Any:
        if subject.startswith("_") or subject not in self._subjects:
            raise AttributeError(unknown("A mission", "subject", subject, vars(self)["_subjects"]))
        return self._subjects[subject]

    @property
    def players(self) -> list[Any]:
        """The avatars of those of its players who are here."""
        return [it.avatar for it in self._sessions if it.active and it.avatar is not None]

    @property
    def time_s(self) -> float:
        """Game time."""
        return self._world.time_s

    @property
    def checkpoint(self) -> str:
        """The name of the last checkpoint, or "" before the first."""
        return self._record.checkpoint

    def reach(self, checkpoint: str, **data: Any) -> None:
        """Pass a checkpoint. A restart begins with its name, and with `data` as it is now."""
        self.data.update(data)
        self._record.data = snapshot(self._world, self.data)
        self._record.checkpoint = checkpoint

    def wait(self, seconds: float) -> Awaitable[None]:
        """Await some game time, and at least a tick."""
        return Waiting(self._deadline_s(seconds))

    def until(self, condition: Callable[[], Any], timeout_s: float | None = None) -> Awaitable[Any]:
        """Await the first true value of `condition()`, which is tried in each tick; or None."""
        if not callable(condition):
            raise TypeError(f"until takes a function, as in lambda: ..., not {condition!r}")
        return Waiting(self._deadline_s(timeout_s), condition)

    def event(
        self,
        cls: type[E],
        where: Callable[[E], object] | None = None,
        timeout_s: float | None = None,
    ) -> Awaitable[E | None]:
        """Await the next event of a class for which `where(event)` is true; or None."""
        if not (isinstance(cls, type) and issubclass(cls, ow.Event)):
            raise TypeError(f"event takes a subclass of ow.Event, not {cls!r}")
        return Waiting(self._deadline_s(timeout_s), event=cls, where=where)

    def fail(self, reason: str) -> NoReturn:
        """End as failed."""
        raise Failure(reason)

    def fail_if(self, condition: Callable[[], object], reason: str) -> None:
        """From now on, fail in the first tick in which `condition()` is true."""
        self._guards.append((condition, reason))

    def _welcome_newcomers(self) -> None:
        known, self._known = self._known, self.players
        for player in self._known:
            for subject in self._subjects.values() if player not in known else ():
                subject.welcome(player)

    def _deadline_s(self, seconds: float | None) -> float:
        if seconds is None:
            return math.inf
        if not isinstance(seconds, Real) or not float(seconds) >= 0:
            raise ValueError(f"a time must be a number of seconds, 0 or more, not {seconds!r}")
        return self.time_s + seconds
