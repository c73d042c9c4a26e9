"""Bodies that fall, float and collide; characters, ragdolls and rays."""

from gameplay.physics.kit import Physics
from gameplay.physics.nodes import Body, Character
from gameplay.physics.ragdoll import Knock, Ragdoll
from gameplay.physics.rays import Hit, Hits
from gameplay.physics.space import Space

__all__ = ["Body", "Character", "Hit", "Hits", "Knock", "Physics", "Ragdoll", "Space"]
