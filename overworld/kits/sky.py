"""Days, nights, seasons and weather."""

from gameplay.sky.conditions import Conditions
from gameplay.sky.kit import Sky

__all__ = ["Conditions", "Sky"]
