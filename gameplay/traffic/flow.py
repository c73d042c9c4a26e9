"""Which ambient cars come, which go, and which are dummies."""

import math
from typing import Any

import numpy as np

from gameplay.engine import api as ow
from gameplay.parts.lots import drawn_from
from gameplay.senses.watchers import Watchers
from gameplay.terrain.kit import Terrain
from gameplay.traffic.ledger import TrafficLedger
from gameplay.traffic.parking import PARKED_WITHIN_M
from gameplay.vehicles.fleet import UNSEEN_RATIO
from gameplay.vehicles.kit import Vehicles
from gameplay.vehicles.records import CAR, CRUISE
from gameplay.vehicles.roadside import free_lane_points
from replication.jit import Array

CARS_PER_REVIEW = 6
CARS_PER_NEWCOMER = 8  # at each of the moments when their surroundings are filled
_MOST_NEWCOMERS = 20  # more in one tick share what these would get
JAMMED_S = 75
_TRIES = 40
_DRAWS = 4  # points round the players for each try, since most may be in sight
_CLEAR_M = 20  # round a player
_SLACK_M = 15  # so that a car does not keep changing its mind
_NEIGHBOURHOOD_M = 100
_SETS_OFF_M_S, _PACE_M_S = 7.0, 30.0


class Flow:
    """One review of a world's traffic."""

    def __init__(self, world: ow.World, margin_m: float, busyness: float) -> None:
        self._world, self._margin_m = world, margin_m
        self._fleet, self._watchers = Vehicles.of(world), Watchers.of(world)
        self._vehicles = vehicles = world.all(self._fleet.entity)
        self._x, self._y = vehicles.transform.x.copy(), vehicles.transform.y.copy()
        self._is_ambient = vehicles.presence.origin == "ambient"
        self._is_traffic = is_traffic(vehicles)
        self._whose, self._far_m = self._watchers.nearest(self._x, self._y)
        self._per_player = world.tunables.traffic_per_player * busyness
        most = min(world.tunables.traffic_cars * busyness, self._per_player * len(self._watchers))
        self._lacking = math.ceil(most) - int(self._is_traffic.sum())

    def choose_dummies(self) -> None:
        owned = self._world.owned(self._fleet.entity)
        mine, helm = slice(len(owned)), owned.helm
        near_m = self._world.tunables.traffic_physics_m + _SLACK_M * ~helm.may_slide
        helm.may_slide[:] = self._is_traffic[mine] & (self._far_m[mine] > near_m)

    def take_away(self) -> None:
        vehicles, world, is_moving = self._vehicles, self._world, self._is_traffic
        beyond_m = self._watchers.beyond_view_m(self._x, self._y, UNSEEN_RATIO)
        is_unseen, helm = self._is_ambient & (beyond_m > 0), vehicles.helm
        is_jammed = is_moving & ((helm.waited_s > JAMMED_S) | (helm.tries > 3))
        is_spare = is_moving & (np.cumsum(is_moving & is_unseen) <= -self._lacking)
        # Other ambient vehicles are for the population kit to clean up.
        is_mine = is_moving | ~vehicles.presence.clean_up
        is_far = beyond_m > np.where(is_moving, self._margin_m, PARKED_WITHIN_M) + _SLACK_M
        goes = is_unseen & is_mine & (is_far | is_jammed | is_spare | vehicles.health.is_dead)
        leaving = [(n, vehicles[n]) for n in np.flatnonzero(goes)[: 4 * CARS_PER_REVIEW].tolist()]
        for n, vehicle in leaving:
            if not self._fleet.riders_of(vehicle):
                world.resource(TrafficLedger).jams_cleared += int(is_jammed[n])
                world.despawn(vehicle)

    def bring(self, models: dict[str, float], newcomers: Watchers | None) -> None:
        world, watchers, roads = self._world, self._watchers, Terrain.of(self._world).atlas.roads
        if self._lacking <= 0:
            return
        if newcomers is None:
            most, points = CARS_PER_REVIEW, self._draw_for_the_needy()
        else:
            count = min(len(newcomers), _MOST_NEWCOMERS)
            whose = world.rng.integers(len(newcomers), size=_TRIES * count)
            most, points = CARS_PER_NEWCOMER * count, self._round(newcomers, whose, 0)
        lanes, along_m, poses = free_lane_points(world, self._fleet.entity, *points)
        x, y, cars = poses[:, 0], poses[:, 1], self._is_traffic
        beyond_m = watchers.beyond_view_m(x, y, UNSEEN_RATIO)
        fits = beyond_m > 0
        if newcomers is not None:
            fits = watchers._is_unnoticed(x, y, UNSEEN_RATIO) & (
                watchers.nearest(x, y)[1] > _CLEAR_M
            )
        fits &= beyond_m < self._margin_m
        dx, dy = x[fits, None] - self._x[cars], y[fits, None] - self._y[cars]
        fits[fits] = (dx * dx + dy * dy < _NEIGHBOURHOOD_M**2).sum(1) < self._per_player
        for n in np.flatnonzero(fits)[: min(self._lacking, most)].tolist():
            to_line_m = roads._links.table["length_m"][lanes[n]] - along_m[n]
            self._fleet.spawn(
                drawn_from(models, world.rng.random()),
                poses[n, :3],
                poses[n, 3],
                speed_m_s=min(_SETS_OFF_M_S, to_line_m / 4),
                origin="ambient",
                presence={"clean_up": False},
                chassis={"is_private": True},
                course={"is_on_road": True, "link": int(lanes[n])},
                helm={
                    "intent": CRUISE,
                    "drives_itself": True,
                    "pace_m_s": _PACE_M_S,
                    "along_m": along_m[n],
                    "plan_in_s": 1,
                    "may_slide": True,
                },
            )

    def _draw_for_the_needy(self) -> tuple[Array, Array]:
        """Points that nobody sees, near the players who have too few cars."""
        watchers = self._watchers
        has = np.bincount(self._whose[self._is_traffic], minlength=len(watchers))
        needy = np.flatnonzero(has <= max(self._per_player, has.min()))
        x, y = self._round(watchers, self._world.rng.choice(needy, _DRAWS * _TRIES), UNSEEN_RATIO)
        unseen = np.flatnonzero(watchers.beyond_view_m(x, y, UNSEEN_RATIO) > 0)[:_TRIES]
        return x[unseen], y[unseen]

    def _round(self, them: Watchers, whose: Array, from_ratio: float) -> tuple[Array, Array]:
        """A point for each, from this share of their view to the end of the margin."""
        rng, view_m = self._world.rng, them.view_m[whose]
        margin_m = min(self._margin_m, max(self._world.size_m))
        far_m = rng.uniform(view_m * from_ratio, view_m * UNSEEN_RATIO + margin_m)
        angle = rng.uniform(0, math.tau, len(whose))
        return them.x[whose] + far_m * np.cos(angle), them.y[whose] + far_m * np.sin(angle)


def is_traffic(vehicles: ow.Selection[Any]) -> Array:
    """Any ambient car that cruises by itself is, whoever made it."""
    cruises = vehicles.helm.drives_itself & (vehicles.helm.intent == CRUISE)
    is_ambient = vehicles.presence.origin == "ambient"
    return np.asarray(cruises & is_ambient & (vehicles.chassis.motion == CAR))
