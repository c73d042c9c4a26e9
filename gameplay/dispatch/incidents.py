"""Incidents, the units that are on them, and the people in those."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from gameplay.combat.arms import Arms
from gameplay.damage.health import Health
from gameplay.dispatch.roster import MAX_NAME_CHARS
from gameplay.engine import api as ow
from gameplay.navigation.walker import Walker
from gameplay.physics.nodes import Body, Character
from gameplay.population.presence import Presence
from gameplay.reactions.percepts import Senses
from gameplay.vehicles.nodes import Rider

CHANNEL, PRIORITY = "primary", 30


class _Uniform(ow.Node):
    service = ow.Text(max_chars=MAX_NAME_CHARS)
    unit = ow.Text(max_chars=MAX_NAME_CHARS)
    color = ow.Text(max_chars=24)


class Responder(
    ow.Entity,
    priority=2,
    look=ow.Look(shape="arrow", size_m=1.1, color_from="uniform.color", label="uniform.unit"),
):
    """One of a unit's crew. It is never lent, since a player should not run their own pursuers."""

    transform = ow.Transform()
    uniform = _Uniform()
    presence = Presence(origin="script")
    walker = Walker()
    body = Body()
    character = Character()
    health = Health()
    rider = Rider()
    arms = Arms()
    senses = Senses(character="stoic", sight_m=60)
    tasks = ow.Tasks()


@dataclass(eq=False)
class Unit:
    """A crew and its vehicles. `notes` is for its role, and is saved."""

    kind: str
    crew: list[Any]
    vehicles: list[Any]
    notes: dict[str, Any] = field(default_factory=dict)
    _orders: dict[int, Any] = field(default_factory=dict)

    def order(self, member: Any, key: object, make: Callable[[], ow.Task | None]) -> None:
        """Give a member the task that `make()` gives, unless it is still at the order `key`."""
        tasks = member.node(ow.Tasks)
        current = next(
            (it for it in tasks if (it.channel, it.priority) == (CHANNEL, PRIORITY)), None
        )
        if current is not None and self._orders.get(member.id) == key:
            return
        self._orders[member.id] = key
        if (task := make()) is not None:
            tasks.start(task, channel=CHANNEL, priority=PRIORITY)
        elif current is not None:
            current.abort()


@dataclass(eq=False)
class Incident:
    """Something that units are sent to. Assign `x`, `y` and `level` to move or escalate it.

    `subject` is the entity that it is about, if any. `notes` is for the game, and is saved.
    """

    id: int
    x: float
    y: float
    level: int
    subject: Any
    units: list[Unit] = field(default_factory=list)
    notes: dict[str, Any] = field(default_factory=dict)
    _next_s: float = 0  # when another unit may be sent
    _failures: int = 0  # to find a place for one, in a row
    _need: int = 0  # the cost of the units that it asks for


class Incidents(ow.SavedResource):
    def __init__(self) -> None:
        self.by_service: dict[str, list[Incident]] = {}  # each in the order of reporting
        self.reported = 0
        self.units_sent = 0

    def to_save(self) -> Any:
        by_service = {
            service: [vars(it) | {"units": list(map(vars, it.units))} for it in incidents]
            for service, incidents in self.by_service.items()
        }
        return super().to_save() | {"by_service": by_service}

    def from_save(self, saved: Any, world: Any) -> None:
        super().from_save(saved, world)
        self.by_service = {
            service: [Incident(**it | {"units": [Unit(**u) for u in it["units"]]}) for it in listed]
            for service, listed in saved["by_service"].items()
        }
