"""Wild animals that are born around the players, and kept when they leave."""

from gameplay.wildlife.animal import Animal, FadingAnimal
from gameplay.wildlife.fauna import Fauna
from gameplay.wildlife.kit import Wildlife
from gameplay.wildlife.rules import Site, SpawnRule

__all__ = ["Animal", "FadingAnimal", "Fauna", "Site", "SpawnRule", "Wildlife"]
