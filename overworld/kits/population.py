"""Clean-up by origin, and behaviour detail by distance to the nearest player."""

from gameplay.population.census import Census
from gameplay.population.kit import Population
from gameplay.population.presence import Presence

__all__ = ["Census", "Population", "Presence"]
