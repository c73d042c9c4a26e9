"""Making animals, a tick's worth at a time."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from gameplay.engine import api as ow
from gameplay.wildlife.animal import medium_of
from gameplay.wildlife.rules import Site
from gameplay.wildlife.settings import Settings
from gameplay.wildlife.setup import setup_of
from gameplay.wildlife.species import Species

_UNDER_M = 0.3


class Birth(NamedTuple):
    kind: int
    coat: str
    population: str
    location: str
    at: tuple[float, float, float]
    leader: int  # its place among the births; the first of a group has its own


def start_of(site: Site, species: Species, settings: Settings) -> tuple[float, float, float]:
    """Above the point, but clear of a roof and under water."""
    room_m = _UNDER_M if site.location == "water" else species.height_m
    return site.x, site.y, max(site.z, min(site.z + settings.lift_m, site.roof_m - room_m))


def give_birth(world: ow.World, births: Sequence[Birth]) -> ow.Selection[Any]:
    setup, count = setup_of(world), len(births)
    kinds, coats, populations, locations, places, leaders = map(list, zip(*births, strict=True))
    species = [setup._bestiary.all[kind] for kind in kinds]
    media = list(map(medium_of, species, locations))
    at, health = np.array(places), np.array([each.health for each in species])
    width_m = np.array([each.width_m for each in species])
    heading, hunger = world.rng.random((2, count))
    animals = world.spawn_many(
        setup._entity,
        at=at,
        transform={"heading": (heading - 0.5) * math.tau},
        appearance={
            "species": [each.species for each in species],
            "coat": coats,
            "color": list(map(Species.color_of, species, coats)),
            "length_m": [each.length_m for each in species],
            "width_m": width_m,
        },
        creature={"population": populations, "medium": media, "kind": kinds},
        habits={
            "urges": {
                "home_x": at[leaders, 0],
                "home_y": at[leaders, 1],
                "swim_z": at[:, 2],
                "hungry_s": world.time_s + hunger * setup._settings.fed_s,
                "is_falling": True,
            }
        },
        health={"points": health, "full": health},
        walker={"radius_m": np.minimum(width_m / 2, 2), "is_on": [it == "land" for it in media]},
    )
    if (follows := np.array(leaders) != np.arange(count)).any():
        animals.creature.leader = np.where(follows, animals.ids[leaders], 0)
    return animals
