"""The settings of behaviour detail."""

import math
from collections.abc import Mapping
from numbers import Real

import numpy as np

from gameplay.engine import api as ow
from gameplay.population.presence import MAX_BANDS

MAX_PERIOD = 10_000


class PopulationTunables(ow.Tunables):
    behaviour_detail = ow.Bool(default=True)


def at_least_zero(value: object, name: str) -> float:
    if isinstance(value, bool) or not isinstance(value, Real) or not float(value) >= 0:
        raise ow.DeclarationError(f"{name} must be a number, 0 or more, not {value!r}")
    return float(value)


def _period(ticks: object, name: str) -> int:
    if type(ticks) is not int or not 1 <= ticks <= MAX_PERIOD:
        raise ow.DeclarationError(
            f"{name} takes a whole number of ticks from 1 to {MAX_PERIOD:,}, not {ticks!r}"
        )
    return ticks


class Detail:
    """Each band but the last, which is of the unseen, has an outer edge. Each has a period."""

    def __init__(
        self,
        bands: Mapping[float, int],
        far_ticks: int,
        unseen_ticks: int,
        hysteresis_m: float,
        farthest_band: int | None,
    ) -> None:
        if not isinstance(bands, Mapping) or len(bands) > MAX_BANDS - 2:
            raise ow.DeclarationError(
                f"bands takes up to {MAX_BANDS - 2} distances, each with the ticks between turns, "
                f"as in {{10: 1, 30: 5}}, not {bands!r}"
            )
        near = sorted(
            (at_least_zero(edge_m, "a band's distance"), _period(ticks, "a band"))
            for edge_m, ticks in bands.items()
        )
        last = _period(far_ticks, "far_ticks"), _period(unseen_ticks, "unseen_ticks")
        self.edges_m = np.array([*(edge_m for edge_m, _ in near), math.inf])
        self.periods = np.array([*(ticks for _, ticks in near), *last], np.int64)
        self.hysteresis_m = at_least_zero(hysteresis_m, "hysteresis_m")
        self.unseen = len(self.edges_m)
        self.farthest = self.unseen if farthest_band is None else farthest_band
        if type(self.farthest) is not int or not 0 <= self.farthest <= self.unseen:
            raise ow.DeclarationError(
                f"farthest_band is from 0 to {self.unseen}, not {farthest_band!r}"
            )
