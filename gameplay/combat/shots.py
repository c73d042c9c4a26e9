"""Blows and bullets, which land at once."""

import math
from collections.abc import Sequence
from typing import Any

from gameplay.combat.weapons import MAX_NAME_CHARS, Weapon
from gameplay.damage.health import Health, hurt
from gameplay.engine import api as ow
from gameplay.physics.kit import Physics
from replication.jit import Array

_FIST_M = 0.35  # the radius that a melee weapon sweeps
_PLACE = ow.Float(-1e7, 1e7, step=0.05)


class Shot(ow.Event):
    """A weapon was used from (x, y). A blow or a bullet ended at (to_x, to_y)."""

    by = ow.Ref()
    weapon = ow.Text(max_chars=MAX_NAME_CHARS)
    x = _PLACE
    y = _PLACE
    to_x = _PLACE
    to_y = _PLACE
    is_hit = ow.Bool()


def strike(
    world: ow.World,
    by: Any,
    name: str,
    weapon: Weapon,
    muzzle: Array,
    ways: Array,
    ignore: Sequence[ow.Entity],
) -> Shot:
    """The pellets that hit one body count as one blow, at the height of the first."""
    physics = Physics.of(world)
    cause, radius_m = ("blow", _FIST_M) if weapon.kind == "melee" else ("shot", 0)
    struck: dict[ow.Entity, list[float]] = {}
    for end in muzzle + ways * weapon.range_m:
        hit = physics.ray(muzzle, end, ignore=ignore, radius_m=radius_m)
        to_x, to_y, _ = end if hit is None else hit.point
        if hit is not None and hit.entity is not None and hit.entity.has_node(Health):
            struck.setdefault(hit.entity, []).append(hit.height_m)
    direction = math.atan2(ways[0, 1], ways[0, 0])
    for victim, heights_m in struck.items():
        amount = weapon.damage * len(heights_m)
        hurt(
            world,
            victim,
            amount,
            by=by,
            cause=cause,
            weapon=name,
            direction=direction,
            height_m=heights_m[0],
        )
    x, y, _ = muzzle
    return Shot(by=by, weapon=name, x=x, y=y, to_x=to_x, to_y=to_y, is_hit=bool(struck))
