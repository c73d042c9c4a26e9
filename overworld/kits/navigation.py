"""Paths over the walkable land, with local avoidance."""

from gameplay.navigation.kit import Navigation
from gameplay.navigation.walker import Walker
from gameplay.navigation.wayfinder import Wayfinder

__all__ = ["Navigation", "Walker", "Wayfinder"]
