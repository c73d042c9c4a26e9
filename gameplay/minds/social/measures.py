"""Numbers that describe a whole society."""

import itertools

import numpy as np

from gameplay.minds.authoring.vocabulary import CUSTOM_ROWS
from gameplay.minds.social.bonds import FRIEND, LIKING, Bonds
from gameplay.minds.state.columns import Columns
from gameplay.sky.calendar import HOUR_S

MEASURES = ("behaviour_entropy", "social_density", "cultural_divergence")


class Tally:
    """Seconds given to each action: in all, and in each of the last 24 hours."""

    def __init__(self, names: list[str]) -> None:
        self.names = names
        self.total_s = np.zeros(len(names))
        self.hourly_s = np.zeros((24, len(names)))

    def add(self, columns: Columns, now_s: float, dt_s: float) -> None:
        spent_s = np.bincount(columns.pursuit + 1, minlength=len(self.names) + 1)[1:] * dt_s
        hour = int(now_s // HOUR_S)
        if hour != (now_s - dt_s) // HOUR_S:
            self.hourly_s[hour % 24] = 0
        self.hourly_s[hour % 24] += spent_s
        self.total_s += spent_s

    def hours(self) -> dict[str, float]:
        return dict(zip(self.names, (self.total_s / HOUR_S).tolist(), strict=True))

    def measures(self, columns: Columns, bonds: Bonds) -> dict[str, float]:
        values = self._entropy(), _density(columns, bonds), _divergence(columns)
        return dict(zip(MEASURES, values, strict=True))

    def _entropy(self) -> float:
        """In bits: how hard it is to guess what someone is doing, knowing the hour."""
        hours = self.hourly_s[self.hourly_s.any(1)]
        if not len(hours):
            return 0.0
        shares = hours / hours.sum(1, keepdims=True)
        bits = (shares * np.log2(1 / np.maximum(shares, 1e-12))).sum(1)
        return float(np.average(bits, weights=hours.sum(1)))


def _density(columns: Columns, bonds: Bonds) -> float:
    """The share of ordered pairs of residents in which the first counts the second a friend."""
    alive = columns.is_alive
    friends = bonds.who[alive][bonds.table[alive, :, LIKING] > FRIEND]
    count = int(alive.sum())
    return int(np.isin(friends, columns.ids[alive]).sum()) / max(count * (count - 1), 1)


def _divergence(columns: Columns) -> float:
    """The mean distance between two districts' average customs."""
    customs, districts = columns.values[CUSTOM_ROWS, columns.is_alive], columns.district
    districts = districts[columns.is_alive]
    means = [customs[:, districts == each].mean(1) for each in np.unique(districts)]
    apart = [np.linalg.norm(a - b) for a, b in itertools.combinations(means, 2)]
    return float(np.mean(apart)) if apart else 0.0
