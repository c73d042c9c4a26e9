"""How a character that no player drives fights."""

import math
from typing import Any

from gameplay.combat.aiming import chest_of, muzzle_of
from gameplay.combat.arms import Arms
from gameplay.damage.health import is_dead
from gameplay.engine import api as ow
from gameplay.terrain.kit import Terrain

_THINK_S = 0.4
_OF_RANGE = 0.5  # it closes to this share of a gun's range


class Attack(ow.Task, channel="movement", priority=60):
    """Closes on a target and uses the weapon in hand until the target is dead.

    It fails if the target goes or gets `give_up_m` away, or if it has nothing to fight with. It
    waits at least `pause_s` between shots, and `error_deg` is added to their spread.
    """

    target = ow.Ref()
    speed_m_s = ow.Float(0, 100, default=4.5)
    give_up_m = ow.Float(0, 1e7, default=100)
    pause_s = ow.Float(0, 3600, default=0.8)
    error_deg = ow.Float(0, 90, default=2)

    def __init__(self, target: ow.Entity, **settings: float) -> None:
        super().__init__(target=target, **settings)

    def update_authority(self, entity: Any, world: Any) -> ow.Sleep | None:
        """Fire, or get nearer."""
        from gameplay.combat.kit import Combat

        combat, target, arms = world.kit(Combat), self.target, entity.node(Arms)
        if target is not None and is_dead(target):
            return None
        weapon, ammo = combat.weapons.get(arms.weapon), arms.belt.carried.get(arms.weapon)
        is_armed = weapon and ammo and (not weapon.magazine or ammo.loaded or ammo.spare)
        if target is None or not is_armed:
            self.fail()
            return None
        muzzle, chest = muzzle_of(entity), chest_of(target)
        far_m = math.dist(muzzle, chest)
        if far_m > self.give_up_m:
            self.fail()
            return None
        is_melee = weapon.kind == "melee"
        is_clear = far_m <= weapon.range_m and Terrain.of(world).ray(muzzle, chest) == 1
        if is_clear:
            combat.fire(world, entity, target, error_deg=self.error_deg)
        if is_clear and not is_melee and far_m <= weapon.range_m * _OF_RANGE:
            self.move_to(None)
        else:
            self.move_to(target, speed_m_s=self.speed_m_s, within_m=min(weapon.range_m * 0.7, 2))
        return ow.Sleep(max(self.pause_s, 1 / weapon.rate_hz) if is_clear else _THINK_S)
