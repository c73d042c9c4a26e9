"""Places, what is in stock at each, and what is hazardous just now."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from gameplay.engine import api as ow
from gameplay.minds.authoring import vocabulary as words
from gameplay.minds.authoring.cast import Cast
from gameplay.minds.authoring.formulas import MAX_VALUE
from gameplay.minds.state.columns import NOWHERE
from gameplay.sky.calendar import HOUR_S
from replication.jit import Array
from replication.naming import unknown

MAX_PLACES = 10_000
_MOST_PASSING_HAZARDS = 32
_MEETING_STAGGER_S = 97

Circle = tuple[float, float, float]


@dataclass(frozen=True)
class Place:
    """Somewhere to go: a circle round the point `at`, of a `kind` that the setting declares.

    `spots` names points in it, such as a switch. `stocks` replaces what it would start with.
    """

    name: str
    kind: str
    at: tuple[float, float]
    radius_m: float = 4
    district: str = "town"
    spots: Mapping[str, tuple[float, float]] = field(default_factory=dict)
    stocks: Mapping[str, float] = field(default_factory=dict)


def check_places(places: Sequence[Place], cast: Cast, size_m: tuple[float, float]) -> None:
    if len(places) > MAX_PLACES:
        raise ow.DeclarationError(f"Minds takes at most {MAX_PLACES:,} places")
    names = set()
    for place in places:
        if not isinstance(place, Place):
            raise ow.DeclarationError(f"places takes instances of Place, not {place!r}")
        problem = None
        points = [place.at, *place.spots.values()]
        if place.kind not in cast.setting.places:
            problem = unknown("the setting", "kind of place", place.kind, cast.setting.places)
        elif stray := place.stocks.keys() - cast.layout.stocks.keys():
            problem = unknown("the setting", "stock", min(stray), cast.layout.stocks)
        elif not all(0 <= x <= size_m[0] and 0 <= y <= size_m[1] for x, y in points):
            problem = f"it lies outside size_m={size_m}"
        elif not 0 <= place.radius_m <= 1000:
            problem = "radius_m is from 0 to 1,000"
        elif place.name in names:
            problem = "another has the same name"
        if problem:
            raise ow.DeclarationError(f"the place {place.name!r}: {problem}")
        names.add(place.name)
    if not any(place.kind == words.HOME for place in places):
        raise ow.DeclarationError(f"Minds needs a place of the kind {words.HOME!r}")


class Places:
    """Each column ends with an entry for NOWHERE: outdoors, empty and out of reach."""

    def __init__(self, places: Sequence[Place], cast: Cast) -> None:
        self.all = tuple(places)
        self.numbers = {place.name: number for number, place in enumerate(places)}
        self.districts = list(dict.fromkeys(it.district for it in places if it.kind == words.HOME))
        kinds = [cast.setting.places[place.kind] for place in places]
        self.x, self.y = np.array([*(place.at for place in places), (0, 0)], np.float64).T
        self.radius_m = np.array([*(place.radius_m for place in places), 0.0])
        self.is_indoors = np.array([*(kind.indoors for kind in kinds), False])
        self.daylight = np.array([*(kind.daylight if kind.indoors else 1 for kind in kinds), 1.0])
        self.rows = cast.layout.stocks
        self.stocks = np.zeros((len(self.rows), len(self.x)))
        self.locals = np.zeros(len(self.x))  # how many live nearer to it than to others of its kind
        self.crowd = np.zeros(len(self.x))
        self.meeting_s = np.arange(len(self.x)) * _MEETING_STAGGER_S % 900.0
        self.passing: list[tuple[float, float, float, float]] = []  # a circle, and when it ends
        self.hazards: list[Circle] = []
        self.of_kind = {
            name: np.flatnonzero([place.kind == name for place in places])
            for name in cast.setting.places
        }
        self._rules = [
            (self.of_kind[name], self.rows[stock], _compiled(rule))
            for name, kind in cast.setting.places.items()
            for stock, rule in kind.stocks.items()
        ]

    def name(self, number: int) -> str:
        return "" if number == NOWHERE else self.all[number].name

    def name_near(self, x: float, y: float) -> str:
        return self.all[int(np.hypot(self.x[:-1] - x, self.y[:-1] - y).argmin())].name

    def _state(self, numbers: Array, facts: Mapping[str, float]) -> dict[str, Any]:
        stocks = dict(zip(self.rows, self.stocks[:, numbers], strict=True))
        return {**facts, **stocks, "locals": self.locals[numbers]}

    def fill(self, facts: Mapping[str, float]) -> None:
        for numbers, row, (start, _, _) in self._rules:
            self.stocks[row, numbers] = np.clip(start(self._state(numbers, facts)), 0, MAX_VALUE)
        for number, place in enumerate(self.all):
            for name, amount in place.stocks.items():
                self.stocks[self.rows[name], number] = amount

    def restock(self, facts: Mapping[str, float], dt_s: float) -> None:
        for numbers, row, (_, per_hour, most) in self._rules:
            if per_hour or most:
                state = self._state(numbers, facts)
                level = self.stocks[row, numbers]
                level = level + per_hour(state) * (dt_s / HOUR_S) if per_hour else level
                level = np.minimum(level, most(state)) if most else level
                self.stocks[row, numbers] = np.minimum(np.maximum(level, 0), MAX_VALUE)

    def add_hazard(self, x: float, y: float, radius_m: float, until_s: float) -> None:
        apart = [it for it in self.passing if math.hypot(it[0] - x, it[1] - y) > radius_m / 4]
        self.passing = [*apart[1 - _MOST_PASSING_HAZARDS :], (x, y, radius_m, until_s)]

    def survey(self, now_s: float) -> list[Circle]:
        """Bring `hazards` up to date, and return those that are new."""
        self.passing = [each for each in self.passing if each[3] > now_s]
        numbers = self.stocks[self.rows[words.HAZARD]].nonzero()[0].tolist()
        known = self.hazards
        self.hazards = [(*self.all[n].at, self.all[n].radius_m) for n in numbers]
        self.hazards += [each[:3] for each in self.passing]
        return [] if self.hazards == known else [it for it in self.hazards if it not in known]


def _compiled(rule: Any) -> tuple[Any, ...]:
    return tuple(
        formula and formula.number({name: name for name in formula.names}, columns=True)
        for formula in (rule.start, rule.per_hour, rule.most)
    )
