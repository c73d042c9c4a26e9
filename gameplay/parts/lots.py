"""Drawing by weight."""

import itertools
from collections.abc import Mapping


def drawn_from(weights: Mapping[str, float], lot: float) -> str:
    """The name on which a `lot`, from 0 up to 1, falls."""
    ends = list(itertools.accumulate(weights.values()))
    return next(name for name, end in zip(weights, ends, strict=True) if lot * ends[-1] < end)
