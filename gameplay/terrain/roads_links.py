"""The arrays of a road graph. A link is a lane, or a turn from one lane into another."""

from typing import NamedTuple

import numpy as np

from replication.jit import Array

NONE = -1
GREEN_S, AMBER_S, ALL_RED_S = 11.0, 3.0, 1.0
PHASE_S = GREEN_S + AMBER_S + ALL_RED_S
STAGGER_S = 7.0  # from one junction's cycle to the next one's

LINK = np.dtype(
    [
        ("length_m", "<f8"),
        ("first", "<i4"),  # of its points, which are evenly spaced
        ("steps", "<i4"),  # one fewer than its points
        ("first_next", "<i4"),  # in `lists`: the links that follow it
        ("nexts", "<i4"),
        ("first_conflict", "<i4"),  # in `lists`: the turns that cannot be driven with this one
        ("conflicts", "<i4"),
        ("source", "<i4"),  # the lane that a turn leaves; NONE for a lane
        ("junction", "<i4"),  # that a lane leads to, or that a turn is in
        ("road", "<i4"),
        ("rank", "<i4"),  # a turn gives way to conflicting turns of a higher rank
        ("phase", "<i4"),  # in which its light is green
        ("phases", "<i4"),  # 0 where there are no lights
    ]
)


class Links(NamedTuple):
    """A road graph, laid out for kernels. Lanes come before turns."""

    table: Array  # of LINK
    points: Array  # x, y, z, and the fastest that a car should pass there
    lists: Array
    junctions: Array  # x, y, z, and the radius that cars need clear


DTYPES = (LINK, np.dtype(("<f4", 4)), np.dtype("<i4"), np.dtype(("<f4", 4)))


def into_green_s(junction: Array, phase: Array, phases: Array, time_s: float) -> Array:
    """How long ago a light turned green. Lights follow the clock, so they need no state."""
    return (time_s + junction * STAGGER_S - phase * PHASE_S) % (phases * PHASE_S)
