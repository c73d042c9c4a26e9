"""The record of one walker's move, which Python and the kernels share."""

import numpy as np

from gameplay.engine.tasks.goals import AWAY, BESIDE, STILL

IDLE, WAITING, WALKING, LOST = range(4)  # one that is WAITING walks on along what it has
MAX_WAYPOINTS = 16

TRIP = np.dtype(
    [
        ("id", "i8"),
        ("state", "i8"),
        ("asked_tick", "i8"),  # when it began to wait for a plan
        ("ticket", "i8"),  # its place in the queue, and the tick before which it is not served
        # The move that it was planned for
        ("mode", "i8"),
        ("goal_x", "f8"),
        ("goal_y", "f8"),
        ("range_m", "f8"),
        ("goal_floor", "f8"),
        ("is_apart", "?"),  # it is on another floor than its goal, however near
        # Where the walker was left
        ("x", "f8"),
        ("y", "f8"),
        ("floor", "f8"),
        # The plan
        ("way", "f8", (MAX_WAYPOINTS, 2)),
        ("count", "i8"),
        ("next", "i8"),
        ("is_partial", "?"),  # more must be planned before its end
        ("is_exact", "?"),  # its end is the goal itself
        ("is_far", "?"),  # it is a leg of a route
        # Avoidance
        ("swerve_x", "f8"),
        ("swerve_y", "f8"),
        ("swerve_s", "f8"),
        # Progress: where it was when the watch began, how long ago, and how often it has stalled
        ("mark_x", "f8"),
        ("mark_y", "f8"),
        ("mark_s", "f8"),
        ("stalls", "i8"),
    ],
    align=True,
)

# A walker that is not in full detail goes on along a line that is known to be clear, with no look
# at the land or at its trip. This is one cache line, where those are a dozen.
COAST = np.dtype([(name, "f8") for name in ("ticks", "move", "x", "y", "z", "dx", "dy", "dz")])

__all__ = ["AWAY", "BESIDE", "STILL"]
