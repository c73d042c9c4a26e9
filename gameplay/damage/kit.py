"""The kit that resolves blows."""

from collections.abc import Callable, Mapping
from typing import Any

from gameplay.damage.chain import CAUSES, LOCATIONS, Blow, Cause, Step, StockSteps
from gameplay.damage.dying import Dead, come_back, die
from gameplay.damage.health import (
    MAX_POINTS,
    ComeBack,
    Died,
    Health,
    Hurt,
    Revived,
    TakeBlow,
    TakeHealing,
    revive,
)
from gameplay.engine import api as ow
from gameplay.engine.declaring import positive
from gameplay.parts.systems import named_system
from gameplay.population.presence import Presence
from gameplay.senses.disturbances import Disturbance
from replication.naming import unknown

BLOWS_PER_TICK = 256


class Blows(ow.SavedResource):
    def __init__(self) -> None:
        self.waiting: list[tuple[Any, dict[str, Any]]] = []
        self.hits = 0
        self.kills = 0


class Damage(ow.Kit):
    """Resolves each `hurt` after physics, through the functions in `steps`.

    A player's entity comes back `respawn_s` after it dies, or never if that is None, at the place
    that `respawn_at(world, entity)` gives. An ambient one is despawned after `corpse_s`.
    """

    is_sole = True
    can_split = True

    def __init__(
        self,
        *,
        causes: Mapping[str, Cause] | None = None,
        locations: Mapping[str, float] | None = None,
        credit_s: float = 10,
        respawn_s: float | None = 5,
        respawn_at: Callable[[ow.World, Any], Any] | None = None,
        corpse_s: float = 30,
    ) -> None:
        for name in (locations or {}).keys() - LOCATIONS.keys():
            raise ow.DeclarationError(unknown("a body", "location", name, LOCATIONS))
        if not all(isinstance(cause, Cause) for cause in (causes or {}).values()):
            raise ow.DeclarationError('causes takes a Cause by name, as in {"fire": Cause(2)}')
        self.steps = StockSteps(
            {**CAUSES, **(causes or {})},
            {**LOCATIONS, **(locations or {})},
            positive(credit_s, "credit_s", 1e9),
        ).in_order()
        self._respawn_s = None if respawn_s is None else positive(respawn_s, "respawn_s", 1e9)
        self._respawn_at = respawn_at
        self._corpse_s = positive(corpse_s, "corpse_s", 1e9)

    def add_step(self, name: str, step: Step, *, after: str) -> None:
        """Put `step(world, blow)` in the chain. To replace one, assign to `steps[name]`."""
        if after not in self.steps:
            raise ow.DeclarationError(unknown("the damage chain", "step", after, self.steps))
        if name in self.steps:
            raise ow.DeclarationError(f"the damage chain has a step {name!r} already")
        steps = list(self.steps.items())
        steps.insert(list(self.steps).index(after) + 1, (name, step))
        self.steps = dict(steps)

    def install(self, game: ow.Game) -> None:
        """Declare its events, its handlers and the system `resolve_blows`."""
        game.declare(events=[Died, Disturbance, Hurt, Revived], tasks=[Dead], resources=[Blows])
        game.on_message(TakeBlow)(_queue)
        game.on_message(TakeHealing)(_heal)
        game.on_message(ComeBack)(come_back)
        game.system(ow.Phase.LATE)(self._resolve_blows)
        game.system(ow.Phase.LATE, every_s=0.5)(self._attend_to_the_dead)
        game.metric(hits)
        game.metric(kills)

    @named_system
    def _resolve_blows(self, world: ow.World, dt_s: float) -> None:
        """The system that runs the chain."""
        blows = world.resource(Blows)
        for _ in range(min(len(blows.waiting), BLOWS_PER_TICK)):
            victim, fields = blows.waiting.pop(0)
            if victim is None or not victim.alive or victim.node(Health).is_dead:
                continue
            by = fields["by"] if fields["by"] is not None and fields["by"].alive else None
            message = TakeBlow(**fields | {"by": by})
            if victim.is_authority:
                self._resolve(world, victim, message)
            else:  # it was lent while the blow waited
                world.send(victim, message)

    def _resolve(self, world: ow.World, victim: ow.Entity, message: TakeBlow) -> None:
        direction = message.direction if message.has_direction else None
        height_m = message.height_m if message.height_m >= 0 else None
        blow = Blow(
            victim, message.by, message.cause, message.weapon, message.amount, direction, height_m
        )
        for step in self.steps.values():
            step(world, blow)
            if blow.is_cancelled:
                return
        blows = world.resource(Blows)
        near = victim if victim.has_node(ow.Transform) else None
        blows.hits += 1
        landed = Hurt(
            victim=victim,
            by=blow.attacker,
            cause=blow.cause,
            weapon=blow.weapon,
            amount=min(max(blow.amount, 0), MAX_POINTS),
            direction=blow.direction or 0,
        )
        world.emit(landed, near=near)
        if blow.is_fatal:
            blows.kills += 1
            die(world, victim)
            death = Died(victim=victim, by=blow.killer, cause=blow.cause, weapon=blow.weapon)
            world.emit(death, near=near)

    @named_system
    def _attend_to_the_dead(self, world: ow.World, dt_s: float) -> None:
        """The system that respawns players and clears away ambient bodies."""
        for selection in world.having(Health):
            if not (is_dead := selection.node(Health).is_dead).any():
                continue
            dead = selection[is_dead]
            lain_s = world.time_s - dead.node(Health).wounds.died_s
            if self._respawn_s is not None:
                for entity in dead[lain_s >= self._respawn_s]:
                    if entity.controller_id is not None:
                        revive(world, entity, self._respawn_at and self._respawn_at(world, entity))
            if dead.has_node(Presence):
                is_ambient = (dead.node(Presence).origin == "ambient") & (dead.controller_id == 0)
                world.despawn(dead[is_ambient & (lain_s >= self._corpse_s)])


def _queue(world: ow.World, entity: ow.Entity, message: TakeBlow) -> None:
    fields = {name: getattr(message, name) for name in TakeBlow._fields}
    world.resource(Blows).waiting.append((entity, fields))


def _heal(world: ow.World, entity: ow.Entity, message: TakeHealing) -> None:
    health = entity.node(Health)
    if not health.is_dead:
        health.points = max(health.points, min(health.points + message.points, health.full))
        health.armour += message.armour


def hits(world: ow.World) -> int:
    return world.resource(Blows).hits


def kills(world: ow.World) -> int:
    return world.resource(Blows).kills
