"""Blocks that are given over to one named place. Each function says where that place is."""

import math

from overworld.baking.features import Box, Position, Structure
from overworld.baking.planning.draft import Draft
from overworld.baking.planning.furniture import bench, gathering, ring, sides
from overworld.baking.source import Landmark


def _square(draft: Draft, plot: Box, landmark: Landmark) -> Position:
    draft.patch(plot, "cobbles")
    draft.patch(plot.grown(-min(plot[2:4]) / 2 + 17), "plaza")
    draft.structures.append(Structure(plot.part(0, 0, 7, 7), 1, "fountain", landmark.color))
    for spot in ring(plot[:2], 9, 16):
        draft.point("start", spot[:2], spot.heading + math.pi)
    for spot in ring(plot[:2], 14, 8, math.pi / 8):
        bench(draft, spot[:2], spot.heading)
    for spot in ring(plot[:2], 14, 4, math.pi / 4):
        draft.prop("lamp", spot[:2])
    for n, side in enumerate(sides(plot)):
        bed = side.part(side.length_m / 2 - 7, 7, 10, 10)
        draft.patch(bed, "bed")
        draft.prop("tree", bed[:2])
        gathering(draft, "smoke" if n % 2 else "cards", side.at(-9, 5), 3 if n % 2 else 4)
        draft.prop("lamp", side.at(0, 4))
        draft.prop("bin", side.at(3, 4))
        for ahead_m in (8, 9.5, 11):
            draft.prop("crate", side.at(ahead_m, 4), side.heading)
    return plot.at(0, -7)


def _hall(draft: Draft, plot: Box, landmark: Landmark) -> Position:
    """A large building with two wings, behind a forecourt that opens to the south."""
    front = sides(plot)[0]
    length_m, depth_m = front.length_m - 24, min(front.width_m - 26, 24)
    hall = front.part(0, 20 + depth_m / 2, length_m, depth_m)
    draft.patch(plot, "lawn")
    draft.patch(front.part(0, 10, length_m, 20), "plaza")
    for n in (-1, 1):
        wing = front.part(n * (length_m / 2 - 5), 17, 10, 18)
        draft.structures.append(Structure(wing, 8, "pitched", landmark.color))
        draft.prop("lamp", front.at(4 * n, 16))
        for left_m in range(6, int(front.width_m) - 3, 10):
            draft.prop("tree", front.at(n * (front.length_m / 2 - 5), left_m))
    draft.structures.append(Structure(hall, 13, "pitched", landmark.color))
    draft.point("door", front.at(0, 18.5), -math.pi / 2)
    bench(draft, front.at(-7, 12), -math.pi / 2)
    gathering(draft, "smoke", front.at(7, 11), 2)
    return front.at(0, 4)


LANDMARKS = {"square": _square, "hall": _hall}
