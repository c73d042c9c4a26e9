"""The kit that runs missions."""

import inspect
from collections.abc import Callable, Iterable, Mapping
from typing import Any

from gameplay.engine import api as ow
from gameplay.engine.declaring import positive
from gameplay.markers.kit import Markers
from gameplay.parts.arguments import subclass
from gameplay.parts.systems import named_system
from gameplay.population.kit import Population
from gameplay.scripts.commands import Commands
from gameplay.scripts.director import Director, MissionEnded, Rules
from gameplay.scripts.mission import Mission
from gameplay.scripts.offers import Offer, parties
from gameplay.scripts.running import Script
from gameplay.scripts.subjects import SUBJECTS, StopTask, stop_task
from gameplay.terrain.places import check_place
from replication.naming import unknown


class Scripts(ow.Kit):
    """Drives missions, which are `async def` functions, in game time.

    One that takes over `slow_ms` of a tick is logged by name. One whose players have all gone waits
    `resume_s` for them. `commands` adds subjects, or replaces them.
    """

    is_sole = True

    def __init__(
        self,
        *,
        commands: Mapping[str, type[Commands]] | None = None,
        slow_ms: float = 5,
        resume_s: float = 300,
    ) -> None:
        own = {name: subclass(cls, Commands, "commands") for name, cls in (commands or {}).items()}
        for name in own.keys() & {*vars(Mission), "name", "data", "rng"}:
            raise ow.DeclarationError(f"a mission has a member {name!r}, so no subject can")
        self._scripts: dict[str, Script] = {}
        self._offers: dict[str, Offer] = {}
        times = positive(slow_ms, "slow_ms"), positive(resume_s, "resume_s", 1e9)
        self._rules = Rules(self._scripts, SUBJECTS | own, *times)

    def install(self, game: ow.Game) -> None:
        """Declare the systems `offer_missions` and `drive_scripts`."""
        game.need(Markers)
        game.need(Population)
        game.declare(events=[MissionEnded], resources=[Director])
        game.on_message(StopTask)(stop_task)
        game.on_event(ow.Event)(_hear)
        game.on_start(self._check_places)
        game.on_load(self._rewind)
        game.on_join(_welcome)
        game.system(ow.Phase.LATE, every_s=0.5)(self._offer_missions)
        game.system(ow.Phase.LATE)(self._drive_scripts)
        game.metric(missions_passed)

    def mission(
        self, name: str | None = None, *, at: Any = None, players: int = 1, label: str | None = None
    ) -> Callable[[Script], Script]:
        """Declare `async def script(mission)`. With `at`, it starts when so many `players` stand
        at that place, which all who are free are shown with its `label`.
        """
        if not isinstance(name, str | None):
            raise ow.DeclarationError("a mission is declared with brackets: @scripts.mission()")

        def register(script: Script) -> Script:
            key = name or script.__name__
            if not inspect.iscoroutinefunction(script):
                raise ow.DeclarationError(f"the mission {key} must be an `async def`")
            if key in self._scripts or len(key) > 48:
                raise ow.DeclarationError(f"the name {key!r} is taken, or over 48 characters")
            if type(players) is not int or players < 1:
                raise ow.DeclarationError(f"players is a whole number from 1, not {players!r}")
            self._scripts[key] = script
            if at is not None:
                self._offers[key] = Offer(at, players, (label or key)[:48])
            return script

        return register

    def start(
        self, world: ow.World, name: str, sessions: Iterable[ow.Session] = (), **data: Any
    ) -> Mission:
        """Start a mission for some sessions, or for none. `data` is the start of its own."""
        if name not in self._scripts:
            raise ValueError(unknown("This game", "mission", name, self._scripts))
        sessions = list(sessions)
        if not all(isinstance(session, ow.Session) for session in sessions):
            raise TypeError(f"a mission's players are sessions, not {sessions!r}")
        return world.resource(Director).start(world, self._rules, name, sessions, data)

    @staticmethod
    def running(world: ow.World, session: ow.Session | None = None) -> list[Mission]:
        """The missions that are under way: all, or those of one player."""
        missions = world.resource(Director).running()
        return [it for it in missions if session is None or session in it._sessions]

    @staticmethod
    def cancel(world: ow.World, mission: Mission) -> None:
        """End a mission before it goes any further."""
        world.resource(Director).cancel(mission)

    @named_system
    def _drive_scripts(self, world: ow.World, dt_s: float) -> None:
        """The system that takes each script to its next `await`."""
        world.resource(Director).drive(world, self._rules)

    @named_system
    def _offer_missions(self, world: ow.World, dt_s: float) -> None:
        """The system that starts missions at their places."""
        if self._offers:
            busy = {session for mission in self.running(world) for session in mission._sessions}
            for name, party in parties(world, self._offers, busy):
                self.start(world, name, party)

    def _check_places(self, world: ow.World) -> None:
        for name, offer in self._offers.items():
            check_place(world, offer.at, f"the mission {name}")

    def _rewind(self, world: ow.World) -> None:
        self._check_places(world)
        director = world.resource(Director)
        for record in director.records.values():
            director.rewind(world, self._rules, record, None)


def _hear(world: ow.World, event: ow.Event) -> None:
    world.resource(Director).hear(event)


def _welcome(world: ow.World, session: ow.Session) -> None:
    world.resource(Director).welcome(session)


def missions_passed(world: ow.World) -> int:
    return world.resource(Director).passed
