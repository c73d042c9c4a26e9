"""Land that is baked once, and streamed around the players."""

from gameplay.terrain.atlas import Atlas
from gameplay.terrain.ground import Ground
from gameplay.terrain.kit import Terrain
from gameplay.terrain.points import Point
from gameplay.terrain.roads import Road, RoadGraph
from gameplay.terrain.sketch import sketch
from gameplay.terrain.tiles import TerrainError
from overworld.baking.cache import baked

__all__ = [
    "Atlas", "Ground", "Point", "Road", "RoadGraph", "Terrain", "TerrainError", "baked", "sketch",
]  # fmt: skip
