"""What can be hurt, and how to hurt, heal and revive it."""

from typing import Any

from gameplay.engine import api as ow
from gameplay.engine.required_nodes import required_node
from replication.netobjects.entity import ground_point

MAX_POINTS = 100_000
_CAUSE_CHARS = 32


class _Wounds(ow.Node, audience=ow.Audience.SERVER):
    attacker = ow.Ref()
    attacked_s = ow.Float(0, 1e10)
    died_s = ow.Float(0, 1e10)


class Health(ow.Node, portable=False):
    """Gives an entity `points` out of `full`. Only the server changes it.

    `height_m` tells a hit's head from its legs, and is 0 for what has neither.
    """

    points = ow.Float(0, MAX_POINTS, step=0.1, default=100, clamp=True)
    full = ow.Float(0, MAX_POINTS, step=0.1, default=100)
    armour = ow.Float(0, MAX_POINTS, step=0.1, clamp=True)
    height_m = ow.Float(0, 100, step=0.05, default=1.8)
    is_dead = ow.Bool()
    wounds = _Wounds()


class Hurt(ow.Event):
    """A blow has landed. `by` is who answers for it, and `direction` the way that it pushed."""

    victim = ow.Ref()
    by = ow.Ref()
    cause = ow.Text(max_chars=_CAUSE_CHARS)
    weapon = ow.Text(max_chars=_CAUSE_CHARS)
    amount = ow.Float(0, MAX_POINTS, step=0.1)
    direction = ow.Angle()


class Died(ow.Event):
    """It follows the `Hurt` that killed. `by` has the credit, if anyone has."""

    victim = ow.Ref()
    by = ow.Ref()
    cause = ow.Text(max_chars=_CAUSE_CHARS)
    weapon = ow.Text(max_chars=_CAUSE_CHARS)


class Revived(ow.Event):
    """A dead entity is alive again."""

    entity = ow.Ref()


class TakeBlow(ow.Message):
    amount = ow.Float(0, MAX_POINTS)
    by = ow.Ref()
    cause = ow.Text(max_chars=_CAUSE_CHARS)
    weapon = ow.Text(max_chars=_CAUSE_CHARS)
    direction = ow.Angle()
    has_direction = ow.Bool()
    height_m = ow.Float(-1, 100, default=-1, clamp=True)


class TakeHealing(ow.Message):
    points = ow.Float(0, MAX_POINTS)
    armour = ow.Float(0, MAX_POINTS)


class ComeBack(ow.Message):
    x = ow.Float(-1e7, 1e7)
    y = ow.Float(-1e7, 1e7)
    has_place = ow.Bool()


def is_dead(entity: ow.Entity) -> bool:
    return entity.has_node(Health) and entity.node(Health).is_dead


def _send(world: ow.World, entity: ow.Entity, message: ow.Message, call: str) -> None:
    required_node(entity, Health, call)
    world.send(entity, message)


def hurt(
    world: ow.World,
    victim: ow.Entity,
    amount: float,
    *,
    by: ow.Entity | None = None,
    cause: str = "blow",
    weapon: str = "",
    direction: float | None = None,
    height_m: float | None = None,
) -> None:
    """Strike an entity, wherever its authority is. The blow counts once, after physics.

    `height_m` is how far above its feet it is hit. With no `direction`, it pushes away from `by`.
    """
    blow = TakeBlow(
        amount=min(amount, MAX_POINTS),
        by=by,
        cause=cause,
        weapon=weapon,
        direction=direction or 0,
        has_direction=direction is not None,
        height_m=-1 if height_m is None else max(height_m, 0),
    )
    _send(world, victim, blow, "hurt")


def heal(world: ow.World, entity: ow.Entity, points: float = 0, *, armour: float = 0) -> None:
    """Add points, up to its `full`, and armour. The dead are not healed."""
    _send(world, entity, TakeHealing(points=points, armour=armour), "heal")


def revive(world: ow.World, entity: ow.Entity, at: Any = None) -> None:
    """Bring a dead entity back with full health, at a place or where it lies."""
    x, y = (0, 0) if at is None else ground_point(at, "revive")
    _send(world, entity, ComeBack(x=x, y=y, has_place=at is not None), "revive")
