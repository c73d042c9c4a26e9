"""Drawing a predicted entity: smoothly from tick to tick, and with its errors eased out."""

import math

import numpy as np

from replication.jit import Array
from replication.netobjects.poses import HEADING, blend, difference

_EASE_S = 0.1  # an error falls to 1/e in this time


class Easing:
    def __init__(self, pose: Array, tick_hz: float, teleport_m_s: float) -> None:
        self._tick_hz = tick_hz
        self._teleport_m = teleport_m_s / tick_hz
        self._before = self._after = pose
        self._error = np.zeros_like(pose)
        self._stepped_s = self._corrected_s = -math.inf

    def step(self, pose: Array, now_s: float) -> None:
        self._before, self._after, self._stepped_s = self._after, pose, now_s

    def correct(self, pose: Array, now_s: float) -> None:
        """The latest step turns out to end at `pose`."""
        change = difference(self._after, pose)
        self._error = self._error_at(now_s) - change
        self._before, self._after, self._corrected_s = self._before + change, pose, now_s
        if np.linalg.norm(change[:HEADING]) > self._teleport_m:
            self._before, self._error = pose, np.zeros_like(pose)

    def _error_at(self, now_s: float) -> Array:
        return self._error * math.exp(min(self._corrected_s - now_s, 0) / _EASE_S)

    def pose_at(self, now_s: float) -> Array:
        share = np.clip((now_s - self._stepped_s) * self._tick_hz, 0, 1)
        pose = blend(self._before, self._after, share, self._teleport_m)
        return np.asarray(pose + self._error_at(now_s))
