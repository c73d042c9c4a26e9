"""The steps that turn a blow into lost points, credit and a crime."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, TypeAlias

from gameplay.damage.health import Health
from gameplay.engine import api as ow
from gameplay.senses.disturbances import disturb

_HEAD_ABOVE, _LEGS_BELOW = 0.85, 0.45  # as shares of the victim's height


@dataclass
class Blow:
    """One hit on its way through the chain. Each step reads it and may change it."""

    victim: Any
    by: Any  # what struck: a person, or perhaps a car
    cause: str
    weapon: str
    amount: float
    direction: float | None
    height_m: float | None
    attacker: Any = None  # who answers for it
    armour_share: float = 1  # of the amount, what armour can stop
    location: str = "body"
    is_fatal: bool = False
    killer: Any = None
    crime: str = ""  # the kind of disturbance that it raises, if not the usual
    is_cancelled: bool = False  # set it, and no later step runs


@dataclass(frozen=True)
class Cause:
    """What a weapon or a cause does: it multiplies the amount, and armour stops a share of that."""

    factor: float = 1
    armour_share: float = 1


Step: TypeAlias = Callable[[ow.World, Blow], None]

CAUSES = dict.fromkeys(("fall", "drowning", "fire"), Cause(armour_share=0))
LOCATIONS = {"head": 2.0, "body": 1.0, "legs": 0.75}


@dataclass(frozen=True)
class StockSteps:
    causes: Mapping[str, Cause]
    locations: Mapping[str, float]
    credit_s: float

    def in_order(self) -> dict[str, Step]:
        names = "attacker", "weapon", "location", "armour", "amount", "credit", "crime"
        return {name: getattr(self, name) for name in names}

    def attacker(self, world: ow.World, blow: Blow) -> None:
        blow.attacker = by = blow.by
        if blow.direction is None and by is not None and _are_placed(by, blow.victim):
            start, end = by.transform, blow.victim.transform
            blow.direction = math.atan2(end.y - start.y, end.x - start.x)

    def weapon(self, world: ow.World, blow: Blow) -> None:
        cause = self.causes.get(blow.weapon) or self.causes.get(blow.cause, Cause())
        blow.amount *= cause.factor
        blow.armour_share = cause.armour_share

    def location(self, world: ow.World, blow: Blow) -> None:
        if blow.height_m is not None and (tall_m := blow.victim.node(Health).height_m):
            share = blow.height_m / tall_m
            is_head, is_legs = share > _HEAD_ABOVE, share < _LEGS_BELOW
            blow.location = "head" if is_head else "legs" if is_legs else "body"
        blow.amount *= self.locations.get(blow.location, 1)

    def armour(self, world: ow.World, blow: Blow) -> None:
        health = blow.victim.node(Health)
        stopped = min(health.armour, blow.amount * blow.armour_share)
        health.armour -= stopped
        blow.amount -= stopped

    def amount(self, world: ow.World, blow: Blow) -> None:
        health = blow.victim.node(Health)
        blow.amount = min(blow.amount, health.points)
        health.points -= blow.amount
        blow.is_fatal = health.points <= 0

    def credit(self, world: ow.World, blow: Blow) -> None:
        """Whoever last attacked it has the kill, if it then dies of a fall or by its own hand."""
        wounds = blow.victim.node(Health).wounds
        if blow.attacker not in (None, blow.victim):
            wounds.attacker, wounds.attacked_s = blow.attacker, world.time_s
        if blow.is_fatal and world.time_s - wounds.attacked_s <= self.credit_s:
            blow.killer = wounds.attacker

    def crime(self, world: ow.World, blow: Blow) -> None:
        kind, by = ("murder", blow.killer) if blow.is_fatal else ("assault", blow.attacker)
        if not blow.victim.node(Health).height_m:
            kind, by = "vandalism", blow.attacker
        if by not in (None, blow.victim) and _are_placed(blow.victim):
            kind = blow.crime or kind
            disturb(world, kind, blow.victim, heard_m=15, seen_m=40, by=by, to=blow.victim)


def _are_placed(*entities: ow.Entity) -> bool:
    return all(entity.has_node(ow.Transform) for entity in entities)
