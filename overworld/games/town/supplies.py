"""What lies about the town from the start: pickups, aircraft and boats."""

import numpy as np

import overworld as ow
from overworld.kits.combat import Combat
from overworld.kits.terrain import Terrain
from overworld.kits.vehicles import Vehicles

_RESPAWN_S = 60
_PICKUPS = {
    "hospital": [("health", 100)],
    "police_station": [("armour", 100)],
    "square": [("bat", 0), ("health", 50)],
    "fire_station": [("shotgun", 24)],
    "pier": [("smg", 120)],
    "lighthouse": [("rifle", 80)],
    "airfield": [("grenade", 4)],
    "cave": [("rocket", 3)],
}
_AIRCRAFT = {"helicopter": (0, 14), "plane": (0, -8)}  # metres from the airfield's place
_BOATS = {"boat": 2.0, "submarine": 6.0}  # the depth that each needs


def lay_out(world: ow.World) -> None:
    ground, combat, fleet = Terrain.of(world), world.kit(Combat), Vehicles.of(world)
    assert combat is not None
    for place, pickups in _PICKUPS.items():
        for n, (name, amount) in enumerate(pickups):
            x, y = _nearest(world, ground.place(place), 3 + 3 * n, depth_m=None)
            combat.spawn_pickup(world, name, (x, y), amount, respawn_s=_RESPAWN_S)
    for model, offset in _AIRCRAFT.items():
        fleet.spawn(model, tuple(np.add(ground.place("airfield"), offset)))
    for n, (model, depth_m) in enumerate(_BOATS.items()):
        fleet.spawn(model, _nearest(world, ground.place("pier"), 6 + 20 * n, depth_m=depth_m))


def _nearest(
    world: ow.World, at: tuple[float, float], from_m: float, *, depth_m: float | None
) -> tuple[float, float]:
    """The first point of a spiral that can be walked, or else that has water this deep."""
    ground, turn = Terrain.of(world), np.arange(400)
    far_m = from_m + turn * (0.1 if depth_m is None else 0.6)
    x, y = at[0] + far_m * np.cos(turn), at[1] + far_m * np.sin(turn)
    ground.keep(x, y, now=True)
    suits = ground.read("walk", x, y) > 0 if depth_m is None else ground.water_depth(x, y) > depth_m
    return x.item(suits.argmax()), y.item(suits.argmax())
