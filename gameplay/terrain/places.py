"""Places that a game gives to a kit: an entity, a point, or the name of one of the land's."""

from typing import Any

from gameplay.engine import api as ow
from gameplay.terrain.kit import Terrain
from replication.netobjects.entity import ground_point


def point_of(world: ow.World, place: Any) -> tuple[float, float]:
    return ground_point(
        Terrain.of(world).place(place) if isinstance(place, str) else place, "a place"
    )


def check_place(world: ow.World, place: Any, whose: str) -> None:
    """Refuse a declared place that nobody could ever stand at."""
    try:
        x, y = point_of(world, place)
    except (LookupError, TypeError, ValueError) as error:
        raise ow.DeclarationError(f"{whose}: {error}") from None
    width_m, depth_m = world._game.size_m
    if not (0 <= x <= width_m and 0 <= y <= depth_m):
        raise ow.DeclarationError(
            f"{whose}: {place!r} is outside the world, which is {width_m:g} by {depth_m:g} m"
        )
