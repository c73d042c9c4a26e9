"""A game: the user's declarations. It holds no state, so any number of worlds can run it."""

import os
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar, cast

from gameplay.engine.declaring import F, handler, positive, several, subclass
from gameplay.engine.hooks import Hooks
from gameplay.engine.kit import Kit
from gameplay.engine.profiles import Profile
from gameplay.engine.resources import SavedResource
from gameplay.engine.rooms import Rooms
from gameplay.engine.stages import Phase, Stage
from gameplay.engine.systems import System, SystemName, in_order, name_of
from gameplay.engine.tasks.catalogue import TASK_SYSTEMS, task_types
from gameplay.engine.tasks.task import Task
from gameplay.engine.tunables import Tunables, merged
from replication.netobjects.entity import Entity
from replication.netobjects.replicator import ScopeRules
from replication.netobjects.schema import STATE_TYPE, Schema, by_name
from replication.synctree.fields import DeclarationError
from replication.synctree.nodes import Node
from replication.synctree.plan import period_of
from replication.synctree.records import Event, Input

K = TypeVar("K", bound=Kit)

MAX_TICK_HZ = 240
MAX_SIZE_M = 1e7
MAX_REWIND_S = 2


@dataclass(frozen=True)
class Blueprint:
    """A game's declarations, checked as a whole and ready to run."""

    schema: Schema
    systems: list[System]
    tunables: type[Tunables]
    tasks: list[type[Task]]


class Game(Hooks):
    """The types, systems and handlers of a game.

    The world reaches from 0 to `size_m`, a number or (x, y). An entity enters a session's scope
    within `view_m` and leaves it past `view_m * leave_ratio`. `rate_tiers={50: 10}` sends what is
    beyond 50 m ten times a second. `budget_bytes_per_s` is what each session may be sent.
    `world.rewind` goes back at most `rewind_s`. The folder `web` is served in the viewer's place.
    `rooms` has the rules for creating and joining its worlds. `profile` is what it keeps about each
    account, and `resources` are those that its saves hold.
    """

    def __init__(
        self,
        name: str,
        *,
        entities: Iterable[type[Entity]] = (),
        events: Iterable[type[Event]] = (),
        tasks: Iterable[type[Task]] = (),
        input: type[Input] = Input,
        state: type[Node] | None = None,
        tunables: type[Tunables] | None = None,
        rooms: Rooms | None = None,
        profile: type[Profile] | None = None,
        resources: Iterable[type[SavedResource]] = (),
        size_m: float | tuple[float, float] = 1000,
        view_m: float = 100,
        leave_ratio: float = 1.1,
        tick_hz: float = 20,
        rate_tiers: Mapping[float, float] | None = None,
        budget_bytes_per_s: float = 24_000,
        rewind_s: float = 0.5,
        web: str | os.PathLike[str] | None = None,
    ) -> None:
        if not isinstance(name, str) or not name:
            raise DeclarationError(f"a game's first argument is its name, not {name!r}")
        sides = several(size_m)
        if len(sides) not in (1, 2):
            raise DeclarationError(f"size_m is a number or (x, y), not {size_m!r}")
        if positive(leave_ratio, "leave_ratio", 10) < 1:
            raise DeclarationError(f"leave_ratio must be at least 1, not {leave_ratio}")
        if not isinstance(rooms, Rooms | None):
            raise DeclarationError(
                f"rooms takes an ow.Rooms, as in ow.Rooms(seats=4), not {rooms!r}"
            )
        super().__init__()
        self.name = name
        self.rooms = rooms or Rooms()
        self.tick_hz = positive(tick_hz, "tick_hz", MAX_TICK_HZ)
        x_m, y_m = (positive(sides[n], "size_m", MAX_SIZE_M) for n in (0, -1))
        self.size_m = (x_m, y_m)
        self.view_m = positive(view_m, "view_m")
        self.leave_ratio = float(leave_ratio)
        self.budget_bytes_per_s = positive(budget_bytes_per_s, "budget_bytes_per_s")
        self.rewind_s = 0.0 if rewind_s == 0 else positive(rewind_s, "rewind_s", MAX_REWIND_S)
        self.web = None if web is None else Path(web)
        tiers = {
            positive(beyond_m, "a rate tier's distance"): positive(hz, "a rate tier's rate")
            for beyond_m, hz in (rate_tiers or {}).items()
        }
        self._scope_rules = ScopeRules(self.view_m, self.leave_ratio, tiers)
        self._input = subclass(input, Input, "input")
        self._entities: list[type[Entity]] = []
        self._events: list[type[Event]] = []
        self._tasks: list[type[Task]] = []
        self._tunables: list[type[Tunables]] = []
        self._profile = None if profile is None else subclass(profile, Profile, "profile")
        self._resources: dict[str, type[SavedResource]] = {}
        self._systems: list[System] = []
        self._kits: list[Kit] = []
        self._kits_found: dict[type, Kit | None] = {}
        self._needed: dict[type[Kit], str] = {}  # what `need` installed, and for which kit
        self._installing: list[Kit] = []
        self._warm_kits = 0
        self._built: Blueprint | None = None
        if state is not None:
            node = subclass(state, Node, "state")()
            self._entities.append(type(STATE_TYPE, (Entity,), {"state": node}))
        self.declare(
            entities=entities, events=events, tasks=tasks, tunables=tunables, resources=resources
        )

    def declare(
        self,
        *,
        entities: Iterable[type[Entity]] = (),
        events: Iterable[type[Event]] = (),
        tasks: Iterable[type[Task]] = (),
        tunables: type[Tunables] | None = None,
        resources: Iterable[type[SavedResource]] = (),
    ) -> None:
        """Add types, events, tasks, tunables and saved resources. A kit brings its own this way."""
        saved = [subclass(cls, SavedResource, "resources") for cls in several(resources)]
        self._resources = by_name([*self._resources.values(), *saved], "saved resource")
        self._entities += [subclass(cls, Entity, "entities") for cls in several(entities)]
        self._events += [subclass(cls, Event, "events") for cls in several(events)]
        self._tasks += [subclass(cls, Task, "tasks") for cls in several(tasks)]
        if tunables is not None:
            self._tunables.append(subclass(tunables, Tunables, "tunables"))
        self._built = None

    def use(self, kit: K) -> K:
        """Install a kit, and return it."""
        if not isinstance(kit, Kit):
            raise DeclarationError(f"use takes an instance of an ow.Kit, not {kit!r}")
        if kit in self._kits:
            raise DeclarationError(f"this {type(kit).__name__} is installed already")
        for cls, user in self._needed.items():
            if isinstance(kit, cls):
                raise DeclarationError(
                    f"{user} needed {cls.__name__}, and installed it with its defaults; "
                    f"move game.use({type(kit).__name__}(...)) above the kits that build on it"
                )
        for cls in type(kit).__mro__:
            if vars(cls).get("is_sole") and (earlier := self.kit(cls)) is not None:
                raise DeclarationError(
                    f"this game uses {type(earlier).__name__} already, and can have only one"
                )
        self._kits.append(kit)
        self._kits_found.clear()
        self._installing.append(kit)
        try:
            kit.install(self)
        finally:
            self._installing.pop()
        return kit

    def kit(self, cls: type[K]) -> K | None:
        """The installed kit of this class, or None."""
        if cls not in self._kits_found:
            self._kits_found[cls] = next((it for it in self._kits if isinstance(it, cls)), None)
        return cast("K | None", self._kits_found[cls])

    def need(self, cls: type[K]) -> K:
        """The installed kit of this class. If there is none, it is installed with its defaults."""
        if (kit := self.kit(cls)) is None:
            kit = self.use(cls())
            self._needed[cls] = type(self._installing[0]).__name__ if self._installing else "game"
        return kit

    def _warm_up(self) -> None:
        for kit in self._kits[self._warm_kits :]:
            kit.warm_up()
            self._warm_kits += 1

    def system(
        self,
        phase: Phase,
        *,
        every_s: float | None = None,
        before: SystemName | Iterable[SystemName] = (),
        after: SystemName | Iterable[SystemName] = (),
        stages: Stage | Iterable[Stage] = Stage.RUNNING,
        predicted: bool = False,
        portable: bool = False,
    ) -> Callable[[F], F]:
        """Run `function(world, dt_s)` in `phase` of every tick, or once `every_s`.

        A predicted system runs once for each input, over the entities whose controllers sent one.
        A portable one also runs on each client that holds authority, over what that holds.
        """
        if not isinstance(phase, Phase):
            raise DeclarationError("a system needs a phase, as in @game.system(ow.Phase.PHYSICS)")
        in_stages = several(stages)
        if not in_stages or not all(isinstance(stage, Stage) for stage in in_stages):
            raise DeclarationError(f"stages takes members of ow.Stage, not {stages!r}")
        if predicted and every_s is not None:
            raise DeclarationError("a predicted system runs for every input, so it has no every_s")
        if predicted and portable:
            raise DeclarationError("inputs go to the server, so a predicted system is not portable")
        rate_hz = None if every_s is None else 1 / positive(every_s, "every_s", 1e9)

        def register(function: F) -> F:
            self._systems.append(
                System(
                    handler(function, "world", "dt_s"),
                    name_of(function),
                    phase,
                    period_of(rate_hz, self.tick_hz),
                    frozenset(in_stages),
                    predicted,
                    portable,
                    several(before),
                    several(after),
                )
            )
            self._built = None
            return function

        return register

    def _forget_blueprint(self) -> None:
        self._built = None

    def _blueprint(self) -> Blueprint:
        if self._built is None:
            tasks = task_types(self._entities, self._tasks)
            schema = Schema(
                entities=self._entities,
                events=self._events,
                commands=self._commands,
                input=self._input,
                size_m=self.size_m,
                tick_hz=self.tick_hz,
                tasks=[task._describe() for task in tasks],
            )
            systems = in_order([*(TASK_SYSTEMS if tasks else ()), *self._systems])
            self._built = Blueprint(schema, systems, merged(self._tunables), tasks)
        return self._built

    def __repr__(self) -> str:
        return f"<Game {self.name}>"
