"""The nearest player to each of many points."""

import math

from replication.jit import Array, kernel


@kernel
def find_nearest(
    xs: Array, ys: Array, reach_m: Array, x: Array, y: Array, which: Array, out_m: Array
) -> None:
    """For each point, the watcher with the least distance less `reach_m`, and that figure.

    The watchers are sorted by x, and `which` starts with each point's place among them. The search
    goes outwards from there until none further can be nearer.
    """
    most_m = 0.0
    for watcher in range(len(xs)):
        most_m = max(most_m, reach_m[watcher])
    for n in range(len(x)):
        best, best_m = -1, math.inf
        for step in range(-1, 2, 2):
            watcher = which[n] + min(step, 0)
            while 0 <= watcher < len(xs) and abs(xs[watcher] - x[n]) - most_m < best_m:
                dx, dy = xs[watcher] - x[n], ys[watcher] - y[n]
                far_m = math.sqrt(dx * dx + dy * dy) - reach_m[watcher]
                if far_m < best_m:
                    best, best_m = watcher, far_m
                watcher += step
        which[n], out_m[n] = best, best_m
