"""What the traffic kit keeps for each world."""

import numpy as np

from gameplay.engine import api as ow
from gameplay.terrain.tiles import TileKey
from replication.jit import Array


class TrafficLedger(ow.SavedResource):
    def __init__(self) -> None:
        self.parked: dict[int, int] = {}  # by a parking place's number, the car that was put there
        self.jams_cleared = 0
        self._tiles: set[TileKey] = set()  # those whose parking places are known
        self._places: Array = np.zeros((0, 4))
