"""What an explosion does to the bodies round it."""

import math
from typing import Any

import numpy as np

from gameplay.combat.aiming import chest_of
from gameplay.damage.health import Health, hurt
from gameplay.engine import api as ow
from gameplay.physics.kit import Physics
from gameplay.physics.nodes import Body, Character
from gameplay.senses.disturbances import disturb
from gameplay.terrain.kit import Terrain

_THROWN_M_S = 7  # how fast the middle of a blast throws a person
_PERSON_KG = 80
BLAST = "explosion"


def explode(
    world: ow.World,
    at: Any,
    damage: float,
    radius_m: float,
    *,
    by: ow.Entity | None = None,
    weapon: str = "",
    spare: ow.Entity | None = None,
) -> None:
    """Hurt and throw what is within `radius_m` of the point (x, y, z) and not behind a wall, less
    with distance. `spare` is thrown but not hurt.
    """
    centre, physics = np.asarray(at, float), Physics.of(world)
    for bodies in world.having(Body, clones=True):
        for victim in world.within(bodies, of=centre[:2], radius_m=radius_m):
            away = chest_of(victim) - centre
            share = 1 - float(np.linalg.norm(away)) / radius_m
            if share <= 0 or Terrain.of(world).ray(centre, centre + away) < 1:
                continue
            direction = math.atan2(away[1], away[0])
            if victim.has_node(Health) and victim != spare:
                hurt(
                    world,
                    victim,
                    damage * share,
                    by=by,
                    cause=BLAST,
                    weapon=weapon,
                    direction=direction,
                )
            thrown = np.array([math.cos(direction), math.sin(direction), 0.5]) * _THROWN_M_S * share
            if victim.has_node(Character):
                physics.knock_down(victim, cause=BLAST, velocity=thrown)
            else:
                physics.push(victim, thrown * min(victim.node(Body).mass_kg, 8 * _PERSON_KG))
    disturb(world, BLAST, centre[:2], heard_m=150, seen_m=100, by=by)
