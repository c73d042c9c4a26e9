"""Where a shot goes. A player aims along the ground, so the height is found for them."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from gameplay.combat.weapons import Weapon
from gameplay.damage.health import Health
from gameplay.engine import api as ow
from gameplay.physics.kit import Physics
from gameplay.physics.nodes import Body, Character
from gameplay.physics.records import GRAVITY_M_S2, LYING_M
from gameplay.terrain.kit import Terrain
from replication.jit import Array

_MUZZLE = 0.72  # as shares of a body's height
_CHEST = 0.65
_BESIDE_M = 0.7  # how far off the line a body still sets the height
_BEYOND_M = 1.0
_RUNNING_M_S = 5
_SETTLE_S = 0.35
_SWING = 0.04  # of a turn since the last shot, the share that is added to the spread


def muzzle_of(shooter: Any) -> Array:
    transform = shooter.transform
    tall_m = shooter.node(Body).height_m if shooter.has_node(Body) else 1.8
    return np.array([transform.x, transform.y, transform.z + tall_m * _MUZZLE])


def chest_of(target: Any) -> Array:
    transform = target.transform
    tall_m = target.node(Body).height_m if target.has_node(Body) else 0
    if target.has_node(Character) and target.node(Character).stance == "down":
        tall_m = LYING_M
    return np.array([transform.x, transform.y, transform.z + tall_m * _CHEST])


def point_along(
    world: ow.World, muzzle: Array, aim: float, range_m: float, ignore: Sequence[ow.Entity]
) -> Array:
    """On the line of an aim, a point at the height of the first living body near that line, or
    else at the end of the range and as high above the ground as the muzzle is.
    """
    cos, sin = math.cos(aim), math.sin(aim)
    x, y, z = muzzle.tolist()
    end_x, end_y = x + cos * range_m, y + sin * range_m
    bodies = Physics.of(world).bodies_near(muzzle, (end_x, end_y, z), _BESIDE_M + _BEYOND_M)
    near = []
    for other_id, at_x, at_y, half_m, radius_m in zip(
        *(bodies[name].tolist() for name in ("id", "x", "y", "half_m", "radius_m")), strict=True
    ):
        along_m, aside_m = (at_x - x) * cos + (at_y - y) * sin, (at_y - y) * cos - (at_x - x) * sin
        if abs(aside_m) < half_m + radius_m + _BESIDE_M and 0 < along_m < range_m + _BEYOND_M:
            near.append((along_m, other_id))
    for best_m, other_id in sorted(near):
        other = world.get(other_id)
        if other not in ignore and other.has_node(Health) and not other.node(Health).is_dead:
            return np.array([x + cos * best_m, y + sin * best_m, chest_of(other)[2]])
    here, there = Terrain.of(world).height([x, end_x], [y, end_y]).tolist()
    return np.array([end_x, end_y, z + (there - here if z > here else 0)])


def spread_of(shooter: Any, hands: Any, weapon: Weapon, aim: float, now_s: float) -> float:
    """In radians. It also records this shot's recoil, which the next one suffers."""
    fading = math.exp((hands.fired_s - now_s) / _SETTLE_S)
    swung = abs(math.remainder(aim - hands.aim, math.tau))
    shake = (hands.shake + swung * _SWING * bool(weapon.recoil_deg)) * fading
    hands.shake, hands.fired_s, hands.aim = shake + math.radians(weapon.recoil_deg), now_s, aim
    speed_m_s = 0.0
    if shooter.has_node(Body):
        body = shooter.node(Body)
        speed_m_s = math.hypot(body.vx, body.vy)
    moving_deg = weapon.moving_deg * min(speed_m_s / _RUNNING_M_S, 2)
    return float(math.radians(weapon.spread_deg + moving_deg) + shake)


def directions(world: ow.World, line: Array, weapon: Weapon, spread: float) -> Array:
    """A unit vector for each pellet, scattered about a line. What falls is lobbed."""
    far_m = max(math.hypot(line[0], line[1]), 1e-6)
    pitch = math.atan2(line[2], far_m)
    if weapon.gravity:
        reach = weapon.gravity * GRAVITY_M_S2 * far_m / weapon.speed_m_s**2
        pitch += math.asin(min(reach, 1)) / 2
    yaw = math.atan2(line[1], line[0])
    strays = world.rng.normal(0, spread, (weapon.pellets, 2)).tolist()
    return np.array([_way(yaw + aside, pitch + up) for aside, up in strays])


def _way(yaw: float, pitch: float) -> tuple[float, float, float]:
    return math.cos(yaw) * math.cos(pitch), math.sin(yaw) * math.cos(pitch), math.sin(pitch)
