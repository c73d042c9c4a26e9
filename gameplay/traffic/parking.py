"""Cars on the land's `park` points."""

import numpy as np

from gameplay.engine import api as ow
from gameplay.parts.lots import drawn_from
from gameplay.senses.watchers import Watchers
from gameplay.terrain.ground import Ground
from gameplay.terrain.kit import Terrain
from gameplay.terrain.tiles import TileKey
from gameplay.traffic.ledger import TrafficLedger
from gameplay.vehicles.fleet import UNSEEN_RATIO
from gameplay.vehicles.kit import Vehicles
from replication.jit import Array

POINT_KIND = "park"
PARKED_WITHIN_M = 30  # beyond a player's sight
PARKED_PER_REVIEW = 8
_TILES_PER_REVIEW = 64
_CLEAR_M = 5.0


def _places_on(ground: Ground, key: TileKey, share: float) -> Array:
    """Rows of x, y, heading and a number. The same places are taken on every visit."""
    points = ground.things[key]["points"]
    points = points[points["kind"] == ground.manifest.point_kinds.index(POINT_KIND)]
    numbers = (points["x"].astype(np.int64) << 20) + points["y"].astype(np.int64)
    places = np.column_stack((points["x"], points["y"], points["heading"], numbers))
    return np.asarray(places[(numbers % 1_000_003) ** 2 % 1009 < 1009 * share])


def park_cars(world: ow.World, models: dict[str, float], share: float) -> None:
    ledger, ground, watchers = world.resource(TrafficLedger), Terrain.of(world), Watchers.of(world)
    fleet = Vehicles.of(world)
    if POINT_KIND not in ground.manifest.point_kinds:
        return
    if new := sorted(ground.things.keys() - ledger._tiles)[:_TILES_PER_REVIEW]:
        ledger._tiles.update(new)
        found = [_places_on(ground, key, share) for key in new if len(ground.things[key]["points"])]
        ledger._places = np.concatenate([ledger._places, *found])
    vehicles = world.all(fleet.entity)
    alive = set(vehicles.ids.tolist())
    ledger.parked = {number: car for number, car in ledger.parked.items() if car in alive}
    room = min(world.tunables.parked_cars - len(ledger.parked), PARKED_PER_REVIEW)
    if room <= 0 or not len(places := ledger._places):
        return
    x, y, _, numbers = places.T
    beyond_m = watchers.beyond_view_m(x, y, UNSEEN_RATIO)
    is_unseen = beyond_m > 0
    if watchers._newcomers() is not None:
        is_unseen = watchers._is_unnoticed(x, y, UNSEEN_RATIO)
        is_unseen &= watchers.nearest(x, y)[1] > _CLEAR_M
    is_due = is_unseen & (beyond_m < PARKED_WITHIN_M) & ground.is_ready(x, y)
    due = np.flatnonzero(is_due & ~np.isin(numbers, list(ledger.parked)))
    taken = vehicles.transform.x + 1j * vehicles.transform.y
    for x, y, heading, number in places[due[beyond_m[due].argsort(kind="stable")][: 4 * room]]:
        if room and not (abs(taken - complex(x, y)) < _CLEAR_M).any():
            nodes = {"presence": {"clean_up": False}, "chassis": {"is_private": True}}
            model = drawn_from(models, world.rng.random())
            car = fleet.spawn(model, (x, y), heading, origin="ambient", **nodes)  # type: ignore[arg-type]
            ledger.parked[int(number)], room = car.id, room - 1
            taken = np.append(taken, complex(x, y))
