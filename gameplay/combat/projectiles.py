"""Grenades and rockets, which fly until they burst."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from gameplay.combat.blasts import BLAST, explode
from gameplay.combat.weapons import MAX_NAME_CHARS, MAX_SPEED_M_S, Weapon
from gameplay.damage.health import Health, hurt
from gameplay.engine import api as ow
from gameplay.physics.kit import Physics
from gameplay.physics.records import GRAVITY_M_S2
from replication.jit import Array

MAX_PROJECTILES = 512
_SPEED = ow.Float(-2 * MAX_SPEED_M_S, 2 * MAX_SPEED_M_S, clamp=True)


class _Flight(ow.Node, audience=ow.Audience.SERVER):
    by = ow.Ref()
    weapon = ow.Text(max_chars=MAX_NAME_CHARS)
    vx = _SPEED
    vy = _SPEED
    vz = _SPEED
    until_s = ow.Float(0, 1e10)


class Projectile(ow.Entity, priority=4, look=ow.Look(shape="diamond", color="#ffb347", size_m=0.6)):
    """A grenade or a rocket on its way."""

    transform = ow.Transform(teleport_m_s=2 * MAX_SPEED_M_S)
    flight = _Flight()


def launch(world: ow.World, by: Any, name: str, weapon: Weapon, muzzle: Array, ways: Array) -> None:
    lasts_s = weapon.range_m / weapon.speed_m_s * (3 if weapon.gravity else 1)
    room = max(MAX_PROJECTILES - len(world.all(Projectile)), 0)
    for vx, vy, vz in (ways[:room] * weapon.speed_m_s).tolist():
        flight = {"by": by, "weapon": name, "vx": vx, "vy": vy, "vz": vz}
        world.spawn(
            Projectile,
            at=muzzle,
            transform={"heading": math.atan2(vy, vx)},
            flight=flight | {"until_s": world.time_s + lasts_s},
        )


def fly(world: ow.World, weapons: Mapping[str, Weapon], dt_s: float) -> None:
    for projectile in list(world.owned(Projectile)):
        transform, flight = projectile.transform, projectile.flight
        if (weapon := weapons.get(flight.weapon)) is None:  # from a save of an older game
            world.despawn(projectile)
            continue
        flight.vz -= weapon.gravity * GRAVITY_M_S2 * dt_s
        start = np.array([transform.x, transform.y, transform.z])
        end = start + np.array([flight.vx, flight.vy, flight.vz]) * dt_s
        by = flight.by
        hit = Physics.of(world).ray(start, end, ignore=[by, *world.attached(by)] if by else ())
        if hit is None and world.time_s < flight.until_s:
            transform.x, transform.y, transform.z = end
            continue
        world.despawn(projectile)
        victim = hit.entity if hit else None
        cause = BLAST if weapon.blast_m else "shot"
        if victim is not None and victim.has_node(Health):
            hurt(
                world,
                victim,
                weapon.damage,
                by=by,
                cause=cause,
                weapon=flight.weapon,
                direction=transform.heading,
            )
        if weapon.blast_m:
            # A little short of what it met, so that the blast does not start inside a wall.
            back = (start - end) / max(np.linalg.norm(end - start), 1e-9) * 0.2
            at = end if hit is None else hit.point + back
            explode(
                world, at, weapon.damage, weapon.blast_m, by=by, weapon=flight.weapon, spare=victim
            )
