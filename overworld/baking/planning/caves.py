"""Caves: a ramp down from the open air, a winding passage, side passages and chambers."""

import math

import numpy as np

from overworld.baking.features import Box, Hollow, Strip
from overworld.baking.planning.draft import Draft
from overworld.baking.planning.fields import generator
from overworld.baking.source import Cave

_STEP_M = 1.5
_RADIUS_M = 3.2
_HEADROOM_M = 3.6
_RAMP = 0.11  # so the steps between the cells of a floor are low enough to walk up
_COVER_M = 3.5
_APRON_M = 6
_TURNS = (0, 0.12, -0.12, 0.3, -0.3, 0.55, -0.55)


def dig_cave(draft: Draft, number: int, cave: Cave) -> list[Strip]:
    """Gives the level ground before its mouth."""
    fields, rng = draft.fields, generator(draft.source.seed, "cave", cave.x, cave.y)

    def lowest_m(spot: Box, reach_m: float) -> float:
        x, y = np.array([spot[:2], *spot.grown(reach_m).corners()]).T
        is_within = min(*x, *y) > 0 and (np.array([x.max(), y.max()]) < draft.source.size_m).all()
        return float(fields.at(fields.height, x, y).min()) if is_within else -math.inf

    spot = Box(cave.x, cave.y, 0, 0)
    if cave.heading_deg is None:
        ways = (spot._replace(heading=math.tau * n / 16) for n in range(16))
        spot = max(ways, key=lambda way: lowest_m(way.part(25, 0, 0, 0), 0))
    else:
        spot = spot._replace(heading=math.radians(cave.heading_deg))
    mouth, level_m = spot, lowest_m(spot, 0)
    floor_m, dug, left_m = level_m, [], cave.length_m
    while lowest_m(spot, _RADIUS_M) < floor_m + _HEADROOM_M + _COVER_M and left_m > 0:
        roof_m = floor_m + _HEADROOM_M
        is_open = lowest_m(spot, _RADIUS_M) < roof_m + 1
        dug.append(Hollow(number, *spot[:2], _RADIUS_M, floor_m, roof_m, is_open))
        spot, left_m = spot.part(_STEP_M, 0, 0, 0), left_m - _STEP_M
        floor_m -= _RAMP * _STEP_M if len(dug) > 3 else 0
    if left_m <= 0 or floor_m < fields.at(fields.water, cave.x, cave.y):
        message = "a cave cannot get under the land and stay above the water; put it on a hillside"
        draft.fault("cave", mouth[:2], message)
        return []

    passages, is_main, ramp_m = [(spot, left_m)], True, cave.length_m - left_m
    while passages:
        (spot, left_m), bend = passages.pop(), 0.0
        for step in range(int(left_m / _STEP_M)):
            bend = 0.85 * bend + rng.normal(0, 0.035)
            for turn in _TURNS:
                ahead = spot._replace(heading=spot.heading + bend + turn).part(_STEP_M, 0, 0, 0)
                room_m = lowest_m(ahead.part(4, 0, 0, 0), 6) - floor_m - 1.5
                # Coming back beside the ramp would leave a ledge that cannot be climbed.
                if room_m > _HEADROOM_M and mouth.local(*ahead[:2])[0] > ramp_m - 1:
                    break
            else:
                break
            spot = ahead
            swell = math.sin(step * _STEP_M / 16) ** 8 if step > 8 else 0
            radius_m = _RADIUS_M + 6 * swell + 0.6 * rng.random()
            roof_m = floor_m + min(_HEADROOM_M + 3 * swell, room_m)
            dug.append(Hollow(number, *spot[:2], radius_m, floor_m, roof_m, False))
            if is_main and step % 34 == 17:
                side = spot._replace(heading=spot.heading + float(rng.choice([-1.2, 1.2])))
                passages.append((side, left_m / 3))
        is_main = False
    draft.hollows += dug
    if cave.name:
        draft.places[cave.name] = mouth.at(-_APRON_M, 0)
    return [Strip((*mouth.at(-_APRON_M, 0), level_m), (*mouth[:2], level_m), 4.5, 0, "trail")]
