"""Text, blips and a route for each player."""

from gameplay.markers.guide import Blip, Guide
from gameplay.markers.kit import Markers

__all__ = ["Blip", "Guide", "Markers"]
