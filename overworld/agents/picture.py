"""A picture of the world from above, framed on what the agents can see."""

import colorsys

import numpy as np

from gameplay.engine.engine import Engine
from replication.jit import Array
from replication.netobjects.structs import NO_SEAT

SIDE_PX = 512
_OUTSIDE, _GROUND, _RING = (0, 0, 0), (24, 28, 36), (255, 255, 255)
_DOT_PX = 2
_GOLDEN_TURN = 0.381966  # which keeps any number of hues apart


def _frame(engine: Engine) -> tuple[Array, float]:
    """The corner and the side of the square that is drawn, in metres."""
    seats, size_m = engine.seats.records, np.array(engine.game.size_m)
    seats = seats[seats["has_viewpoint"]]
    low, high = np.zeros(2), size_m
    if len(seats):
        points = np.stack([seats["x"], seats["y"]])
        low = np.clip((points - seats["view_m"]).min(axis=1), 0, size_m)
        high = np.clip((points + seats["view_m"]).max(axis=1), 0, size_m)
    side_m = max(float((high - low).max()), 1.0)
    return (low + high - side_m) / 2, side_m


def _dots(image: Array, pixels: Array, radius_px: int, color: tuple[int, ...]) -> None:
    offsets = np.mgrid[-radius_px : radius_px + 1, -radius_px : radius_px + 1].reshape(2, -1).T
    for offset in offsets[np.hypot(*offsets.T) <= radius_px + 0.3]:
        moved = pixels + offset
        x, y = moved[((moved >= 0) & (moved < SIDE_PX)).all(axis=1)].T
        image[y, x] = color


def draw(engine: Engine) -> Array:
    """A dot for each entity, in its type's hue, with a white ring if a session controls it."""
    corner, side_m = _frame(engine)
    image = np.full((SIDE_PX, SIDE_PX, 3), _OUTSIDE, np.uint8)

    def pixels_of(points: Array) -> Array:
        return np.asarray(np.rint((points - corner) * (SIDE_PX - 1) / side_m), np.int64)

    (left, bottom), (right, top) = pixels_of(np.array([(0, 0), engine.game.size_m])).clip(0)
    image[bottom : top + 1, left : right + 1] = _GROUND
    for is_controlled in (False, True):
        for table in engine.store.tables:
            if (layout := table.layout).is_placed:
                seats = engine.store.slots["seat"][table.slots[: table.count]]
                points = table.reals[[layout.x_lane, layout.y_lane], : table.count].T
                pixels = pixels_of(points[(seats != NO_SEAT) == is_controlled])
                color = colorsys.hsv_to_rgb(0.13 + layout.index * _GOLDEN_TURN, 0.75, 255)
                if is_controlled:
                    _dots(image, pixels, _DOT_PX + 3, _RING)
                _dots(image, pixels, _DOT_PX + is_controlled, tuple(map(int, color)))
    return image[::-1].copy()  # y is up
