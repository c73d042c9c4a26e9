"""The portable systems: starting new animals' habits, and holding each to its element."""

from typing import Any

import numpy as np

from gameplay.engine import api as ow
from gameplay.terrain.kit import Terrain
from gameplay.wildlife.body_kernels import NEW, Herd, confine
from gameplay.wildlife.habits import Roam
from gameplay.wildlife.setup import setup_of
from replication.jit import Array, plain

STARTED_PER_TICK = 6


class _Before:
    ids: Array = np.zeros(0, np.int64)
    x: Array = np.zeros(0)
    y: Array = np.zeros(0)


def herd_of(animals: ow.Selection[Any]) -> Herd:
    transform, creature = animals.transform, animals.creature
    return Herd(
        plain(transform.x),
        plain(transform.y),
        plain(transform.z),
        np.maximum(plain(creature.kind, np.int64), 0),
        plain(creature.medium, np.int64),
        plain(animals.health.is_dead, np.bool_),
    )


def start_habits(world: ow.World, dt_s: float) -> None:
    animals = world.owned(setup_of(world)._entity)
    if (is_new := np.asarray(animals.habits.mood) == NEW).any():
        is_new &= ~np.asarray(animals.health.is_dead) & (animals.creature.kind >= 0)
        for animal in animals[np.flatnonzero(is_new)[:STARTED_PER_TICK]]:
            animal.habits.mood = "roaming"
            animal.tasks.start(Roam())


def note_animals_places(world: ow.World, dt_s: float) -> None:
    animals, before = world.owned(setup_of(world)._entity), world.resource(_Before)
    before.ids = np.array(animals.ids)
    before.x, before.y = np.array(animals.transform.x), np.array(animals.transform.y)


def confine_animals(world: ow.World, dt_s: float) -> None:
    setup, before = setup_of(world), world.resource(_Before)
    if not len(animals := world.owned(setup._entity)):
        return
    herd, urges, from_x, from_y = herd_of(animals), animals.habits.urges, before.x, before.y
    if not np.array_equal(animals.ids, before.ids):
        _, now, then = np.intersect1d(animals.ids, before.ids, return_indices=True)
        from_x, from_y = herd.x.copy(), herd.y.copy()
        from_x[now], from_y[now] = before.x[then], before.y[then]
    is_falling = plain(urges.is_falling, np.bool_)
    were_falling = is_falling.any()
    pool, fly_m = Terrain.of(world).pool, setup._bestiary.fly_m
    confine(pool, herd, from_x, from_y, plain(urges.swim_z), is_falling, fly_m, dt_s)
    transform = animals.transform
    transform.x, transform.y, transform.z = herd.x, herd.y, herd.z
    if were_falling:
        urges.is_falling = is_falling
