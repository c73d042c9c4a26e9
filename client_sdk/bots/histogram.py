"""Durations, counted in buckets so that any number of them can be kept, sent and added up."""

import math
from collections import Counter
from collections.abc import Sequence

import numpy as np

_LEAST_S = 1e-6
_GROWTH = math.log(1.005)


class Histogram:
    """Each bucket is half a percent wider than the last, which is the error of a percentile."""

    def __init__(self, durations_s: Sequence[float] = ()) -> None:
        scaled = np.log(np.maximum(durations_s, _LEAST_S) / _LEAST_S) / _GROWTH
        buckets, counts = np.unique(np.ceil(scaled).astype(np.int64), return_counts=True)
        self._counts = Counter(dict(zip(buckets.tolist(), counts.tolist(), strict=True)))

    def __add__(self, other: "Histogram") -> "Histogram":
        total = Histogram()
        total._counts = self._counts + other._counts
        return total

    @property
    def count(self) -> int:
        return self._counts.total()

    def percentile_ms(self, percent: float) -> float | None:
        """The duration that this share of all is within, or None if there are none."""
        left = math.ceil(self.count * percent / 100)
        for bucket in sorted(self._counts):
            left -= self._counts[bucket]
            if left <= 0:
                return 1000 * _LEAST_S * math.exp(bucket * _GROWTH)
        return None
