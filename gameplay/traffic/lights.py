"""An entity at each stop line, so that clients can show its light."""

import numpy as np

from gameplay.engine import api as ow
from gameplay.terrain.kit import Terrain

_COLORS = {"green": "#35d06a", "amber": "#ffb01f", "red": "#f0372d"}
_LOOK = ow.Look(shape="square", size_m=(0.5, 3), color_by="signal.color", colors=_COLORS)


class _Signal(ow.Node):
    color = ow.Enum(*_COLORS)
    lane = ow.Int(0, 1 << 24)


class TrafficLight(ow.Entity, look=_LOOK, saved=False):
    """Lies across a lane at its stop line. Its `signal.color` is green, amber or red."""

    transform = ow.Transform()
    signal = _Signal()


def put_up_lights(world: ow.World) -> None:
    roads = Terrain.of(world).atlas.roads
    if len(lanes := np.flatnonzero(roads._links.table["phases"][: roads.lanes])):
        x, y, z, heading = roads.pose(lanes, np.inf)
        at = np.c_[x, y, z]
        world.spawn_many(
            TrafficLight, at=at, transform={"heading": heading}, signal={"lane": lanes}
        )
        show_traffic_lights(world, 0)


def show_traffic_lights(world: ow.World, dt_s: float) -> None:
    signal = world.owned(TrafficLight).signal
    signal.color = Terrain.of(world).atlas.roads.light(np.asarray(signal.lane), world.time_s)
