"""The settings of behaviour detail."""

import math
from collections.abc import Mapping

import numpy as np

from gameplay.engine import api as ow
from gameplay.parts.arguments import number, whole_number
from gameplay.population.presence import MAX_BANDS

MAX_PERIOD = 10_000


class PopulationTunables(ow.Tunables):
    behaviour_detail = ow.Bool(default=True)


def _period(ticks: object, name: str) -> int:
    return whole_number(ticks, name, 1, MAX_PERIOD)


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
            (number(edge_m, "a band's distance", 0), _period(ticks, "a band's period"))
            for edge_m, ticks in bands.items()
        )
        last = _period(far_ticks, "far_ticks"), _period(unseen_ticks, "unseen_ticks")
        self.edges_m = np.array([*(edge_m for edge_m, _ in near), math.inf])
        self.periods = np.array([*(ticks for _, ticks in near), *last], np.int64)
        self.hysteresis_m = number(hysteresis_m, "hysteresis_m", 0)
        self.unseen = len(self.edges_m)
        farthest = self.unseen if farthest_band is None else farthest_band
        self.farthest = whole_number(farthest, "farthest_band", 0, self.unseen)
