"""Weapons, shots, projectiles and pickups."""

from gameplay.combat.arms import Arms
from gameplay.combat.attacking import Attack
from gameplay.combat.blasts import explode
from gameplay.combat.kit import Combat
from gameplay.combat.pickups import PickedUp, Pickup
from gameplay.combat.projectiles import Projectile
from gameplay.combat.shots import Shot

__all__ = ["Arms", "Attack", "Combat", "PickedUp", "Pickup", "Projectile", "Shot", "explode"]
