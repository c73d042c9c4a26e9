"""Poses between two ticks, worked out alike by a client that draws and a server that rewinds.

A pose is a row of x, y, z and heading.
"""

import math
from typing import Any

import numpy as np

from replication.jit import Array
from replication.synctree.layout import TypeLayout
from replication.synctree.plan import period_of

HEADING = 3


def period_of_poses(layout: TypeLayout, tick_hz: float) -> int:
    """Every how many ticks a type's transform is published."""
    return period_of(layout.roots["transform"].rate_hz, tick_hz)


def difference(start: Array, end: Array) -> Array:
    """From each pose to another, turning the shortest way."""
    change: Array = end - start
    change[..., HEADING] = (change[..., HEADING] + math.pi) % math.tau - math.pi
    return change


def blend(start: Array, end: Array, share: Any, teleport_m: Any) -> Array:
    """`share` of the way from `start` to `end`. Past `teleport_m`, it jumps on arrival."""
    change = difference(start, end)
    is_jump = np.square(change[..., :HEADING]).sum(axis=-1) > np.square(teleport_m)
    return np.asarray(start + change * np.where(is_jump, share >= 1, share)[..., None])
