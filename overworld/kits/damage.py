"""Health, blows, death and respawning."""

from gameplay.damage.chain import Blow, Cause
from gameplay.damage.dying import Dead
from gameplay.damage.health import Died, Health, Hurt, Revived, heal, hurt, revive
from gameplay.damage.kit import Damage

__all__ = [
    "Blow", "Cause", "Damage", "Dead", "Died", "Health", "Hurt", "Revived", "heal", "hurt",
    "revive",
]  # fmt: skip
