"""Piers and airfields."""

import math

import numpy as np

from overworld.baking.features import Box, Patch, Structure
from overworld.baking.planning.draft import Draft
from overworld.baking.planning.fields import generator
from overworld.baking.planning.furniture import bench, cargo, gathering
from overworld.baking.source import Airfield, Pier

_DECK_ABOVE_M = 1.2
_PIER_SEARCH_M = 500
_RUNWAY_M = 30


def build_pier(draft: Draft, pier: Pier) -> None:
    """It starts where the land, along its heading, falls to the height of a deck."""
    line = Box(pier.x, pier.y, 0, 0, math.radians(pier.heading_deg))
    x, y = np.array([line.at(ahead_m, 0) for ahead_m in range(_PIER_SEARCH_M)]).T
    above_m = draft.fields.above_water_m(x, y)
    if above_m[0] < 0 or above_m.min() > 0:
        message = f"a pier must start on land, and head for water within {_PIER_SEARCH_M} m"
        draft.fault("pier", line[:2], message)
        return
    wet = int(np.argmax(above_m <= 0))
    high = np.flatnonzero(above_m[:wet] >= _DECK_ABOVE_M)
    foot, end = int(high[-1]) if len(high) else 0, wet + pier.length_m
    water_m = draft.fields.at(draft.fields.water, x[wet], y[wet])
    level_m = float(water_m + min(above_m[foot], _DECK_ABOVE_M))
    draft.patches += [
        Patch(line.part(foot / 2, 0, foot, 6), "path"),
        Patch(line.part((foot + end) / 2, 0, end - foot, 8), "deck", level_m),
        Patch(line.part(end - 5, 0, 10, 26), "deck", level_m),
    ]
    for n, ahead_m in enumerate(range(wet + 8, int(end) - 12, 9)):
        side = 1 if n % 2 else -1
        draft.point("fish", line.at(ahead_m, 2.6 * side), line.heading + side * math.pi / 2)
        if n % 3 == 0:
            draft.prop("lamp", line.at(ahead_m, -3.2 * side))
    for left_m in (-9, -3, 3, 9):
        draft.point("fish", line.at(end - 1.6, left_m), line.heading)
    for left_m in (-9, 9):
        bench(draft, line.at(end - 8, left_m), line.heading)
    if pier.name:
        draft.places[pier.name] = line.at(wet + 2, 0)


def airfield_box(airfield: Airfield) -> Box:
    """The level ground that it needs. Its x and y are at the gate, to the left of the runway."""
    gate = Box(airfield.x, airfield.y, 0, 0, math.radians(airfield.heading_deg))
    return gate.part(0, -70, airfield.length_m + 40, 160)


def build_airfield(draft: Draft, airfield: Airfield) -> None:
    field = airfield_box(airfield)
    runway = field.part(0, -45, airfield.length_m, _RUNWAY_M)
    apron = field.part(0, 35, 150, 70)
    draft.blocks.append(field.part(0, -15, field.length_m, 130))
    draft.patch(field, "lawn")
    draft.patch(apron, "yard")
    for ahead_m in (-60, 60):
        draft.patch(field.part(ahead_m, -15, 16, 32), "tarmac")
    draft.patch(runway, "tarmac")
    half_m = airfield.length_m / 2
    for ahead_m in range(int(-half_m) + 60, int(half_m) - 50, 30):
        draft.patch(runway.part(ahead_m, 0, 16, 0.9), "line")
        for left_m in (-17, 17) if ahead_m // 30 % 2 else ():
            draft.prop("lamp", runway.at(ahead_m, left_m))
    for end in (-1, 1):
        draft.patch(runway.part(0, 14 * end, airfield.length_m, 0.5), "line")
        for left_m in (-11, -8, -5, 5, 8, 11):
            draft.patch(runway.part(end * (half_m - 18), left_m, 24, 1.7), "line")
        hangar = apron.part(48 * end, 18, 36, 26)
        draft.structures.append(Structure(hangar, 10, "pitched", "#8d9aa5"))
        draft.point("door", hangar.at(0, -15), hangar.heading - math.pi / 2)
    draft.structures.append(Structure(apron.part(-19, 22, 9, 9), 18, "round", "#e6e2d8"))
    cargo(draft, generator(draft.source.seed, "airfield", *field[:2]), apron.part(21, 22, 7, 9))
    gathering(draft, "smoke", apron.at(20, 8), 3)
    if airfield.name:
        draft.places[airfield.name] = apron.at(0, 10)
