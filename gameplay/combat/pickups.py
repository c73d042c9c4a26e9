"""Weapons, health and armour that lie about."""

from collections.abc import Mapping
from typing import Any

from gameplay.combat.arms import Arms, TakeWeapon, room_for
from gameplay.combat.weapons import MAX_AMMO, MAX_NAME_CHARS, Weapon
from gameplay.damage.health import MAX_POINTS, Health, heal
from gameplay.engine import api as ow

HEALTH, ARMOUR = "health", "armour"
_REACH_M = 1.3
_HEIGHT_M = 2.5


class _Rules(ow.Node, audience=ow.Audience.SERVER):
    amount = ow.Int(0, MAX_AMMO)
    respawn_s = ow.Float(0, 1e9)
    is_taken = ow.Bool()
    until_s = ow.Float(0, 1e10)  # when it comes back if it is taken, and else when it goes, or 0


class _Loot(ow.Node):
    name = ow.Text(max_chars=MAX_NAME_CHARS)
    rules = _Rules()


_LOOK = ow.Look(
    shape="star",
    size_m=1.1,
    color="#ffd166",
    label="loot.name",
    color_by="loot.name",
    colors={HEALTH: "#6ee07a", ARMOUR: "#7ab8ff"},
)


class Pickup(ow.Entity, look=_LOOK):
    """`loot.name` is a weapon's, or "health" or "armour"."""

    transform = ow.Transform()
    loot = _Loot()


class PickedUp(ow.Event):
    """A player has taken a pickup."""

    by = ow.Ref()
    name = ow.Text(max_chars=MAX_NAME_CHARS)
    amount = ow.Int(0, MAX_AMMO)


def _wants(taker: Any, name: str, weapons: Mapping[str, Weapon]) -> bool:
    health = taker.node(Health) if taker.has_node(Health) else None
    if health is not None and health.is_dead:
        return False
    if name in (HEALTH, ARMOUR):
        return (
            health is not None
            and (health.points if name == HEALTH else health.armour) < health.full
        )
    return name in weapons and room_for(taker.node(Arms), name, weapons[name])


def hand_out(world: ow.World, weapons: Mapping[str, Weapon]) -> None:
    """Each goes to the nearest player who has a use for it."""
    pickups = world.owned(Pickup)
    if not pickups:
        return
    rules = pickups.loot.rules
    for pickup in pickups[(rules.until_s > 0) & (rules.until_s <= world.time_s)]:
        if pickup.loot.rules.is_taken:
            pickup.loot.rules.is_taken, pickup.loot.rules.until_s = False, 0
            pickup.visibility = ow.Visibility()
        else:
            world.despawn(pickup)
    near = [
        (far_m, taker.id, pickup.id, taker, pickup)
        for armed in world.having(Arms, ow.Transform, clones=True)
        if (players := armed[armed.controller_id != 0])
        and (pairs := world.pairs(players, Pickup, within_m=_REACH_M))
        for far_m, (taker, pickup) in zip(pairs.distance_m.tolist(), pairs, strict=True)
    ]
    for *_, taker, pickup in sorted(near):
        is_there = pickup.alive and not pickup.loot.rules.is_taken
        is_level = abs(taker.transform.z - pickup.transform.z) < _HEIGHT_M
        if is_there and is_level and _wants(taker, pickup.loot.name, weapons):
            _take(world, taker, pickup)


def _take(world: ow.World, taker: Any, pickup: Pickup) -> None:
    name, rules = pickup.loot.name, pickup.loot.rules
    if name == HEALTH:
        heal(world, taker, min(rules.amount, MAX_POINTS))
    elif name == ARMOUR:
        health = taker.node(Health)
        heal(world, taker, armour=min(rules.amount, health.full - health.armour))
    else:
        world.send(taker, TakeWeapon(weapon=name, ammo=rules.amount))
    world.emit(PickedUp(by=taker, name=name, amount=rules.amount), near=taker)
    if rules.respawn_s:
        rules.is_taken, rules.until_s = True, world.time_s + rules.respawn_s
        pickup.visibility = ow.Visibility(hidden=True)
    else:
        world.despawn(pickup)
